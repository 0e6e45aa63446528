// Playwright drives only its own build of Firefox, so this drives a stock one over WebDriver BiDi.

import { expect, test } from "@playwright/test";
import { launch, type Page } from "puppeteer-core";

import { Site } from "./site";

async function expectText(page: Page, selector: string, text: string | RegExp): Promise<void> {
  const read = () => page.evaluate((selector) => document.querySelector(selector)?.textContent ?? "", selector);
  await expect.poll(read).toMatch(text);
}

const named = (name: string) => `[aria-label="${name}"]`;

test("Firefox edits, shares and works offline", async () => {
  const server = new Site();
  const site = await server.start();
  const browser = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    defaultViewport: { width: 1440, height: 900 },
    // Lets the test read the clipboard without a prompt.
    extraPrefsFirefox: { "dom.events.testing.asyncClipboard": true },
  });
  try {
    const page = await browser.newPage();
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    await page.goto(site);
    await expectText(page, named("Verdict"), /^wrong/);
    await expectText(page, named("Liveness"), "S_BITSET1_B64");

    await page.locator(`${named("Input MIR")} ::-p-text(4096)`).click({ count: 2 });
    await page.keyboard.type("1234");
    await expectText(page, named("Output MIR"), "S_MOV_B32 1234");
    await page.focus("[popovertarget=passes]");
    await page.keyboard.type("dead-mi\n");
    await expectText(page, `${named("Pipeline")} [data-pass="1"]`, /^dead-mi-elimination/);

    await page.click("#share-button");
    await page.type(named("Note for the reader"), "From Firefox");
    await expectText(page, "#share", "Copied, with the note");
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await expectText(page, "#help", "works offline");

    server.release = undefined;
    await page.goto("about:blank");
    await page.goto(link);
    await expectText(page, named("Author's note"), "From Firefox");
    await expectText(page, named("Output MIR"), "S_MOV_B32 1234");
    await expectText(page, named("Verdict"), /^wrong/);

    // This needs tables that the page has not used yet.
    await page.focus("[popovertarget=examples]");
    await page.keyboard.type("hexagon phi\n");
    await expectText(page, named("Liveness"), "C2_cmpeq");
    await page.evaluate("history.back()");
    await expectText(page, named("Output MIR"), "S_MOV_B32 1234");
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
    server.stop();
  }
});
