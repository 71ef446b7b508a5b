import { readFileSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import {
  button,
  csv,
  dialog,
  elsewhere,
  expectSound,
  go,
  link,
  LIVE,
  PHONE,
  region,
  send,
  signIn,
  test,
  told,
  VIEWER,
} from "./checks";

const panel = (page: Page) => page.getByRole("complementary", { name: "Ask" });

async function openOn(page: Page, path: string, token?: string) {
  await signIn(page, path, token);
  await button(page, "Ask").click();
}

/** The stub model makes these calls, and then says this. */
async function script(page: Page, say: string, ...calls: [tool: string, input: object][]) {
  const run = await send(page, JSON.stringify({ calls, say }));
  await expect(run).toHaveAttribute("aria-busy", "false");
  return run;
}

async function add(page: Page, kind: string, ...records: object[]): Promise<number[]> {
  const { data } = await elsewhere(page, "/tools/create_records", { kind, records });
  return data.created.items.map(({ id }: { id: number }) => id);
}

/** Whether the page kept the browser from opening the files. */
const drop = (target: Locator, ...texts: string[]) =>
  target.evaluate((element, contents) => {
    const dataTransfer = new DataTransfer();
    for (const text of contents) dataTransfer.items.add(new File([text], "dropped.csv"));
    const events = ["dragover", "drop"].map(
      (type) => new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }),
    );
    return events.every((event) => !element.dispatchEvent(event));
  }, texts);

test("Ask keeps its conversation and draft across pages, sizes, closing and a reload", async ({ page }) => {
  await openOn(page, "/records/services?q=a");
  await expect(button(panel(page), "What needs my attention today?")).toBeVisible();
  await expect(await send(page, "Numbat")).toContainText("You said: Numbat");
  const [runs, prompt] = [page.getByRole("article"), page.getByLabel("Prompt")];
  await prompt.fill("Half a thought");
  async function expectKept() {
    await expect(runs).toHaveText([/You said: Numbat/]);
    await expect(prompt).toHaveValue("Half a thought");
  }
  await button(page, "Widen").click();
  await expect(region(page, "Graph")).toBeVisible();
  await expectKept();
  await button(page, "Narrow").click();
  await expect(page).toHaveURL(`${LIVE}/records/services?q=a`);
  await button(page, "Close").click();
  await expect(button(page, "Ask")).toBeFocused();
  await go(page, "Home");
  await button(page, "Ask").click();
  await expectKept();
  await page.reload();
  await expectKept();

  await button(page, "New").click();
  await expect(runs).toHaveCount(0);
  await button(page, "Earlier").click();
  await panel(page).getByRole("searchbox").fill("numbat");
  await expect(panel(page).getByRole("listitem")).toHaveCount(1);
  await expectSound(page);
  await button(page, "Numbat").click();
  await expectKept();
  await expect(page).toHaveURL(`${LIVE}/`);
});

test("a slow Send leaves the person on the page that they went to, and is sent once", async ({ page }) => {
  const { promise: slow, resolve: arrive } = Promise.withResolvers<void>();
  await signIn(page);
  await page.route("**/api/agent/runs", (route) => slow.then(() => route.fallback()));
  await send(page, "Bilby");
  await go(page, "Inventory", "People");
  await button(page, "Ask").click();
  await expect(button(page, "Send")).toBeDisabled();
  await page.getByLabel("Search everything").focus();
  arrive();
  await expect(panel(page).getByRole("article")).toContainText("You said: Bilby");
  await expect(page.getByLabel("Prompt")).toBeEmpty();
  await expect(page.getByLabel("Search everything")).toBeFocused();
  await expect(page).toHaveURL(`${LIVE}/records/people`);
});

test("namesakes are told apart on the screen and in an answer, whose links show their page on a phone", async ({
  page,
}) => {
  const [first, second] = await add(
    page,
    "people",
    { name: "Ola Twin", email: "ola.1@example.com" },
    { name: "Ola Twin", email: "ola.2@example.com" },
  );
  const [asset] = await add(page, "assets", { tag: "ASK-1", name: "Quoll-Box" });
  const [holder] = await add(page, "people", { name: "Una Holder" });
  await add(page, "assets", { tag: "ASK-5", name: "Potoroo-Box", status: "in_use", custodian: "Una Holder" });
  await page.setViewportSize(PHONE);
  await openOn(page, `/records/people/${second}`);
  await expect(page.getByLabel("About the person Ola Twin")).toBeChecked();
  const asked = await send(page, "Who is this?");
  await expect(asked.locator(".answer")).toContainText(`"reference": "id:${second}"`);
  await expect(asked.locator("p").first()).toHaveText("Who is this?");
  await expect(link(asked, "Ola Twin")).toHaveAttribute("href", `/records/people/${second}`);
  await page.getByLabel("About the person").uncheck();
  await expect(await send(page, "Who is this?")).toContainText("Nobody is open.");

  const said = "Ola Twin (ola.1@example.com) has **Quoll-Box**, `ASK-1`, not ASK-10 or AP-00502. [ASK-1](/admin)";
  const run = await script(page, said, ["get_person", { person: `id:${first}` }], ["get_asset", { asset: "ASK-1" }]);
  const links = run.locator(".answer a");
  await expect(links).toHaveText(["Ola Twin", "ola.1@example.com", "Quoll-Box", "ASK-1"]);
  await expect(links.first()).toHaveAttribute("href", `/records/people/${first}`);
  await expect(run.locator("summary")).toHaveText([
    "Look up a personOla Twin",
    "Look up an assetAsset: ASK-1Quoll-Box",
  ]);
  await expectSound(page);

  const found = await script(page, "Una Holder has it.", ["find_records", { kind: "assets", query: "Potoroo-Box" }]);
  await expect(found.locator(".answer a")).toHaveAttribute("href", `/records/people/${holder}`);

  const both = await script(page, "Ola Twin is ola.2@example.com too.", ["get_person", { person: "Ola Twin" }]);
  await expect(both.locator(".answer a")).toHaveText(["ola.2@example.com"]);
  await link(both, "ola.2@example.com").click();
  await expect(panel(page)).toBeHidden();
  await button(page, "Ask").click();
  await link(run, "Quoll-Box").click();
  await expect(page).toHaveURL(`${LIVE}/inventory/${asset}`);
  await expect(panel(page)).toBeHidden();
});

test("a list that the agent found opens whole, as a table that can be exported", async ({ page }) => {
  await openOn(page, "/records/services");
  const where = [{ field: "status", op: "eq", value: "checked_out" }];
  const run = await script(
    page,
    "Here they are.",
    ["search_assets", { query: "macbook pro", location: "Munich", warranty: "active", limit: 1 }],
    ["list_maintenance", { due_from: "2020-01-01", limit: 1 }],
    ["find_records", { kind: "asset", query: "london", where, fields: ["tag", "custodian.department"], limit: 1 }],
    ["find_records", { kind: "assets", group_by: ["name"], min_count: 2 }],
  );
  await expect(run.locator("summary").nth(2)).toContainText("Search assetsWords: london · Status is checked out");
  await expect(run.getByText("This search cannot be opened as a table.")).toHaveCount(1);
  const tables = run.getByRole("link", { name: "as a table" });
  await expect(tables).toHaveCount(3);
  let found = "";
  for (const table of await tables.all()) {
    found = /^Open (.+) as a table$/.exec(await table.innerText())![1]!;
    expect(parseInt(found)).toBeGreaterThan(1);
    await table.click();
    await expect(page.getByRole("main").getByText(found, { exact: true })).toBeVisible();
  }
  await button(page, "Export").click();
  const saved = page.waitForEvent("download");
  await dialog(page).getByRole("button", { name: /CSV/ }).first().click();
  expect(
    readFileSync(await (await saved).path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(parseInt(found) + 1);
});

test("a file is imported from Ask by an operator alone, and no drop leaves the page", async ({ page }) => {
  await openOn(page, "/records/services");
  expect(await drop(page.getByRole("main"), "tag,name\nASK-0,Stray")).toBe(true);
  expect(await drop(page.getByLabel("Prompt"), "a", "b")).toBe(true);
  await expect(panel(page).getByRole("alert")).toHaveText("Drop one file at a time.");
  expect(await drop(page.getByLabel("Prompt"), "tag,name\nASK-2,Dropped-Box")).toBe(true);
  await expect(button(page, "Confirm the import")).toBeVisible();
  await expectSound(page);
  const imported = async () => (await elsewhere(page, "/assets?q=Dropped-Box")).meta.total;
  expect(await imported()).toBe(0);
  await button(page, "Widen").click();
  await button(page, "Confirm the import").click();
  await expect(told(page)).toContainText("Imported.");
  expect(await imported()).toBe(1);

  await button(page, "Back to the conversation").click();
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Import a file").click();
  await (await chooser).setFiles(csv("tag,name\nASK-3,Chosen-Box"));
  await expect(button(page, "Confirm the import")).toBeVisible();

  await signIn(page, "/chat", VIEWER);
  expect(await drop(page.getByLabel("Prompt"), "tag,name\nASK-4,Refused")).toBe(true);
  await expect(page.getByRole("alert")).toHaveText("Only an operator can import a file.");
  await expect(button(page, "Import a file")).toHaveCount(0);
});

test("a proposal names no tool", async ({ page }) => {
  await add(page, "people", { name: "Lea Ving", email: "lea.ving@example.com" });
  await signIn(page);
  const run = await script(page, "So be it.", ["offboard_person", { person: "Lea Ving" }]);
  await expect(region(page, "Approval needed")).toContainText('"Offboard a person" always needs approval.');
  await expect(run.locator("summary").first()).toContainText("Offboard a personwaitingPerson: Lea Ving");
  await button(page, "Deny").click();
  await expect(run).toContainText("1 step was denied");
});

test("a conversation of over a hundred prompts is shown from its first", async ({ page }) => {
  // One real run stands for them all, since a hundred would take a minute to make.
  const { data: run } = await elsewhere(page, "/agent/runs", { prompt: "Dunnart" });
  const runs = Array.from({ length: 101 }, (_, place) => ({
    ...run,
    id: `copy-${place}`,
    prompt: `Prompt ${101 - place}`,
    status: "succeeded",
    finished_at: run.created_at,
  }));
  await page.route("**/api/agent/runs/copy-*", (route) => route.fulfill({ json: { data: runs[0] } }));
  await page.route("**/api/agent/runs?*", (route) => {
    const asked = new URL(route.request().url()).searchParams;
    const [number, size] = [Number(asked.get("page") ?? 1), Number(asked.get("per_page"))];
    return route.fulfill({ json: { data: runs.slice((number - 1) * size, number * size), meta: { total: 101 } } });
  });
  await signIn(page, "/runs/copy-0");
  await expect(page.getByRole("article")).toHaveCount(101);
  await expect(page.getByRole("article").first()).toHaveAccessibleName("Prompt 1");
});
