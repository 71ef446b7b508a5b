/** Times the UI on the inventory that inventory.py writes. Takes the server's address, the size and the rounds. */
import { chromium } from "@playwright/test";
import config from "../playwright.config.ts";

const server = process.argv[2] ?? "http://127.0.0.1:3000";
const [assets, rounds] = [Number(process.argv[3] ?? 100_000), Number(process.argv[4] ?? 5)];
const browser = await chromium.launch(config.use!.launchOptions);
const page = await browser.newPage({ viewport: config.use!.viewport });
const times = new Map<string, { wait: number; block: number }[]>();

// In the page, so that the driver's own delays are not counted.
await page.addInitScript(() => {
  for (const type of ["click", "input"]) addEventListener(type, () => performance.mark("acted"), true);
  new PerformanceObserver((tasks) =>
    tasks
      .getEntries()
      .forEach(({ startTime, duration }) => performance.measure("task", { start: startTime, duration })),
  ).observe({ type: "longtask" });
});

async function untilShown(texts: string[]) {
  const frame = () => new Promise(requestAnimationFrame);
  while (!texts.every((text) => document.querySelector("main")?.textContent.includes(text))) {
    if (performance.now() > 60_000) throw new Error(`Never shown: ${texts}`);
    await frame();
  }
  await frame();
  const [shown, acted] = [performance.now(), performance.getEntriesByName("acted").at(-1)?.startTime ?? 0];
  await new Promise((resolve) => setTimeout(resolve, 300));
  const tasks = performance.getEntriesByName("task").map((task) => task.duration);
  performance.clearMeasures();
  return { wait: shown - acted, block: Math.max(0, ...tasks) };
}

async function time(name: string, act: () => Promise<unknown>, ...texts: string[]) {
  await act();
  times.set(name, [...(times.get(name) ?? []), await page.evaluate(untilShown, texts)]);
}

const open = (path: string) => () => page.goto(server + path, { waitUntil: "commit" });
const search = (text: string) => () => page.getByRole("searchbox").fill(text);
const click = (role: "button" | "checkbox", name: string) => () => page.getByRole(role, { name }).first().click();

const figure = (number: number) => number.toLocaleString("en-US");
const tag = (number: number) => `AP-${String(Math.floor(number)).padStart(7, "0")}`;
const laptops = Array.from({ length: assets }).filter((_, number) => number % 7 < 2).length;
// The second is needed by about a hundred assets.
const [middle, minor] = [tag(assets * 0.54321), tag(assets / 180)];

for (let round = 0; round < rounds; round++) {
  await time("Open the table", open("/inventory"), `1–50 of ${figure(assets)}`);
  await time("Next page", click("button", "Next"), "AP-0000099");
  await time(
    "Filter by status",
    () => page.getByLabel("Status").selectOption("available"),
    `${figure(assets / 5)} assets`,
  );
  await time("Open the last page", open(`/inventory?page=${assets / 50}`), tag(assets - 1));
  await time("Search the table, many matches", search("laptop"), `${figure(laptops)} assets`);
  await time("Search the table, one match", search(middle), middle);
  await time("Open an asset, with its history", open(`/inventory/${middle}`), "was added");
  await time("Open the home page", open("/"), " more");
  await time("Search everything", open(`/search?q=${middle}`), "Nothing matches in any field");
  await time("Open the fleet overview", open("/fleet"), "in all", "Q1");
  await time("Open what-if", open("/what-if"), "Weak points");
  await time("Search what-if, many matches", search("a"), "laptop-1AP");
  await time("Search what-if, one match", search(minor), minor);
  await time("Fail a node with a small impact", click("checkbox", minor), "assets down");
  await open("/what-if")();
  await time("A service's weak points", click("button", "Weak points"), " has ", "of failure");
  await open("/what-if")();
  await search("AP-0000000")();
  await time(
    "Fail the node that everything needs",
    click("checkbox", "laptop-0"),
    `${figure(assets * 0.9 - 1)} assets down`,
  );
}
await browser.close();

const median = (values: number[]) => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]!);
console.log("| Action | Until shown | Longest task |\n| --- | ---: | ---: |");
for (const [name, taken] of times) {
  const block = median(taken.map((each) => each.block));
  console.log(`| ${name} | ${median(taken.map((each) => each.wait))} ms | ${block || "under 50"} ms |`);
}
