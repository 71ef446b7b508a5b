import { expect } from "@playwright/test";
import { act, ADMIN, button, dialog, elsewhere, expectSound, LIVE, PHONE, region, signIn, test } from "./checks";

// The servers' zone is UTC, where it is 10:00 on 5 November.
test.use({ timezoneId: "Asia/Tokyo", viewport: PHONE });

test("a day has several windows, each shown once in the inventory's zone, and overdue from its end", async ({
  page,
}) => {
  await elsewhere(page, "/assets", { tag: "WINDOW-1", name: "Window-Host" });
  const rows = [
    "asset,kind,due_on,starts_at,ends_at",
    "WINDOW-1,inspection,2026-11-04,2026-11-04T22:00,2026-11-05T11:00",
    "WINDOW-1,repair,2026-11-05,2026-11-05T06:00,2026-11-05T07:00",
    "WINDOW-1,repair,2026-11-05,2026-11-05T15:00,2026-11-05T16:00",
    "WINDOW-1,other,2026-09-04,,",
  ];
  const headers = { Authorization: `Bearer ${ADMIN}`, "Content-Type": "application/octet-stream" };
  // The second time in another order, where each row must find its own task.
  for (const file of [rows, [rows[0], rows[3], rows[2]]])
    await expect(
      await page.request.post(`${LIVE}/api/imports?kind=maintenance`, { headers, data: file.join("\n") }),
    ).toBeOK();

  await signIn(page, "/calendar");
  const night = { Assets: "Window-Host", Work: "repair", Day: "2026-11-05", From: "22:00", Until: "02:00" };
  await act(page, button(page, "Book maintenance"), night);
  await expect(dialog(page)).toContainText("In UTC time.");
  for (const name of ["Review", "Book"]) await button(dialog(page), name).click();
  await expect(page.getByRole("list", { name: "Days" }).getByRole("link", { name: "Window-Host" })).toHaveText([
    /^Inspection, Window-Host 10:00.PM – Thu 5 Nov 11:00.AM$/,
    /^Overdue: Repair, Window-Host 6:00.AM – 7:00.AM$/,
    /^Repair, Window-Host 3:00.PM – 4:00.PM$/,
    /^Repair, Window-Host 10:00.PM – Fri 6 Nov 2:00.AM$/,
  ]);
  await expectSound(page);

  await act(page, button(page, "Book maintenance"), night, "Review");
  await expect(region(page, "Preview")).toContainText("Window-Host is skipped: it has this work at this very time");
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: /earlier months? (is|are) overdue$/ }).click();
  await expect(page.getByRole("row", { name: "WINDOW-1" })).toHaveText([/other/i]);
  await elsewhere(page, "/tools/update_records", {
    kind: "assets",
    records: ["WINDOW-1"],
    values: { status: "retired" },
  });
});
