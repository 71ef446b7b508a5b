import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";

export const { DEMO, LIVE, EMPTY, TOKEN } = process.env as Record<"DEMO" | "LIVE" | "EMPTY" | "TOKEN", string>;
export const PHONE = { width: 390, height: 780 };

/** Every test fails on a console error, a script's dialog, or a request that leaves its server. */
export const test = base.extend<{ expectedStatuses: number[] }>({
  expectedStatuses: [[], { option: true }],
  async page({ page, expectedStatuses }, run) {
    const faults: string[] = [];
    const expected = (text: string) => expectedStatuses.some((status) => text.includes(`status of ${status}`));
    page.on(
      "console",
      (message) => message.type() === "error" && !expected(message.text()) && faults.push(message.text()),
    );
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => [faults.push(`A script ran: ${dialog.message()}`), dialog.dismiss()]);
    page.on(
      "request",
      (request) => [DEMO, LIVE, EMPTY].includes(new URL(request.url()).origin) || faults.push(request.url()),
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
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

export async function signIn(page: Page, path = "/") {
  await page.addInitScript((token) => sessionStorage.setItem("access-token", token), TOKEN);
  await page.goto(LIVE + path);
}

export async function send(page: Page, prompt: string) {
  await expect(button(page, "Send")).toBeVisible();
  await page.getByLabel("Prompt").fill(prompt);
  await page.keyboard.press("Enter");
  return page.getByRole("article", { name: prompt }).last();
}

export const csv = (text: string) => ({ name: "inventory.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
