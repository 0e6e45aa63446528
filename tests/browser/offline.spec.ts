// These run their own file server, so that they can stop it and publish a new release on it.

import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";

import { expect, test } from "@playwright/test";

import { Playground } from "./playground";

const DIST = new URL("../../dist/", import.meta.url);
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

test.use({ serviceWorkers: "allow" });

test("one visit stores every target, and a new release replaces it", async ({ page }) => {
  const built = readdirSync(DIST).find((name) => name.startsWith("assets-")) ?? "";
  let release: string | undefined = "assets-first";
  const server = createServer(({ url = "" }, response) => {
    const folder = release;
    if (!folder) return response.destroy();
    const path = url.replace(/^\/site\/|\?.*/g, "").replace(folder, built) || "index.html";
    readFile(new URL(path, DIST)).then(
      (bytes) => {
        response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream");
        response.end(path.includes("/") ? bytes : bytes.toString().replaceAll(built, folder));
      },
      () => response.writeHead(404).end(),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const site = `http://127.0.0.1:${String((server.address() as AddressInfo).port)}/site/`;
  const playground = new Playground(page);
  const script = page.locator("script[src]");
  try {
    await playground.open(site);
    await page.getByRole("button", { name: "Keyboard shortcuts" }).click();
    await expect(page.getByText("works offline")).toBeVisible();

    release = undefined;
    await page.goto("about:blank");
    await playground.open(site);
    for (const triple of ["x86_64", "hexagon", "aarch64", "riscv64", "armv7", "powerpc64", "s390x"]) {
      await playground.paste(`# RUN: llc -mtriple=${triple} -run-pass=none\nname: on_${triple}\nbody: |\n  bb.0:\n`);
      await expect(playground.output).toContainText(`on_${triple}`);
    }

    release = "assets-second";
    const replaced = page.context().waitForEvent("serviceworker");
    await page.reload();
    await expect(script).toHaveAttribute("src", /assets-second/);
    const state = async () => (await replaced).evaluate("self.serviceWorker.state");
    await expect.poll(state).toBe("activated");

    release = undefined;
    await page.reload();
    await expect(script).toHaveAttribute("src", /assets-second/);
    await expect(playground.output).toContainText("on_s390x");
  } finally {
    server.closeAllConnections();
    server.close();
  }
});
