import { expect, type Page } from "@playwright/test";
import { WHOLE_BROWSER } from "../playwright.config";
import { act, ADMIN, button, dialog, elsewhere, go, LIVE, send, signIn, test, TOKEN, VIEWER } from "./checks";

// Playwright turns off the browser's memory of the pages that Back leads to, and that test fails in the headless shell.
test.use({
  expectedStatuses: [401],
  launchOptions: { executablePath: WHOLE_BROWSER, ignoreDefaultArgs: ["--disable-back-forward-cache"] },
});

const KEY = "sk-ant-mine-0123-MINE";
const enter = (page: Page, values: Record<string, string>) => act(page, button(page, "Settings"), values, "Save");
const stored = (page: Page) => page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));

async function expectNobody(page: Page) {
  await expect(page.getByText("You are not signed in")).toBeVisible();
  await expect(page).toHaveTitle("AssetPilot");
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
}

test("the key, the draft and the search of a revoked token do not reach the next person", async ({ page }) => {
  const { data } = await elsewhere(page, "/tokens", { name: "leaver", role: "operator" });
  await signIn(page, "/search?q=Kuhn", data.secret);
  await enter(page, { "Anthropic key": KEY });
  await button(page, "Ask").click();
  await page.getByLabel("Prompt").fill("Half a thought");
  await elsewhere(page, "/tokens/leaver", undefined, "DELETE");

  await expect(dialog(page)).toContainText("revoked");
  await expectNobody(page);
  await expect(page).toHaveURL(`${LIVE}/`);
  await act(page, dialog(page).getByRole("heading"), { "Access token": TOKEN }, "Save");
  await button(page, "Ask").click();
  await expect(page.getByLabel("Prompt")).toBeEmpty();
  await expect(await send(page, "Whose key?")).toContainText("Live on the server's model");
});

test("a token pasted over another inherits no key, no stream and no variable", async ({ page }) => {
  await signIn(page);
  await enter(page, { "Anthropic key": KEY });
  await page.evaluate(() => Object.assign(window, { leftBehind: true }));
  await expect(await send(page, "Take your time")).toContainText("Thinking it over");
  const run = page.url().split("/").at(-1);
  await enter(page, { "Access token": VIEWER });

  await expect(page.getByRole("banner")).toContainText("vi · viewer");
  await expect(page).toHaveURL(`${LIVE}/`);
  expect(await stored(page)).not.toContain("MINE");
  expect(await page.evaluate(() => "leftBehind" in window)).toBe(false);
  await elsewhere(page, `/agent/runs/${run}/cancel`, {});
});

test("signing out clears every tab, also one that was away and comes back by Back", async ({ page, context }) => {
  const [other, away] = [await context.newPage(), await context.newPage()];
  for (const tab of [page, other, away]) {
    await signIn(tab, "/inventory/502", ADMIN);
    await expect(tab).toHaveTitle(/DB-Server/);
  }
  await enter(other, { "Anthropic key": KEY });
  await away.goto(`${LIVE}/.well-known/assetpilot-sign-in`);
  await go(page, "Inventory", "People");
  await button(page, "Sign out").click();

  await expectNobody(page);
  await expect(page).toHaveURL(`${LIVE}/`);
  await expectNobody(other);
  for (const tab of [page, away]) {
    await tab.evaluate(() => history.back());
    await expect(tab).not.toHaveURL(/well-known/);
    await expectNobody(tab);
  }
});

test("a page that Back takes from the browser's memory is not shown once its sign-in has ended", async ({ page }) => {
  const { data } = await elsewhere(page, "/tokens", { name: "wanderer", role: "viewer" });
  await signIn(page, "/inventory/502", data.secret);
  await expect(page).toHaveTitle(/DB-Server/);
  // Only a page that comes from that memory still has this listener.
  await page.evaluate(() => addEventListener("pageshow", () => (localStorage.cameBackHidden = document.body.hidden)));
  const witness = await page.context().newPage();
  await witness.goto(`${LIVE}/.well-known/assetpilot-sign-in`);
  await page.goto(`${LIVE}/records/people`);
  await expect(page).toHaveTitle(/People/);
  await elsewhere(page, "/tokens/wanderer", undefined, "DELETE");
  await expectNobody(page);
  await page.evaluate(() => history.back());
  await expect.poll(() => witness.evaluate(() => localStorage.cameBackHidden)).toBe("true");
  await expectNobody(page);
});

test("the screen is cleared even if the next page never comes", async ({ page }) => {
  await signIn(page, "/inventory/502");
  await expect(page).toHaveTitle(/DB-Server/);
  // With this status the browser stays on the page that it has.
  await page.route(`${LIVE}/`, (route) => route.fulfill({ status: 204 }));
  await button(page, "Sign out").click();
  await expect(page.locator("#root")).toBeEmpty();
  await expect(page).toHaveTitle("AssetPilot");
});

test("a mistyped token keeps the link that was opened, and signs no other tab out", async ({ page, context }) => {
  const working = await context.newPage();
  await signIn(working);
  await working.getByLabel("Prompt").fill("Half a thought");
  await page.goto(`${LIVE}/inventory/502`);
  await act(page, dialog(page).getByRole("heading"), { "Access token": "mistyped" }, "Save");
  await expect(dialog(page)).toContainText("This token is wrong");
  await act(page, dialog(page).getByRole("heading"), { "Access token": TOKEN }, "Save");
  await expect(page).toHaveTitle(/DB-Server/);
  await expect(working.getByLabel("Prompt")).toHaveValue("Half a thought");
});

test("an idle tab finds out that its sign-in has ended as soon as it is touched", async ({ page }) => {
  const { data } = await elsewhere(page, "/tokens", { name: "dozer", role: "viewer" });
  await page.clock.install();
  await signIn(page, "/inventory/502", data.secret);
  await expect(page).toHaveTitle(/DB-Server/);
  await page.clock.fastForward("20:00");
  await page.waitForResponse("**/api/agent/conversations*", { timeout: 2000 }).catch(() => null);
  await elsewhere(page, "/tokens/dozer", undefined, "DELETE");
  await page.mouse.move(5, 5);
  await expectNobody(page);
});
