import { expect, type Page } from "@playwright/test";
import { act, button, expectSound, go, ISSUER, SIGN_ON, test } from "./checks";

test.use({ expectedStatuses: [[400, 401, 403], { scope: "test" }] });

const SIGN_IN = "Sign in with your company account";
const issuerState = async (page: Page) => (await page.request.get(`${ISSUER}/test/state`)).json();

async function signOn(page: Page, who: string, path = "/") {
  await page.goto(SIGN_ON + path);
  await button(page, SIGN_IN).click();
  await button(page, who).click();
}

test("signing on returns to the page with the group's role, and signing out ends it at the issuer", async ({
  page,
}) => {
  await signOn(page, "olga", "/records/people?q=ada");
  await expect(page.getByRole("banner")).toContainText("olga@example.com · operator");
  await expect(page).toHaveURL(`${SIGN_ON}/records/people?q=ada`);
  await page.reload();
  await button(page, "Sign out").click();
  await expect.poll(() => issuerState(page)).toEqual({ may_renew: [], ended: ["olga"] });
  await expect(page).toHaveURL(`${SIGN_ON}/`);
  await expect(button(page, SIGN_IN)).toBeVisible();
  await expectSound(page);
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

test("a token near its end is renewed unnoticed, and one that cannot be renewed ends the session", async ({ page }) => {
  const sent = new Set<string>();
  page.on("request", (request) => request.url().includes("/api/") && sent.add(request.headers().authorization ?? ""));
  await signOn(page, "brief");
  await page.getByLabel("Search everything").fill("half typed");
  await expect(page.getByRole("banner")).toContainText("brief@example.com");
  await go(page, "Inventory", "People");
  await expect.poll(() => sent.size).toBeGreaterThan(2);
  await expect(page.getByLabel("Search everything")).toHaveValue("half typed");

  await act(page, button(page, "Settings"), { "Anthropic key": "sk-ant-mine-0123-MINE" }, "Save");
  await page.waitForLoadState("networkidle");
  const expired = await (await page.request.post(`${ISSUER}/test/lapse`)).json();
  await page.evaluate((tokens) => {
    const name = Object.keys(sessionStorage).find((key) => key.startsWith("oidc.user"))!;
    sessionStorage[name] = JSON.stringify({ ...JSON.parse(sessionStorage[name]), ...tokens });
  }, expired);
  await page.reload();
  await expect(page.getByRole("heading", { name: "Your session has ended" })).toBeVisible();
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  await button(page, SIGN_IN).click();
  await button(page, "olga").click();
  await expect(page.getByRole("banner")).toContainText("olga@example.com");
});

test("a key does not pass into a sign-on, and a pasted token ends one at the issuer", async ({ page }) => {
  await page.goto(SIGN_ON);
  await act(page, button(page, "Use a token"), { "Anthropic key": "sk-ant-mine-0123-MINE" }, "Save");
  await button(page, SIGN_IN).click();
  await button(page, "olga").click();
  await expect(page.getByRole("banner")).toContainText("olga@example.com");
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("MINE");

  const before = (await issuerState(page)).ended.length;
  await act(page, button(page, "Settings"), { "Access token": "not-a-token" }, "Save");
  await expect(page.getByText("This token is wrong")).toBeVisible();
  expect((await issuerState(page)).ended.slice(before)).toEqual(["olga"]);
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

test("a refusal, a forged return and a person with no role are each told why", async ({ page }) => {
  await signOn(page, "deny");
  await expect(page.getByText("Single sign-on failed: access_denied")).toBeVisible();
  await page.goto(`${SIGN_ON}/signed-in?code=1&state=2`);
  await expect(page.getByText("Single sign-on failed: No matching state")).toBeVisible();
  await signOn(page, "guest");
  await expect(page.getByText("grants no role here")).toBeVisible();
  await button(page, "Sign out").click();
  await expect(button(page, SIGN_IN)).toBeVisible();
});
