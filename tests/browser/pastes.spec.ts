// MIR as people really have it: fragments, diffs, dumps, logs and lit tests.

import { gzipSync } from "node:zlib";

import { expect, type Page } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

function dump(name: string, body: string[]): string {
  const lines = body.map((line, index) => `${String(16 * (index + 1))}B\t  ${line}`);
  return [
    `# Machine code for function ${name}: NoPHIs, TracksLiveness`,
    "",
    "0B\tbb.0:",
    ...lines,
    "",
    `# End machine code for function ${name}.`,
    "",
  ].join("\n");
}

const pair = [
  "undef %0.sub0:vreg_64 = V_MOV_B32_e32 0, implicit $exec",
  "%0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec",
];

/** Only in `broken` does a pass, the third, go wrong. */
function log(name: string): string {
  const read = (lane: string) => [...pair, `S_ENDPGM 0, implicit %0.${lane}:vreg_64`];
  const last = name === "broken" ? "sub0" : "sub1";
  const steps = {
    first: ["%1:vgpr_32 = IMPLICIT_DEF", "%2:vgpr_32 = IMPLICIT_DEF", ...read("sub1")],
    tidy: ["%1:vgpr_32 = IMPLICIT_DEF", ...read("sub1")],
    idle: ["%1:vgpr_32 = IMPLICIT_DEF", ...read("sub1")],
    join: read(last),
    late: ["%3:vgpr_32 = IMPLICIT_DEF", ...read(last)],
  };
  const banner = (pass: string) => `# *** IR Dump After The Pass (${pass}) ***:\n`;
  return Object.entries(steps)
    .map(([pass, body]) => banner(pass) + dump(name, body))
    .join("\n");
}

async function drop(page: Page, text: string, copies = 1): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ text, copies }) => {
      const parts = Array.from({ length: copies }, (_, copy) => text.replaceAll("NAME", `f${String(copy)}`));
      const transfer = new DataTransfer();
      transfer.items.add(new File(parts, "llc.log"));
      return transfer;
    },
    { text, copies },
  );
  await page.getByLabel("Input MIR").dispatchEvent("drop", { dataTransfer });
}

test("a quoted fragment is read, and the inferred target is named", async ({ playground, page }) => {
  await playground.open();
  await playground.paste("> %1:gr32 = MOV32rr %0:gr32\n> $eax = COPY %1\n");
  await expect(playground.target).toHaveText("X86");
  await expect(page.getByText(/target is taken to be x86_64/)).toBeVisible();
  await expect(playground.stages).toHaveText(["input"]);
  await expect(playground.liveness).toContainText("MOV32rr");
});

test("a diff is a before and an after", async ({ playground }) => {
  await playground.open();
  const context = pair.map((line) => `     ${line}`);
  const change = ["-    S_ENDPGM 0, implicit %0.sub1", "+    S_ENDPGM 0, implicit %0.sub0"];
  await playground.paste([...context, ...change].join("\n"));
  await expect(playground.stages).toHaveText(["input", "new side wrong"]);
  await expect(playground.marked("wrong", playground.input).filter({ hasText: "-    S_ENDPGM" })).toBeVisible();
  await expect(playground.marked("wrong", playground.output).filter({ hasText: "S_ENDPGM" })).toContainText("%0.sub0");
});

test("a dump's own intervals stand beside the recomputed ones", async ({ playground, page }) => {
  await playground.open();
  const intervals = "********** INTERVALS **********\n%0 [16r,32r:0) 0@16r\nRegMasks:\n";
  const body = ["%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec", "S_NOP 0", "S_ENDPGM 0, implicit %0:vgpr_32"];
  await playground.paste(`${intervals}********** MACHINEINSTRS **********\n${dump("f", body)}`);
  await page.getByRole("tab", { name: "Intervals 1" }).click();
  const cells = page.getByRole("table", { name: "Intervals" }).getByRole("cell");
  await expect(cells).toHaveText(["", "[16r,32r)", "[16r,48r)", /lacks \[32r,48r\)/]);
});

test("a log opens on its first wrong pass, which a link keeps", async ({ playground, page }) => {
  await playground.open();
  await drop(page, log("fine") + log("broken"));
  const steps = page.getByLabel("Log").locator(".stage");
  await expect(page.getByRole("button", { name: "First wrong pass: join, in broken" })).toBeVisible();
  await expect(steps).toHaveText(["tidy proved", "join wrong", "late proved"]);
  await expect(playground.verdict).toContainText("wrong");

  await page.getByRole("button", { name: "Steps: 1 wrong, 5 proved" }).click();
  for (const [subject, gravest] of [["pass", "join 1 0 0 1"], ["function", "broken 1 0 0 2"]] as const) {
    await expect(page.getByRole("table", { name: `Steps by ${subject}` }).getByRole("row").nth(1)).toHaveAccessibleName(gravest);
  }
  await expect(page.getByText("Functions proved throughout: 1 of 2")).toBeVisible();
  await expect(page.getByRole("rowheader", { name: "fine proved throughout" })).toBeVisible();
  const listed = page.getByLabel("Listed steps").getByRole("button");
  await page.getByLabel("Pass", { exact: true }).selectOption("join");
  await expect(listed).toHaveText([/^fine:\d join proved/, /^broken:\d join wrong/]);
  await page.getByLabel("Result").selectOption("wrong");
  await expect(listed).toHaveText([/^broken:\d join wrong/]);
  await playground.expectAccessible("#log-report");
  const size = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 844 });
  await expect(page.getByRole("columnheader", { name: "proved" }).first()).toBeInViewport({ ratio: 1 });
  expect((await page.getByRole("rowheader", { name: "join" }).boundingBox())?.width).toBeGreaterThan(90);
  if (size) await page.setViewportSize(size);
  await listed.click();

  await page.getByRole("button", { name: "Previous" }).click();
  await expect(playground.verdict).toContainText("proved");
  await page.getByLabel("Function", { exact: true }).selectOption("fine");
  await expect(steps).toHaveText(["tidy proved", "join proved", "late proved"]);
  await page.getByLabel("Function", { exact: true }).selectOption("broken (wrong)");
  await expect(playground.verdict).toContainText("wrong");

  await page.getByRole("button", { name: "Keep this step" }).click();
  const link = await playground.share();
  expect(link.length).toBeLessThan(600);
  await page.goto("about:blank");
  await playground.open(link);
  await expect(playground.stages).toHaveText(["input", "join wrong"]);
  await expect(playground.verdict).toContainText("after join");
});

test("a pasted log is a log, and a dropped test is the input", async ({ playground, page }) => {
  await playground.open();
  await drop(page, amdgpuTest("none", ["S_NOP\u00a07"]));
  await expect(playground.output).toContainText("S_NOP 7");
  await playground.paste(log("fine"));
  await expect(page.getByLabel("Log")).toContainText("Steps: 3 proved");
});

test("a log of 30 MB shows progress, and can be used meanwhile", async ({ playground, page }) => {
  test.slow();
  await playground.open();
  const filler = "; what llc prints between dumps, such as the IR of each function\n".repeat(220);
  const text = filler + log("NAME");
  await drop(page, text, Math.ceil(30e6 / text.length));
  await expect(page.getByLabel("Steps checked")).toBeVisible({ timeout: 60_000 });
  await page.getByLabel("Function", { exact: true }).selectOption("f1500");
  await expect(playground.input).toContainText("function f1500:");
  await expect(page.getByLabel("Log").locator(".stage").last()).toHaveText("late proved");
});

test("CHECK lines are marked for the chosen RUN line", async ({ playground, page }) => {
  const run = (passes: string, prefix: string) =>
    `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=${passes} -o - %s | FileCheck --check-prefix=${prefix} %s\n`;
  const body = ["; KEPT: V_MOV_B32_e32 0", "; GONE: V_MOV_B32_e32 0", ...pair, "S_ENDPGM 0"];
  const [, ...rest] = amdgpuTest("none", body).split("\n");
  await playground.open();
  await playground.paste(run("none", "KEPT") + run("machine-sink,dead-mi-elimination", "GONE") + rest.join("\n"));
  await expect(playground.marked("passed", playground.input)).toContainText("KEPT");

  await page.getByRole("tab", { name: "Tests" }).click();
  await page.getByRole("radio", { name: "GONE" }).check();
  await expect(playground.marked("failed", playground.input)).toContainText("GONE");
  await expect(playground.marked("passed", playground.input)).toHaveCount(0);
  await expect(page.getByText("Lanescope lacks machine-sink")).toBeVisible();
  await expect(page.getByText("0 of 1 CHECK lines pass")).toBeVisible();

  await playground.paste(run("none", "KEPT") + rest.join("\n").replace("; GONE:", "; KEPT-NXET:"));
  await expect(page.getByRole("tabpanel")).toContainText(/warning.*KEPT-NEXT/);
});

test("a copied lit test passes when it is pasted back", async ({ playground, page }) => {
  await playground.open();
  const text = await playground.copy("Copy as lit test");
  expect(text).toMatch(/^# RUN: llc .*-run-pass=detect-dead-lanes.* \| FileCheck %s/);
  await playground.paste(text);
  await page.getByRole("tab", { name: "Tests" }).click();
  await expect(page.getByText(/(\d+) of \1 CHECK lines pass/)).toBeVisible();
});

test("a file in UTF-16 is read, as MIR and as a log, and one in gzip is refused", async ({ playground, page }) => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
  await playground.open();
  await playground.openFile("llc.log", utf16(log("broken")));
  await expect(page.getByRole("button", { name: "First wrong pass: join" })).toBeVisible();
  await playground.openFile("own.mir", utf16(amdgpuTest("none", ["S_NOP 7"], "größe")).swap16());
  await expect(playground.output).toContainText("größe");
  await expect(playground.stages).toHaveText(["input"]);

  await playground.openFile("llc.log.gz", gzipSync(log("fine")));
  await expect(page.getByRole("alert")).toContainText("llc.log.gz is compressed with gzip");
  await page.goBack();
  await expect(page.getByRole("button", { name: "First wrong pass: join" })).toBeVisible();
});
