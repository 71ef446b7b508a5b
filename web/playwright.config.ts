import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

// The headless shell opens a page in half the time that the whole browser takes.
const onPath = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH!.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

export default defineConfig({
  testDir: "e2e",
  testMatch: process.env.SCREENSHOTS ? "screenshots.ts" : "*.spec.ts",
  globalSetup: "./e2e/servers.ts",
  workers: process.env.SCREENSHOTS ? 1 : 2,
  reporter: "line",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: { viewport: { width: 1440, height: 860 }, launchOptions: { executablePath: process.env.CHROMIUM ?? onPath } },
});
