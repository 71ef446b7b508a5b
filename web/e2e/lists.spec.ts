import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import {
  act,
  ADMIN,
  button,
  create,
  dialog,
  elsewhere,
  expectSound,
  link,
  LIVE,
  PHONE,
  region,
  signIn,
  test,
  told,
  VIEWER,
} from "./checks";
import { more } from "./lists";

const row = (page: Page, name: string) => page.getByRole("row", { name });

async function load(page: Page, text: string, query = "") {
  const headers = { Authorization: `Bearer ${ADMIN}`, "Content-Type": "application/octet-stream" };
  const answer = await page.request.post(`${LIVE}/api/imports${query}`, { data: text, headers });
  expect(answer.ok(), await answer.text()).toBe(true);
}

async function exported(page: Page) {
  const [saved] = await Promise.all([page.waitForEvent("download"), button(dialog(page), "CSV").click()]);
  return readFileSync(await saved.path(), "utf8")
    .trim()
    .split(/\r?\n/);
}

test("an asset with a made-up tag goes by its name, in tables, loans and changes", async ({ page }) => {
  await load(page, "name,serial\nQuokka projector,QK-9001\n");
  await create(page, "assets", [{ tag: "AUTO-CLAVE", name: "Quokka steriliser" }]);
  await create(page, "people", [{ name: "Quentin Quoll" }]);
  for (const asset of ["QK-9001", "AUTO-CLAVE"])
    await elsewhere(page, "/tools/checkout_asset", { asset, person: "Quentin Quoll", permanent: true });

  await signIn(page, "/inventory?q=quokka&page=7");
  await expect(row(page, "projector").getByRole("link")).toHaveText(["Quokka projector", "Quentin Quoll"]);
  await expect(page).toHaveURL(/page=1/);
  await expect(link(page, "AUTO-CLAVE")).toBeVisible();
  await page.setViewportSize(PHONE);
  await expect(link(row(page, "projector"), "Quentin Quoll")).toBeInViewport({ ratio: 1 });
  await expectSound(page);

  await page.goto(`${LIVE}/records/checkouts?q=quoll`);
  await expect(link(page, "AUTO-CLAVE")).toBeVisible();
  await link(row(page, "Quokka projector"), "Open").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Quokka projector to Quentin Quoll");

  await page.goto(`${LIVE}/records/changes`);
  await expect(page).toHaveURL(`${LIVE}/changes`);
  await page.getByLabel("Search records, people and words").fill("quokka projector");
  const changes = page.getByRole("list", { name: "Changes" }).getByRole("listitem");
  await expect(changes).toHaveCount(2);
  await expect(link(changes.first(), "Quentin Quoll").first()).toBeVisible();
  await expectSound(page);
  await link(changes.last(), "Quokka projector").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Quokka projector checked out");
});

test("a selection ends with its filter and with its action, and is what a viewer exports", async ({ page }) => {
  await load(page, "tag,name,wombat size\nWOM-1,Wombat one,8\nWOM-2,Wombat two,\n");
  await load(page, "tag,name,WOMBAT_SIZE,Wombat Size\nWOM-3,Wombat three,16,32\n");
  await signIn(page, "/inventory?q=wombat");
  const selected = page.getByText("1 selected");
  await page.getByLabel("Select WOM-1").check();
  await expect(selected).toBeVisible();
  await page.getByLabel("Status").selectOption("lost");
  await expect(page.getByRole("list", { name: "Notes" })).toContainText('“Status” is "lost"');
  await page.getByLabel("Status").selectOption("");
  await expect(page.getByLabel("Select WOM-1")).not.toBeChecked();

  await page.getByLabel("Select WOM-1").check();
  await act(page, button(page, "Change a field"), { Field: "Model", "New value": "W" }, "Review");
  await expect(region(page, "Preview")).toBeVisible();
  await elsewhere(page, "/tools/update_records", { kind: "assets", records: ["WOM-1"], values: { model: "Theirs" } });
  await button(page, "Change them").click();
  await expect(dialog(page).getByRole("alert")).toContainText("Nothing was done");
  await expect(region(page, "Preview")).toContainText("Theirs");
  await button(page, "Change them").click();
  await expect(told(page)).toContainText("Changed 1 asset.");
  await expect(selected).toHaveCount(0);

  await signIn(page, "/inventory?q=wombat", VIEWER);
  await page.getByLabel("Select WOM-3").check();
  await expect(button(page, "Change a field")).toHaveCount(0);
  await button(page, "Export").click();
  await expect(dialog(page)).toContainText("Export 1 assetThe file has only the rows that you ticked");
  const [header, ...rows] = await exported(page);
  expect(header!.match(/wombat.size/gi)).toHaveLength(1);
  expect(rows).toEqual([expect.stringMatching(/^WOM-3,.*(16 \| 32|32 \| 16)/)]);
  await button(page, "Export").click();
  await dialog(page).getByLabel("Export all 3 that match instead").check();
  expect(await exported(page)).toHaveLength(4);
});

test("a check is added and changed without JSON, and a discrepancy is settled from its list", async ({ page }) => {
  await create(page, "licences", [
    { name: "Numbat A", seats: 1, cost: 9000, currency: "CHF", supplier: "Numbat" },
    { name: "Numbat B", seats: 1, cost: 10, currency: "CHF", supplier: "Numbat" },
  ]);
  await signIn(page, "/records/checks");
  await act(page, button(page, "Add"), { "What it watches": "Licences" }, "Choose its conditions");
  await expect(told(page)).toContainText("Filter the list");
  await act(page, button(page, "Filter"), { Field: "supplier", Value: "Numbat" }, "Filter");
  await act(page, button(page, "Save as a check"), { Name: "Numbat licences" }, "Save");
  await expect(told(page)).toContainText("The check was saved.");

  await page.goto(`${LIVE}/records/checks/Numbat licences`);
  await link(page, "Change the conditions").click();
  await act(page, button(page, "Filter"), { Field: "cost", Test: "gt", Value: "5000 chf" }, "Filter");
  await act(page, button(page, "Save to the check"), {}, "Save");
  await expect(region(page, "Details")).toContainText(/Supplier is NumbatCost is more than CHF\s5,000/);
  await expectSound(page);
  await link(region(page, "Details"), "1").click();
  await expect(page.getByRole("row")).toHaveText([/Name/, /Numbat A.*CHF\s9,000/]);
  await link(page, "Home").click();
  await expect(page.getByRole("link", { name: /^Numbat licences 1/ })).toContainText("Numbat A");
  await elsewhere(page, "/tools/remove_records", { kind: "checks", records: ["Numbat licences"] });
  await elsewhere(page, "/tools/remove_records", { kind: "licences", records: ["Numbat A", "Numbat B"] });

  await create(page, "assets", [{ tag: "NUM-1", name: "Numbat", model: "Ours" }]);
  await elsewhere(page, "/tools/update_records", { kind: "assets", records: ["NUM-1"], values: { model: "Mine" } });
  await load(page, "tag,model\nNUM-1,Theirs\n");
  await page.goto(`${LIVE}/records/discrepancies?q=NUM-1`);
  await act(page, button(row(page, "Theirs"), "Keep ours"), {}, "Review", "Keep ours");
  await expect(page.getByText("No discrepancy matches.")).toBeVisible();
});

test("a row of a past day opens with that day's values", async ({ page }) => {
  await create(page, "assets", [{ tag: "BIL-1", name: "Bilby", model: "Today's" }]);
  // This server's clock stands still, so it has no yesterday. Its answers for the day are given other values instead.
  const { today } = (await elsewhere(page, "/me")).data;
  await page.route("**/api/assets?*as_of=*", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replace("Today's", "That day's") });
  });
  await signIn(page, "/inventory?q=bilby");
  await act(page, await more(page, "A past day"), { "As of": today }, "Show");
  await expect(row(page, "Bilby")).toContainText("That day's");
  await page.getByLabel("Select BIL-1").check();
  await expect(button(page, "Change a field")).toHaveCount(0);
  await button(page, "Bilby").click();
  await expect(dialog(page)).toContainText(new RegExp(`Bilby \\(BIL-1\\), as of ${today}.*That day's`));
  await expectSound(page);
  await link(dialog(page), "Open it as it is today").click();
  await expect(region(page, "Details")).toContainText("Today's");
});
