import { expect, type Page } from "@playwright/test";

import { amdgpuTest, example, type Playground, test } from "./playground";

const loop = amdgpuTest("none", [
  "undef %0.sub0:sgpr_256 = S_MOV_B32 7",
  "%0.sub1:sgpr_256 = S_MOV_B32 0",
  "%1:sgpr_32 = S_MOV_B32 16",
  "bb.1:",
  "%0.sub1:sgpr_256 = S_ADD_I32 %0.sub1, 1, implicit-def dead $scc",
  "S_CMP_LT_U32 %0.sub1, %1, implicit-def $scc",
  "S_CBRANCH_SCC1 %bb.1, implicit $scc",
  "bb.2:",
  "S_ENDPGM 0, implicit %0.sub0",
]);

async function openLoop(playground: Playground): Promise<void> {
  await playground.open();
  await playground.paste(loop);
  await playground.expectLane("S_ENDPGM", "%0.sub0", "last read");
}

const details = (page: Page) => page.getByRole("complementary", { name: "Details" });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("ranges stand beside the lines of both editors", async ({ playground, page }) => {
  await openLoop(playground);
  for (const editor of [playground.input, playground.output]) {
    const mark = page.locator(".cm-editor").filter({ has: editor }).getByTitle("%0.sub0: last read");
    const line = editor.locator(".cm-line", { hasText: "S_ENDPGM" });
    const offset = async () => ((await mark.boundingBox())?.y ?? NaN) - ((await line.boundingBox())?.y ?? NaN);
    await expect.poll(async () => Math.abs(await offset())).toBeLessThan(2);
  }
  await page.locator(".range-gutter").first().getByTitle("%0.sub0: last read").click();
  await expect(details(page)).toContainText("%0.sub0 is read here for the last time");
  await button(page, "Ranges").click();
  await expect(page.locator(".range-gutter .mark")).toHaveCount(0);
});

test("the table folds, filters, pins and tracks whole registers", async ({ playground, page }) => {
  await openLoop(playground);
  await playground.expectLane("S_MOV_B32 7", "%0.sub2..sub7", "left undefined");
  await expect(playground.liveness).toContainText("live-in: %0.sub0..sub1 %1");
  await expect(details(page)).toContainText("L0000000000000003 [16r,");
  await button(page, "Fold").click();
  await playground.expectLane("S_MOV_B32 7", "%0.sub5", "left undefined");
  await button(page, "Whole").click();
  await playground.expectLane("S_MOV_B32 0", "%0", "read and redefined");
  await expect(details(page)).toContainText("3 per lane, 9 whole");

  await button(page, "Pin %1").click();
  await page.getByLabel("Filter registers").fill("scc");
  await expect(playground.liveness.getByRole("button")).toHaveText([/^%1/, "$scc"]);
});

test("a link keeps the selected cell, and the graph draws its path", async ({ playground, page }) => {
  await openLoop(playground);
  await playground.lane("S_CMP_LT_U32", "%0.sub0").click();
  const link = await playground.share();
  await page.goto("about:blank");
  await playground.open(link);
  await expect(details(page)).toContainText("Value 0 is written at 16r");
  await expect(details(page)).toContainText("bb.0 → bb.1 → bb.2");

  await page.getByRole("tab", { name: "CFG" }).click();
  await expect(page.getByRole("img", { name: "bb.1 to bb.1: %0.sub0..sub1 %1" })).toBeVisible();
  await expect(page.getByRole("img", { name: "bb.1 to bb.2: %0.sub0", exact: true })).toBeVisible();
  await expect(button(page, "bb.2 step 3")).toBeVisible();
  await expect(page.locator(".graph path.traced")).toHaveCount(2);
});

test("the graph draws the path to a finding", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(example("20-tail-duplication"));
  await page.getByRole("tab", { name: "CFG" }).click();
  await expect(page.getByText("The path to the finding: bb.0 → ")).toBeVisible();
  await expect(button(page, "bb.0 step 1")).toBeVisible();
  await expect(page.locator(".graph path.traced").first()).toBeAttached();
});

test("the keyboard asks why, and compares two registers", async ({ playground, page }) => {
  await openLoop(playground);
  const table = page.getByRole("group", { name: "the arrow keys select a cell" });
  await table.press("ArrowDown");
  await expect(details(page)).toContainText("%0.sub0 gets a value here");
  for (const key of ["c", "ArrowRight", "ArrowRight", "ArrowRight", "c"]) await table.press(key);
  await expect(details(page)).toContainText("%0 and %1 interfere");
  await table.press("Escape");
  await expect(details(page)).toContainText("Click a cell");
});

test("hovering marks a register everywhere, and explains words", async ({ playground, page }) => {
  await openLoop(playground);
  await playground.input.locator('[data-register="%1"]').first().hover();
  for (const place of [playground.output, playground.liveness]) {
    await expect(place.locator('[data-register="%1"]').first()).toHaveCSS("text-decoration-line", "underline");
    await expect(place.locator('[data-register="%0"]').first()).toHaveCSS("text-decoration-line", "none");
  }
  await playground.input.getByText("undef").hover();
  await expect(page.locator(".meaning")).toContainText("the other lanes become undefined");
  await playground.output.getByText("S_ADD_I32").click();
  await page.mouse.move(0, 0);
  await page.keyboard.press("F1");
  await expect(page.locator(".meaning").last()).toContainText("Also writes $scc");
});

test("opcodes, classes and indexes are completed", async ({ playground, page }) => {
  await openLoop(playground);
  await playground.input.getByText("S_CMP_LT_U32").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  for (const [typed, completion] of [["%2:sgpr_3", "sgpr_32"], [" = COP", "COPY"], [" %0.su", "sub0"]] as const) {
    await page.keyboard.type(typed);
    await page.getByRole("listbox").getByText(completion, { exact: true }).click();
  }
  await playground.expectLane("%2:sgpr_32 = COPY %0.sub0", "%0.sub0", "read");
});

test("the register view sets the old covering beside the new", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("tab", { name: "Registers" }).click();
  await page.getByLabel("Class", { exact: true }).selectOption("vreg_1024");
  await expect(button(page, "sub30")).toBeVisible();
  await button(page, "sub1").click();
  await button(page, "sub30").click({ modifiers: ["Shift"] });
  const link = await playground.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(page.getByRole("region", { name: "New algorithm" })).toContainText("each lane is copied once");
  const old = page.getByRole("region", { name: "Old algorithm" });
  await expect(old).toContainText("2 copied twice");
  await expect(old.getByRole("button")).toHaveText([/sub1_…_sub16/, /sub15_…_sub30/]);
});

test("a long function draws only the ranges and blocks in view", async ({ playground, page }) => {
  await playground.open();
  const body = Array.from({ length: 400 }, (_, index) => String(index + 1)).flatMap((index) => [
    `bb.${index}:`,
    `%${index}:vreg_64 = IMPLICIT_DEF`,
    `S_NOP 0, implicit %${index}.sub1`,
  ]);
  await playground.paste(amdgpuTest("none", body));
  await expect(page.locator(".range-gutter").first().getByTitle("%397.sub1: last read")).toBeVisible();
  expect(await page.locator(".range-gutter .range-row").count()).toBeLessThan(200);
  await expect(playground.liveness).toHaveAttribute("aria-rowcount", "1203");
  expect(await playground.liveness.getByRole("row").count()).toBeLessThan(100);
  await page.getByRole("tab", { name: "CFG" }).click();
  await expect(page.getByText("32 of 401 blocks")).toBeVisible();
  await button(page, "bb.31").click();
  await expect(button(page, "bb.45")).toBeAttached();
});
