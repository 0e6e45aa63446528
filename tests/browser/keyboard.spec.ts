import { expect, type Page } from "@playwright/test";

import { test } from "./playground";

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("typing a pass's name searches for it, and Enter adds it alone", async ({ playground, page }) => {
  await playground.open();
  await button(page, "Add pass").focus();
  await page.keyboard.type("greedy");
  await expect(page.getByRole("menuitem")).toHaveText([/^greedy/]);
  await expect(playground.stages).toHaveCount(3);
  await playground.expectAccessible(":popover-open");
  await page.keyboard.press("Enter");
  await expect(playground.stages).toHaveText(["input", /^detect/, /^dead-mi/, /^greedy/]);
  await expect(button(page, "Add pass")).toBeFocused();
});

test("the arrow keys move in a menu, and only Enter acts", async ({ playground, page }) => {
  await playground.open();
  await expect(playground.verdict).toContainText("proved");
  const before = await playground.share();
  for (const menu of ["Examples", "Lessons", "Presets"]) {
    await button(page, menu).focus();
    for (const key of ["ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
    await expect(page.getByRole("menu", { name: menu }).locator(":focus")).toBeInViewport();
    await page.keyboard.press("Escape");
    await expect(button(page, menu)).toBeFocused();
  }
  expect(await playground.share()).toBe(before);
  await button(page, "Presets").focus();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(playground.stages.last()).toHaveText(/^register-coalescer/);
});

test("the focus follows a pass that is moved, and stays in the row when one is removed", async ({ playground, page }) => {
  await playground.open();
  await playground.choose("Add pass", /^processimpdefs/);
  await button(page, "Move processimpdefs earlier").press("Enter");
  await expect(playground.stages.nth(2)).toHaveText(/^processimpdefs/);
  await expect(button(page, "Move processimpdefs earlier")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(playground.stages.nth(1)).toHaveText(/^processimpdefs/);
  await expect(playground.stages.nth(1)).toBeFocused();

  await button(page, "Remove processimpdefs").focus();
  for (const next of ["Remove detect-dead-lanes", "Remove dead-mi-elimination", "Add pass"]) {
    await page.keyboard.press("Enter");
    await expect(button(page, next)).toBeFocused();
  }
});
