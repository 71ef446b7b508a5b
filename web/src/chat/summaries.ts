/** A tool call's input and result, each in one line. */
import type { Schemas } from "../api/client";
import { messageOf } from "../ui/sentences";
import { alsoDegraded, count, figure, whatIsDown } from "../ui/words";
import type { Envelope } from "./transcript";

export function describeInput(input: Record<string, unknown>): string {
  const shown = (value: unknown): string =>
    Array.isArray(value)
      ? value.map(shown).join(", ")
      : typeof value === "object"
        ? JSON.stringify(value)
        : String(value);
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${shown(value)}`)
    .join(" · ");
}

interface Known {
  counts?: Schemas["Counts"];
  checkout?: Schemas["Checkout"];
  asset?: { tag: string };
  scheduled?: unknown[];
  skipped?: unknown[];
  total?: number;
  name?: string;
}

export function describeResult({ ok, data, error }: Envelope): string {
  if (!ok) return error ? messageOf(error) : "Failed";
  const { counts, checkout, asset, scheduled, skipped, total, name } = (data ?? {}) as Known;
  if (counts) return whatIsDown(counts) + alsoDegraded(counts);
  if (checkout && asset)
    return `${asset.tag} ${checkout.in_at ? "returned by" : "checked out to"} ${checkout.person.name}`;
  if (scheduled) return `${count(scheduled.length, "task")} booked, ${skipped?.length ?? 0} skipped`;
  if (typeof total === "number") return `${figure(total)} found`;
  return name ?? "Done";
}
