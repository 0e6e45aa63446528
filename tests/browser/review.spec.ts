// Taking a finding to a review thread.

import { expect } from "@playwright/test";

import { amdgpuTest, test } from "./playground";

test("a reader who follows a comment's link sees what its author saw", async ({ playground, page }) => {
  await playground.open();
  await playground.openExample(/a PHI loses its index/);
  await expect(playground.verdict).toContainText("wrong");
  await playground.stages.first().click();
  await playground.lane("C2_cmpeq", "%1.isub_hi").click();
  const selected = playground.liveness.locator("td.selected");
  await expect(selected).toHaveAttribute("title", "%1.isub_hi: live");
  await playground.stages.last().click();

  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Note for the reader").fill("Watch `%1.isub_hi`.");
  const comment = await playground.copy("Copy as Markdown");
  expect(comment).toMatch(/^> Watch `%1.isub_hi`.\n\n\*\*wrong\*\* in .* `taildup-drops-subregs`/);
  expect(comment).toMatch(/^-.* PHI %1.isub_hi, %bb.2.*\n\+.* PHI /m);
  expect(comment).toMatch(/^\| Slot \| Instruction \|.* `%1.isub_hi` \|/m);
  expect(await playground.saved("Save SVG")).toContain(">isub_hi</text>");

  await page.goto("about:blank");
  await playground.open(/\(<(.*)>\)/.exec(comment)?.[1]);
  await expect(page.getByLabel("Author's note").locator("code")).toHaveText("%1.isub_hi");
  await expect(playground.verdict).toContainText("wrong");
  await expect(playground.marked("wrong", playground.output).first()).toBeInViewport();
  await expect(selected).toHaveAttribute("title", /^%1.isub_hi/);
});

test("the embed can be explored but not edited", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("button", { name: "Share" }).click();
  const html = await playground.copy("Copy iframe");
  await page.route("**/post.html", (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto("post.html");

  const embed = page.frameLocator("iframe");
  await expect(embed.getByLabel("Verdict")).toContainText("proved");
  await expect(embed.getByText("Add pass")).toBeHidden();
  await expect(embed.getByLabel("Remove dead-mi-elimination")).toBeHidden();
  for (const editor of [embed.getByLabel("Input MIR"), embed.getByLabel("Output MIR")]) {
    await editor.pressSequentially("QQQ");
    await expect(editor).not.toContainText("QQQ");
  }
  await embed.getByRole("tab", { name: "Remarks" }).click();
  await expect(embed.getByRole("tabpanel")).toContainText("nothing reads");
  await expect(embed.getByRole("link", { name: "Edit in Lanescope" })).toHaveAttribute("href", /dist\/#1\./);
});

test("llc and Compiler Explorer get the same file and flags, without variants", async ({ playground, page }) => {
  await playground.open();
  await playground.openExample(/a PHI loses its index/);
  await expect(playground.verdict).toContainText("wrong");
  await page.getByRole("button", { name: "Share" }).click();
  const flags = "-mtriple=hexagon -run-pass=early-tailduplication";
  expect(await playground.copy("Copy command")).toBe(`llc ${flags} -o - input.mir`);
  const source = await playground.saved("Save input.mir");
  expect(source).toContain("PHI %1.isub_hi");

  const address = await page.getByRole("link", { name: "Open in Compiler Explorer" }).getAttribute("href");
  const state = Buffer.from(address?.split("/clientstate/")[1] ?? "", "base64url").toString();
  expect(JSON.parse(state)).toMatchObject({ sessions: [{ source, compilers: [{ options: flags }] }] });
});

test("a link that chat tools may cut comes with a warning", async ({ playground, page }) => {
  await playground.open();
  const varied = Array.from({ length: 600 }, (_, line) => `S_NOP ${String((line * line * 7919) % 65521)}`);
  await playground.paste(amdgpuTest("none", varied));
  await page.getByRole("button", { name: "Share" }).click();
  await expect(page.getByText("Chat tools may cut")).toBeVisible();
});

test("a copied file that will not work in llc says why", async ({ playground, page }) => {
  await playground.open("./");
  await expect(playground.verdict).toContainText("wrong");
  expect(await playground.copy("Copy as .mir")).not.toMatch(/RUN.*--variant/);
  await expect(page.getByRole("status").filter({ hasText: "remat-ignores-lanes" })).toBeVisible();

  await playground.openExample("that allocation loses");
  await playground.stages.filter({ hasText: "greedy" }).click();
  expect(await playground.copyOutput()).not.toContain("assigned-phys:");
  await expect(page.getByRole("status").filter({ hasText: "assigned-phys" })).toBeVisible();
  await expect(page.getByRole("status").filter({ hasText: "remat-ignores-lanes" })).toHaveCount(0);
});
