import { expect, type Page } from "@playwright/test";
import { act, button, dialog, elsewhere, expectSound, PHONE, signIn, test, told } from "./checks";

test.use({ expectedStatuses: [0, 401, 409], viewport: PHONE });

const take = async (page: Page, location: string, action: string) =>
  (await elsewhere(page, "/tools/take_stock", { location, action })).data;

async function started(page: Page, location: string, tags: string[]) {
  await elsewhere(page, "/locations", { name: location });
  await elsewhere(page, "/tools/create_records", { kind: "assets", records: tags.map((tag) => ({ tag, location })) });
  await signIn(page, `/stocktake/${(await take(page, location, "start")).id}`);
  await expect(page.getByLabel("Tag or serial")).toBeFocused();
}

test("scans that did not arrive are shown, outlast a reload, and hold up the finish", async ({ page }) => {
  const tags = Array.from({ length: 12 }, (_, number) => `CELLAR-${number}`);
  await started(page, "Deep cellar", tags);
  let isCut = true;
  await page.route("**/api/tools/take_stock", (route) => (isCut ? route.abort() : route.fallback()));
  // A scanner goes on typing after a tap elsewhere.
  await button(page, "0 found").click();
  await page.keyboard.type(`${tags.join("\n")}\n`);
  await expect(page.getByRole("alert")).toContainText("12 scans have not been sent: CELLAR-0, CELLAR-1");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("12 scans have not been sent");
  await expectSound(page);
  await act(page, button(page, "Finish"), {}, "Review");
  await expect(dialog(page)).toContainText("12 scans have not been sent yet.");

  isCut = false;
  await button(dialog(page), "Cancel").click();
  await expect(button(page, "12 found")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await act(page, button(page, "Finish"), {}, "Review", "Finish");
  await expect(told(page)).toContainText("Now lost: 0 assets.");
});

test("a page that shows an ended count neither cancels nor scans into a newer one", async ({ page }) => {
  await started(page, "High attic", ["ATTIC-1"]);
  let isCut = true;
  await page.route("**/api/tools/take_stock", (route) =>
    isCut && route.request().postDataJSON().action === "scan" ? route.abort() : route.fallback(),
  );
  await page.keyboard.type("ATTIC-1\n");
  await button(page, "Cancel it").click();
  await take(page, "High attic", "cancel");
  await take(page, "High attic", "start");
  await button(dialog(page), "Cancel it").click();
  await expect(dialog(page)).toContainText("no longer open. Another one is, and it was left as it is.");
  await page.keyboard.press("Escape");
  isCut = false;
  await page.waitForResponse((answer) => answer.status() === 409);
  await expect(page.getByRole("alert")).toContainText("1 scan has not been sent: ATTIC-1. This count has ended");
  expect(await take(page, "High attic", "report")).toMatchObject({ status: "open", found: 0 });
  await take(page, "High attic", "cancel");
});
