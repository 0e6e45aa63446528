// The real engine has no input that makes it fail, so these tests break its surroundings.

import { expect } from "@playwright/test";

import { amdgpuTest, DEAD_LANES, test } from "./playground";

test("a failed download is reported, and can be tried again", async ({ playground, page }) => {
  await page.route("**/*.bin", (route) => route.abort());
  await page.goto(DEAD_LANES);
  await expect(page.getByRole("alert")).toContainText("could not be downloaded");
  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(playground.output).toContainText("dead_lanes");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a worker that hangs is replaced, and the text is kept", async ({ playground, page }) => {
  await page.clock.install();
  const body = `onmessage = () => postMessage("Computing");`;
  await page.route("**/worker.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
  await page.goto(DEAD_LANES);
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
  const body = `onmessage = () => postMessage({ Failed: "panicked at a.rs:1" });`;
  await page.route("**/worker.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
  await page.goto(DEAD_LANES);
  await playground.paste(amdgpuTest("none", ["S_NOP 7"]));
  const report = await playground.copy("Copy a link for a bug report");
  expect(report).toContain("panicked at a.rs:1");

  await page.unrouteAll();
  await page.goto("about:blank");
  await playground.open(/http\S+/.exec(report)?.[0]);
  await expect(playground.output).toContainText("S_NOP 7");
});

test("the output follows typing while the checker is busy", async ({ playground, page }) => {
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(address: string | URL, options?: WorkerOptions) {
        super(address, options);
        if (options?.name === "checker") this.postMessage = () => undefined;
      }
    };
  });
  await playground.open();
  await playground.paste(amdgpuTest("dead-mi-elimination", ["%0:sreg_32 = S_MOV_B32 1", "S_NOP 7"]));
  await expect(playground.output).toContainText("S_NOP 7");
  await expect(playground.stages).toHaveText(["input", "dead-mi-elimination checking"]);
  await expect(playground.verdict).toHaveText("Checking…");
});
