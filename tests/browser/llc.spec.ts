// The page under `lanescope serve`, with the real llc 22. `cli/tests/serve.rs` tests the server's guards.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { expect, type Page } from "@playwright/test";

import { DEAD_LANES, fragment, test as base } from "./playground";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const file = (name: string) => readFileSync(inProject(`cli/tests/files/${name}`), "utf8");

/** A server for `./llc`, which a test can rebuild, and for llc 22. */
class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "lanescope-"));
  address = "";
  private process?: ChildProcess;

  build(script: string): void {
    writeFileSync(join(this.folder, "llc"), file(script).replace("\n", `\necho "$@" >> ${this.folder}/runs\n`));
    chmodSync(join(this.folder, "llc"), 0o755);
  }

  runs(): string {
    return readFileSync(join(this.folder, "runs"), "utf8");
  }

  async start(): Promise<void> {
    this.build("llc-unreliable");
    const words = ["serve", "--port=0", `--site=${inProject("dist")}`, "--llc=./llc", "--llc=llc-22"];
    const process = spawn(inProject("target/debug/lanescope"), words, { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"] });
    this.process = process;
    this.address = String(await once(process.stdout, "data")).trim();
  }

  stop(): void {
    this.process?.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

const test = base.extend<{ server: Server }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: async ({}, use) => {
    const server = new Server();
    await server.start();
    await use(server);
    server.stop();
  },
  baseURL: async ({ server }, use) => use(server.address.replace(/\?.*/, "")),
});

test.skip(spawnSync("llc-22", ["--version"]).status !== 0, "llc-22 is not on the PATH");

const steps = (page: Page) => page.getByLabel("Log").locator(".stage");

test.beforeEach(async ({ playground, page, server }) => {
  await playground.open(server.address + DEAD_LANES.slice(2));
  await expect(page.getByLabel("Run by")).toBeVisible();
});

test("IR gives llc's pipeline, follows typing, and is reduced through llc", async ({ playground, page }) => {
  await playground.paste(file("dpp.ll"));
  await expect(playground.verdict).toContainText(/^wrong\s*after machine-cse/);
  await playground.expectAccessible();

  const source = page.getByLabel("Source for llc");
  await source.press("ControlOrMeta+End");
  await source.pressSequentially("x");
  await expect(playground.verdict).toContainText("refuses: expected top-level entity, in line 11");
  await expect(playground.verdict).not.toContainText("wrong");
  await source.press("Backspace");
  await expect(playground.verdict).toContainText("wrong");

  await page.getByRole("button", { name: "Reduce" }).click();
  await expect(page.getByText(/Reduced from \d+ instructions/)).toBeVisible();
  await expect(steps(page)).toHaveText(["machine-cse wrong"]);

  await playground.paste("define void @crashes() {\n  ret void\n}\n", source);
  await expect(playground.verdict).toContainText("./llc crashes");
  await page.getByLabel("llc's flags").fill("-load=plugin.so");
  await expect(playground.verdict).toContainText("-load=plugin.so could name a file or load code");
});

test("the pipeline offers llc's passes, follows a rebuild, and compares two llcs", async ({ playground, page, server }) => {
  await playground.paste(file("dpp.mir"));
  await expect(playground.stages).toHaveText(["input", "dead-mi-elimination proved"]);
  await playground.choose("Add pass", /^machine-cse llc/);
  await expect(steps(page)).toHaveText(["dead-mi-elimination proved", "machine-cse wrong"]);

  server.build("llc-without-cse");
  await expect(steps(page)).toHaveText(["dead-mi-elimination proved"]);
  await page.getByLabel("Compare with").selectOption("llc-22");
  await expect(steps(page)).toHaveText(["dead-mi-elimination proved", "machine-cse proved", "machine-cse of llc-22 wrong"]);
  await expect(page.getByText("The MIR differs from llc-22's after 1 of 2 steps.")).toBeVisible();

  await page.getByLabel("Run by").selectOption("Lanescope");
  await expect(playground.stages).toHaveText(["input", "dead-mi-elimination proved"]);
});

test("a link holds llc's output, and starts no run without a click", async ({ playground, page, server }) => {
  await playground.paste(file("dpp.mir"));
  await page.getByLabel("Run by").selectOption("./llc");
  await expect(steps(page)).toHaveText(["dead-mi-elimination proved", "machine-cse wrong"]);
  const [link, runs] = [await playground.share(), server.runs()];
  expect(link + page.url()).not.toContain("token");

  const forged = { llc: { text: file("dpp.ll"), flags: "-O3", may_run: true }, may_run: true };
  const consent = page.getByRole("button", { name: "Run ./llc on this source" });
  for (const address of [server.address + fragment(forged), link]) {
    await page.goto("about:blank");
    await page.goto(address);
    await expect(consent).toBeVisible();
    await page.waitForResponse("**/llc");
    expect(server.runs()).toBe(runs);
  }
  await expect(playground.verdict).toContainText(/^wrong\s*after machine-cse/);
  await consent.click();
  await expect(steps(page)).toHaveCount(2);

  await page.evaluate(() => {
    localStorage.clear();
  });
  await page.reload();
  await expect(playground.verdict).toContainText(/^wrong\s*after machine-cse/);
  await expect(page.getByText("The link holds llc's output.")).toBeVisible();
});
