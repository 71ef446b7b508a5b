import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { FullConfig } from "@playwright/test";

/** Each worker has servers of its own, so that none sees what another changes. */
export default async function start({ workers }: FullConfig) {
  const sets = await Promise.all(Array.from({ length: workers }, startSet));
  process.env.BROWSER_SERVERS = JSON.stringify(sets.map(({ told }) => told));
  return () => Promise.all(sets.map(({ stop }) => stop()));
}

/** It tells the servers' addresses, with tokens for LIVE. */
async function startSet() {
  const servers = spawn(".venv/bin/python", ["-m", "tests.support.browser_servers"], {
    cwd: "..",
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(servers, "exit");
  const [line] = await Promise.race([once(createInterface(servers.stdout), "line"), exited]);
  if (servers.exitCode !== null) throw new Error("The servers did not start.");
  async function stop() {
    servers.stdin.end();
    await exited;
  }
  return { told: JSON.parse(line), stop };
}
