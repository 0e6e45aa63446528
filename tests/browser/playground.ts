// The page as a user sees it, by its accessible names.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export function example(file: string): string {
  return readFileSync(new URL(`../../examples/${file}.mir`, import.meta.url), "utf8");
}

/** The fragment of a link in format 1. See `docs/links.md`. */
export function fragment(state: object): string {
  return `#1.${deflateSync(JSON.stringify(state)).toString("base64url")}`;
}

/** Where most tests start: two passes, both proved. */
export const DEAD_LANES = `./${fragment({ input: example("01-dead-lanes"), diff: true, follows_input: true })}`;

export class Playground {
  readonly input: Locator;
  readonly output: Locator;
  readonly target: Locator;
  readonly cpu: Locator;
  readonly liveness: Locator;
  readonly stages: Locator;
  readonly verdict: Locator;

  constructor(readonly page: Page) {
    this.input = page.getByLabel("Input MIR");
    this.output = page.getByLabel("Output MIR");
    this.target = page.getByLabel("Target").locator("option:checked");
    this.cpu = page.getByLabel("CPU");
    this.liveness = page.getByLabel("Liveness");
    this.stages = page.getByLabel("Pipeline").locator(".stage");
    this.verdict = page.getByLabel("Verdict");
  }

  async open(address = DEAD_LANES): Promise<void> {
    await this.page.goto(address);
    await expect(this.liveness).toBeVisible();
  }

  async choose(menu: string, item: string | RegExp): Promise<void> {
    await this.page.getByRole("button", { name: menu, exact: true }).click();
    await this.page.getByRole("menuitem", { name: item }).first().click();
  }

  async openExample(title: string | RegExp): Promise<void> {
    await this.choose("Examples", title);
  }

  async openFile(name: string, contents: string | Buffer): Promise<void> {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(contents) };
    await this.page.locator("input[type=file]").setInputFiles(file);
  }

  /** The text of the file that a button saves. */
  async saved(button: string): Promise<string> {
    const download = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name: button }).click();
    return readFile(await (await download).path(), "utf8");
  }

  /** Replaces an editor's text through the clipboard. */
  async paste(text: string, editor = this.input): Promise<void> {
    // A result that arrived between the two keys would replace the selected text.
    if (editor === this.output) await expect(this.verdict).toHaveAttribute("aria-busy", "false");
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
  }

  /** The lines of an editor that carry a mark of this kind. */
  marked(kind: string, editor: Locator): Locator {
    return editor.locator(`.cm-line[data-kind="${kind}"]`);
  }

  /** The table's cell for a lane, such as `%0.sub1`, in the row of an instruction. */
  lane(instruction: string, lane: string): Locator {
    const row = this.liveness.getByRole("row").filter({ hasText: instruction });
    return row.getByTitle(`${lane}: `);
  }

  async expectLane(instruction: string, lane: string, state: string): Promise<void> {
    await expect(this.lane(instruction, lane)).toHaveAttribute("title", `${lane}: ${state}`);
  }

  /** Fails if axe-core finds a serious violation within `selector`. */
  async expectAccessible(selector = "body"): Promise<void> {
    await expect(this.page.locator("[aria-busy=true]")).toHaveCount(0);
    const { violations } = await new AxeBuilder({ page: this.page }).include(selector).setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html, any }) => `${id}: ${html} ${any[0]?.message ?? ""}`));
    expect.soft(found).toEqual([]);
  }

  async share(): Promise<string> {
    await this.page.getByRole("button", { name: "Share" }).click();
    await expect(this.page.getByRole("banner").getByText("Copied")).toBeVisible();
    await this.page.keyboard.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The whole output; the editor itself draws only part of it. */
  async copyOutput(): Promise<string> {
    return this.copy("Copy");
  }

  async copy(button: string): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.page.getByRole("button", { name: button, exact: true }).click();
    const read = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(read).not.toBe("");
    return read();
  }
}

/** Fails any test in which the page throws, breaks its security policy or calls another origin. */
export const test = base.extend<{ playground: Playground }>({
  playground: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (/Content Security Policy|panicked/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!baseURL || !request.url().startsWith(baseURL)) faults.push(request.url());
    });
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
});

export function amdgpuTest(passes: string, body: string[], name = "f"): string {
  return [
    `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=${passes} -o - %s`,
    "---",
    `name: ${name}`,
    "tracksRegLiveness: true",
    "body: |",
    "  bb.0:",
    ...body.map((line) => `    ${line}`),
    "...",
    "",
  ].join("\n");
}
