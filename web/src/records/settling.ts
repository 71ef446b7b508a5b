/** The two ways to settle discrepancies. */
import { type Action, previewTool } from "../forms/Action";
import { count } from "../ui/words";
import type { Kind } from "./kinds";

export const isSettling = (kind: Kind) => ["discrepancies", "settlements"].includes(kind.name);

/** `path` is the page to go to, from that of a discrepancy which is then gone. */
export function settling(ids: number[], path?: string): Action[] {
  const many = (number: number) => count(number, "discrepancy", "discrepancies");
  const settle = (winner: string) =>
    previewTool<{ settled: number }>(
      "settle_discrepancies",
      () => ({ ids, winner }),
      ({ settled }) => ({ message: `Settled ${many(settled)}.`, ...(path && { path }) }),
    );
  const intro = "It stays settled until the source says something else.";
  return [
    { label: "Keep ours", title: `Keep the inventory’s value in ${many(ids.length)}?`, intro, ...settle("inventory") },
    {
      label: "Take the source’s",
      title: `Take the source’s value in ${many(ids.length)}?`,
      intro,
      ...settle("source"),
    },
  ];
}
