// Each defect's example, under the defect, the workaround and the fix.

import { expect } from "@playwright/test";

import { type Playground, test } from "./playground";

interface Story {
  example: string;
  defect: string;
  /** Part of the output's line that is blamed. */
  blamed: string;
  /** What the output holds under each correct variant. The default has no name. */
  cures: [variant: string, output: string][];
}

const stories: Story[] = [
  {
    example: "AMDGPU: rematerialising the wrong lanes",
    defect: "remat-ignores-lanes",
    blamed: "S_BITSET1_B64",
    cures: [
      ["remat-same-index", "= COPY %0.sub0_sub1"],
      ["remat-by-lane", "%1:sreg_64 = S_MOV_B64 0"],
    ],
  },
  {
    example: "AMDGPU: rematerialising past a write of $m0",
    defect: "remat-past-implicit-uses",
    blamed: "$vgpr0 = V_MOV_B32_e32",
    cures: [["", "$vgpr0 = COPY %1"]],
  },
  {
    example: "Hexagon: a PHI loses its index",
    defect: "taildup-drops-subregs",
    blamed: "%1, %bb.1",
    cures: [
      ["", "PHI %1.isub_hi, %bb.2"],
      ["taildup-keeps-subregs", "%1.isub_hi, %bb.1"],
    ],
  },
  {
    example: "AMDGPU: a merge across $m0",
    defect: "merge-ignores-physregs",
    blamed: "%4:vgpr_32 = V_INTERP_P1_F32",
    cures: [
      ["merge-stops-at-physreg-def", "%5:vgpr_32 = DS_READ_B32_gfx9"],
      ["", "DS_READ2_B32_gfx9"],
    ],
  },
];

async function openExample(playground: Playground, title: string): Promise<void> {
  await playground.open();
  await playground.openExample(title);
}

async function setVariant({ page }: Playground, name: string, isOn: boolean): Promise<void> {
  const choice = page.locator("label").filter({ has: page.getByText(name, { exact: true }) });
  await page.locator(".chip").filter({ has: choice }).first().getByTitle("Variants of").click();
  await choice.getByRole("checkbox").setChecked(isOn);
  await page.keyboard.press("Escape");
}

for (const { example, defect, blamed, cures } of stories) {
  test(example, async ({ playground }) => {
    await openExample(playground, example);
    await expect(playground.verdict).toContainText(/^wrong/);
    await expect(playground.marked("wrong", playground.output).filter({ hasText: blamed }).first()).toBeVisible();

    await setVariant(playground, defect, false);
    for (const [variant, output] of cures) {
      if (variant) await setVariant(playground, variant, true);
      await expect.poll(() => playground.copyOutput()).toContain(output);
      await expect(playground.verdict).toHaveAttribute("aria-busy", "false");
      await expect(playground.verdict).toContainText(/^proved/);
      if (variant) await setVariant(playground, variant, false);
    }
  });
}

test("a zero-extension is a quiet hazard until the def states it", async ({ playground, page }) => {
  await openExample(playground, "X86: a zero-extension that the MIR forgets");
  await expect(playground.verdict).toContainText(/^hazard.*Lanes compared: \d/);
  await expect(playground.output.locator(".prominent")).toHaveCount(0);
  await page.getByRole("tab", { name: "Findings" }).click();
  await expect(page.getByRole("group")).toContainText("hazard 1 function");
  await setVariant(playground, "subreg-to-reg-implicit-def", true);
  await expect(playground.verdict).toContainText(/^proved/);
});

test("overlapping covers make the rewriter fail on a cycle", async ({ playground }) => {
  await openExample(playground, "AMDGPU: a cycle in a copy bundle");
  await expect(playground.stages).toHaveText(["input", /^greedy proved/, "virtregrewriter failed"]);
  await expect(playground.verdict).toContainText("cycle in copy bundle");
  await expect(playground.verdict.locator("samp")).toContainText(/COPY.*overwrites.*COPY.*overwrites/s);
  await setVariant(playground, "covering-overlaps", false);
  await expect(playground.stages.last()).toHaveText("virtregrewriter proved");
});

test("a zero-extension is lost in allocation, kept, and lost again", async ({ playground }) => {
  await openExample(playground, "X86: the zero extension that allocation loses");
  const verdicts = playground.stages.locator(".badge").filter({ hasNotText: "invalid" });
  await expect(verdicts).toHaveText(["hazard", "proved", "wrong"]);
  await expect(playground.verdict).toContainText(/^wrong.*virtregrewriter/);
  await setVariant(playground, "subreg-to-reg-implicit-def", true);
  await expect(verdicts).toHaveText(["proved", "proved", "proved"]);
  await setVariant(playground, "copy-ignores-implicit-defs", true);
  await expect(verdicts).toHaveText(["proved", "proved", "wrong"]);
});
