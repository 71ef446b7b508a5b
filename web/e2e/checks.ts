import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

type Server = "DEMO" | "LIVE" | "EMPTY" | "UPLOADING" | "BUCKET" | "SOURCE" | "HOOK" | "SIGN_ON" | "ISSUER";
type Told = Record<Server | "TOKEN" | "ADMIN" | "VIEWER" | "SOURCE_SECRET" | "WORKBOOK", string>;

/** None have been started when the tests are only listed. */
function ownServers(): Told {
  const { BROWSER_SERVERS = "[{}]", TEST_PARALLEL_INDEX = "0" } = process.env;
  return JSON.parse(BROWSER_SERVERS)[TEST_PARALLEL_INDEX];
}

export const {
  DEMO,
  LIVE,
  EMPTY,
  UPLOADING,
  BUCKET,
  SOURCE,
  HOOK,
  SIGN_ON,
  ISSUER,
  TOKEN,
  ADMIN,
  VIEWER,
  SOURCE_SECRET,
  WORKBOOK,
} = ownServers();
export const PHONE = { width: 390, height: 780 };

/** Every test fails on a console error, a script's dialog, or a request that leaves its server. */
export const test = base.extend<{ expectedStatuses: number[] }>({
  expectedStatuses: [[], { option: true }],
  async page({ page, expectedStatuses }, run) {
    const faults: string[] = [];
    // A status of 0 is a connection that the test cuts.
    const expected = (text: string) =>
      expectedStatuses.some((status) => text.includes(status ? `status of ${status}` : "net::ERR_FAILED"));
    page.on(
      "console",
      (message) => message.type() === "error" && !expected(message.text()) && faults.push(message.text()),
    );
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => [faults.push(`A script ran: ${dialog.message()}`), dialog.dismiss()]);
    page.on(
      "request",
      (request) =>
        [DEMO, LIVE, EMPTY, UPLOADING, BUCKET, SIGN_ON, ISSUER, process.env.BIG].includes(
          new URL(request.url()).origin,
        ) || faults.push(request.url()),
    );
    await run(page);
    expect(faults).toEqual([]);
  },
});

export async function expectSound(page: Page) {
  await expect.poll(() => page.evaluate(hiddenNodes), { message: "nodes that are covered or out of view" }).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]!.html}`)).toEqual([]);
}

/** For a graph that may open cropped. A late resize undoes a click on Fit, so it is repeated. */
export const expectFitted = (page: Page) =>
  expect
    .poll(() =>
      button(page, "Fit")
        .click()
        .then(() => page.evaluate(hiddenNodes)),
    )
    .toEqual([]);

function hiddenNodes() {
  const nodes = [...document.querySelectorAll<HTMLElement>("[data-look]")].filter((node) => node.checkVisibility());
  return nodes
    .filter((node) => {
      const { left, top, width, height } = node.getBoundingClientRect();
      const points = [0.2, 0.8].flatMap((across) =>
        [0.2, 0.8].map((down) => [left + across * width, top + down * height] as const),
      );
      return points.some(([x, y]) => !node.contains(document.elementFromPoint(x, y)));
    })
    .map((node) => node.title);
}

export const nodes = (page: Page, look: string) => page.locator(`[data-look="${look}"]`);
export const button = (page: Page | Locator, name: string) => page.getByRole("button", { name, exact: true });

export async function signIn(page: Page, path = "/chat", token = TOKEN) {
  // Only for the next page, since a sign-in ends by loading the page anew.
  await page.addInitScript(
    ([given, id]) => {
      if (window.name.includes(id)) return;
      window.name += id;
      sessionStorage.setItem("access-token", given);
    },
    [token, crypto.randomUUID()] as const,
  );
  await page.goto(LIVE + path);
}

export async function send(page: Page, prompt: string) {
  await expect(button(page, "Send")).toBeEnabled();
  await page.getByLabel("Prompt").fill(prompt);
  await page.keyboard.press("Enter");
  return page.getByRole("article", { name: prompt }).last();
}

export const csv = (text: string) => ({ name: "inventory.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

export const region = (page: Page, name: string | RegExp) => page.getByRole("region", { name });
export const link = (page: Page | Locator, name: string) => page.getByRole("link", { name, exact: true });
export const dialog = (page: Page) => page.getByRole("dialog");
export const told = (page: Page) => page.getByRole("status").last();

/** Opens a page by the sidebar and its tab. */
export async function go(page: Page, job: string, tab?: string) {
  await page.getByLabel("Search everything").waitFor();
  if (await button(page, "Menu").isVisible()) await button(page, "Menu").click();
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: job }).click();
  if (tab) await page.getByRole("navigation", { name: job }).getByRole("link", { name: tab }).click();
}

export async function pick(page: Page, label: string, typed: string) {
  await dialog(page).getByRole("combobox", { name: label, exact: true }).fill(typed);
  await dialog(page).getByRole("listbox").getByRole("option", { name: typed }).first().click();
}

/** Opens an action, fills it in, and presses each of the dialog's buttons in turn. */
export async function act(page: Page, opener: Locator, values: Record<string, string>, ...buttons: string[]) {
  await opener.click();
  for (const [label, value] of Object.entries(values)) {
    const input = dialog(page)
      .getByLabel(new RegExp(`^${label}`))
      .first();
    const sort = await input.evaluate((element) => element.getAttribute("role") ?? element.tagName);
    if (sort === "combobox") await pick(page, label, value);
    else await (sort === "SELECT" ? input.selectOption(value) : input.fill(value));
  }
  for (const name of buttons) await button(dialog(page), name).click();
}

/** What someone else does to LIVE meanwhile. */
export async function elsewhere(page: Page, path: string, data?: object, method = data ? "POST" : "GET") {
  const answer = await page.request.fetch(`${LIVE}/api${path}`, {
    method,
    data,
    headers: { Authorization: `Bearer ${ADMIN}` },
  });
  expect(answer.ok(), await answer.text()).toBe(true);
  return answer.json();
}

export const create = async (page: Page, kind: string, records: object[]) =>
  (await elsewhere(page, "/tools/create_records", { kind, records })).data;

/** The server gets the next few such requests, and their answers never arrive. */
export const loseReplies = (page: Page, path: string, times: number) =>
  page.route(`**/api${path}`, async (route) => {
    if (route.request().method() === "GET" || times-- <= 0) return route.fallback();
    await route.fetch();
    await route.abort();
  });
