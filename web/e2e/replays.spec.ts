import { readdirSync, readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { button, DEMO, expectFitted, expectSound, nodes, PHONE, send, test } from "./checks";

const replays = readdirSync("../replays").map((name) => JSON.parse(readFileSync(`../replays/${name}`, "utf8")));

for (const [place, replay] of replays.entries()) {
  test(`the replay ${replay.slug}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme: place % 2 ? "dark" : "light" });
    await page.goto(`${DEMO}/chat?speed=20`);
    await button(page, replay.prompt).click();
    const run = page.getByRole("article");

    await expect(run).toContainText("Succeeded", { ignoreCase: true });
    await expect(run).toContainText("Replay (synthetic recording)");
    await expect(run).toContainText("The tool results are real");
    for (const step of replay.steps.filter((each: { kind: string }) => each.kind === "tool"))
      await expect(run).toContainText(step.name);
    await expect(page.locator("[data-look]").first()).toBeVisible();
    await expectFitted(page);
    await expectSound(page);
  });
}

test("an impact is drawn, lit by its card, and has its people beside it", async ({ page }) => {
  await page.goto(`${DEMO}/chat?speed=20`);
  await expectSound(page);
  await button(page, "What breaks if DB-Server goes down?").click();
  await expect(nodes(page, "down")).toHaveCount(6);
  await expect(nodes(page, "degraded")).toContainText("alert channels");
  await button(page, "Notify 7").click();
  await expect(page.getByRole("region", { name: "People to notify" })).toContainText("Kwame Mensah");
  await page.getByLabel("Draw them in the graph").check();
  await expect(nodes(page, "person")).toHaveCount(7);
  await expectFitted(page);
  await expectSound(page);

  await button(page, "Check out AP-00016 to Marguerite Little").click();
  await expect(page.getByRole("article").last()).toContainText("Succeeded", { ignoreCase: true });
  await page.getByRole("article").last().getByText("Check out an asset").click();
  await expect(nodes(page, "failed-call")).toHaveAttribute("data-lit", "true");
  await expect(nodes(page, "call")).toHaveAttribute("data-lit", "false");
  await expect(page.getByRole("article").last().locator("pre").first()).toContainText('"code": "already_checked_out"');

  await page.reload();
  await expect(page.getByRole("article")).toHaveCount(2);
});

test("at phone width the graph has a tab, and the people a drawer that covers nothing", async ({ page }) => {
  await page.setViewportSize(PHONE);
  await page.goto(`${DEMO}/chat?speed=20`);
  await send(page, "what breaks if db server goes down");
  await expect(page.getByRole("article")).toContainText("Succeeded", { ignoreCase: true });
  await expectSound(page);
  await button(page, "Graph").click();
  await expect(nodes(page, "down")).toHaveCount(6);
  await expectSound(page);
  await button(page, "Notify 7").click();
  await expect(page.getByRole("region", { name: "People to notify" })).toBeVisible();
  await expectFitted(page);
  await expectSound(page);
});

test.describe(() => {
  test.use({ expectedStatuses: [422] });
  test("with no model, the composer says what works and keeps a refused prompt", async ({ page }) => {
    await page.goto(`${DEMO}/chat`);
    await expect(page.getByText("There is no model here")).toBeVisible();
    await send(page, "Write a poem");
    await expect(page.getByRole("alert")).toContainText("No model is configured");
    await expect(page.getByLabel("Prompt")).toHaveValue("Write a poem");
    await page.getByLabel("Use the scripted model").check();
    await expect(await send(page, "What breaks if Backup-NAS fails?")).toContainText("Scripted model, real tools");
    await expect(nodes(page, "down")).toContainText("Backup Service");
    await page.reload();
    await expect(page.getByLabel("Use the scripted model")).toBeChecked();
  });
});

test.describe("when a part of the app cannot be fetched, as after an update", () => {
  test.use({ expectedStatuses: [404] });

  test("the answer is shown as plain text, and the graph says to reload", async ({ page }) => {
    await page.route(/static\/(Answer|Canvas)-.*\.js/, (route) => route.fulfill({ status: 404 }));
    await page.goto(`${DEMO}/chat?speed=20`);
    await button(page, "What breaks if DB-Server goes down?").click();
    await expect(page.getByRole("article")).toContainText("Kwame Mensah");
    await expect(page.getByRole("article")).toContainText("Succeeded", { ignoreCase: true });
    await expect(page.getByRole("alert")).toContainText("Reload the page");
  });
});
