import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import {
  act,
  button,
  csv,
  DEMO,
  dialog,
  elsewhere,
  EMPTY,
  expectFitted,
  expectSound,
  go,
  link,
  LIVE,
  loseReplies,
  nodes,
  PHONE,
  region,
  signIn,
  test,
  TOKEN,
  told,
  VIEWER,
} from "./checks";
import { more } from "./lists";

const HOSTILE = "<img src=x onerror=alert(1)>";

test.use({ expectedStatuses: [0, 404, 409, 422] });

test("a table's search, filters, sorting and columns are in its URL and in its export", async ({ page }) => {
  await page.goto(`${DEMO}/inventory`);
  await button(page, "Next").click();
  await expect(page.getByRole("row").nth(1)).toContainText("AP-00051");
  await page.getByLabel("Status").selectOption("checked_out");
  await act(page, button(page, "Filter"), { Field: "custodian", Value: "Shannon Kuhn" }, "Filter");
  await (await more(page, "Columns")).click();
  await dialog(page).getByLabel("Serial").check();
  await expectSound(page);
  await button(page, "Close").click();
  await button(page, "Tag").click();
  await button(page, "Tag ascending").click();
  await page.reload();
  await expect(page.getByRole("group", { name: "Filters" })).toContainText("Holder is Shannon Kuhn");
  await expect(page.getByRole("row").nth(1)).toContainText("Shannon Kuhn");
  await expectSound(page);

  const tags = await page.locator("tbody td:nth-child(3)").allTextContents();
  const [saved] = await Promise.all([page.waitForEvent("download"), act(page, button(page, "Export"), {}, "CSV")]);
  const [header, ...rows] = readFileSync(await saved.path(), "utf8")
    .trim()
    .split(/\r?\n/);
  expect([header!.endsWith("serial"), rows.map((row) => /AP-\d+/.exec(row)![0])]).toEqual([
    true,
    tags.toSorted().toReversed(),
  ]);

  await page.getByRole("searchbox").fill("zebra");
  await page.getByLabel("In every field").check();
  await expect(page.getByRole("list", { name: "Notes" })).toContainText("occurs nowhere");
});

test("every kind has a list, a page and a form that open", async ({ page }) => {
  test.slow();
  for (const { name, operations, added_with } of (await (await page.request.get(`${DEMO}/api/kinds`)).json()).data) {
    // Its address leads to the page Changes.
    if (name === "changes") continue;
    await page.goto(`${DEMO}/records/${name}`);
    await expect(page.locator("main .card[aria-busy]")).not.toBeEmpty();
    if (!operations && !added_with) await act(page, button(page, "Add"), {}, "Cancel");
    if (await page.locator("tbody tr").count()) {
      await page
        .locator(`tbody a[href*="${name === "assets" ? "inventory" : name}/"]`)
        .first()
        .click();
      await expect(region(page, "History")).toContainText("No change");
    }
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
});

test("an asset is added, lent, taken back and retired, and each change can be undone", async ({ page }) => {
  await signIn(page, "/inventory");
  const fields = {
    Tag: "NEW/1",
    Name: "Spare",
    Location: "Data-Center-1",
    "Name of a new": "Colour",
    "Its value": "Red",
  };
  await act(page, button(page, "Add"), fields);
  await expectSound(page);
  await button(dialog(page), "Add").click();
  await expect(region(page, "Details")).toContainText(/Data-Center-1.*ColourRed/);
  await signIn(page, `/inventory/${encodeURIComponent("NEW/1")}`);
  await act(page, button(page, "Check out"), { Person: "Shannon Kuhn" }, "Check out");
  await expect(region(page, "Details")).toContainText("2026-11-19");
  await link(region(page, "Details"), "Shannon Kuhn").click();
  await link(region(page, "Assets held"), "NEW/1").click();
  await act(page, button(page, "Check in"), {}, "Check in");
  await act(page, await more(page, "Retire"), {}, "Retire");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("retired");
  await expectSound(page);

  await act(page, button(region(page, "History"), "Undo").last(), {}, "Undo");
  await link(dialog(page), "Open that change").click();
  await expect(dialog(page)).toHaveCount(0);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(/Edit|Check-/);
  await page.goBack();
  await button(told(page), "Undo").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("available");
});

test("a stale page neither overwrites an edit nor ends a later borrower's loan", async ({ page }) => {
  await signIn(page, "/inventory/AP-00103");
  await act(page, button(page, "Edit"), { Notes: "Mine" });
  await elsewhere(page, "/assets/103", { model: "Theirs", version: "*" }, "PATCH");
  await button(page, "Save").click();
  await expect(region(page, "Details")).toContainText(/Theirs.*Mine/);

  await act(page, button(page, "Check out"), { Person: "Shannon Kuhn" }, "Check out");
  await button(page, "Check in").waitFor();
  await elsewhere(page, "/tools/update_checkout", { asset: "AP-00103", action: "transfer", person: "Kwame Mensah" });
  await act(page, button(page, "Check in"), {}, "Check in");
  await expect(page.getByRole("alert")).toContainText("Kwame Mensah");
  expect((await elsewhere(page, "/assets/103")).data.custodian.name).toBe("Kwame Mensah");
});

test("a lost reply repeats no write, and an error goes once the server is back", async ({ page }) => {
  await signIn(page, "/records/people");
  await loseReplies(page, "/people", 3);
  await act(page, button(page, "Add"), { Name: "Only Once" }, "Add");
  await expect(page.getByRole("alert")).toContainText("not known whether this was done");
  await button(dialog(page), "Add").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Only Once active");
  expect((await elsewhere(page, "/people?q=Only Once")).meta.total).toBe(1);

  await page.route("**/api/services?*", (route) => route.abort());
  await link(page, "Services").click();
  await expect(page.getByRole("alert")).toContainText("could not be reached");
  await page.unroute("**/api/services?*");
  await expect(link(page, "Payroll")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a bulk change is previewed, covers what was selected, and is undone", async ({ page }) => {
  await signIn(page, "/inventory?category=Monitor");
  await page.getByLabel("Select this page").check();
  await page.getByRole("button", { name: /^Select all/ }).click();
  const { total } = (await elsewhere(page, "/assets?category=Monitor")).meta;
  await expect(page.getByText(`${total} selected`)).toBeVisible();
  await act(page, button(page, "Change a field"), { Field: "Supplier", "New value": "Acme" }, "Review");
  await expect(region(page, "Preview")).toContainText(`${total} changes`);
  await expectSound(page);
  await button(page, "Change them").click();
  await expect(told(page)).toContainText(`Changed ${total} assets.`);
  await button(told(page), "Undo").click();
  await expect(told(page)).toContainText("Undone.");
  await page.getByLabel("Status").selectOption("available");
  await expect(page.getByText("selected")).toHaveCount(0);
});

test("a long history has pages, and a viewer is offered no change", async ({ page }) => {
  for (let round = 0; round < 31; round++)
    await elsewhere(page, "/assets/7", { notes: `Note ${round}`, version: "*" }, "PATCH");
  await signIn(page, "/inventory/7", VIEWER);
  for (let turn = 0; turn < 3; turn++) await button(region(page, "History"), "Next").click();
  await expect(region(page, "History")).toContainText('from none to "Note 0"');
  await expect(page.getByRole("button", { name: /^(Edit|Undo|Add|Remove)$/ })).toHaveCount(0);
});

test("each figure at home leads to its list, and one box searches everything", async ({ page }) => {
  await page.goto(DEMO);
  const overdue = page.getByRole("link", { name: /^Overdue loans \d+/ });
  const figure = /\d+/.exec((await overdue.textContent())!)![0];
  await expectSound(page);
  await overdue.click();
  await expect(page.getByText(`${figure} loans`, { exact: true })).toBeVisible();
  await page.getByLabel("Search everything").fill("kwame");
  await page.keyboard.press("Enter");
  await expectSound(page);
  await link(region(page, "People"), "Kwame Mensah").click();
  await expect(region(page, "Services owned")).toContainText("Billing API");
  await page.goto(`${DEMO}/inventory/NO-SUCH`);
  await expect(page.getByRole("alert")).toContainText("NO-SUCH");
});

test("a page starts from one script, and asks early and once for what it shows", async ({ page }) => {
  for (const [path, route, shown] of [
    ["/", "/api/attention", "Overdue loans"],
    ["/inventory?q=+DB-Server&sort=name", "/api/assets", "AP-00502"],
    ["/inventory/DB-Server", "/api/record", "Needed by"],
    ["/calendar?month=2027-02", "/api/calendar", "February 2027"],
    ["/what-if", "/api/nodes", "Weak points"],
    ["/fleet", "/api/tools/summarize_fleet", "in all"],
  ] as const) {
    const asked: string[] = [];
    await page.goto("about:blank");
    page.on("request", (request) => asked.push(new URL(request.url()).pathname));
    await page.goto(DEMO + path);
    await expect(page.getByRole("main")).toContainText(shown);
    await expect.poll(() => asked).toContain("/api/approvals");
    expect(asked.slice(0, asked.indexOf("/api/approvals"))).toContain(route);
    expect(asked.filter((each) => each === route)).toHaveLength(1);
  }
  expect((await (await page.request.get(DEMO)).text()).match(/\.js"/g)).toHaveLength(1);
});

test("an empty inventory says how to begin, and a hostile name stays text everywhere", async ({ page }) => {
  const file = page.locator("input[type=file]");
  await page.goto(EMPTY);
  await link(page, "Import a file").click();
  const hosts = Array.from({ length: 90 }, (_, number) => `H-${number}`);
  for (const text of [
    `tag,name\nX-1,${HOSTILE}\n${hosts.map((tag) => `${tag},production-cluster-europe-west-${tag}\n`).join("")}`,
    `source,target\n${hosts.map((tag) => `${tag},X-1\n`).join("")}`,
  ]) {
    await file.setInputFiles(csv(text));
    await expect(page.getByText(/9[01] to create/)).toBeVisible();
    await button(page, "Confirm the import").click();
    await expect(page.getByText(/9[01] created/)).toBeVisible();
  }
  await page.goto(`${EMPTY}/chat`);
  await expect(page.getByText("There is no model here.")).toBeVisible();
  await expect(page.getByRole("button", { name: /DB-Server/ })).toHaveCount(0);

  await page.goto(`${EMPTY}/inventory?q=onerror`);
  await link(page, "X-1").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText(HOSTILE);
  await link(page, "What if it fails?").click();
  await expect(nodes(page, "failed")).toContainText(HOSTILE);
  await expect(page.locator("main img")).toHaveCount(0);
  await expectFitted(page);
  await expect(nodes(page, "down").getByText("-west-H-0")).toBeInViewport({ ratio: 0.9 });
  await button(page, "31 more assets").click();
  await expect(dialog(page)).toContainText("1–25 of 90");
});

test("the fleet's charts, in the dark at phone width", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize(PHONE);
  await page.goto(DEMO);
  await button(page, "Menu").waitFor();
  await go(page, "Inventory", "Fleet");
  await expect(region(page, "Warranties ending, by quarter").getByRole("listitem").first()).toHaveText(
    /^[1-9]\d*Q42026$/,
  );
  await expectSound(page);
  await page.getByRole("link", { name: /^\d+ retired$/ }).click();
  await expect(page.getByRole("row").nth(1)).toContainText("retired");
  await expectSound(page);
});

test("a page whose code cannot be fetched says so, and the other pages still work", async ({ page }) => {
  await page.route("**/static/Resilience-*.js", (route) => route.abort());
  await page.goto(`${DEMO}/resilience`);
  await expect(page.getByRole("main")).toContainText("Reload the page");
  await go(page, "Inventory");
  await expect(page.getByRole("row").nth(1)).toContainText("AP-00001");
  await expect(page.getByRole("main")).not.toContainText("Reload the page");
});

test("a preview words a status for the screen, but leaves an asset's own name as it is", async ({ page }) => {
  // Not on the demo's server, which offers no replays once a record has been added.
  const [ids, headers] = [[] as number[], { Authorization: `Bearer ${TOKEN}` }];
  for (const tag of ["in_use", "--force"]) {
    const added = await page.request.post(`${LIVE}/api/assets`, {
      headers,
      data: { tag, name: tag, category: "Oddity" },
    });
    ids.push((await added.json()).data.id);
  }
  await signIn(page, "/inventory?category=Oddity");
  await page.getByLabel("Select this page").check();
  await act(page, button(page, "Change a field"), { Field: "Status", "New value": "in_use" }, "Review");

  await expect(page.getByRole("list", { name: "Changes" }).getByRole("listitem")).toHaveText([
    "--force, asset: status available → in use",
    "in_use, asset: status available → in use",
  ]);
  for (const id of ids) await page.request.delete(`${LIVE}/api/assets/${id}`, { headers });
});
