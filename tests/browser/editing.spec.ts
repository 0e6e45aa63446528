import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

test("every example runs all its passes, with no problem but its own", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("tab", { name: "Problems" }).click();
  const titles = await page.locator("#examples .label").allTextContents();
  expect(titles.length).toBeGreaterThan(2);
  for (const title of titles) {
    await playground.openExample(title);
    await expect(playground.input).toContainText(title);
    const name = /name: (\w+)/.exec(await playground.input.innerText())?.[1] ?? "no name";
    await expect(playground.output).toContainText(name);
    await expect(playground.target).toHaveText(title.replace(/:.*/, ""));
    await expect(playground.stages.filter({ hasText: /no change|not run/ })).toHaveCount(0);
    const fails = title.includes("cycle");
    await expect(page.getByRole("tabpanel")).toContainText(fails ? "cycle" : "No problems");
  }
});

test("a pasted RUN line sets the target and passes, until the user chooses", async ({
  playground,
}) => {
  await playground.open();
  const text = amdgpuTest("processimpdefs", ["S_ENDPGM 0"]).replace("gfx900", "gfx1030");
  await playground.paste(text.replaceAll("\n", "\r\n"));
  await expect(playground.cpu).toHaveValue("gfx1030");
  await expect(playground.stages).toHaveText(["input", /^processimpdefs/]);

  await playground.cpu.selectOption("gfx90a");
  await playground.paste(text.replace("S_ENDPGM 0", "S_ENDPGM 1"));
  await expect(playground.output).toContainText("S_ENDPGM 1");
  await expect(playground.cpu).toHaveValue("gfx90a");
});

test("passes can be stepped through, reordered and removed", async ({ playground, page }) => {
  await playground.open();
  const deleted = "V_ADD_U32_e32 3";
  await expect(playground.liveness).not.toContainText(deleted);
  await expect(playground.output.locator("del").filter({ hasText: deleted })).toBeVisible();
  await page.getByRole("button", { name: "Diff" }).click();
  await expect(playground.output).not.toContainText(deleted);

  await playground.stages.nth(1).click();
  await expect(playground.output).toContainText(deleted);
  await expect(playground.output).toContainText("undef %3");
  await playground.stages.first().click();
  await expect(playground.output).not.toContainText("undef %3");

  await page.getByLabel("Move dead-mi-elimination earlier").click();
  await expect(playground.stages).toHaveText([
    "input",
    "dead-mi-elimination no change",
    "detect-dead-lanes proved",
  ]);
  await page.getByLabel("Remove detect-dead-lanes").click();
  await expect(playground.stages).toHaveText(["input", "dead-mi-elimination no change"]);
});

test("a remark leads to its line in the input", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("tab", { name: "Remarks" }).click();
  await page.getByRole("tabpanel").getByRole("button", { name: "line 15" }).click();
  await expect(playground.input.locator(".cm-activeLine")).toContainText("V_ADD_U32_e32 3");
});

test("an error is marked in place, and the last good result stays", async ({ playground, page }) => {
  await playground.open();
  const body = ['INLINEASM &"größe 🦀", 1, 10, def %0:vreg_127'];
  await playground.paste(amdgpuTest("none", body));
  await expect(playground.input.locator(".cm-lintRange-error")).toHaveText("vreg_127");
  await expect(page.getByRole("status").filter({ hasText: "vreg_127" })).toContainText("vreg_128");
  await expect(page.getByText("last good result")).toBeVisible();
  await expect(playground.output).toContainText("dead_lanes");
  await expect(page.locator(".editor.result")).toHaveCSS("opacity", "0.45");

  await playground.input.press("ControlOrMeta+z");
  await expect(page.getByText("last good result")).toBeHidden();
  await expect(playground.input.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("the table follows the chosen function", async ({ playground, page }) => {
  await playground.open();
  const first = amdgpuTest("none", ["S_NOP 1"], "first");
  await playground.paste(first + amdgpuTest("none", ["S_NOP 2"], "second"));
  await expect(playground.liveness).toContainText("S_NOP 1");
  await page.getByLabel("Function").selectOption("second");
  await expect(playground.liveness).toContainText("S_NOP 2");
});

test("a long function's table draws only what is in view", async ({ playground, page }) => {
  await playground.open();
  const body = Array.from({ length: 1500 }, (_, index) => String(index)).flatMap((index) => [
    `%${index}:vreg_64 = IMPLICIT_DEF`,
    `S_NOP 0, implicit %${index}.sub1`,
  ]);
  await playground.input.fill(amdgpuTest("none", body));
  await playground.expectLane("implicit %0.sub1", "%0.sub1", "last read");
  expect(await playground.liveness.getByRole("row").count()).toBeLessThan(100);

  const scroller = page.locator(".lanes");
  await scroller.evaluate((element) => {
    element.scrollTo(0, element.scrollHeight);
  });
  await expect(playground.liveness.getByText("implicit %1499.sub1")).toBeInViewport();
  await scroller.evaluate((element) => {
    element.scrollBy(element.scrollWidth, 0);
  });
  await expect(playground.lane("implicit %1499.sub1", "%1499.sub1")).toBeInViewport();

  await playground.input.fill(amdgpuTest("none", ["S_NOP 7"]));
  await expect(playground.liveness.getByText("S_NOP 7")).toBeVisible();
  expect(await playground.copyOutput()).not.toContain("IMPLICIT_DEF");
});

for (const width of [390, 1440]) {
  test(`the page fits a window ${String(width)} pixels wide`, async ({ playground, page }) => {
    await page.setViewportSize({ width, height: 844 });
    await playground.open();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

test("on a phone, a finding scrolls its editors and leaves the verdict in view", async ({ playground, page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await playground.open();
  await playground.openExample(/PHI loses its index/);
  const scroller = page.locator(".output .cm-scroller");
  await expect.poll(() => scroller.evaluate((element) => element.scrollTop)).toBeGreaterThan(0);
  await expect(playground.verdict).toBeInViewport({ ratio: 1 });
  await scroller.scrollIntoViewIfNeeded();
  await expect(playground.marked("wrong", playground.output).first()).toBeInViewport();
});
