import { expect, type Page } from "@playwright/test";
import {
  act,
  ADMIN,
  button,
  dialog,
  elsewhere,
  expectSound,
  link,
  LIVE,
  PHONE,
  pick,
  region,
  signIn,
  test,
  told,
} from "./checks";
import { more } from "./lists";

test.use({ expectedStatuses: [400, 401, 409, 412, 422] });

const add = async (page: Page, kind: string, record: object): Promise<number> =>
  (await elsewhere(page, `/${kind}`, record)).data.id;
const change = (page: Page, path: string, values: object) =>
  elsewhere(page, path, { ...values, version: "*" }, "PATCH");
const read = async (page: Page, path: string) => (await elsewhere(page, path)).data;
const field = (page: Page, label: string) => dialog(page).getByLabel(label, { exact: true });

async function expectRefused(page: Page, label: string, typed: string, reason: string) {
  await dialog(page).getByRole("combobox", { name: label, exact: true }).fill(typed);
  const option = dialog(page).getByRole("option", { name: typed });
  await expect(option).toContainText(reason);
  await expect(option).toBeDisabled();
}

test("of two edits of one field the second sees both values and chooses, and the other fields hold", async ({
  page,
}) => {
  const id = await add(page, "assets", { tag: "CLASH-1", name: "Clash", purchase_cost: 5, currency: "EUR" });
  await signIn(page, `/inventory/${id}`);
  await act(page, button(page, "Edit"), { Model: "Mine", Notes: "My note", Serial: "S-MINE", "Purchase cost": "7" });
  await expect(dialog(page)).toContainText("In EUR");
  await change(page, `/assets/${id}`, { model: "Theirs", notes: "Their note", supplier: "Acme", currency: "GBP" });
  await button(page, "Save").click();
  const choice = (label: string, side: RegExp) =>
    dialog(page).getByRole("group", { name: label }).getByRole("radio", { name: side });
  await expect(choice("Model", /Changed by root.*Theirs/)).toBeVisible();
  await expectSound(page);
  await button(page, "Save").click();
  await choice("Model", /Theirs/).check();
  await choice("Notes", /Yours My note/).check();
  await choice("Currency", /Yours EUR/).check();
  await button(page, "Save").click();
  await expect(told(page)).toContainText("Saved.");
  const both = { model: "Theirs", notes: "My note", supplier: "Acme", serial: "S-MINE", currency: "EUR" };
  expect(await read(page, `/assets/${id}`)).toMatchObject(both);

  await add(page, "people", { name: "Cleo Clash" });
  await elsewhere(page, "/tools/checkout_asset", { asset: "CLASH-1", person: "Cleo Clash", due_on: "2026-11-10" });
  await page.reload();
  await act(page, button(page, "Extend"), { "Due back": "2026-11-12" });
  await elsewhere(page, "/tools/update_checkout", { asset: "CLASH-1", action: "extend", due_on: "2026-12-01" });
  await button(dialog(page), "Extend").click();
  await expect(choice("Due back", /Changed by root.*2026-12-01/)).toBeVisible();
  await choice("Due back", /Yours 2026-11-12/).check();
  await button(dialog(page), "Extend").click();
  await expect(told(page)).toContainText("The loan has its new date.");
  expect((await read(page, `/assets/${id}`)).due_on).toBe("2026-11-12");
});

test("on a phone an error is in view and marks its field, and real addresses pass", async ({ page }) => {
  await page.setViewportSize({ ...PHONE, height: 560 });
  await signIn(page, `/records/people/${await add(page, "people", { name: "Emma Mail" })}`);
  await act(page, button(page, "Edit"), { Email: "emma at example" });
  await page.keyboard.press("Enter");
  await expect(dialog(page).getByRole("alert")).toHaveText(/^Email: Give one address/);
  await expect(dialog(page).getByRole("alert")).toBeInViewport({ ratio: 1 });
  await expect(field(page, "Email")).toHaveAttribute("aria-invalid", "true");
  await expect(field(page, "Email")).toBeFocused();
  await expectSound(page);
  await field(page, "Email").fill("émma.o'mail+it@bücher.local");
  await button(page, "Save").click();
  await expect(region(page, "Details")).toContainText("émma.o'mail+it@bücher.local");
});

test("a slow dialog that was closed takes nobody anywhere, and still tells how it went", async ({ page }) => {
  await add(page, "locations", { name: "Slow Taken" });
  let release = () => {};
  const hold = () => {
    const released = new Promise<void>((resolve) => (release = resolve));
    return page.route("**/api/locations", (route) => released.then(() => route.continue()), { times: 1 });
  };
  await signIn(page, "/records/locations");
  await hold();
  await act(page, button(page, "Add"), { Name: "Slow First" }, "Add", "Cancel");
  await act(page, button(page, "Add"), { Name: "Slow Taken" });
  release();
  await expect(page.getByText("“New location”: The location was added.")).toBeAttached();
  await expect(field(page, "Name")).toHaveValue("Slow Taken");
  await expect(page).toHaveURL(/records\/locations$/);

  await hold();
  await button(dialog(page), "Add").click();
  await button(dialog(page), "Cancel").click();
  await link(page, "Home").click();
  release();
  await expect(page.getByRole("alert")).toContainText("“New location” was not done");
  await button(page, "Open it again").click();
  await expect(field(page, "Name")).toHaveValue("Slow Taken");
});

test("a loan offers what its state allows, and its pickers say whom and what they cannot take", async ({ page }) => {
  await add(page, "people", { name: "Lars Gone", retired_on: "2026-01-01" });
  await add(page, "people", { name: "Lia Next" });
  const rows =
    "tag,category,custodian,due_on\nLOAN-1,Laptop,Lou First,2026-10-01\nLOAN-2,Server,,\nLOAN-3,Laptop,Lou First,";
  const headers = { Authorization: `Bearer ${ADMIN}`, "Content-Type": "application/octet-stream" };
  await expect(await page.request.post(`${LIVE}/api/imports`, { data: rows, headers })).toBeOK();
  const loanButtons = page.getByRole("button", {
    name: /^(Retire|Extend|Transfer|Swap|Report lost|Check in|Check out|Found it)$/,
    includeHidden: true,
  });

  await signIn(page, "/inventory/LOAN-1");
  await (await more(page, "Swap")).click();
  await expectRefused(page, "Replacement", "LOAN-3", "It is lent to Lou First.");
  await button(page, "Cancel").click();
  await button(page, "Transfer").click();
  await expectRefused(page, "Person", "Lou First", "They have it already.");
  await expectRefused(page, "Person", "Lars Gone", "can be given nothing");
  await expectSound(page);
  await pick(page, "Person", "Lia Next");
  await field(page, "Due back").fill("2026-11-04");
  await button(dialog(page), "Transfer").click();
  await expect(field(page, "Due back")).toHaveAttribute("aria-invalid", "true");
  await field(page, "Due back").fill((await read(page, "/me")).today);
  await button(dialog(page), "Transfer").click();
  await expect(told(page)).toContainText("Transferred.");
  await (await more(page, "Merge")).click();
  await expectRefused(page, "The duplicate", "LOAN-1", "That is this asset.");

  const lent = await elsewhere(page, "/tools/checkout_asset", { asset: "LOAN-2", person: "Lia Next", permanent: true });
  await change(page, `/assets/${lent.data.asset.id}`, { status: "maintenance" });
  for (const path of [`/records/checkouts/${lent.data.checkout.id}`, "/inventory/LOAN-2"]) {
    await signIn(page, path);
    await expect(loanButtons).toHaveText(["Extend", "Check in", "Swap", "Report lost"]);
  }
  await act(page, button(page, "Check in"), {}, "Check in");
  await expect(loanButtons).toHaveText(["Retire"]);
  // An owner of installed equipment is no borrower, whatever loans it had before.
  await change(page, `/assets/${lent.data.asset.id}`, { custodian_id: lent.data.checkout.person.id });
  await page.reload();
  await expect(region(page, "Details")).toContainText("Lia Next");
  await expect(loanButtons).toHaveText(["Retire"]);

  await elsewhere(page, "/tools/update_records", { kind: "assets", records: ["LOAN-3"], values: { status: "lost" } });
  await signIn(page, "/inventory/LOAN-3");
  await expect(loanButtons).toHaveText(["Found it", "Retire"]);
  await act(page, button(page, "Found it"), {}, "Found it");
  await expect(loanButtons).toHaveText(["Check out", "Retire"]);
  await button(told(page), "Undo").click();
  await expect(loanButtons).toHaveText(["Found it", "Retire"]);
  const isOnLoan = async () => (await read(page, "/record?kind=assets&reference=LOAN-3")).is_on_loan;
  expect(await isOnLoan()).toBe(true);
  await act(page, await more(page, "Retire"), {}, "Retire");
  await expect(told(page)).toContainText("It is retired. Lou First's loan has ended.");
  expect(await isOnLoan()).toBe(false);
});

test("IT files a return by picking from what the person holds, and fulfils it", async ({ page }) => {
  await add(page, "people", { name: "Rita Return" });
  for (const tag of ["BACK-1", "BACK-2"]) await add(page, "assets", { tag, name: tag });
  await elsewhere(page, "/tools/checkout_asset", { asset: "BACK-1", person: "Rita Return", permanent: true });
  await signIn(page, "/records/requests");
  await act(page, button(page, "New request"), { Person: "Rita Return", Type: "They are returning something" });
  await expectRefused(page, "Which of their assets", "BACK-2", "They do not hold it.");
  await pick(page, "Which of their assets", "BACK-1");
  await button(page, "File it").click();
  await act(page, button(page.getByRole("row", { name: /Rita Return/ }), "Fulfil"), {}, "Review", "Fulfil");
  await expect(told(page)).toContainText("BACK-1 is checked in.");
});

test.describe("in a browser that is in another zone", () => {
  test.use({ timezoneId: "Asia/Tokyo" });

  test("a time is shown and read in the installation's zone, and says so", async ({ page }) => {
    await add(page, "services", { name: "Zoned" });
    const id = await add(page, "deploys", { node: "Zoned", deployed_at: "2026-11-01T09:00:00Z" });
    await signIn(page, `/records/deploys/${id}`);
    await button(page, "Edit").click();
    await expect(dialog(page)).toContainText("In UTC time.");
    await expect(field(page, "Deployed at")).toHaveValue("2026-11-01T09:00");
    await field(page, "Deployed at").fill("2026-11-01T10:30");
    await button(page, "Save").click();
    await expect(told(page)).toContainText("Saved.");
    expect((await read(page, `/deploys/${id}`)).deployed_at).toBe("2026-11-01T10:30:00Z");
  });
});
