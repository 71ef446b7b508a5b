import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { act, BUCKET, button, csv, DEMO, expectSound, PHONE, region, test, told, UPLOADING, WORKBOOK } from "./checks";

test.use({ expectedStatuses: [422] });

test("a dry run shows what each row would do, and why others are rejected", async ({ page }) => {
  const fresh = Array.from({ length: 12 }, (_, number) => `N-${number},<b>New ${number}</b>,,`);
  const rows = ["AP-00502,Renamed,,Moved", "AP-00506,,,", "B-1,Broken,someday,", ...fresh];
  await page.goto(`${DEMO}/import`);
  await page.locator("input[type=file]").setInputFiles(csv(["tag,name,purchased_on,shelf_note", ...rows].join("\n")));
  await expect(page.getByRole("alert")).toContainText("cannot be imported");
  await expect(page.getByRole("alert")).toBeInViewport();
  await page.getByLabel("Skip invalid rows").check();

  const listed = (fate: string) => page.getByRole("list", { name: `Rows ${fate}` }).getByRole("listitem");
  await expect(listed("updated")).toHaveText([/AP-00502row 2.*name DB-Server → Renamed.*shelf_note blank → Moved/]);
  await expect(listed("unchanged")).toHaveText([/AP-00506row 3$/]);
  await expect(listed("created").first()).toContainText("name <b>New 0</b>");
  await expect(listed("created").last()).toHaveText("And 2 more.");
  const rejected = page.getByRole("region", { name: "1 problem in the rejected rows" });
  await expect(rejected.getByRole("cell")).toHaveText(["4", "purchased_on", /someday/]);
  await expectSound(page);

  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save the rejected rows").click()]);
  expect(readFileSync(await saved.path(), "utf8")).toContain("B-1,Broken,someday");
  await page.setViewportSize(PHONE);
  await expectSound(page);
  expect((await (await page.request.get(`${DEMO}/api/assets/502`)).json()).data.name).toBe("DB-Server");
});

test("columns, labels and the encoding are mapped, and nothing carries over to the next file", async ({ page }) => {
  const file = page.locator("input[type=file]");
  const cyrillic = Buffer.from("Nr;Lage;Wie\nK-1;kaputt;\xcc\xe8\xf0\n", "latin1");
  await page.goto(`${UPLOADING}/import`);
  await file.setInputFiles({ ...csv(""), buffer: cyrillic });
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByLabel("Nr is read as").selectOption("tag");
  await page.getByLabel("Encoding").selectOption("cp1251");
  await page.getByLabel("Wie is read as").selectOption("name");
  await page.getByLabel("Lage is read as").selectOption("status");
  await expect(page.locator("main")).toContainText("Say which under “Columns”");
  await expect(page.locator("main")).not.toContainText("--");
  await page.getByLabel("kaputt means").selectOption("maintenance");
  await page.getByLabel("Skip invalid rows").check();
  await expect(page.getByRole("list", { name: "Rows created" })).toContainText(/Мир.*maintenance/);
  await expectSound(page);
  await button(page, "Confirm the import").click();
  await expect(told(page)).toContainText("Imported.");

  await page.request.patch(`${UPLOADING}/api/assets/1`, { data: { name: "Ours", version: "*" } });
  await file.setInputFiles(csv("tag,name\nK-1,Theirs\n"));
  await expect(page.getByLabel("Skip invalid rows")).not.toBeChecked();
  await expect(region(page, "1 conflict")).toContainText("OursTheirs");
  await page.getByLabel("Where someone has changed").selectOption("source");
  await expect(page.getByText("1 to update")).toBeVisible();
});

test("a kind in doubt is asked for, and one press answers", async ({ page }) => {
  await page.goto(`${DEMO}/import`);
  await page.locator("input[type=file]").setInputFiles(csv("Nom;Lieu\nAccueil;Lyon\n"));
  await expect(page.locator("main")).toContainText("say which with “The rows are”");
  await expectSound(page);
  await button(page, "Read them as assets").click();
  await expect(region(page, /^Dry run: 1 row of assets/)).toBeVisible();
});

test("one sheet of a workbook is chosen", async ({ page }) => {
  await page.goto(`${DEMO}/import`);
  await page.locator("input[type=file]").setInputFiles(WORKBOOK);
  await page.getByRole("group", { name: "Sheets" }).getByLabel("Staff").check();
  await expect(region(page, /^Dry run: 1 row of people/)).toBeVisible();
});

test("a large file goes by a signed URL, and its undo outlasts a reload", async ({ page }) => {
  const sent: string[] = [];
  page.on("request", (request) => request.method() === "PUT" && sent.push(new URL(request.url()).origin));
  const rows = Array.from({ length: 4000 }, (_, number) => `L-${number},${"Long name ".repeat(7)}\n`);
  await page.goto(`${UPLOADING}/import`);
  await page.locator("input[type=file]").setInputFiles(csv(`tag,name\n${rows.join("")}`));
  await button(page, "Confirm the import").click();
  await expect(page.getByText("4,000 created")).toBeVisible();
  expect(sent).toEqual([BUCKET, BUCKET]);

  await page.reload();
  const imported = region(page, "Earlier imports").getByRole("listitem").filter({ hasText: "4,000 records" });
  await act(page, button(imported, "Undo"), {}, "Undo");
  await expect(imported).toContainText("undone");
});

test("what a second source disputes is settled on the asset's page, or in bulk from the list", async ({ page }) => {
  const devices = [1, 2, 3];
  const register = devices.map((number) => `D-${number},SN${number},Laptop,Ann Vale\n`).join("");
  const intune = devices.map((number) => `SN${number},2026-01-05,bob@example.test,Bob Stone\n`).join("");
  await page.goto(`${UPLOADING}/import`);
  for (const file of [
    `tag,serial,category,custodian\n${register}`,
    `Serial number,Last check-in,Primary user UPN,Primary user display name\n${intune}`,
  ]) {
    await page.locator("input[type=file]").setInputFiles(csv(file));
    await button(page, "Confirm the import").click();
    await expect(region(page, /^Result: 3 rows/)).toBeVisible();
  }
  await page.getByRole("link", { name: "3 new discrepancies" }).click();
  await expect(page.getByRole("row").filter({ hasText: "D-1" })).toContainText(/Ann Vale.*intune.*Bob Stone/);
  await expectSound(page);

  await page.goto(`${UPLOADING}/inventory/D-1`);
  await expect(region(page, "Sources disagree")).toContainText("Bob Stone");
  await expectSound(page);
  await act(page, button(region(page, "Sources disagree"), "Take the source’s"), {}, "Review", "Take the source’s");
  await expect(region(page, "Details")).toContainText("Bob Stone");

  await page.goto(`${UPLOADING}/records/discrepancies`);
  await page.getByRole("checkbox").first().check();
  await act(page, button(page, "Keep ours").first(), {}, "Review", "Keep ours");
  await expect(told(page)).toContainText("Settled 2 discrepancies.");
  await expect(page.getByText("0 discrepancies", { exact: true })).toBeVisible();
});
