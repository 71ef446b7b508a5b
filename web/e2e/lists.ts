import type { Page } from "@playwright/test";

/** Opens the menu above a list or a record, and gives one of its choices. */
export async function more(page: Page, choice: string) {
  await page.getByRole("main").locator("summary", { hasText: "More" }).click();
  return page.getByRole("button", { name: choice });
}
