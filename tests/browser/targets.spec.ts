// The page's main job, on MIR that llc 22 printed (`-stop-before=detect-dead-lanes`).

import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { Playground, test } from "./playground";

interface Case {
  file: string;
  target: string;
  output: string;
  instruction: string;
  lanes: Record<string, string>;
}

const cases: Case[] = [
  {
    file: "amdgpu.mir",
    target: "AMDGPU",
    output: "%2:vgpr_32 = COPY",
    instruction: "V_CVT_F64_F32_e32",
    lanes: { "%11.sub0": "defined, never read", "%11.sub1": "defined" },
  },
  {
    file: "x86.mir",
    target: "X86",
    output: "%1:gr32 = COPY",
    instruction: "ADD32rm",
    lanes: { "%2.sub_8bit": "defined", "%1": "last read" },
  },
  {
    file: "hexagon.mir",
    target: "Hexagon",
    output: "$r0 = COPY",
    instruction: "M2_dpmpyss_acc_s0",
    lanes: { "%7.isub_lo": "defined, never read", "%7.isub_hi": "defined" },
  },
];

for (const { file, target, output, instruction, lanes } of cases) {
  test(`${target}: paste, run passes, read a lane, share`, async ({ playground, browser }) => {
    const expectResult = async (shown: Playground) => {
      await expect(shown.target).toHaveText(target);
      await expect(shown.stages).toHaveText([
        "input",
        /^detect-dead-lanes (proved|no change)/,
        /^dead-mi-elimination (proved|no change)/,
        /^phi-node-elimination (proved|no change)/,
      ]);
      await expect(shown.output).toContainText(instruction);
      for (const [lane, state] of Object.entries(lanes)) {
        await shown.expectLane(instruction, lane, state);
      }
    };

    await playground.open();
    await playground.paste(readFileSync(new URL(`inputs/${file}`, import.meta.url), "utf8"));
    await expect(playground.liveness).toContainText(instruction);
    for (const pass of ["detect-dead-lanes", "dead-mi-elimination", "phi-node-elimination"]) {
      await playground.choose("Add pass", new RegExp(`^${pass}`));
    }
    await expectResult(playground);
    const result = await playground.copyOutput();
    expect(result).toContain(output);
    expect(result).not.toContain("= PHI");

    const link = await playground.share();
    const context = await browser.newContext();
    const reader = new Playground(await context.newPage());
    await reader.open(link);
    await expectResult(reader);
    expect(await reader.copyOutput()).toBe(result);
    await context.close();
  });
}

test("own tables: refused if cut short, remembered, and asked for by a link", async ({ playground, page, browser }) => {
  const tables = readFileSync(new URL("../../cli/tests/files/avr-19.tables", import.meta.url));
  const name = /^avr-19\.\d+\.\d+-[0-9a-f]{8}$/;
  await playground.open();
  await playground.openFile("avr.tables", tables.subarray(0, 5000));
  await expect(page.getByRole("alert")).toContainText("the checksum fails");
  await playground.openFile("avr.tables", tables);
  await expect(playground.target).toHaveText(name);
  await playground.paste("%0:ld8 = LDIRdK 1\n$r24 = COPY %0\n");
  await expect(playground.liveness).toContainText("LDIRdK");
  const link = await playground.share();
  await page.reload();
  await expect(playground.liveness).toContainText("LDIRdK");
  await expect(playground.target).toHaveText(name);

  const context = await browser.newContext();
  const reader = new Playground(await context.newPage());
  await reader.page.goto(link);
  await expect(reader.page.getByRole("alert")).toContainText("needs the target tables avr-19");
  await reader.openFile("avr.tables", tables);
  await expect(reader.liveness).toContainText("LDIRdK");
  await expect(reader.page.getByRole("alert")).toHaveCount(0);
  await context.close();
});
