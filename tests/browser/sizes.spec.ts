// The point of a link or of a lesson's step is on screen without a click or a scroll.

import { expect, type Locator } from "@playwright/test";

import { example, fragment, test } from "./playground";

const WHOLE = { ratio: 0.9 };

const link = fragment({
  input: example("20-tail-duplication"),
  follows_input: true,
  note: "The PHI should read only `%1.isub_hi`, but after tail duplication it reads the whole pair. ".repeat(2),
  focus: { cell: { register: "%1", part: 1, row: 8 } },
});

const isClipped = (text: Locator) => text.evaluate((element) => element.scrollHeight > element.clientHeight);

for (const [device, query, width, height] of [["a phone", "", 390, 844], ["an iframe", "?embed", 720, 720]] as const) {
  test(`on ${device}, a link shows its note, its verdict, its cell and the answer`, async ({ playground, page }) => {
    await page.setViewportSize({ width, height });
    await playground.open(`./${query}${link}`);
    await expect(playground.verdict).toContainText("wrong");
    const note = page.getByLabel("Author's note").getByRole("paragraph");
    for (const part of [note, playground.verdict, playground.liveness.locator("td.selected"), page.locator(".account strong")]) {
      await expect(part).toBeInViewport(WHOLE);
    }
    expect(await isClipped(note)).toBe(false);
  });
}

test("presenter mode on a low screen keeps rows of the table in view", async ({ playground, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await playground.open(`./${fragment({ lesson: { name: "partial-defs", step: 2 } })}`);
  await expect(playground.verdict).toContainText("wrong");
  await page.keyboard.press("Alt+Shift+P");
  await expect(page.getByRole("button", { name: "Present", pressed: true })).toBeVisible();
  await expect(playground.liveness.locator("td.selected")).toBeInViewport(WHOLE);
  for (const slot of ["16B", "32B", "48B"]) await expect(playground.liveness.getByText(slot)).toBeInViewport(WHOLE);
});

const SUBJECTS = [
  ["phis-and-loops", 2, ["td.selected", ".output .cm-changedLine"]],
  ["rematerialising-lanes", 1, ["td.selected", ".output .marked-lane"]],
  ["tail-duplication", 1, [".node.path-end header"]],
  ["tail-duplication", 2, [".cm-line[data-kind=remark]"]],
  ["covering-indexes", 0, ["[aria-label='Old algorithm'] .twice"]],
  ["merging-across-m0", 1, [".output .marked-lane"]],
  ["merging-across-m0", 3, [".output .cm-changedLine"]],
] as const;

test("a lesson's step has its subject on a laptop's screen", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  for (const [name, step, subjects] of SUBJECTS) {
    await page.goto(`./${fragment({ lesson: { name, step } })}`);
    await expect(page.getByLabel(`Step ${String(step + 1)}`)).toHaveAttribute("aria-current", "step");
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    for (const subject of subjects) await expect(page.locator(subject).first(), name).toBeInViewport(WHOLE);
  }
});
