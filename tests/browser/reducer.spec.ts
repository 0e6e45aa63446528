import { expect } from "@playwright/test";

import { example, test } from "./playground";

function paddedExample(padding: number): string {
  const copy = "    $vgpr0 = COPY %7\n";
  return example("21-merge-across-m0").replace(copy, "    S_NOP 5, implicit %7\n".repeat(padding) + copy);
}

test("the reducer keeps the finding, and Back undoes it", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(paddedExample(12));
  await page.getByRole("button", { name: "Reduce" }).click();
  await expect(page.getByText(/Reduced from 24 instructions to \d$/)).toBeVisible();
  await expect(playground.input).not.toContainText("V_SUB_F32");
  await expect(playground.verdict).toContainText("wrong");
  await page.goBack();
  await expect(playground.input).toContainText("a merge across $m0");
});

test("a reduction shows progress, and can be cancelled", async ({ playground, page }) => {
  // Holds back every request of a reduction but the first, until the test lets them go.
  await page.addInitScript(() => {
    const released = new Promise((resolve) => {
      addEventListener("release", resolve);
    });
    window.Worker = class extends Worker {
      override postMessage(message: [{ Reduce?: { starts_afresh: boolean } }]) {
        const turn = message[0].Reduce?.starts_afresh === false ? released : Promise.resolve();
        void turn.then(() => {
          super.postMessage(message);
        });
      }
    };
  });
  await playground.open();
  await playground.paste(paddedExample(400));
  await page.getByRole("button", { name: "Reduce" }).click();
  await expect(page.getByText(/\d+ of 412 instructions left/)).toBeVisible();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.evaluate(() => dispatchEvent(new Event("release")));
  expect(await playground.copy("Copy as .mir")).toContain("V_SUB_F32");
  await expect(page.getByText("instructions left")).toBeHidden();
  await expect(page.getByRole("button", { name: "Reduce" })).toBeVisible();
});
