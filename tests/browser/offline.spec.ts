import { expect, test } from "@playwright/test";

import { Playground } from "./playground";
import { Site } from "./site";

test.use({ serviceWorkers: "allow" });

test("one visit stores every target, and a new release replaces it", async ({ page }) => {
  const server = new Site();
  const site = await server.start();
  const playground = new Playground(page);
  const script = page.locator("script[src]");
  try {
    await playground.open(site);
    await page.getByRole("button", { name: "Keyboard shortcuts" }).click();
    await expect(page.getByText("works offline")).toBeVisible();

    server.release = undefined;
    await page.goto("about:blank");
    await playground.open(site);
    for (const triple of ["x86_64", "hexagon", "aarch64", "riscv64", "armv7", "powerpc64", "s390x"]) {
      await playground.paste(`# RUN: llc -mtriple=${triple} -run-pass=none\nname: on_${triple}\nbody: |\n  bb.0:\n`);
      await expect(playground.output).toContainText(`on_${triple}`);
    }

    server.release = "assets-second";
    const replaced = page.context().waitForEvent("serviceworker");
    await page.reload();
    await expect(script).toHaveAttribute("src", /assets-second/);
    const state = async () => (await replaced).evaluate("self.serviceWorker.state");
    await expect.poll(state).toBe("activated");

    server.release = undefined;
    await page.reload();
    await expect(script).toHaveAttribute("src", /assets-second/);
    await expect(playground.output).toContainText("on_s390x");
  } finally {
    server.stop();
  }
});
