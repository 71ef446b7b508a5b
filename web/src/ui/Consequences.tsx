import type { ReactNode } from "react";
import type { Schemas } from "../api/client";
import { unbroken } from "./unbroken";
import { figure } from "./words";

export type Group = Schemas["ChangeGroup"];

interface Props {
  summary: Group[];
  impact?: Schemas["Takedown"] | null;
  /** What stands beside a group. */
  beside?(group: Group): ReactNode;
}

/** All of a write's changes in a few lines. It never scrolls, so that no harm can lie out of sight. */
export function Consequences({ summary, impact, beside }: Props) {
  const line = (group: Group, place: number) => (
    <li key={place} className="flex items-baseline justify-between gap-2">
      <span className="min-w-0">
        <strong className={`font-semibold ${group.harm ? "text-bad" : ""}`}>{group.heading}</strong>:{" "}
        {unbroken(group.examples.join(", "))}
        {group.count > group.examples.length && ` and ${figure(group.count - group.examples.length)} more`}
      </span>
      {beside?.(group)}
    </li>
  );
  return (
    <ul aria-label="Summary" className="card text-ink space-y-1.5 p-2.5 wrap-anywhere">
      {summary.filter(({ harm }) => harm).map(line)}
      {impact && (
        <li
          className={`space-y-1 rounded-md px-2.5 py-2 ${impact.services || impact.assets ? "bg-bad-wash" : "bg-sunken"}`}
        >
          {[...impact.effects, ...impact.unknown].map((sentence, place) => (
            <p key={place} className={place === 0 ? "font-medium" : ""}>
              {unbroken(sentence)}
            </p>
          ))}
        </li>
      )}
      {summary.filter(({ harm }) => !harm).map(line)}
    </ul>
  );
}
