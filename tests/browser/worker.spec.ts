// The real engine has no input that makes it fail, so these tests break its surroundings.

import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

test("a failed download is reported, and can be tried again", async ({ playground, page }) => {
  await page.route("**/*.bin", (route) => route.abort());
  await page.goto("./");
  await expect(page.getByRole("alert")).toContainText("could not be downloaded");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(playground.output).toContainText("dead_lanes");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a worker that hangs is replaced, and the text is kept", async ({ playground, page }) => {
  await page.clock.install();
  const body = `onmessage = () => postMessage({ kind: "computing" });`;
  await page.route("**/worker.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
  await page.goto("./");
  await expect(async () => {
    await page.clock.fastForward(30_000);
    await expect(page.getByRole("alert")).toContainText("no answer", { timeout: 200 });
    await expect(page.getByRole("main")).toHaveAttribute("aria-busy", "false", { timeout: 200 });
  }).toPass();
  await expect(playground.input).toContainText("dead_lanes");

  await page.unrouteAll();
  await playground.paste(amdgpuTest("none", ["S_NOP 7"]));
  await expect(playground.output).toContainText("S_NOP 7");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a panic is told with a link for a bug report", async ({ playground, page }) => {
  const body = `onmessage = () => postMessage({ kind: "failed", cause: "panicked at a.rs:1" });`;
  await page.route("**/worker.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
  await page.goto("./");
  await playground.paste(amdgpuTest("none", ["S_NOP 7"]));
  const report = await playground.copy("Copy a link for a bug report");
  expect(report).toContain("panicked at a.rs:1");

  await page.unrouteAll();
  await page.goto("about:blank");
  await playground.open(/http\S+/.exec(report)?.[0]);
  await expect(playground.output).toContainText("S_NOP 7");
});

test("edits made while the engine is busy collapse into the latest", async ({ playground, page }) => {
  const updates: string[] = [];
  await page.exposeFunction("recordRequest", (request: string) => {
    if (request.includes("S_NOP")) updates.push(request);
  });
  await page.addInitScript(() => {
    const { recordRequest } = window as unknown as { recordRequest: (request: string) => void };
    window.Worker = class extends Worker {
      override postMessage(message: [string]) {
        recordRequest(message[0]);
        super.postMessage(message);
      }
    };
  });
  const tablesRequested = new Promise<() => Promise<void>>((resolve) => {
    void page.route("**/*.bin", (route) => {
      resolve(() => route.continue());
    });
  });
  await page.goto("./");
  const sendTables = await tablesRequested;
  for (const operand of ["1", "2", "3"]) {
    await playground.paste(amdgpuTest("none", [`S_NOP ${operand}`]));
  }
  await expect(playground.input).toContainText("S_NOP 3");
  await sendTables();
  await expect(playground.output).toContainText("S_NOP 3");
  expect(updates.length).toBeGreaterThan(0);
  for (const update of updates) expect(update).toContain("S_NOP 3");
});
