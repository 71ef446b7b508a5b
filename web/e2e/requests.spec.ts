import { expect } from "@playwright/test";
import { act, button, dialog, elsewhere, expectSound, go, link, signIn, test, told } from "./checks";

test.use({ expectedStatuses: [401, 409] });

test("IT files a request, approves it in the manager's place, and says what to give", async ({ page }) => {
  const manager = (await elsewhere(page, "/people", { name: "Mona Quarry" })).data;
  await elsewhere(page, "/people", { name: "Rex Quarry", manager_id: manager.id });
  for (const model of ["Theremin One", "Theremin Two"])
    await elsewhere(page, "/assets", { tag: model.replace(" ", "-"), name: model, model });

  await signIn(page, "/");
  await go(page, "Inbox", "Requests");
  const wish = { Person: "Rex Quarry", "What they want": "a theremin", Reason: "<b>For the band</b>" };
  await act(page, button(page, "New request"), wish, "File it");
  await expect(told(page)).toContainText("It waits for Mona Quarry to approve it.");
  const row = page.getByRole("row", { name: /Rex Quarry/ });
  await expect(row).toContainText("<b>For the band</b>");
  await expect(button(row, "Fulfil")).toHaveCount(0);
  await expectSound(page);

  await link(row, "Open").click();
  await act(page, button(page, "Approve"), { Reason: "Mona is away" }, "Approve");
  await expect(told(page)).toContainText("in place of Mona Quarry, approved");

  await page.getByRole("link", { name: /^Requests \d+$/ }).click();
  await act(page, button(row, "Fulfil"), {}, "Review");
  await expect(dialog(page)).toContainText("Theremin One [1 free] and Theremin Two [1 free]");
  await dialog(page).getByLabel("What to give").fill("Theremin Two");
  await button(dialog(page), "Review").click();
  await expect(dialog(page)).toContainText("is lent to Rex Quarry");
  await expectSound(page);
  await button(dialog(page), "Fulfil").click();
  await expect(told(page)).toContainText("Theremin Two (Theremin-Two) is lent to Rex Quarry.");
  await expect(row).toContainText(/fulfilled/i);
});
