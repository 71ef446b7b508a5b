/** `make screenshots`: the README's picture, and every view in .build/screenshots to look over. */
import { expect, type Page } from "@playwright/test";
import { button, csv, DEMO, EMPTY, nodes, PHONE, send, signIn, test } from "./checks";

const WIDTHS = { wide: { width: 1440, height: 860 }, narrow: PHONE };
const IMPORTED = `tag,name,location,purchased_on,colour
N-1,Edge-Router-03,Oslo,2026-03-02,red
N-1,Edge-Router-03,Oslo,2026-03-02,red
N-2,Edge-Router-04,Oslo,someday,
AP-00009,Renamed,Oslo,,grey
AP-00502,,,,
`;

test.use({ expectedStatuses: [404, 422] });

async function dbServer(page: Page) {
  await page.goto(`${DEMO}/chat?speed=20`);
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

/** `BIG=address` adds a server with a large inventory. */
const SERVERS = { demo: DEMO, empty: EMPTY, ...(process.env.BIG && { big: process.env.BIG }) };
const PAGES = [
  ...["", "chat", "conversations", "approvals", "search?q=server", "inventory", "inventory/502", "records"],
  ...["records/people/9", "records/services/2", "records/incidents/1", "calendar", "investigate", "resilience"],
  ...[
    "what-if?fail=AP-00506&fail=AP-0000000&weak=Payroll",
    "stocktake/1",
    "fleet",
    "import",
    "changes",
    "admin/jobs",
    "admin/erasure",
  ],
];

test("some history for the demo", async ({ request }) => {
  const post = (path: string, data: object) => request.post(`${DEMO}/api/${path}`, { data });
  await post("alerts", { node: "Payroll", summary: "Payroll is slow" });
  await post("tools/take_stock", { location: "id:1", action: "start", scanned: ["AP-00009", "X"] });
  await post("tools/schedule_maintenance", {
    assets: ["App-Server-01", "App-Server-02"],
    kind: "repair",
    due_on: "2026-11-12",
  });
});

for (const [width, viewport] of Object.entries(WIDTHS))
  for (const colorScheme of ["light", "dark"] as const)
    test(`${width} ${colorScheme}`, async ({ page }) => {
      test.setTimeout(600_000);
      await page.setViewportSize(viewport);
      await page.emulateMedia({ colorScheme });
      async function shoot(view: string) {
        await page.waitForLoadState("networkidle");
        await page.screenshot({
          path: `../.build/screenshots/${width}-${colorScheme}-${view.replace(/\W+/g, "-")}.png`,
        });
      }
      for (const [name, server] of Object.entries(SERVERS))
        for (const path of PAGES) await page.goto(`${server}/${path}`).then(() => shoot(`${name}-${path}`));
      await page.goto(`${DEMO}/import`);
      await page.locator("input[type=file]").setInputFiles(csv(IMPORTED));
      await expect(page.getByRole("alert")).toBeVisible();
      await shoot("more-import");
      await page.goto(`${DEMO}/inventory/9`);
      await button(page, "Edit").click();
      await shoot("more-edit");
      await dbServer(page);
      await shoot("more-chat");
      await signIn(page, "/inventory/502");
      await button(page, "Ask").click();
      await page.getByLabel("About the asset").uncheck();
      await expect(await send(page, "Lend six laptops")).toContainText("Approve 12");
      await shoot("more-drawer");
      await button(page, "Close").click();
      await signIn(page, "/approvals");
      await shoot("more-approvals");
      await button(page, "Deny").click();
    });
