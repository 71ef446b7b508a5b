import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { act, button, create, DEMO, dialog, elsewhere, expectSound, LIVE, signIn, test } from "./checks";
import { more } from "./lists";

test.use({ expectedStatuses: [422] });

test("a filter follows links backwards and forwards, and is saved as a check", async ({ page }) => {
  const asked = { has_no: "assets", where: [{ field: "category", value: "Laptop" }] };
  const { total } = (await elsewhere(page, "/tools/find_records", { kind: "people", where: [asked] })).data;
  await signIn(page, "/records/people");
  await act(page, button(page, "Filter"), { Field: "assets:custodian", Test: "has_no" });
  await button(dialog(page), "Add a condition on those assets").click();
  const inner = dialog(page).getByRole("group", { name: "Count only assets where" });
  await inner.getByLabel(/^Field/).selectOption("category");
  await inner.getByLabel(/^Value/).fill("Laptop");
  await expectSound(page);
  await button(dialog(page), "Filter").click();
  await expect(page.getByRole("group", { name: "Filters" })).toContainText("Has no assets (Category is Laptop)");
  await expect(page.getByText(`${total} people`, { exact: true })).toBeVisible();

  await act(page, button(page, "Save as a check"), { Name: "No laptop" }, "Save");
  await expect(page.getByText(`It matches ${total} people now.`)).toBeVisible();
  await elsewhere(page, "/tools/remove_records", { kind: "checks", records: ["No laptop"] });

  await page.goto(`${LIVE}/records/checkouts`);
  await act(page, button(page, "Filter"), { Field: "asset", Test: "whose" });
  const ofAsset = dialog(page).getByRole("group", { name: "Its asset" });
  await ofAsset.getByLabel(/^Field/).selectOption("warranty_until");
  await ofAsset.getByLabel(/^Test/).selectOption("lt");
  await ofAsset.getByLabel("Count from today").check();
  await ofAsset.getByLabel("Days from today").fill("-30");
  await button(dialog(page), "Filter").click();
  await expect(page.getByRole("group", { name: "Filters" })).toContainText("warranty until is before 30 days ago");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("totals keep currencies apart until they are converted", async ({ page }) => {
  await create(page, "licences", [
    { name: "Zed A", seats: 1, cost: 80, currency: "GBP", supplier: "Acme" },
    { name: "Zed B", seats: 1, cost: 50, currency: "EUR", supplier: "Acme" },
  ]);
  await signIn(page, "/records/licences?q=zed");
  await act(page, await more(page, "Totals"), { "Group by": "supplier", "Total of": "cost" });
  await expect(dialog(page).getByRole("row", { name: /^Acme/ })).toContainText("2€50£80");
  await expectSound(page);
  await button(dialog(page), "Close").click();

  await act(page, await more(page, "A past day"), { "Convert amounts": "EUR" }, "Show");
  await expect(page.getByRole("alert")).toContainText("exchange rates has no rate from GBP to EUR");
  await act(page, button(page, "Add a rate for GBP"), { Rate: "1.25" }, "Add");
  await expect(page.getByRole("row", { name: /Zed A/ })).toContainText("€100");
  await expect(page.getByRole("list", { name: "Notes" })).toContainText("1 GBP = 1.25 EUR");
  await elsewhere(page, "/tools/remove_records", { kind: "licences", records: ["Zed A", "Zed B"] });
});

test("an auditor draws a sample as of a day, and its export says so", async ({ page }) => {
  const { today } = (await (await page.request.get(`${DEMO}/api/me`)).json()).data;
  await page.goto(`${DEMO}/inventory`);
  await act(page, await more(page, "A past day"), { "As of": today, "Random sample": "5", Seed: "audit" }, "Show");
  await expect(page.getByText("5 assets", { exact: true })).toBeVisible();
  await expectSound(page);

  const tags = await page.locator("tbody td:nth-child(3)").allTextContents();
  await button(page, "Export").click();
  await dialog(page).getByLabel("Say what was asked").check();
  const [saved] = await Promise.all([page.waitForEvent("download"), button(dialog(page), "JSON").click()]);
  const { data, meta } = JSON.parse(readFileSync(await saved.path(), "utf8"));
  expect(data.map(({ tag }: { tag: string }) => tag)).toEqual(tags);
  expect(meta.question).toMatchObject({ as_of: today, sample: 5, seed: "audit" });
});
