import { expect, type Page } from "@playwright/test";
import { act, button, elsewhere, expectSound, link, LIVE, PHONE, region, signIn, test, told } from "./checks";

test.use({ viewport: PHONE });

const tab = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name });
const card = (page: Page, name: string) => page.getByRole("article", { name });

/** A new person, with an employee's token. */
async function hire(page: Page, name: string, manager_id?: number) {
  const login = name.toLowerCase().replace(" ", ".");
  const { data: person } = await elsewhere(page, "/people", { name, email: `${login}@example.com`, manager_id });
  const { data: token } = await elsewhere(page, "/tokens", { name: login, role: "employee", person: person.email });
  return { id: person.id as number, token: token.secret as string };
}

test("a request goes through approval and fulfilment to acceptance", async ({ page }) => {
  const manager = await hire(page, "Mona Lind");
  const employee = await hire(page, "Emil Voss", manager.id);
  await elsewhere(page, "/assets", { tag: "EV-1", name: "Tablet", model: "Cintiq 16", category: "Pen display" });
  await elsewhere(page, "/terms", { name: "Pens", category: "Pen display", text: "Keep the <b>pen</b> with it." });

  await signIn(page, "/me", employee.token);
  await expect(page.getByText("IT has no equipment recorded as yours.")).toBeVisible();
  await expect(page.getByRole("link")).toHaveText(["My things", "Ask", "Requests", "Confirm"]);
  await tab(page, "Requests").click();
  await act(page, button(page, "Request equipment"), { "What do you need": "Pen display", Why: "To draw" }, "Send");
  await expect(card(page, "Pen display")).toContainText("Waits for Mona Lind");
  await expect(button(page, "Approve")).toHaveCount(0);
  await expectSound(page);

  await signIn(page, "/me/requests", manager.token);
  await expect(tab(page, "Requests")).toHaveText("Requests 1");
  await expect(card(page, "Pen display for Emil Voss")).toContainText("To draw");
  await expect(card(page, "Pen display for Emil Voss")).toContainText("Waits for you");
  await act(page, button(page, "Approve"), { Reason: "Go ahead" }, "Approve");
  await expect(told(page)).toContainText("It waits for IT.");

  const { data: waiting } = await elsewhere(
    page,
    "/requests?where=" + JSON.stringify([{ field: "person", value: "Emil Voss" }]),
  );
  await signIn(page, `/records/requests/${waiting[0].id}`);
  await act(page, button(page, "Fulfil"), {}, "Review", "Fulfil");
  await expect(told(page)).toContainText("EV-1");

  await signIn(page, "/me", employee.token);
  await expect(card(page, "Cintiq 16 (EV-1)")).toBeVisible();
  await expectSound(page);
  await tab(page, "Confirm 1").click();
  await expect(card(page, "Cintiq 16 (EV-1)")).toContainText("Keep the <b>pen</b> with it.");
  await expectSound(page);
  await act(page, button(page, "Accept"), {}, "Accept");
  await expect(page.getByText("Nothing waits for you.")).toBeVisible();

  const { data: loans } = await elsewhere(
    page,
    "/checkouts?where=" + JSON.stringify([{ field: "asset", value: "EV-1" }]),
  );
  expect(loans).toMatchObject([{ accepted_at: expect.any(String), accepted_terms: "Keep the <b>pen</b> with it." }]);
});

test("an employee reports a fault, answers a round and asks a question", async ({ page }) => {
  const { token } = await hire(page, "Fay Dunn");
  for (const tag of ["FD-1", "FD-2"]) {
    await elsewhere(page, "/assets", { tag, name: `Phone ${tag.at(-1)}`, category: "Phone" });
    await elsewhere(page, "/tools/checkout_asset", { asset: tag, person: "Fay Dunn", permanent: true });
  }
  await elsewhere(page, "/tools/ask_holders", { action: "ask", people: ["Fay Dunn"], round: "Phones of Fay" });
  await elsewhere(page, "/tools/ask_holders", { action: "ask", people: ["Fay Dunn"], round: "Fay again" });

  await signIn(page, "/me", token);
  await act(page, button(card(page, "FD-1"), "Report a fault"), { "What is wrong": "It will not charge" }, "Tell IT");
  await expect(card(page, "FD-1")).toContainText("A fault is reported. It waits for IT.");
  await expect(card(page, "FD-2")).not.toContainText("reported");
  await tab(page, "Requests").click();
  await expect(card(page, "Fault of FD-1")).toContainText("Waits for IT");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "port.jpg", mimeType: "image/jpeg", buffer: Buffer.from("x") });
  const saved = page.waitForEvent("download");
  await button(page, "Download port.jpg").click();
  expect((await saved).suggestedFilename()).toBe("port.jpg");

  await tab(page, "Confirm").click();
  const asked = region(page, "IT asks whether you have these");
  await act(page, button(asked.getByRole("article", { name: "FD-1" }), "I have it"), {}, "I have it");
  await expect(asked.getByRole("article")).toHaveCount(1);
  await act(page, button(asked, "This is wrong"), { "Such as": "I gave it back in May" }, "Tell IT");
  await expect(asked).toHaveCount(0);

  await tab(page, "Ask").click();
  await button(page, "What do I have?").click();
  await expect(page.getByText("You said: What do I have?")).toBeVisible();
  await expect(button(page, "Send")).toBeEnabled();
  await expectSound(page);
});

test("someone with many devices sees them all, and what is held for them, and confirms them together", async ({
  page,
}) => {
  const { token } = await hire(page, "Max Reed");
  const phone = (number: number) => ({ tag: `MR-${number}`, name: "Test phone", category: "Phone" });
  const records = Array.from({ length: 102 }, (_, at) => ({ ...phone(at), status: "in_use", custodian: "Max Reed" }));
  for (const part of [records.slice(0, 50), records.slice(50, 100), [...records.slice(100), phone(999)]])
    await elsewhere(page, "/tools/create_records", { kind: "assets", records: part });
  const on = new Date(Date.now() + 90 * 86_400_000).toISOString().slice(0, 10);
  await elsewhere(page, "/tools/equip_person", { person: "Max Reed", assets: ["MR-999"], permanent: true, on });
  await elsewhere(page, "/tools/ask_holders", { action: "ask", people: ["Max Reed"], round: "Phones of Max" });

  await signIn(page, "/me", token);
  await expect(region(page, "Held for you")).toContainText(`Test phone (MR-999)Planned for ${on}`);
  await button(page, "Show 2 more").click();
  await expect(region(page, "Equipment").getByRole("article")).toHaveCount(102);

  await tab(page, "Confirm").click();
  await act(page, button(page, "I have the first 100"), {}, "I have them");
  await act(page, button(page, "I have all of these"), {}, "I have them");
  await expect(region(page, "IT asks whether you have these")).toHaveCount(0);
});

test.describe(() => {
  test.use({ expectedStatuses: [403] });

  test("any other address leads an employee to their own page", async ({ page }) => {
    await signIn(page, "/inventory", (await hire(page, "Gus Hart")).token);
    await expect(page).toHaveURL(`${LIVE}/me`);
    await expect(page.getByRole("heading", { name: "My things" })).toBeVisible();
    await expect(link(page, "Inventory")).toHaveCount(0);
  });
});
