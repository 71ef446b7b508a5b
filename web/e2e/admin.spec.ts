import { expect } from "@playwright/test";
import { act, ADMIN, button, dialog, elsewhere, expectSound, HOOK, link, PHONE, region, signIn } from "./checks";
import { SOURCE, SOURCE_SECRET, test, told } from "./checks";

test.use({ expectedStatuses: [401, 409, 422], permissions: ["clipboard-read", "clipboard-write"] });

test("a source's name is not taken twice, and its edit keeps the secret from a new address", async ({ page }) => {
  await elsewhere(page, "/sources", { name: "kept", type: "snipe-it", url: SOURCE, secret: SOURCE_SECRET });
  await signIn(page, "/admin/sources", ADMIN);
  const row = region(page, "Live sources").getByRole("listitem").filter({ hasText: "kept, Snipe-IT" });
  await act(
    page,
    button(page, "Add"),
    { Name: "My box", Type: "Snipe-IT", Address: HOOK, "Sync every": "daily" },
    "Add",
  );
  await expect(dialog(page)).toContainText("Use up to 40 letters, digits and dashes");
  await expect(dialog(page)).toContainText("Give minutes, hours or days");
  await act(page, dialog(page).getByRole("heading"), { Name: "kept", "Sync every": "" }, "Add");
  await expect(dialog(page)).toContainText("There is a source named kept already.");
  await button(dialog(page), "Cancel").click();

  await act(page, button(row, "Edit"), { Address: HOOK }, "Save");
  await expect(dialog(page).getByRole("alert")).toContainText("the stored one is not sent to a new address");
  await act(page, dialog(page).getByRole("heading"), { Address: SOURCE, "Sync every": "36h" }, "Save");
  await expect(row).toContainText("every 36 hours");
  await act(page, button(row, "Sync"), {}, "Review");
  await expect(region(page, /^Dry run/).first()).toBeVisible();
  await elsewhere(page, "/sources/kept", undefined, "DELETE");
});

test("a secret stays until the person has it, and a channel is edited in people's words", async ({ page }) => {
  await signIn(page, "/admin/channels", ADMIN);
  const row = region(page, "Channels").getByRole("listitem").filter({ hasText: "pager" });
  await act(page, button(page, "Add"), { Name: "pager", Type: "Email", Address: "it@example" }, "Add");
  await expect(dialog(page).getByRole("alert")).toContainText("is not an email address");
  await dialog(page).getByLabel("Incidents").check();
  await act(page, dialog(page).getByRole("heading"), { Type: "Webhook", Address: HOOK }, "Add");
  const secret = await page.getByLabel("Copy this secret").inputValue();

  await button(row, "Edit").click();
  await dialog(page).getByLabel("Low stock").check();
  await button(dialog(page), "Save").click();
  await expect(row).toContainText("Low stock · Incidents");
  await act(page, button(row, "Send a test"), {}, "Send a test");
  await expect(told(page)).toContainText("It was delivered.");
  await link(page, "Jobs").click();
  await expect(region(page, "Jobs")).toContainText("Test message to pager");
  await link(page, "Channels").click();
  await page.setViewportSize(PHONE);
  await button(page, "Copy").click();
  await expect(page.getByText("Copied.")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(secret);
  await expectSound(page);
  await button(page, "I have it").click();
  await expect(page.getByLabel("Copy this secret")).toHaveCount(0);
  await elsewhere(page, "/channels/pager", undefined, "DELETE");

  await link(page, "Tokens").click();
  for (const name of ["first-key", "second-key"]) {
    await act(page, button(page, "Add"), { Name: name }, "Add");
    await expect(dialog(page)).toHaveCount(0);
  }
  await expect(page.getByLabel("Copy this secret")).toHaveCount(2);
  await act(page, button(page, "Add"), { Name: "first-key" }, "Add");
  await expect(dialog(page)).toContainText('There is already a token named "first-key"');
});
