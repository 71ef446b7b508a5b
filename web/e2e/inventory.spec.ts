import { expect } from "@playwright/test";
import { button, csv, DEMO, EMPTY, expectFitted, expectSound, LIVE, nodes, PHONE, signIn, test, TOKEN } from "./checks";

const HOSTILE = "<img src=x onerror=alert(1)>";

test("what-if fails several nodes, keeps them in the URL, and shows weak points", async ({ page }) => {
  await page.goto(`${DEMO}/what-if`);
  await page.getByRole("searchbox").fill("app-server");
  await page.getByRole("checkbox", { name: "App-Server-01" }).check();
  await expect(nodes(page, "degraded")).toHaveCount(2);
  await page.getByRole("checkbox", { name: "App-Server-02" }).check();
  await page.reload();
  await expect(nodes(page, "failed")).toHaveCount(2);
  await expect(nodes(page, "down").filter({ hasText: "Payroll" })).toContainText("app servers:0 up, needs 1");
  await button(page, "Weak points of Payroll").click();
  await expect(page.getByRole("region", { name: "Single points of failure" })).toContainText("Rack-PDU-A");
  await expectSound(page);
});

test.describe(() => {
  test.use({ expectedStatuses: [409, 422] });

  test("an asset is found, checked out and in, and edited, and a stale edit is caught", async ({ page }) => {
    await signIn(page, "/inventory");
    await button(page, "Next").click();
    await expect(page.getByRole("row").nth(1)).toContainText("AP-00051");
    await page.getByLabel("status").selectOption("available");
    await page.getByRole("searchbox").fill("AP-00103");
    await expect(page.getByRole("row")).toHaveCount(2);
    await expectSound(page);
    await page.getByRole("link", { name: "AP-00103" }).click();
    await button(page, "Check out").click();
    await page.getByLabel("Person").fill("Shannon Kuhn");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("region", { name: "Details" })).toContainText("2026-11-19");
    await button(page, "Check in").click();
    await expect(page.getByRole("status")).toContainText("Checked in.");
    await expect(page.getByRole("region", { name: "History" })).toContainText("Shannon Kuhn");

    await button(page, "Edit").click();
    await page.request.patch(`${LIVE}/api/assets/103`, {
      headers: { Authorization: `Bearer ${TOKEN}` },
      data: { model: "Theirs", version: "*" },
    });
    await page.getByLabel("Notes").fill("Mine");
    await button(page, "Save").click();
    await expect(page.getByRole("alert")).toContainText("has changed since you read it");
    await expectSound(page);
    await button(page, "Load it as it is now").click();
    await page.getByLabel("Notes").fill("Mine");
    await button(page, "Save").click();
    await expect(page.getByRole("region", { name: "Details" })).toContainText(/Theirs.*Mine/);
    await expectSound(page);
  });

  test("an empty inventory opens on the import, and a hostile name stays text everywhere", async ({ page }) => {
    const file = page.locator("input[type=file]");
    await page.goto(EMPTY);
    await file.setInputFiles(csv("tag,name,purchased_on\nA-1,One,someday\n"));
    await expect(page.getByRole("row").nth(1)).toContainText("purchased_on");
    await expectSound(page);
    const hosts = Array.from({ length: 90 }, (_, number) => `H-${number}`);
    for (const text of [
      `tag,name\nX-1,${HOSTILE}\n${hosts.map((tag) => `${tag},Host ${tag}\n`).join("")}`,
      `source,target\n${hosts.map((tag) => `${tag},X-1\n`).join("")}`,
    ]) {
      await file.setInputFiles(csv(text));
      await expect(page.getByText(/9[01] to create/)).toBeVisible();
      await expectSound(page);
      await button(page, "Confirm the import").click();
      await expect(page.getByRole("status")).toContainText("Imported");
    }

    await page.goto(`${EMPTY}/inventory?q=onerror`);
    await expect(page.getByRole("cell", { name: HOSTILE })).toBeVisible();
    await page.getByRole("link", { name: "X-1" }).click();
    await expect(page.getByRole("heading", { level: 1 })).toContainText(HOSTILE);
    await page.getByRole("link", { name: "What if it fails?" }).click();
    await expect(nodes(page, "failed")).toContainText(HOSTILE);
    await expect(nodes(page, "overflow")).toContainText("31 more assets");
    await expect(page.locator("main img")).toHaveCount(0);
    await expect(nodes(page, "failed")).toBeInViewport();
    await expectFitted(page);
    await expectSound(page);
  });
});

test("the fleet's charts, in the dark at phone width", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  await page.goto(`${DEMO}/fleet`);
  await expect(
    page.getByRole("region", { name: "Warranties ending, by quarter" }).getByRole("listitem").first(),
  ).toHaveText(/^[1-9]\d*Q42026$/);
  await expectSound(page);
  await page.getByRole("link", { name: "retired" }).click();
  await expect(page.getByRole("row").nth(1)).toContainText("retired");
  await expectSound(page);
});

test("an investigation ranks the causes, draws the impact, and says that it had no model", async ({ page }) => {
  await page.goto(`${DEMO}/investigate`);
  await page.getByLabel("Billing API is alerting").check();
  await page.getByLabel("Payroll is alerting").check();
  await expectSound(page);
  await button(page, "Investigate").click();
  await expect(page.getByRole("region", { name: "Likely causes" })).toContainText("1. DB-Server");
  await page.reload();
  await expect(page.getByText("No model was used")).toBeVisible();
  await expect(nodes(page, "failed")).toContainText("DB-Server");
  await expectSound(page);
});
