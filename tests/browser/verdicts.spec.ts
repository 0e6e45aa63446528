import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

const halves = (read: string, low = "V_MOV_B32_e32 1, implicit $exec") => [
  `undef %0.sub0:vreg_64 = ${low}`,
  "%0.sub1:vreg_64 = V_MOV_B32_e32 2, implicit $exec",
  `%1:vgpr_32 = COPY %0.${read}`,
  "S_ENDPGM 0, implicit %1",
];

test("each stage carries its verdict", async ({ playground }) => {
  await playground.open();
  await expect(playground.stages).toHaveText(["input", /lanes proved$/, /elimination proved$/]);
  await expect(playground.verdict).toContainText(/^proved/);
});

test("pasted output is compared, kept by the link, and left in one click", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.paste(amdgpuTest("dead-mi-elimination", halves("sub0")));
  await playground.paste(amdgpuTest("none", halves("sub1")), playground.output);
  await expect(playground.verdict).toContainText("wrong");
  const link = await playground.share();

  await page.goto("about:blank");
  await playground.open(link);
  await expect(playground.stages).toHaveText(["input", "your output wrong"]);
  await expect(playground.marked("wrong", playground.input).first()).toBeVisible();
  await expect(playground.marked("wrong", playground.output).locator(".marked-lane").first()).toContainText("%");

  await page.getByRole("tab", { name: "Findings 1" }).click();
  await page.getByRole("tabpanel").getByRole("button", { name: /^output line/ }).first().click();
  await expect(playground.output).toBeFocused();

  await page.getByRole("button", { name: "Back to the passes" }).click();
  await expect(playground.stages).toHaveText(["input", /^dead-mi-elimination/]);
  await expect(playground.output).toContainText("COPY %0.sub0");
  await expect(playground.verdict).toContainText("proved");
});

test("typing in the output is checked, and its errors are marked there", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.paste(amdgpuTest("dead-mi-elimination", halves("sub0")));
  await playground.output.getByText("COPY", { exact: true }).last().waitFor();
  await playground.output.locator(".cm-line", { hasText: "COPY %0.sub0" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("x");
  await expect(playground.output.locator(".cm-lintRange-error").first()).toContainText("sub0");
  await expect(playground.verdict).not.toContainText("proved");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("1");
  await expect(playground.verdict).toContainText("wrong");
});

test("a proof over no lanes says so, and IMPLICIT_DEF can be a value", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.paste(amdgpuTest("none", halves("sub0", "IMPLICIT_DEF")));
  await playground.paste(amdgpuTest("none", halves("sub1", "IMPLICIT_DEF")), playground.output);
  await expect(playground.verdict).toContainText(/^proved/);
  await expect(playground.verdict.locator(".vacuous")).toBeVisible();
  await page.getByLabel("Treat IMPLICIT_DEF as a value").check();
  await expect(playground.verdict).toContainText("wrong");
  await playground.open(await playground.share());
  await page.reload();
  await expect(playground.verdict).toContainText("wrong");
});

test("what the verifier rejects is told without a click", async ({ playground }) => {
  await playground.open();
  await playground.paste(amdgpuTest("none", ["S_NOP 0", "S_ENDPGM 0, implicit $vgpr3"]));
  await expect(playground.stages).toHaveText(["input invalid"]);
  await expect(playground.verdict).toContainText(/invalid.*line 8.*\$vgpr3/);
  await expect(playground.marked("invalid", playground.input)).toContainText("S_ENDPGM");
});

test("a remark stands beside its instruction", async ({ playground }) => {
  await playground.open();
  const line = playground.marked("remark", playground.input).filter({ hasText: "V_ADD_U32_e32 3" });
  await expect(line).toHaveAttribute("data-note", /\w+ \w+/);
});

test("a preset allocates registers, and the assignment shows each lane", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.choose("Presets", "Through allocation");
  await expect(playground.stages.last()).toContainText(/^machine-cp (proved|no change)/);
  await expect(playground.verdict).toContainText("proved");
  await page.getByRole("tab", { name: "Assignment" }).click();
  const chart = page.getByRole("figure", { name: "Assignment" });
  await expect(chart.getByTitle(/^%5\.sub0 in \$vgpr2$/)).toBeVisible();
  await expect(chart.getByTitle(/^%5\.sub1 in \$vgpr3$/)).toBeVisible();
});

test("the page opens on a miscompile, and the menu says which examples have one", async ({ playground, page }) => {
  await playground.open("./");
  await expect(playground.verdict).toContainText(/^wrong/);
  await page.getByRole("button", { name: "Examples" }).click();
  await expect(page.getByRole("menuitem").first()).toContainText("miscompile");
  await expect(page.getByRole("menuitem", { name: "lanes that nobody reads" })).not.toContainText("miscompile");
});

test("nothing is green while the text cannot be read", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(amdgpuTest("none", halves("sub0")));
  await playground.paste(amdgpuTest("none", halves("sub0")), playground.output);
  await expect(playground.stages).toHaveText(["input", "your output proved"]);
  await page.getByRole("tab", { name: "Findings" }).click();
  await playground.paste(amdgpuTest("none", halves("sub99")), playground.output);
  await expect(playground.stages).toHaveText(["input", "your output"]);
  for (const part of [playground.verdict, page.getByRole("tabpanel")]) {
    await expect(part).toHaveText("Nothing is checked until the text can be read.");
  }
});

test("a later pass's error does not hide a miscompile", async ({ playground }) => {
  await playground.open("./");
  await playground.choose("Add pass", /^detect-dead-lanes/);
  await expect(playground.stages.last()).toHaveText("detect-dead-lanes failed");
  await expect(playground.verdict).toContainText(/^wrong.*error/);
});

test("a line that the verdict names is a link to it", async ({ playground }) => {
  await playground.open("./");
  const link = playground.verdict.getByRole("button", { name: /^output line/ }).first();
  await link.click();
  await expect(playground.output).toBeFocused();
  await expect(playground.marked("wrong", playground.output).first()).toBeInViewport();
});
