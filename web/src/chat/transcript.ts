/** A run as the chat shows it, folded from its events. */
import type { Schemas } from "../api/client";

export interface Envelope {
  ok: boolean;
  data?: Record<string, unknown> | null;
  error?: { code: string; message: string; details?: Record<string, unknown> } | null;
}

export type RunEvent =
  | { name: "text" | "progress"; data: { step: number; delta: string } }
  | { name: "tool_call"; data: { step: number; name: string; input: Record<string, unknown> } }
  | { name: "tool_result"; data: { step: number; output: Envelope; duration_ms: number } }
  | { name: "step_reset"; data: { step: number } }
  | { name: "approval_required"; data: Schemas["Proposal"] }
  | { name: "error"; data: Schemas["ErrorBody"] }
  | { name: "done"; data: Ending };

export type Ending = Pick<Schemas["RunDetail"], "status" | "duration_ms" | "cost_usd" | "writes" | "unsupported">;

export interface Prose {
  kind: "text" | "progress";
  step: number;
  text: string;
}

export interface Call {
  kind: "call";
  step: number;
  name: string;
  input: Record<string, unknown>;
  output?: Envelope;
  durationMs?: number;
}

export interface Transcript {
  items: (Prose | Call)[];
  question?: Schemas["Proposal"];
  error?: Schemas["ErrorBody"];
  ending?: Ending;
}

export const EMPTY: Transcript = { items: [] };

export function reduce(before: Transcript, { name, data }: RunEvent): Transcript {
  // Whatever follows a question means that it has been answered.
  const state = { ...before, question: undefined };
  const { items } = state;
  switch (name) {
    case "text":
    case "progress": {
      const last = items.at(-1);
      if (last?.kind === name && last.step === data.step) {
        return { ...state, items: items.with(-1, { ...last, text: last.text + data.delta }) };
      }
      return { ...state, items: [...items, { kind: name, step: data.step, text: data.delta }] };
    }
    case "tool_call":
      return { ...state, items: [...items, { kind: "call", step: data.step, name: data.name, input: data.input }] };
    case "tool_result": {
      const result = { output: data.output, durationMs: data.duration_ms };
      return { ...state, items: items.map((item) => (item.step === data.step ? { ...item, ...result } : item)) };
    }
    case "step_reset":
      return { ...state, items: items.filter((item) => item.step !== data.step) };
    case "approval_required":
      return { ...state, question: data };
    case "error":
      return { ...state, error: data };
    case "done":
      return { ...state, ending: data };
    default:
      return before;
  }
}

export const callsOf = (transcript: Transcript) => transcript.items.filter((item) => item.kind === "call");

/** A finished run needs no stream, and so does not count against the limit on opening them. */
export function fromSteps(run: Pick<Schemas["RunDetail"], "steps" | "error"> & Ending): Transcript {
  const items = run.steps.flatMap(({ number: step, ...stored }): Transcript["items"] => {
    if (stored.kind === "tool") {
      const result = { output: stored.output as unknown as Envelope, durationMs: stored.duration_ms ?? 0 };
      return [{ kind: "call", step, name: stored.name, input: stored.input ?? {}, ...result }];
    }
    return (stored.content ?? []).flatMap((block): Prose[] => {
      if (block.type === "text") return [{ kind: "text", step, text: String(block.text) }];
      return block.type === "thinking" && block.thinking
        ? [{ kind: "progress", step, text: String(block.thinking) }]
        : [];
    });
  });
  return { items, error: run.error ?? undefined, ending: run };
}

/** A call that a person denied or stopped has not failed. */
export const wasHeldBack = (item?: Prose | Call) =>
  item?.kind === "call" && ["approval_denied", "not_run"].includes(item.output?.error?.code ?? "");
