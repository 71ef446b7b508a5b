import { expect } from "@playwright/test";
import {
  ADMIN,
  button,
  elsewhere,
  expectSound,
  go,
  link,
  LIVE,
  loseReplies,
  PHONE,
  region,
  send,
  signIn,
  test,
  TOKEN,
} from "./checks";

test("a run asks for approval, writes, and is undone", async ({ page }) => {
  await signIn(page);
  const run = await send(page, "Lend six laptops");
  await expect(run).toContainText("Live on the server's model");
  await expect(run.getByRole("region", { name: "Approval needed" })).toContainText("Approve 12 changes to 6 assets?");
  await expect(run).toContainText("status available → checked out");
  await expectSound(page);
  await expect(run).not.toContainText("out at now");
  await button(page, "Approve").click();
  await expect(run).toContainText("They are lent.");
  await button(page, "Undo").click();
  await expect(run).toContainText("status checked out → available");
  await expectSound(page);
  await page.reload();
  await expect(run).toContainText("Its changes are undone");
});

test("a request is denied from the list of approvals", async ({ page }) => {
  await signIn(page);
  await expect(await send(page, "Lend six laptops")).toContainText("Approve 12 changes");
  await link(page, "Inbox 1").click();
  await page.getByRole("heading", { name: "Approvals" }).waitFor();
  await page.getByLabel("Reason").fill("Not before Monday");
  await button(page, "Deny").click();
  await expect(region(page, "Answered")).toContainText("Denied by ada: “Not before Monday”.");
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await page.goBack();
  const told = "6 steps were denied, and changed nothing.ada denied this change. Their reason: Not before Monday";
  await expect(page.getByRole("article")).toContainText(`${told}That was denied.`);
  await page.reload();
  await expect(page.getByRole("article")).toContainText(told);
});

test("the worst of hundreds of changes come first, and all can be paged and searched", async ({ page }) => {
  await signIn(page);
  await elsewhere(page, "/tools/create_records", { kind: "assets", records: [{ tag: "ZZ-SPARE", name: "Spare" }] });
  const card = (await send(page, "Clear out")).getByRole("region", { name: "Approval needed" });
  const listed = card.getByRole("list", { name: "Changes" }).getByRole("listitem");
  await expect(card.getByRole("list", { name: "Summary" }).getByRole("listitem")).toHaveText([
    /^Delete 1 asset: Spare \(ZZ-SPARE\)/,
    /^Retire 1 asset: DB-Server \(AP-00502\)/,
    /^This takes down \d+ services/,
    /^Change \d{3} assets \(notes\)/,
  ]);
  await expectSound(page);
  await card.getByText(/^All \d{3} changes/).click();
  await button(card, "Next").click();
  await expect(card).toContainText(/26–50 of \d{3}/);
  await expect(listed.first()).toContainText("Counted");
  await card.getByRole("searchbox").fill("db-server");
  await expect(listed).toHaveText([/status in use → retired/]);
  await card.getByRole("searchbox").clear();
  await button(card, "List: Delete 1 asset").click();
  await expect(listed).toHaveText([/ZZ-SPARE, removed asset/]);
  await page.setViewportSize(PHONE);
  await button(card, "Approve").scrollIntoViewIfNeeded();
  await expect(card.getByText("Approving will delete 1 asset, retire 1 asset and take down")).toBeInViewport();
  await expectSound(page);
  await button(card, "Deny").click();
  await expect(card).toBeHidden();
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
  const madeUp = await send(page, "Make something up");
  await expect(madeUp.getByRole("note")).toContainText("Not found in any tool result: “ZZ-901”, “John Smith”.");
  await expectSound(page);
  const slow = await send(page, "Take your time");
  await expect(slow).toContainText("Thinking it over");
  await button(page, "Stop").click();
  await expect(slow).toContainText("Stopped");
  await page.reload();
  await expect(slow).toContainText(/Thinking it over.*Stopped/);
  await expect(page.getByRole("note")).toHaveText([/“ZZ-901”, “John Smith”/]);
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
    await page.goto(`${LIVE}/chat`);
    await expect(page.getByRole("dialog")).toBeVisible();
    await expectSound(page);
    await page.getByLabel("Access token").fill(TOKEN);
    await page.getByLabel("Anthropic key").fill("sk-ant-mine-0123-MINE");
    await button(page, "Save").click();

    await expect(button(page, "What needs my attention today?")).toBeVisible();
    await expect(page.getByText("plays a recording")).toHaveCount(0);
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

test("a double click approves one of two proposals, and the approver hears what could not be made", async ({
  page,
}) => {
  await signIn(page, "/approvals");
  for (const [place, prompt] of ["Lend seven laptops", "Lend six laptops"].entries()) {
    await elsewhere(page, "/agent/runs", { prompt });
    await expect(region(page, "Approval needed")).toHaveCount(place + 1);
  }
  await expect(region(page, "Approval needed").first()).toContainText(
    /Lend seven laptops.*root asked on.*It expires on/,
  );
  await expectSound(page);
  await button(page, "Approve").first().dblclick();
  await expect(region(page, "Answered")).toContainText("Only 6 of its 7 steps could be made.");
  expect((await elsewhere(page, "/approvals")).meta.total).toBe(1);
  await button(page, "Deny").click();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
});

test("both sides are told that a run on the asker's key waits for them", async ({ page, browser }) => {
  await page.addInitScript(() => sessionStorage.setItem("anthropic-key", "sk-ant-mine-0123-MINE"));
  await signIn(page);
  await expect(await send(page, "Lend six laptops")).toContainText("Approve 12 changes");
  await go(page, "Inventory", "People");
  const approver = await browser.newPage();
  await signIn(approver, "/approvals", ADMIN);
  await button(approver, "Approve").click();
  await expect(region(approver, "Answered")).toContainText("Nothing more changes until ada opens the conversation.");
  await button(page, "Let it go on").click();
  await expect(region(approver, "Answered")).toContainText("All of it was made.");
  await approver.close();
});

test("a conversation is found again as it is now", async ({ page }) => {
  await signIn(page);
  await send(page, "Lend one laptop");
  await button(page, "Undo").click();
  await expect(await send(page, "Quokka")).toContainText("You said: Quokka");
  await button(page, "New").click();
  await page.goto(`${LIVE}/conversations`);
  await page.getByRole("searchbox").fill("said quokka");
  await expect(page.locator("main li")).toHaveCount(1);
  await expectSound(page);
  await button(page, "Lend one laptop").click();
  await expect(page.getByRole("article")).toHaveText([/Its changes are undone/, /Quokka/]);
  await expect(page).toHaveURL(/\/runs\//);
});

test.describe(() => {
  test.use({ expectedStatuses: [0] });
  test("Send works once, over plain HTTP, by a double click, and when its reply is lost", async ({ page }) => {
    await page.addInitScript(() => Reflect.deleteProperty(Crypto.prototype, "randomUUID"));
    await signIn(page);
    await loseReplies(page, "/agent/runs", 1);
    await page.getByLabel("Prompt").fill("Wombat");
    await button(page, "Send").dblclick();
    await expect(page.getByRole("article")).toContainText(/You said: Wombat.*succeeded/);
    expect((await elsewhere(page, "/agent/conversations?q=wombat")).meta.total).toBe(1);
  });
});

test("Stop works before the server has answered Send", async ({ page }) => {
  const { promise: slow, resolve: arrive } = Promise.withResolvers<void>();
  await signIn(page);
  await page.route("**/api/agent/runs", (route) => slow.then(() => route.fallback()));
  const run = await send(page, "Take your time");
  await button(page, "Stop").click();
  arrive();
  await expect(run).toContainText("Stopped");
});
