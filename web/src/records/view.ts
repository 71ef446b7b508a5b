/** What a list's address asks to see. */
import { type Condition, is, type Kind } from "./kinds";
import type { Question } from "./queries";
import { withIds } from "./Value";

export const PER_PAGE = 50;
export const NEWEST_FIRST: Record<string, string> = {
  incidents: "-opened_at",
  deploys: "-deployed_at",
  checkouts: "-out_at",
  changes: "-at",
};
const SHORTHANDS = { status: "status", category: "category", location: "location_id" };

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
  const columns = chosen ?? kind.listed;
  const [page, sort] = [Number(address.get("page")) || 1, address.get("sort") || NEWEST_FIRST[kind.name] || ""];
  const question: Question = { [address.get("everywhere") ? "words" : "q"]: q, where, sort };
  const isFiltered = Boolean(q || where.length);
  const asked = { ...question, notes: isFiltered, fields: withIds(kind, columns), page, per_page: PER_PAGE };
  return { where, isDamaged: !given, chosen, columns, page, sort, question, isFiltered, asked };
}
