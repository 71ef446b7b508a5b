import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = (...names: string[]) =>
  names.flatMap((name) => process.env.PATH!.split(delimiter).map((folder) => join(folder, name))).find(existsSync);

export const WHOLE_BROWSER = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
// The headless shell opens a page in half the time.
const executablePath = process.env.CHROMIUM ?? onPath("chromium-headless-shell") ?? WHOLE_BROWSER;

export default defineConfig({
  testDir: "e2e",
  testMatch: process.env.SCREENSHOTS ? "screenshots.ts" : "*.spec.ts",
  globalSetup: "./e2e/servers.ts",
  workers: process.env.SCREENSHOTS ? 1 : 2,
  reporter: "line",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: { viewport: { width: 1440, height: 860 }, launchOptions: { executablePath } },
});
