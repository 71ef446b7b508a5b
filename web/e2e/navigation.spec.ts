import { expect, type Page } from "@playwright/test";
import { ADMIN, button, DEMO, expectSound, go, PHONE, signIn, test, TOKEN, VIEWER } from "./checks";

const links = (page: Page, navigation: string) => page.getByRole("navigation", { name: navigation }).getByRole("link");
const current = (page: Page) => page.locator("nav [aria-current]");

test("the sidebar has seven jobs, and each role is shown only the pages that it can use", async ({ page }) => {
  await signIn(page, "/admin", ADMIN);
  await expect(links(page, "Main")).toHaveText([
    /Home/,
    /Inbox/,
    /Inventory/,
    /Services/,
    /Operations/,
    /Audit/,
    /Admin/,
  ]);
  await expect(links(page, "Admin")).toHaveText(["Sources", "Channels", "Schedules", "Jobs", "Tokens", "Erasure"]);
  await expectSound(page);

  await signIn(page, "/admin", TOKEN);
  await expect(links(page, "Admin")).toHaveText(["Sources", "Schedules", "Jobs"]);

  // A refusal by the server would be a console error, which fails the test.
  await signIn(page, "/", VIEWER);
  await expect(links(page, "Main")).toHaveText(["Home", "Inventory", "Services", "Operations", "Audit"]);
  for (const job of ["Inventory", "Services", "Operations", "Audit"]) {
    await go(page, job);
    await expect(links(page, job).filter({ hasText: /Import|Stocktakes/ })).toHaveCount(0);
    for (const tab of await links(page, job).all()) {
      await tab.click();
      await expect(tab).toHaveAttribute("aria-current", "page");
      await expect(page.getByRole("heading", { level: 1 })).not.toHaveText(/no such page/);
    }
  }
});

test("a record's page lies under its tab, which a phone brings into view", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await page.goto(`${DEMO}/records/people/9`);
  await expect(current(page)).toHaveText(["Inventory", "People"]);
  await page.goto(`${DEMO}/records/deploys`);
  await expect(current(page).last()).toHaveText("All records");
  await expect(current(page).last()).toBeInViewport({ ratio: 0.9 });
  await go(page, "Operations", "Maintenance");
  await expect(page).toHaveURL(/calendar/);
  await expect(button(page, "Menu")).toHaveAttribute("aria-expanded", "false");
});
