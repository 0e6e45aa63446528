import { readFileSync } from "node:fs";

import { expect, type Page } from "@playwright/test";

import { amdgpuTest, Playground, test } from "./playground";

const lesson = (page: Page) => page.getByRole("complementary", { name: "Lesson" });
const details = (page: Page) => page.getByRole("complementary", { name: "Details" });
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const choose = (page: Page, label: string) => new Playground(page).choose("Lessons", label);
const heading = (page: Page) => lesson(page).getByRole("heading", { level: 3 });

const pair = amdgpuTest("none", [
  "S_NOP 0, implicit-def %0:vreg_64",
  "S_NOP 1, implicit %0",
  "S_ENDPGM 0, implicit %0.sub1",
]);
const lessonAbout = (title: string, rest: string) =>
  `# Lesson: ${title}\n\n## Look\n\n\`\`\`mir\n${pair}\`\`\`\n${rest}`;

test("a learner works through a lesson by keyboard, and goes on to the next", async ({ playground, page }) => {
  await playground.open();
  await choose(page, "2. Partial defs and undef");
  await expect(details(page)).toContainText("%0.sub0 is live here");
  await page.keyboard.press("Alt+PageDown");
  await page.keyboard.press("Alt+PageDown");
  await expect(playground.verdict).toContainText("wrong");
  await expect(playground.liveness.getByRole("row", { name: /wrong.*S_NOP/ })).toBeVisible();
  await page.goBack();
  await expect(heading(page)).not.toHaveText("One undef too many");

  await page.getByLabel("Step 5").press("Enter");
  await playground.expectLane("V_MOV_B32_e32 1", "%0.sub0", "not ticked");
  for (const lane of ["%0.sub0", "%0.sub1"]) await lesson(page).getByLabel(lane).press("Space");
  await button(page, "Check my answer").press("Enter");
  await expect(lesson(page).getByRole("paragraph").filter({ hasText: "Not quite" })).toBeFocused();
  await expect(lesson(page).locator("details[open] summary")).toHaveText([/sub1 is not live/, /sub2 is live/]);
  await playground.expectLane("V_MOV_B32_e32 1", "%0.sub0", "defined");
  await playground.expectAccessible();

  await button(page, "Reset step").press("Enter");
  await expect(button(page, "Check my answer")).toBeVisible();
  for (const lane of ["%0.sub0", "%0.sub2"]) await lesson(page).getByLabel(lane).press("Space");
  await button(page, "Check my answer").press("Enter");
  await expect(lesson(page).getByText("Right.")).toBeVisible();
  await button(page, "Next lesson").press("Enter");
  await expect(heading(page)).toHaveText("Four moments in an instruction");
});

test("a presenter shows defect, workaround and fix, and the room gets the question", async ({ playground, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await playground.open();
  await choose(page, "7. A PHI loses its index");
  const lineHeight = async () => (await playground.input.locator(".cm-line").first().boundingBox())?.height ?? NaN;
  await expect(heading(page)).toBeVisible();
  const usual = await lineHeight();
  await page.keyboard.press("Alt+Shift+P");
  await expect.poll(lineHeight).toBeGreaterThan(1.2 * usual);
  for (const [title, verdict] of [["The defect", "wrong"], ["The workaround", "proved"], ["The fix", "proved"]] as const) {
    await page.keyboard.press("PageDown");
    await expect(heading(page)).toHaveText(title);
    await expect(playground.verdict).toContainText(verdict);
  }
  await playground.expectAccessible(".lesson");
  await page.keyboard.press("PageDown");
  await expect(heading(page)).toHaveText("Your turn");

  const link = await playground.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(playground.output).toContainText("PHI");
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  await expect(page.locator(".bench").getByText("wrong")).toHaveCount(0);
  for (const name of ["Run", "Findings"]) {
    await page.getByRole("tab", { name }).click();
    await expect(page.getByRole("tabpanel")).toHaveText("This tab would give the answer away.");
  }
  await button(page, "Share").click();
  await expect(button(page, "Copy as Markdown")).toBeDisabled();
  await page.keyboard.press("Escape");
  await lesson(page).getByLabel("proved").check();
  await button(page, "Check my answer").click();
  await expect(lesson(page)).toContainText("Not quite. The answer is wrong");
  await expect(playground.verdict).toContainText("wrong");
});

test("a quiz on any function conceals its lanes, then marks and explains them", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(pair);
  await playground.expectLane("S_ENDPGM", "%0.sub1", "last read");
  await page.keyboard.press("Alt+Shift+Q");
  await playground.expectLane("S_ENDPGM", "%0.sub1", "not ticked");
  await expect(page.locator(".range-gutter .mark, .lanes .mark, .lanes .pressure, .range")).toHaveCount(0);
  await page.getByRole("tab", { name: "Intervals" }).click();
  await expect(page.getByRole("tabpanel")).toHaveText(/would give the answer away/);
  await page.getByRole("tab", { name: "Liveness" }).click();

  await playground.lane("implicit-def", "%0.sub1").click();
  const table = page.getByRole("group", { name: "the arrow keys select a cell" });
  for (const key of ["ArrowLeft", "Space", "Shift+ArrowDown"]) await table.press(key);
  await playground.expectLane("S_NOP 1", "%0.sub0", "ticked");
  await expect(details(page).locator(".account")).toHaveCount(0);
  await playground.expectAccessible(".panel");
  await table.press("Enter");
  await expect(details(page)).toContainText("You found 2 of 3 live cells");
  await playground.expectLane("S_NOP 1", "%0.sub0", "ticked, but not live");
  await playground.expectLane("S_NOP 1", "%0.sub1", "missed");
  await table.press("m");
  await expect(details(page)).toContainText("%0.sub0 is read here for the last time");

  await button(page, "Try again").click();
  for (const lane of ["%0.sub0", "%0.sub1"]) await playground.lane("S_NOP 1", lane).click();
  await button(page, "Check").click();
  await expect(details(page)).toContainText("All right");
});

test("a teacher opens a lesson file, mends it, and shares a step", async ({ playground, page }) => {
  await playground.open();
  const text = lessonAbout("Halves", "## Answer\n\n@ask range %0.sub9\n");
  await playground.openFile("lesson.md", text);
  await expect(lesson(page)).toContainText("line 19this step has no printed range %0.sub9");
  await button(page, "line 19").click();
  await expect(page.getByLabel("Lesson file")).toBeFocused();
  await page.keyboard.type("@ask range %0.sub0");
  await expect(button(page, "line 19")).toHaveCount(0);
  const saved = page.waitForEvent("download");
  await button(page, "Save").click();
  expect(readFileSync(await (await saved).path(), "utf8")).toContain("@ask range %0.sub0");
  await page.getByLabel("Step 2").click();
  await expect(heading(page)).toHaveText("Answer");

  const link = await playground.share();
  await page.goto("about:blank");
  await page.goto(link);
  await page.getByLabel("Your answer").fill("[16r,32r)");
  await page.keyboard.press("Enter");
  await expect(lesson(page)).toContainText("Right.");

  await choose(page, "Write a lesson");
  await expect(page.getByLabel("Lesson file")).toHaveValue(/# Lesson: My lesson[^]*S_NOP 1/);
  await expect(heading(page)).toHaveText("Look");
  await expect(page.getByLabel("Faults in the lesson")).toHaveCount(0);
});

test("a lesson in a link is only text, and an old link opens", async ({ playground, page }) => {
  const markup = `<img src="x.png" onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const links = "![x](x.png) [x](javascript:void(0))";
  const requested: string[] = [];
  await playground.open();
  await playground.openFile("lesson.md", lessonAbout(markup, `${markup} ${links} **${markup}** \`${markup}\`\n- ${markup}\n@${markup}`));
  await expect(heading(page)).toHaveText("Look");
  const link = await playground.share();
  await page.goto("about:blank");
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(link);
  await expect(lesson(page).getByRole("heading", { level: 2 })).toHaveText(markup);
  await expect(lesson(page)).toContainText(`${markup} ${links}`);
  await expect(lesson(page).locator("img, script, a")).toHaveCount(0);
  await expect(page).not.toHaveTitle("ran");
  expect(requested.filter((url) => url.includes("x.png"))).toEqual([]);

  await page.goto(readFileSync(new URL("../../core/tests/golden/lesson-v1.txt", import.meta.url), "utf8").trim());
  await expect(heading(page)).toHaveText("Live");
  await expect(lesson(page)).toContainText("Right.");
});
