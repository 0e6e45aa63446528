// `cargo xtask dist` holds a first result to a budget. These show that it counts the right files.

import { expect } from "@playwright/test";

import { DEAD_LANES, test } from "./playground";

test("output and liveness need only the target's own files, and the verdict the checker", async ({ playground, page }) => {
  const files = new Set<string>();
  page.on("request", (request) => files.add(/(?:parts|data)\/.*/.exec(request.url())?.[0] ?? "the page"));
  await page.route("**/parts/checker.wasm", (route) => route.abort());
  await playground.open();
  await expect(page.getByRole("alert")).toContainText("could not be downloaded");
  await expect(playground.output).toContainText("dead_lanes");
  await expect(playground.liveness).toContainText("REG_SEQUENCE");

  await page.unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(playground.verdict).toContainText("proved");
  expect([...files].sort()).toEqual(["data/amdgpu.bin", "parts/amdgpu-meanings.wasm", "parts/amdgpu.wasm", "parts/checker.wasm", "the page"]);
});

test("a link's text is on screen before the engine has arrived", async ({ playground, page }) => {
  await page.route("**/lanescope-worker_bg.wasm", () => undefined);
  await page.goto(DEAD_LANES);
  await expect(playground.input).toContainText("dead_lanes");
  await expect(page.getByRole("main")).toHaveAttribute("aria-busy", "true");
});
