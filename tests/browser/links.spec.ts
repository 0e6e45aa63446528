import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

test("a link restores choices that contradict the RUN line", async ({ playground, page }) => {
  await playground.open();
  await playground.cpu.selectOption("gfx1030");
  await page.getByLabel("Remove dead-mi-elimination").click();
  await playground.stages.first().click();
  await page.getByRole("button", { name: "Diff" }).click();
  await page.getByRole("tab", { name: "Remarks" }).click();
  const link = await playground.share();

  await page.goto("about:blank");
  await page.goto(link);
  await expect(playground.stages).toHaveText(["input", "detect-dead-lanes proved"]);
  await expect(playground.stages.first()).toHaveAttribute("aria-current", "step");
  await expect(playground.cpu).toHaveValue("gfx1030");
  await expect(page.getByRole("button", { name: "Diff", pressed: false })).toBeVisible();
  await expect(page.getByRole("tab", { name: "Remarks", selected: true })).toBeVisible();
  expect(await playground.share()).toBe(link);
});

test("a reload keeps the draft, and Back undoes an example", async ({ playground, page }) => {
  await playground.open();
  const example = await playground.share();
  await playground.paste(amdgpuTest("none", ["S_NOP 7"]));
  await expect(page).not.toHaveURL(example);
  await expect(playground.output).toContainText("S_NOP 7");
  await page.reload();
  await expect(playground.output).toContainText("S_NOP 7");

  await page.getByLabel("Examples").selectOption({ index: 1 });
  await expect(playground.output).toContainText("dead_lanes");
  await page.goBack();
  await expect(playground.output).toContainText("S_NOP 7");
});

test("a link that cannot be opened says why", async ({ playground, page }) => {
  await playground.open();
  const link = await playground.share();
  await page.goto(link.slice(0, -40));
  await expect(page.getByRole("alert")).toContainText("cut off");
  await page.goto(link.replace("#1.", "#2."));
  await expect(page.getByRole("alert")).toContainText("newer release");
  await page.goto(link);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("markup in the input stays text", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(amdgpuTest("none", ['INLINEASM &"<img src=x>", 1']));
  await expect(playground.liveness).toContainText("<img src=x>");
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});
