import { expect, type Locator, type Page } from "@playwright/test";
import { button, create, DEMO, elsewhere, expectSound, link, PHONE, region, signIn, test, VIEWER } from "./checks";
import { more } from "./lists";

const undo = (page: Page, { change_id }: { change_id: string }) => elsewhere(page, `/changes/${change_id}/undo`, {});
const visit = (page: Page, path: string) => page.evaluate((to) => history.pushState(null, "", to), path);
const LIST = 'a:is([href^="/inventory"], [href^="/records/"])';

/** The figure is a number with a line to itself, or else the one that the text begins with. */
const figuresIn = (part: Locator) =>
  part.locator(LIST).evaluateAll((links) =>
    links.flatMap((each) => {
      const [text, href] = [(each as HTMLElement).innerText.replaceAll(",", ""), each.getAttribute("href")!];
      const figure = /^\d+$/m.exec(text)?.[0] ?? /^\D?(\d+)\b/.exec(text)?.[1];
      return figure ? [{ text, href, figure: Number(figure) }] : [];
    }),
  );

test("every figure opens a list of exactly that many, and none counts the retired or lost", async ({ page }) => {
  test.slow();
  const site = (await create(page, "locations", [{ name: "Tally Site" }])).created.items[0].id;
  await create(page, "locations", [{ name: "Tally Room", parent: "Tally Site" }]);
  const holder = (await create(page, "people", [{ name: "Tally Holder" }])).created.items[0].id;
  const dated = { location: "Tally Room", warranty_until: "2026-11-20", purchase_cost: 700, currency: "EUR" };
  const added = await create(page, "assets", [
    { tag: "TALLY-1", ...dated, status: "in_use", custodian: "Tally Holder" },
    { tag: "TALLY-2", ...dated, status: "retired" },
    { tag: "TALLY-3", ...dated, status: "lost", custodian: "Tally Holder" },
    { tag: "TALLY-4", location: "Tally Room", category: "laptops", warranty_until: "2026-10-20" },
    { tag: "TALLY-5" },
  ]);

  await signIn(page, "/");
  const main = page.getByRole("main");
  await expect(region(page, "Later")).toContainText("Lost assets");
  const figures = await figuresIn(main);
  const ending = figures.find(({ text }) => text.startsWith("Warranties"))!.figure;

  await visit(page, "/fleet");
  await expect(link(page, `${ending} more within 90 days`)).toBeVisible();
  await expect(link(page, "€700")).toBeVisible();
  await expect(main).toContainText(/leave out the \d+ retired and the \d+ lost/);
  await expect(region(page, "Warranties ending, by quarter")).toContainText("later");
  const [categories, sites] = [region(page, "By category"), region(page, "By site")];
  for (const bars of [categories, sites]) await expect(bars.getByRole("listitem")).toHaveCount(8);
  await expectSound(page);
  figures.push(...(await figuresIn(main)));
  const fleet = figures.find(({ text }) => text.startsWith("Assets\n"))!.figure;
  const rare = [];
  for (const bars of [region(page, "By status"), categories, sites]) {
    const all = await figuresIn(bars);
    while (await bars.locator("button:enabled", { hasText: "Next" }).count()) {
      const shown = await bars.getByRole("list").textContent();
      await button(bars, "Next").click();
      await expect(bars.getByRole("list")).not.toHaveText(shown!);
      all.push(...(await figuresIn(bars)));
    }
    expect(all.reduce((sum, { figure }) => sum + figure, 0)).toBe(fleet);
    rare.push(...all.filter(({ text }) => /^(Not recorded|Tally Site)/.test(text)));
  }
  expect(rare.filter(({ text }) => text.startsWith("Not recorded"))).toHaveLength(2);
  figures.push(...rare);

  // Nothing lies in the site itself, and its page must still list what is in its room.
  await visit(page, `/records/locations/${site}`);
  await expect(region(page, "Assets").locator("tbody tr")).toHaveText([/TALLY-1/, /TALLY-4/]);
  const direct = await create(page, "assets", [{ tag: "TALLY-6", location: "Tally Site" }]);
  await page.reload();
  const counts = region(page, "Details").getByRole("link");
  await expect(counts).toHaveText(["3", "1 directly here", "2 in the locations within it", /^2 retired or lost/]);
  await expectSound(page);
  await expectTheirLists(page, await figuresIn(region(page, "Details")));
  await undo(page, direct);
  await visit(page, `/records/people/${holder}`);
  await expect(counts).toHaveText(["1", /^1 retired or lost/]);
  figures.push(...(await figuresIn(region(page, "Details"))));

  expect(figures.length).toBeGreaterThan(50);
  await expectTheirLists(page, figures);
  await undo(page, added);
});

async function expectTheirLists(page: Page, figures: Awaited<ReturnType<typeof figuresIn>>) {
  for (const { text, href, figure } of figures) {
    const asked = new URL(href, DEMO).searchParams;
    if (asked.get("sort") === "-purchase_cost") {
      const search = { kind: "assets", where: JSON.parse(asked.get("where")!), sum: ["purchase_cost"] };
      expect(Math.round((await elsewhere(page, "/tools/find_records", search)).data.sum.purchase_cost)).toBe(figure);
      continue;
    }
    // By way of another page, so that the last list's total cannot pass for this one's.
    await visit(page, "/nowhere");
    await page.getByRole("heading", { name: "There is no such page" }).waitFor();
    await visit(page, href);
    await expect(page.locator("main p[aria-live]"), text).toHaveText(new RegExp(`^${figure.toLocaleString("en")} `));
  }
}

test("home puts the most urgent first, shows nothing empty, and does not hide what it cannot tell", async ({
  page,
}) => {
  const gone = await create(page, "locations", [{ name: "Home Annex" }]);
  const check = (name: string, field: string, value: string, urgency = "soon") => ({
    ...{ name, urgency, of_kind: "assets" },
    where: [{ field, value }],
  });
  const checks = await create(page, "checks", [
    check("Home pressing", "name", "DB-Server", "now"),
    check("Home patient", "name", "DB-Server", "later"),
    check("Home quiet", "tag", "NO-SUCH-TAG"),
    check("Home unknowable", "sale_price", "1"),
    check("Home broken", "location", "Home Annex"),
  ]);
  await elsewhere(page, "/tools/remove_records", { kind: "locations", records: [`id:${gone.created.items[0].id}`] });

  await signIn(page, "/");
  const main = page.getByRole("main");
  await expect(main.getByRole("heading", { level: 2 })).toHaveText([
    "Broken checks",
    "Now",
    "Soon",
    "Later",
    "Not known",
  ]);
  await expect(region(page, /^Now/)).toContainText("Home pressing 1");
  await expect(region(page, "Later")).toContainText("Home patient 1");
  await expect(region(page, "Broken checks")).toContainText("Home Annex");
  await expect(region(page, "Not known")).toContainText(/Home unknowable.*“Sale price”/);
  await expect(main).not.toContainText(/Home quiet|\w_\w/);
  await expect(main.getByText("0", { exact: true })).toHaveCount(0);
  await expectSound(page);
  await undo(page, checks);

  await page.route("**/api/attention", (route) => route.fulfill({ json: { ok: true, data: [] } }));
  await signIn(page, "/", VIEWER);
  await expect(main).toHaveText("What needs attention All checksNo check has a match in what is recorded.");
});

test("the demo's home leads to a recorded question in two clicks", async ({ page }) => {
  await page.goto(`${DEMO}/?speed=20`);
  await button(page, "Play a recorded question").click();
  await button(page, "Summarize the fleet").click();
  await expect(page.getByRole("article")).toContainText("The fleet has 472 assets");
});

test("a record's page folds its rare actions, and shows an empty list only to add to it", async ({ page }) => {
  await create(page, "assets", [{ tag: "CALM-1" }]);
  await page.setViewportSize(PHONE);
  await signIn(page, "/inventory/CALM-1");
  await expect(page.locator("main .primary")).toHaveText(["Check out"]);
  await expect(button(region(page, "Reservations"), "Add")).toBeVisible();
  await expect(region(page, "Details")).not.toContainText(/overdue/i);
  await expect(button(page, "Merge")).toHaveCount(0);
  await expect(await more(page, "Merge")).toBeInViewport({ ratio: 1 });
  await expectSound(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Merge")).toHaveCount(0);

  await signIn(page, "/inventory/CALM-1", VIEWER);
  await expect(page.getByRole("main").getByRole("heading", { level: 2 })).toHaveText(["Details", "History"]);
});
