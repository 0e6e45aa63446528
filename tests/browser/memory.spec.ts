import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

// 32 MiB for each WebAssembly module, which needs a browser of its own.
test.use({
  launchOptions: { executablePath: process.env.CHROMIUM, args: ["--js-flags=--wasm-max-mem-pages=512"] },
});

test("an engine that runs out of memory is replaced, and the text is kept", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(amdgpuTest("none", [...Array<string>(150_000).fill("S_NOP 0"), "S_NOP 7"]));
  await expect(page.getByRole("alert")).toContainText("ran out of memory");
  await expect(playground.input).toContainText("S_NOP 7");

  await playground.paste(amdgpuTest("none", ["S_NOP 8"]));
  await expect(playground.output).toContainText("S_NOP 8");
  await expect(page.getByRole("alert")).toBeHidden();
});
