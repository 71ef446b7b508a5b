/** What a list's address asks to see. */
import { type Condition, fieldOf, is, type Kind } from "./kinds";
import type { Question } from "./queries";
import { withIds } from "./Value";

export const PER_PAGE = 50;
const LAST_PAGE = 10_000_000;
export const NEWEST_FIRST: Record<string, string> = {
  incidents: "-opened_at",
  deploys: "-deployed_at",
  checkouts: "-out_at",
  changes: "-at",
  requests: "-requested_at",
};
/** So that a row's buttons are in sight. */
const FEWER_COLUMNS: Record<string, string[]> = {
  incidents: ["title", "status", "severity", "assignee", "nodes", "opened_at", "acknowledged_at"],
  checkouts: ["asset", "person", "out_at", "due_on", "in_at", "notes"],
};
const OPTIONS = ["as_of", "currency", "sample", "seed", "check"];
const SHORTHANDS = { status: "status", category: "category", location: "location_id" };

/** These kinds can be large, and searching a few of their fields is ten times as fast. */
export const SEARCHED: Record<string, { fields: string[]; label: string }> = {
  assets: { fields: ["tag", "name", "serial"], label: "Search tags, names and serials" },
  people: { fields: ["name", "email", "username"], label: "Search names and emails" },
};

/** These are worked out for today alone. */
export const hasPast = ({ name }: Kind) => !["discrepancies", "checks", "changes"].includes(name);

/** A list's search as find_records and a check take it, for which a query is in every field. */
export function asSearch(kind: Kind, { q, words, where = [] }: Question) {
  const fields = SEARCHED[kind.name]?.fields;
  if (!q || !fields) return { query: words || q, where };
  return { query: words, where: [...where, { any: fields.map((field) => is(field, q, "contains")) }] };
}

/** A name comes before a tag, and an amount is shown with its currency. */
function usualColumns(kind: Kind) {
  const listed = FEWER_COLUMNS[kind.name] ?? kind.listed;
  const hasAmount = listed.some((name) => fieldOf(kind, name).is_amount);
  return nameFirst(kind, listed).filter((name) => !(hasAmount && name === "currency"));
}

export const nameFirst = ({ also_called }: Kind, columns: string[]) =>
  also_called && columns.includes(also_called) ? [...new Set([also_called, ...columns])] : columns;

function listIn<T>(text: string | null, fits: (item: T) => boolean): T[] | null {
  try {
    const list = JSON.parse(text || "[]");
    return list.every(fits) ? list : null;
  } catch {
    return null;
  }
}

export function viewOf(kind: Kind, address: Pick<URLSearchParams, "get">, q = address.get("q")?.trim() ?? "") {
  const given = listIn<Condition>(address.get("where"), (each) => typeof each === "object" && each !== null);
  const short = Object.entries(SHORTHANDS).filter(([name]) => address.get(name));
  const where = [...short.map(([name, field]) => is(field, address.get(name))), ...(given ?? [])];
  const named = listIn<string>(address.get("columns"), (each) => typeof each === "string");
  const chosen = named?.length ? named : undefined;
  const columns = chosen ?? usualColumns(kind);
  const page = Math.min(Math.max(Math.floor(Number(address.get("page"))) || 1, 1), LAST_PAGE);
  const sort = address.get("sort") || NEWEST_FIRST[kind.name] || "";
  const options = Object.fromEntries(OPTIONS.map((name) => [name, address.get(name)]).filter(([, value]) => value));
  const question: Question = { [address.get("everywhere") ? "words" : "q"]: q, where, sort, ...options };
  const isFiltered = Boolean(q || where.length || Object.keys(options).length);
  // An order by amount has notes too, on the currencies in it.
  const sortsByAmount = Boolean(fieldOf(kind, sort.replace(/^-/, "")).is_amount);
  const notes = isFiltered || sortsByAmount;
  const asked = { ...question, notes, fields: withIds(kind, columns), page, per_page: PER_PAGE };
  // Whoever has found a name need not hear that other records lack a serial.
  const isLookingUp =
    Boolean(SEARCHED[kind.name] && question.q) && !where.length && !Object.keys(options).length && !sortsByAmount;
  return { isLookingUp, where, isDamaged: !given, chosen, columns, page, sort, question, isFiltered, asked };
}

export type View = ReturnType<typeof viewOf>;
