import { QueryClient } from "@tanstack/react-query";
import { ApiError, NoAnswer } from "./client";

const RECOVERY_MS = 5000;
const IDLE_MS = 15 * 60_000;

let lastActive = Date.now();
for (const type of ["pointermove", "pointerdown", "keydown"])
  addEventListener(type, () => {
    const wasIdle = Date.now() - lastActive >= IDLE_MS;
    lastActive = Date.now();
    // The sign-in may have ended while nothing was asked.
    if (wasIdle) refreshAll();
  });

/** A tab that nobody uses stops asking, so that it cannot keep a deployment's database awake. */
export const whileInUse = (milliseconds: number) => () => Date.now() - lastActive < IDLE_MS && milliseconds;

export const mayPass = (error: unknown) =>
  error instanceof NoAnswer || (error instanceof ApiError && error.status >= 500);

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // A paused database answers 503 for up to a minute.
      retry: (failures, error) => (error instanceof ApiError ? error.status === 503 && failures < 15 : failures < 2),
      retryDelay: (failures) => Math.min(500 * 2 ** failures, 5000),
      refetchInterval: ({ state }) => mayPass(state.error) && whileInUse(RECOVERY_MS)(),
      // A server on this machine answers even when the browser is offline.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

export const refreshAll = () => void queries.invalidateQueries();
