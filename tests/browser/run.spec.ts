// The Run view.

import { expect, type Locator, type Page } from "@playwright/test";

import { amdgpuTest, example, fragment, test } from "./playground";

const SUM = example("06-sum-in-a-loop");

const link = (input: string, run: object) => `./${fragment({ input, follows_input: true, tab: "run", run })}`;
const side = (page: Page, title: string) => page.getByRole("region", { name: `Run: ${title}` });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const next = (side: Locator) => side.locator("tr[aria-current]");
const value = (side: Locator, instruction: string, lane: string) =>
  side.getByRole("row").filter({ hasText: instruction }).locator(`td[title^="${lane} = "]`);

async function set(page: Page, label: string, text: string): Promise<void> {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test("a loop is stepped through to its result", async ({ page, playground }) => {
  await playground.open(`./${fragment({ input: SUM, follows_input: true })}`);
  await page.getByRole("tab", { name: "Run" }).click();
  const [input, output] = [side(page, "Input"), side(page, "After phi-node-elimination")];
  await set(page, "$edi", "4");
  await expect(input.getByRole("status")).toHaveText("step 0 of 16");

  for (const sum of ["0x4", "0x7", "0x9", "0xa"]) {
    for (let step = 0; step < 3; step++) await button(page, "Step").click();
    await expect(value(input, "ADD32rr", "%4")).toHaveText(sum);
  }
  await page.keyboard.press("ArrowUp");
  await expect(value(input, "ADD32rr", "%3")).toHaveText("0x9");
  await expect(next(input)).toContainText("ADD32rr");
  await expect(next(output)).toBeInViewport();

  await input.getByRole("button", { name: "RET 0" }).click();
  await expect(input.getByRole("status")).toHaveText("step 15 of 16");
  await expect(value(input, "RET", "$eax")).toHaveText("0xa");
  await button(page, "End").click();
  await expect(output.locator(".happened")).toContainText("return $eax = 0xa");
  await expect(button(page, "First difference")).toHaveCount(0);
  await playground.expectAccessible(".run");

  await set(page, "$edi", "four");
  await expect(page.getByRole("alert")).toContainText("four is no number that fits the 32 bits of $edi");
});

test("a link opens at its step, and Share keeps the next", async ({ page, playground }) => {
  await page.goto(link(SUM, { options: { set: [["$edi", "5"]] }, steps: [6, 0], side: "before" }));
  const input = side(page, "Input");
  await expect(next(input)).toContainText("SUB32ri");
  await expect(value(input, "ADD32rr", "%4")).toHaveText("0x9");
  await button(page, "Step").click();
  await expect(next(input)).toContainText("JCC_1");

  const shared = await playground.share();
  await page.goto("about:blank");
  await page.goto(shared);
  await expect(page.getByRole("status").filter({ hasText: /^step/ })).toHaveText(["step 7 of 19", /^step 0 /]);
});

test("each thread has its values, and undefined lanes say so", async ({ page, playground }) => {
  const body = ["undef %0.sub0:vreg_64 = V_MBCNT_LO_U32_B32_e64 -1, 0, implicit $exec", "S_ENDPGM 0, implicit %0"];
  await playground.page.goto(link(amdgpuTest("none", body), { steps: [1, 0], thread: 1000 }));
  const input = side(page, "Input");
  await expect(value(input, "S_ENDPGM", "%0.sub0")).toHaveText("0x20");
  await page.getByRole("combobox", { name: "Thread" }).selectOption("9");
  await expect(value(input, "S_ENDPGM", "%0.sub0")).toHaveText("0x9");
  await expect(value(input, "S_ENDPGM", "%0.sub1")).toHaveText("undef");
});

test("hovering over an opcode shows its meaning, in both editors", async ({ page, playground }) => {
  await playground.open(`./${fragment({ input: SUM, follows_input: true })}`);
  // A result that arrives closes the tooltip.
  await expect(playground.verdict).toHaveAttribute("aria-busy", "false");
  for (const editor of [playground.input, playground.output]) {
    await editor.getByText("ADD32rr").hover();
    await expect(page.locator(".meaning .formula")).toHaveText("%4 = %3 + %2");
    await page.mouse.move(0, 0);
    await expect(page.locator(".meaning")).toHaveCount(0);
  }
});

test("on a phone, Run it brings the values into view", async ({ page, playground }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await playground.open("./");
  await button(page, "Run it").click();
  await expect(next(side(page, "Input"))).toBeInViewport();
});

test("Run it opens the witness, and the first difference is marked", async ({ page, playground }) => {
  await playground.open("./");
  await button(page, "Run it").click();
  const [input, output] = [side(page, "Input"), side(page, "After register-coalescer")];
  await expect(next(output)).toContainText("S_BITSET1_B64");
  await expect(value(input, "S_BITSET1_B64", "%1.sub0")).toHaveText("0x0");
  await expect(value(output, "S_BITSET1_B64", "%1.sub0")).toHaveText("undef");
  await button(page, "First difference").click();
  for (const pane of [input, output]) await expect(next(pane)).toContainText("differsS_NOP");
  await playground.expectAccessible(".run");
});
