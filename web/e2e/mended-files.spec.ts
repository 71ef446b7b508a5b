import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { button, csv, elsewhere, expectSound, PHONE, region, signIn, test, told } from "./checks";

test.use({ expectedStatuses: [401, 422] });

test("a mended file and its rejected rows keep the corrections, and what was previewed is imported", async ({
  page,
}) => {
  const path = test.info().outputPath("kit.csv");
  const write = (...rows: string[]) => writeFileSync(path, ["Kennung;Wie;purchased_on", ...rows].join("\n"), "latin1");
  const [chooser, created] = [page.locator("main input[type=file]"), page.getByRole("list", { name: "Rows created" })];
  await signIn(page, "/import");
  write("MEND-1;\xcc\xe8\xf0;never", "MEND-2;\xc4\xee\xec;someday");
  await chooser.setInputFiles(path);
  await page.getByLabel("Kennung is read as").selectOption("tag");
  await page.getByLabel("Wie is read as").selectOption("name");
  await page.getByLabel("Encoding").selectOption("cp1251");
  await expect(region(page, "2 problems")).toBeVisible();

  write("MEND-1;\xcc\xe8\xf0;2026-01-05", "MEND-2;\xc4\xee\xec;someday");
  await button(page, "Check the file again").click();
  await expect(page.getByRole("alert")).toContainText(/kit.csv cannot be read.*Choose it again/);
  await chooser.setInputFiles(path);
  await expect(region(page, "1 problem")).toContainText("someday");
  await page.getByLabel("Skip invalid rows").check();
  await page.getByLabel("Its source, to").fill("mending");
  await page.getByLabel("The file is all that").check();
  await expect(created).toContainText(/MEND-1.*Мир/);
  await page.setViewportSize(PHONE);
  await expectSound(page);

  write("MEND-9;Never previewed;2026-01-05");
  await button(page, "Confirm the import").click();
  await expect(told(page)).toContainText("Imported.");
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save the rejected rows").click()]);
  const rejected = test.info().outputPath("rejected.csv");
  writeFileSync(rejected, readFileSync(await saved.path(), "utf8").replaceAll("someday", "2026-02-06"));
  await chooser.setInputFiles(rejected);
  await expect(created).toContainText(/MEND-2.*Дом/);
  await expect(page.getByLabel("Its source, to")).toHaveValue("mending");
  await expect(page.getByLabel("The file is all that")).not.toBeChecked();
  await button(page, "Confirm the import").click();
  await expect(region(page, /^Result: 1 row/)).toBeVisible();
  const { data } = await elsewhere(page, "/tools/find_records", { kind: "assets", query: "MEND-", fields: ["name"] });
  expect(data.records.map(({ name }: { name: string }) => name).sort()).toEqual(["Дом", "Мир"]);

  const spans = ["t1,a,,Mend shop,buy,1793872000,0.2", "t1,b,a,Mend till,pay,1793872000.05,0.1"];
  await chooser.setInputFiles(csv(["trace,span,parent,node,operation,start,duration", ...spans].join("\n")));
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByLabel("Create unknown services").check();
  await expect(region(page, "Dry run: 1 dependency in the traces")).toContainText("services: 2 new");
  await expect(created).toContainText(/Mend shop.*Mend till/);
});

test("a file that cannot be attached is named, and the others are attached", async ({ page }) => {
  const { id } = (await elsewhere(page, "/services", { name: "Two papers" })).data;
  const [stale, sound] = [test.info().outputPath("stale.txt"), test.info().outputPath("sound.txt")];
  for (const path of [stale, sound]) writeFileSync(path, path);
  await signIn(page, `/records/services/${id}`);
  // The second file changes on the disk while the first is on its way.
  await page.route("**/api/attachments?*first*", (route) => [writeFileSync(stale, "Rewritten"), route.fallback()]);
  const first = test.info().outputPath("first.txt");
  writeFileSync(first, "First");
  const files = region(page, "Attachments");
  await files.locator("input").evaluate((input: HTMLInputElement) => {
    // The browser notes a file's state when its size is first asked for.
    input.addEventListener("input", () => [...input.files!].map(({ size }) => size));
  });
  await files.locator("input").setInputFiles([first, stale, sound]);
  await expect(files.getByRole("alert")).toContainText(/stale.txt cannot be read.*Choose it again/);
  await expect(files.getByRole("link")).toHaveText(["sound.txt", "first.txt"]);
});
