/**
 * A scan is kept in the browser until the server has it, so it outlasts a lost connection, a reload and a closed tab.
 * Sending one twice counts it once.
 */
import { useSyncExternalStore } from "react";
import { api, ApiError, data, NoAnswer } from "../api/client";
import { mayPass, refreshAll, whileInUse } from "../api/queries";
import { newKey } from "../api/useWrite";
import { messageOf } from "../ui/sentences";
import { store } from "../ui/store";

export interface Count {
  id: number;
  locationId: number;
}

export interface Counted {
  id: number;
  notes: string[];
  would_be_lost: number;
  unknown_addresses?: string[];
  scan?: { what: string; result: string };
}

export interface Unsent {
  key: string;
  code: string;
  /** Why the server would not take it. It is then sent again only when asked. */
  refusal?: string;
}

interface Progress {
  /** The latest first. */
  answered: { key: string; what: string; result: string }[];
  unknownAddresses: string[];
  /** Why the last try did not get through. */
  trouble?: string;
}

export const SCANS_SHOWN = 3;
const [MOST_AT_ONCE, PATIENCE_MS, RETRY_MS] = [200, 30_000, 3000];
const NO_PROGRESS: Progress = { answered: [], unknownAddresses: [] };

const changes = new EventTarget();
const progress = store<Record<number, Progress>>({});
const sending = new Set<number>();
const retries = new Map<number, number>();
let serial = 0;

/** The server refuses an action that names a count which has ended, even if a newer one is open there. */
export const naming = ({ id, locationId }: Count) => ({ location: `id:${locationId}`, expect_id: id });

// Each scan has its own entry, so that two tabs cannot overwrite each other's.
const prefixOf = ({ id, locationId }: Count) => `unsent scan ${locationId} ${id} `;

/** The oldest first. */
export const unsentOf = (count: Count): Unsent[] =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(prefixOf(count)))
    .sort()
    .flatMap((key) => JSON.parse(localStorage.getItem(key) ?? "[]"));

function keep(scan: Unsent) {
  localStorage.setItem(scan.key, JSON.stringify(scan));
  changes.dispatchEvent(new Event("change"));
}

export function discard(scans: Unsent[]) {
  for (const { key } of scans) localStorage.removeItem(key);
  changes.dispatchEvent(new Event("change"));
}

function watch(changed: () => void) {
  const watching = new AbortController();
  changes.addEventListener("change", changed, watching);
  addEventListener("storage", changed, watching);
  return () => watching.abort();
}

export const useUnsent = (count: Count): Unsent[] =>
  JSON.parse(useSyncExternalStore(watch, () => JSON.stringify(unsentOf(count))));

export const useProgress = ({ id }: Count) => progress.useValue()[id] ?? NO_PROGRESS;

export function note({ id }: Count, news: Partial<Progress>) {
  progress.set({ ...progress.get(), [id]: { ...NO_PROGRESS, ...progress.get()[id], ...news } });
}

export function scan(count: Count, code: string) {
  keep({ key: `${prefixOf(count)}${Date.now()} ${`${++serial}`.padStart(6, "0")} ${newKey()}`, code });
  void sendUnsent(count);
}

export function sendAgain(count: Count) {
  for (const { key, code } of unsentOf(count)) keep({ key, code });
  void sendUnsent(count);
}

/** One request at a time, so that a fast scanner cannot crowd the server. It goes on after the page is left. */
export async function sendUnsent(count: Count) {
  if (sending.has(count.id)) return;
  sending.add(count.id);
  clearTimeout(retries.get(count.id));
  let atOnce = MOST_AT_ONCE;
  for (;;) {
    const waiting = unsentOf(count).filter(({ refusal }) => !refusal);
    if (!waiting.length) break;
    // The last few go alone, since only a single scan is answered with its asset.
    const batch = waiting.slice(0, Math.min(atOnce, Math.max(1, waiting.length - SCANS_SHOWN)));
    try {
      await send(count, batch);
    } catch (error) {
      const why = messageOf(error as Error);
      if (mayPass(error) || !(error instanceof ApiError) || [401, 408, 429].includes(error.status)) {
        note(count, { trouble: why });
        if (whileInUse(RETRY_MS)()) retries.set(count.id, window.setTimeout(sendUnsent, RETRY_MS, count));
        sending.delete(count.id);
        return;
      }
      // One bad code must not hold up those that were sent with it.
      if (error.code === "invalid_input" && batch.length > 1) atOnce = 1;
      else for (const each of batch) keep({ ...each, refusal: why });
    }
    refreshAll();
  }
  note(count, { trouble: undefined });
  sending.delete(count.id);
}

async function send(count: Count, batch: Unsent[]) {
  const body = { ...naming(count), action: "scan", scanned: batch.map(({ code }) => code) } as never;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const request = api.POST("/api/tools/{name}", { params: { path: { name: "take_stock" } }, body, signal });
  const counted = (await data(request as never).catch((error) => {
    throw signal.aborted ? new NoAnswer("The server did not answer.") : error;
  })) as Counted;
  const earlier = progress.get()[count.id]?.answered ?? [];
  const answered = counted.scan ? [{ key: batch[0]!.key, ...counted.scan }, ...earlier].slice(0, SCANS_SHOWN) : earlier;
  note(count, { answered, unknownAddresses: counted.unknown_addresses ?? [], trouble: undefined });
  discard(batch);
}
