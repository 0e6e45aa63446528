import { expect } from "@playwright/test";

import { test } from "./playground";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in ${colorScheme}`, async ({ playground, page }) => {
    await page.emulateMedia({ colorScheme });
    await playground.open();
    await expect(playground.verdict).toContainText("proved");
    await playground.expectAccessible();

    await playground.openExample(/that allocation loses/);
    await expect(playground.verdict).toContainText("wrong");
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await playground.expectAccessible(await tab.innerText() === "Liveness" ? "body" : ".panel");
    }
    for (const name of ["Share", "Flags", "Keyboard shortcuts"]) {
      await page.getByRole("button", { name }).click();
      await playground.expectAccessible(":popover-open");
      await page.keyboard.press("Escape");
    }
  });
}

test("the listed shortcuts move between the panes and the stages", async ({ playground, page }) => {
  await playground.open();
  await expect(playground.verdict).toContainText("proved");
  const { keyboard } = page;
  await keyboard.press("Alt+i");
  await expect(playground.input).toBeFocused();
  await keyboard.press("Alt+j");
  await expect(playground.stages.nth(1)).toHaveAttribute("aria-current", "step");
  await keyboard.press("Alt+k");
  await expect(playground.stages.nth(2)).toHaveAttribute("aria-current", "step");
  await keyboard.press("Alt+o");
  await expect(playground.output).toBeFocused();
  await keyboard.press("Alt+u");
  await keyboard.press("ArrowRight");
  await expect(page.getByRole("tab", { name: "Findings", selected: true })).toBeFocused();
  await keyboard.press("Control+s");
  await expect(page.getByRole("banner").getByText("Copied")).toBeVisible();
  await keyboard.press("Alt+/");
  await expect(page.getByText("Go to the tabs")).toBeVisible();
});
