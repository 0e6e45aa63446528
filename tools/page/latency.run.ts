// Measures the page from a keystroke to the paint after the engine's last answer, and how long the
// main thread is held meanwhile. `cargo xtask bench` writes the inputs.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { expect, type Page } from "@playwright/test";

import { test } from "../../tests/browser/playground";

const INPUTS = "target/bench-inputs";
const KEY_INTERVAL_MS = 200;
const LOG_BYTES = 50e6;

/** What `watch` records in the page. Times are in milliseconds. */
interface Probe {
  unanswered: number;
  keyAt: number;
  keyPaintedAt: number;
  /** The first worker gives the output and the liveness, and the second the verdict. */
  outputPaintedAt: number;
  answerPaintedAt: number;
}

declare global {
  interface Window {
    probe: Probe;
  }
}

function watch(): void {
  const probe: Probe = (window.probe = { unanswered: 0, keyAt: 0, keyPaintedAt: 0, outputPaintedAt: 0, answerPaintedAt: 0 });
  // A message that is posted from a frame's callback arrives once that frame is painted.
  const afterPaint = (record: (now: number) => void) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        record(performance.now());
      };
      port2.postMessage(null);
    });
  addEventListener("keydown", ({ timeStamp }) => (probe.keyAt = timeStamp), { capture: true });
  addEventListener("keyup", () => afterPaint((now) => (probe.keyPaintedAt = now)));
  // Completions are asked for after a pause in the typing, and are no result of the edit.
  type Request = string | { Explore?: { query: object } };
  window.Worker = class extends Worker {
    private readonly isResult: boolean[] = [];

    constructor(address: string | URL, options?: WorkerOptions) {
      super(address, options);
      this.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
        if (typeof data === "string" || !this.isResult.shift()) return;
        if (options?.name === "engine") afterPaint((now) => (probe.outputPaintedAt = now));
        if (--probe.unanswered === 0) afterPaint((now) => (probe.answerPaintedAt = now));
      });
    }

    override postMessage(message: [Request]): void {
      const [request] = message;
      this.isResult.push(typeof request === "string" || !("Completions" in (request.Explore?.query ?? {})));
      if (this.isResult.at(-1)) probe.unanswered++;
      super.postMessage(message);
    }
  };
}

async function settled(page: Page): Promise<Probe> {
  const isQuiet = () => window.probe.unanswered === 0 && performance.now() - window.probe.answerPaintedAt > 100;
  await page.waitForFunction(isQuiet, null, { polling: 50 });
  return page.evaluate(() => window.probe);
}

/** The times between frames while an element scrolls by a few lines in each. */
async function scrollFrames(page: Page, selector: string): Promise<number[]> {
  return page.locator(selector).first().evaluate(async (element) => {
    const frame = () => new Promise<number>(requestAnimationFrame);
    const gaps: number[] = [];
    for (let previous = await frame(); gaps.length < 200; ) {
      element.scrollTop += 40;
      const now = await frame();
      gaps.push(now - previous);
      previous = now;
    }
    return gaps;
  });
}

/** From now on, the page adds the times between its frames to `gaps`. */
async function recordFrames(page: Page): Promise<void> {
  await page.evaluate(() => {
    const gaps: number[] = [];
    let previous = performance.now();
    const tick = (now: number) => {
      gaps.push(now - previous);
      previous = now;
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
    Object.assign(window, { gaps });
  });
}

function report(subject: string, times: number[]): void {
  const sorted = [...times].sort((one, other) => one - other);
  const at = (share: number) => (sorted[Math.ceil(share * sorted.length) - 1] ?? NaN).toFixed().padStart(5);
  console.log(`  ${subject.padEnd(52)} median ${at(0.5)} ms   p95 ${at(0.95)} ms`);
}

/** Types `key` and deletes it, in turn. */
async function timeKey(page: Page, key: string, presses: number, change: string): Promise<void> {
  await settled(page);
  const [echoes, outputs, results]: [number[], number[], number[]] = [[], [], []];
  for (let count = 0; count < presses; count++) {
    await page.keyboard.press(count % 2 === 0 ? key : "Backspace");
    // Polling would take the page's time, and the processor's, while they are being measured.
    await sleep(KEY_INTERVAL_MS);
    await page.waitForFunction(() => window.probe.answerPaintedAt > window.probe.keyAt, null, { polling: 50 });
    const { keyAt, keyPaintedAt, outputPaintedAt, answerPaintedAt } = await settled(page);
    echoes.push(keyPaintedAt - keyAt);
    outputs.push(outputPaintedAt - keyAt);
    results.push(answerPaintedAt - keyAt);
  }
  report(`changing ${change}: the key`, echoes);
  report(`changing ${change}: output and liveness`, outputs);
  report(`changing ${change}: all results`, results);
}

for (const file of readdirSync(INPUTS)) {
  test(file, async ({ playground, page }) => {
    const text = readFileSync(`${INPUTS}/${file}`, "utf8");
    const isLarge = text.length > 100_000;
    await page.addInitScript(watch);
    await playground.open();
    await playground.paste(text);
    // The large input reads lanes that have no value and no `undef` flag, so it has no proof.
    await expect(playground.stages.last()).toContainText(isLarge ? /proved|unknown/ : "proved");
    await playground.input.press("ControlOrMeta+End");
    for (const key of ["ArrowUp", "ArrowUp", "End"]) await page.keyboard.press(key);
    console.log(file);
    const presses = isLarge ? 10 : 60;
    await timeKey(page, "1", presses, "an immediate");
    // Commenting a last use out and in changes the liveness of every row.
    const use = ", implicit %0";
    await page.keyboard.insertText(use);
    for (let left = use.length; left > 0; left--) await page.keyboard.press("ArrowLeft");
    await timeKey(page, ";", presses, "every row's liveness");
    await expect(page.getByRole("main")).not.toHaveClass(/stale/);
    if (!isLarge) return;

    await recordFrames(page);
    for (let count = 0; count < 60; count++) {
      await page.keyboard.press(count % 2 === 0 ? ";" : "Backspace", { delay: 120 });
    }
    await settled(page);
    report("frames while typing on", await page.evaluate<number[]>("gaps"));
    await playground.input.press("ControlOrMeta+Home");
    report("frames while scrolling the input", await scrollFrames(page, ".cm-scroller"));
    report("frames while scrolling the output", await scrollFrames(page, ".output .cm-scroller"));
    report("frames while scrolling the table", await scrollFrames(page, ".lanes"));
  });
}

test("a log of 50 MB", async ({ playground, page }) => {
  const flags = ["-mtriple=x86_64", "-print-after-all", "-o", "-", "core/tests/mutants/programs.ll"];
  const llc = spawnSync("llc-22", flags, { encoding: "utf8", maxBuffer: LOG_BYTES });
  test.skip(llc.status !== 0, "llc-22 is not on the PATH");
  const copy = (_: unknown, number: number) => llc.stderr.replaceAll(/for function \w+/g, `$&_${String(number)}`);
  const path = test.info().outputPath("llc.log");
  writeFileSync(path, Array.from({ length: Math.ceil(LOG_BYTES / llc.stderr.length) }, copy).join(""));
  const verdicts: number[] = [];
  for (let count = 0; count < 5; count++) {
    await page.goto("about:blank");
    await playground.open();
    await expect(playground.stages.last()).toContainText(/proved|wrong/);
    const start = performance.now();
    await page.locator("input[type=file]").setInputFiles(path);
    await page.getByLabel("Log").locator(".stage", { hasText: "proved" }).first().waitFor();
    verdicts.push(performance.now() - start);
  }
  report("a log of 50 MB: its first verdict", verdicts);
  await recordFrames(page);
  await sleep(5000);
  report("frames while the rest is checked", await page.evaluate<number[]>("gaps"));
});
