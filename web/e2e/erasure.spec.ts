import { expect } from "@playwright/test";
import { act, ADMIN, button, dialog, expectSound, LIVE, region, signIn, test, told, TOKEN } from "./checks";
import { more } from "./lists";

test.use({ expectedStatuses: [401] });

const asAdmin = { Authorization: `Bearer ${ADMIN}` };

test("an admin reviews and erases a person, and an operator is not offered that", async ({ page, request }) => {
  const person = { name: "Zoë Quillfeather", email: "zoe.q@example.test", "extra.Phone": "555-0142" };
  const made = await request.post(`${LIVE}/api/people`, { headers: asAdmin, data: person });
  const { id } = (await made.json()).data;

  await signIn(page, `/records/people/${id}`, ADMIN);
  await act(page, await more(page, "Erase"), {}, "Review");
  await expect(dialog(page)).toContainText("This would erase Zoë Quillfeather (zoe.q@example.test).");
  await expect(dialog(page)).toContainText("Backups");
  await expectSound(page);
  await button(dialog(page), "Erase for good").click();

  await expect(told(page)).toContainText("Erased a person.");
  await expect(page.getByRole("heading", { name: `Erased person ${id}` })).toBeVisible();
  await expect(page.locator("body")).not.toContainText(/Quillfeather|555-0142/);

  await page.evaluate(() => sessionStorage.clear());
  await signIn(page, `/records/people/${id}`, TOKEN);
  await expect(button(page, "Edit")).toBeVisible();
  await expect(await more(page, "Merge")).toBeVisible();
  await expect(button(page, "Erase")).toHaveCount(0);
});

test("a field that is declared a secret is listed, and erased from there", async ({ page, request }) => {
  const post = (kind: string, data: object) => request.post(`${LIVE}/api/${kind}`, { headers: asAdmin, data });
  await post("locations", { name: "Vault", "extra.Safe": "Canary-4711x" });
  await post("field_types", { of_kind: "locations", field: "Safe", type: "secret" });

  await signIn(page, "/admin/erasure", ADMIN);
  await expect(region(page, "Stored secrets")).toContainText("The whole field");
  await expectSound(page);
  await act(page, button(region(page, "Stored secrets"), "Erase"), {}, "Review");
  await button(dialog(page), "Erase for good").click();

  await expect(told(page)).toContainText('Erased the field "Safe" of locations.');
  await expect(region(page, "Stored secrets")).toContainText("No stored secret is known.");
});
