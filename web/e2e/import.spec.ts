import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { button, csv, DEMO, expectSound, PHONE, test } from "./checks";

test.use({ expectedStatuses: [422] });

test("a dry run shows what each row would do, and why others are rejected", async ({ page }) => {
  const fresh = Array.from({ length: 12 }, (_, number) => `N-${number},<b>New ${number}</b>,,`);
  const rows = ["AP-00502,Renamed,,Moved", "AP-00506,,,", "B-1,Broken,someday,", ...fresh];
  await page.goto(`${DEMO}/import`);
  await page.locator("input[type=file]").setInputFiles(csv(["tag,name,purchased_on,shelf_note", ...rows].join("\n")));
  await expect(page.getByRole("alert")).toContainText("cannot be imported");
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
