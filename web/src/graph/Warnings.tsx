import { useState } from "react";
import type { Schemas } from "../api/client";
import { Notes } from "../ui/parts";
import { count } from "../ui/words";

const FEW = 3;

/** All that an answer rests on and cannot know. */
export function warningsOf(answer: { unavailable?: Schemas["Bounded_Unavailable_"]; warnings?: string[] }, offset = 0) {
  const { total = 0, items = [] } = answer.unavailable ?? {};
  const away = items.map(({ reason, member_of: groups = [] }) => {
    const lacking = `, so it is missing from the ${groups.length > 1 ? "groups" : "group"} ${groups.join(", ")}`;
    return `Unavailable already: ${reason}${groups.length ? lacking : ""}.`;
  });
  const rest = total - offset - items.length;
  if (rest > 0) away.push(`${count(rest, "more member is", "more members are")} unavailable already.`);
  return [...away, ...(answer.warnings ?? [])];
}

/** A few, and the rest on request. */
export function Warnings({ warnings }: { warnings: string[] }) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? warnings : warnings.slice(0, FEW);
  return (
    <>
      {shown.length > 0 && (
        <div className="max-h-44 overflow-y-auto" tabIndex={0}>
          <Notes notes={shown} />
        </div>
      )}
      {shown.length < warnings.length && (
        <button type="button" className="link min-h-6 text-xs" onClick={() => setWhole(true)}>
          Show {count(warnings.length - shown.length, "more warning")}
        </button>
      )}
    </>
  );
}
