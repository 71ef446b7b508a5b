/** `make screenshots`: the README's picture, and every view in .build/screenshots to look over. */
import { expect, type Page } from "@playwright/test";
import { button, csv, DEMO, nodes, PHONE, send, signIn, test } from "./checks";

const WIDTHS = { wide: { width: 1440, height: 860 }, narrow: PHONE };
const IMPORTED = `tag,name,location,purchased_on,colour
N-1,Edge-Router-03,Oslo,2026-03-02,red
N-1,Edge-Router-03,Oslo,2026-03-02,red
N-2,Edge-Router-04,Oslo,someday,
AP-00009,Renamed,Oslo,,grey
AP-00502,,,,
`;

test.use({ expectedStatuses: [422] });

async function dbServer(page: Page) {
  await page.goto(`${DEMO}/?speed=20`);
  await button(page, "What breaks if DB-Server goes down?").click();
  await expect(page.getByRole("article")).toContainText("Succeeded", { ignoreCase: true });
  await page.waitForTimeout(300);
  await page.getByRole("article").evaluate((run) => run.parentElement!.parentElement!.scrollTo(0, 0));
}

test("the README's", async ({ page }) => {
  await page.setViewportSize({ width: 1440, height: 720 });
  await dbServer(page);
  await expect(nodes(page, "down")).toHaveCount(6);
  await page.mouse.move(900, 60);
  await page.screenshot({ path: "../docs/db-server.png" });
});

for (const [width, viewport] of Object.entries(WIDTHS)) {
  for (const colorScheme of ["light", "dark"] as const) {
    test(`${width} ${colorScheme}`, async ({ page }) => {
      test.slow();
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      async function shoot(view: string) {
        await page.waitForTimeout(800);
        await page.screenshot({ path: `../.build/screenshots/${width}-${colorScheme}-${view}.png` });
      }
      await dbServer(page);
      await shoot("chat");
      if (width === "narrow")
        await button(page, "Graph")
          .click()
          .then(() => shoot("graph"));
      const views = {
        start: "",
        whatif: "what-if?fail=asset:AP-00506&weak=service:Payroll",
        inventory: "inventory",
        asset: "inventory/502",
        fleet: "fleet",
      };
      for (const [view, path] of Object.entries(views)) await page.goto(`${DEMO}/${path}`).then(() => shoot(view));
      await page.goto(`${DEMO}/investigate`);
      await page.getByLabel("Billing API is alerting").check();
      await page.getByLabel("Payroll is alerting").check();
      await shoot("investigate");
      await button(page, "Investigate").click();
      await expect(page.getByText("Likely causes")).toBeVisible();
      await shoot("investigation");
      await page.goto(`${DEMO}/import`);
      await page.locator("input[type=file]").setInputFiles(csv(IMPORTED));
      await expect(page.getByRole("alert")).toBeVisible();
      await shoot("import");
      await page.getByLabel("Skip invalid rows").check();
      await page.getByRole("list", { name: "Rows unchanged" }).scrollIntoViewIfNeeded();
      await shoot("import-report");
      await signIn(page);
      await expect(await send(page, "Lend six laptops")).toContainText("Approve 12");
      await shoot("approval");
      await page.getByRole("link", { name: "Approvals" }).click();
      await page.getByRole("heading", { name: "Approvals" }).waitFor();
      await shoot("approvals");
      await button(page, "Deny").click();
      await expect(page.getByText("Nothing is waiting")).toBeVisible();
      await button(page, "Settings").click();
      await shoot("settings");
      await signIn(page, "/inventory/9");
      await button(page, "Edit").click();
      await shoot("edit");
    });
  }
}
