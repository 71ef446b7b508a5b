/** Reads a run's events. EventSource cannot send a token or a key, so this uses fetch. */
import { EventSourceParserStream } from "eventsource-parser/stream";
import type { RunEvent } from "../chat/transcript";
import { failure, type Schemas } from "./client";
import { keyHeader } from "./secrets";
import { tokenHeader } from "./signOn";

const LONGEST_PAUSE_MS = 8000;
const speed = Number(new URLSearchParams(location.search).get("speed"));

interface Reader {
  lastSeen: number;
  signal: AbortSignal;
  onEvent(event: RunEvent, id: number): void;
  onConnected(connected: boolean): void;
}

/** Resolves when the run ends or waits for approval. A stream that drops is opened again where it was. */
export async function followRun(run: Schemas["RunSummary"], { lastSeen, signal, onEvent, onConnected }: Reader) {
  const url = run.stream_url + (run.mode === "replay" && speed > 0 ? `?speed=${speed}` : "");
  for (let pause = 250; !signal.aborted; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    const headers = {
      ...(await tokenHeader()),
      ...(run.credentials === "caller" && keyHeader()),
      "Last-Event-ID": `${lastSeen}`,
    };
    const response = await fetch(url, { headers, signal, cache: "no-store" }).catch(() => null);
    if (response && !response.ok && response.status < 500 && response.status !== 429) throw await failure(response);
    if (response?.ok && response.body) {
      onConnected(true);
      const events = response.body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())
        .getReader();
      let last = "";
      for (let next; (next = await events.read().catch(() => null));) {
        if (next.done) {
          if (last === "approval_required") return;
          break;
        }
        [last, lastSeen, pause] = [next.value.event ?? "", Number(next.value.id), 250];
        onEvent({ name: last, data: JSON.parse(next.value.data) } as RunEvent, lastSeen);
      }
      if (last === "done") return;
    }
    if (!signal.aborted) onConnected(false);
    await new Promise((resume) => setTimeout(resume, Number(response?.headers.get("Retry-After")) * 1000 || pause));
  }
}
