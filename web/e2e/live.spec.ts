import { expect } from "@playwright/test";
import { button, expectSound, LIVE, send, signIn, test, TOKEN } from "./checks";

test("a run asks for approval, writes, and is undone", async ({ page }) => {
  await signIn(page);
  const run = await send(page, "Lend six laptops");
  await expect(run).toContainText("Live on the server's model");
  await expect(run.getByRole("region", { name: "Approval needed" })).toContainText("Approve 12 changes to 6 assets?");
  await expect(run).toContainText("status available → checked_out");
  await expectSound(page);
  await button(page, "Approve").click();
  await expect(run).toContainText("They are lent.");
  await button(page, "Undo").click();
  await expect(run).toContainText("status checked_out → available");
  await expectSound(page);
  await page.reload();
  await expect(run).toContainText("Its changes are undone");
});

test("a request is denied from the list of approvals", async ({ page }) => {
  await signIn(page);
  await expect(await send(page, "Lend six laptops")).toContainText("Approve 12 changes");
  await page.getByRole("link", { name: "Approvals" }).click();
  await page.getByRole("heading", { name: "Approvals" }).waitFor();
  await button(page, "Deny").click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("article")).toContainText("That was denied.");
});

test("a dropped stream resumes, a follow-up keeps the conversation, and Stop stops", async ({ page }) => {
  const resumedAfter: string[] = [];
  page.on(
    "request",
    (request) => request.url().endsWith("/stream") && resumedAfter.push(request.headers()["last-event-id"]!),
  );
  await signIn(page);
  await expect((await send(page, "Speak slowly")).locator(".answer")).toHaveText("One, two, three.");
  expect(resumedAfter.some((id) => Number(id) > 0)).toBe(true);
  await expect(await send(page, "What did I ask first?")).toContainText("You asked: Speak slowly");
  const slow = await send(page, "Take your time");
  await expect(slow).toContainText("Thinking it over");
  await button(page, "Stop").click();
  await expect(slow).toContainText("cancelled");
});

test("an answer's Markdown can load and run nothing", async ({ page }) => {
  await signIn(page);
  const answer = (await send(page, "Say something hostile")).locator(".answer");
  await expect(answer).toContainText("<img src=x onerror=alert(1)> [image: chart] here");
  await expect(answer.locator("strong")).toHaveText("Bold");
  await expect(answer.locator("img, a")).toHaveCount(0);
  expect((await page.request.get(LIVE)).headers()["content-security-policy"]).toContain("default-src 'self'");
});

test.describe(() => {
  test.use({ expectedStatuses: [401] });
  test("a 401 leads to the settings, and the key goes with live runs alone", async ({ page }) => {
    const withKey: string[] = [];
    page.on(
      "request",
      (request) =>
        request.headers()["x-anthropic-key"] && withKey.push(`${request.method()} ${request.url().split("/").at(-1)}`),
    );
    await page.goto(`${LIVE}/?speed=20`);
    await expect(page.getByRole("dialog")).toContainText("needs a valid access token");
    await expectSound(page);
    await page.getByLabel("Access token").fill(TOKEN);
    await page.getByLabel("Anthropic key").fill("sk-ant-mine-0123-MINE");
    await button(page, "Save").click();

    await button(page, "Summarize the fleet").click();
    await expect(page.getByRole("article")).toContainText("Succeeded", { ignoreCase: true });
    expect(withKey).toEqual([]);
    const run = await send(page, "Whose key?");
    await expect(run).toContainText("The key ends in MINE.");
    await expect(run).toContainText("Live on your key");
    expect([...new Set(withKey)]).toEqual(["POST runs", "GET stream"]);
    expect(
      await page.evaluate(() => [
        JSON.stringify(localStorage).includes("MINE"),
        sessionStorage.getItem("anthropic-key"),
      ]),
    ).toEqual([false, "sk-ant-mine-0123-MINE"]);
  });
});
