/** The conditions that a check keeps, as JSON that can be edited and sent back. */
import { Link } from "wouter";
import { type Condition, listHref } from "./kinds";

const FIRST_KEYS = ["field", "op", "has", "has_no", "via"];

function inReadingOrder(_: string, value: unknown) {
  if (!value || typeof value !== "object" || Array.isArray(value)) return value;
  const first = FIRST_KEYS.filter((key) => key in value).map((key) => [key, null]);
  return { ...Object.fromEntries(first), ...value };
}

/** One to a line. */
export const conditionsText = (conditions: unknown) =>
  `[${(conditions as unknown[]).map((each) => JSON.stringify(each, inReadingOrder)).join(",\n ")}]`;

export function SavedConditions({ conditions, of }: { conditions: unknown; of: unknown }) {
  const where = (conditions as Condition[]).map((each) => (each?.field ? { ...each, op: each.op ?? "eq" } : each));
  return (
    <>
      <code className="block text-xs">{conditionsText(conditions)}</code>
      {typeof of === "string" && (
        <Link className="link" href={listHref(of, where)}>
          Show its matches
        </Link>
      )}
    </>
  );
}
