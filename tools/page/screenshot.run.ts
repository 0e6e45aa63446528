// Takes the picture that the README opens with.

import { expect } from "@playwright/test";

import { test } from "../../tests/browser/playground";

test("screenshot", async ({ playground, page }) => {
  await playground.open("./");
  await expect(playground.verdict).toContainText("wrong");
  await expect(playground.marked("wrong", playground.output).first()).toBeVisible();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await page.screenshot({ path: "docs/screenshot.png" });
});
