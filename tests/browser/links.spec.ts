import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

test("a link restores choices that contradict the RUN line", async ({ playground, page }) => {
  await playground.open();
  await playground.cpu.selectOption("gfx1030");
  await page.getByLabel("Remove dead-mi-elimination").click();
  await playground.stages.first().click();
  await page.getByRole("button", { name: "Diff" }).click();
  await page.getByRole("tab", { name: "Remarks" }).click();
  const link = await playground.share();

  await page.goto("about:blank");
  await page.goto(link);
  await expect(playground.stages).toHaveText(["input", "detect-dead-lanes proved"]);
  await expect(playground.stages.first()).toHaveAttribute("aria-current", "step");
  await expect(playground.cpu).toHaveValue("gfx1030");
  await expect(page.getByRole("button", { name: "Diff", pressed: false })).toBeVisible();
  await expect(page.getByRole("tab", { name: "Remarks", selected: true })).toBeVisible();
  expect(await playground.share()).toBe(link);
});

test("a reload keeps the draft, however soon it comes", async ({ playground, page }) => {
  await page.clock.install();
  await playground.open();
  await page.clock.pauseAt(Date.now() + 60_000);
  const before = page.url();
  await playground.paste(amdgpuTest("none", ["S_NOP 7"]));
  await expect(playground.input).toContainText("S_NOP 7");
  expect(page.url()).toBe(before);
  await page.reload();
  await page.clock.resume();
  await expect(playground.output).toContainText("S_NOP 7");
  await expect(page).not.toHaveURL(before);
  await page.reload();
  await expect(playground.output).toContainText("S_NOP 7");
});

test("Undo and Back leave an example, and Forward returns to it", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(amdgpuTest("none", ["S_NOP 7"]));
  await expect(playground.output).toContainText("S_NOP 7");
  await playground.openExample(/lanes that nobody reads/);
  await expect(playground.output).toContainText("dead_lanes");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(playground.output).toContainText("S_NOP 7");
  await page.goForward();
  await expect(playground.output).toContainText("dead_lanes");
  await page.goBack();
  await expect(playground.output).toContainText("S_NOP 7");
});

test("Forward returns to an edit that Back left before it was saved", async ({ playground, page }) => {
  await playground.open();
  await playground.openExample(/lanes that nobody reads/);
  await expect(playground.output).toContainText("dead_lanes");
  // With its timers stopped, the page never gets to save the edit.
  await page.evaluate("window.running = setTimeout; setTimeout = () => 0");
  await playground.input.getByText("name:").click();
  await page.keyboard.press("End");
  await page.keyboard.type("_too");
  await expect(playground.output).toContainText("dead_lanes_too");
  await page.goBack();
  await expect(playground.output).not.toContainText("dead_lanes_too");
  await page.evaluate("setTimeout = running");
  await page.goForward();
  await expect(playground.output).toContainText("dead_lanes_too");
});

test("the link in the clipboard gains a note as it is typed", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Note for the reader").pressSequentially("Look here");
  await expect(page.getByText("Copied, with the note")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("about:blank");
  await playground.open(link);
  await expect(page.getByLabel("Author's note")).toContainText("Look here");
});

test("a link that cannot be opened says why", async ({ playground, page }) => {
  await playground.open();
  const link = await playground.share();
  await page.goto(link.slice(0, -40));
  await expect(page.getByRole("alert")).toContainText("cut off");
  await page.goto(link.replace("#1.", "#2."));
  await expect(page.getByRole("alert")).toContainText("newer release");
  await page.goto(link);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("markup in a link stays text, in the page and in its exports", async ({ playground, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await playground.open();
  await playground.paste(amdgpuTest("none", [`INLINEASM &"${markup}", 1`], `'${markup}'`));
  await expect(playground.liveness).toContainText(markup);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Note for the reader").fill(markup);
  const link = await playground.copy("Copy link");

  await page.goto("about:blank");
  await playground.open(link);
  await expect(page.getByLabel("Author's note")).toContainText(markup);
  await expect(playground.liveness).toContainText(markup);
  await expect(page.locator("img[src=x]")).toHaveCount(0);

  await page.getByRole("button", { name: "Share" }).click();
  expect((await playground.copy("Copy as Markdown")).replaceAll(/`.*?`/g, "")).not.toMatch(/[^\\]<img/);
  const elements = await page.evaluate((picture) => {
    const parsed = new DOMParser().parseFromString(picture, "image/svg+xml");
    return [...new Set([...parsed.querySelectorAll("*")].map(({ tagName }) => tagName))].sort();
  }, await playground.saved("Save SVG"));
  expect(elements).toEqual(["rect", "svg", "text", "title"]);
});
