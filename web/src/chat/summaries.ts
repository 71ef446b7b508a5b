/** A tool call's input and result, each in one line. */
import type { Schemas } from "../api/client";
import { said } from "../records/Filters";
import { type Condition, fieldOf, type Kind } from "../records/kinds";
import { messageOf } from "../ui/sentences";
import { alsoDegraded, capital, count, figure, moment, some, spaced, whatIsDown } from "../ui/words";
import type { Envelope } from "./transcript";

/** They say how the answer is fetched, and not what is asked. */
const MECHANICS = ["limit", "offset", "cursor", "fields", "sort", "seed", "node_type", "toolsets", "id", "ids"];
const LABELS = new Map(
  Object.entries({
    query: "Words",
    node: "Of",
    nodes: "Of",
    custodian: "Holder",
    group_by: "By",
    sum: "Total of",
    min_count: "Groups of at least",
    max_depth: "Steps to follow",
    budget_usd: "Most to spend, in USD",
    values: "Set",
  }),
);
/** Their values are the API's own words. Any other may be a name, which is shown as it is. */
const CODED = ["status", "kind", "action", "type", "answer", "group_by", "sum", "average", "minimum", "maximum"];
const MOST_LISTED = 5;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
/** An id tells a person nothing, and the result names the record. */
const isById = (value: unknown) => typeof value === "string" && /^id:\d+$/.test(value);

function valueInWords(name: string, value: unknown): string {
  if (Array.isArray(value)) {
    if (value.some(isObject)) return figure(value.length);
    return some({ total: value.length, items: value.slice(0, MOST_LISTED).map((each) => valueInWords(name, each)) });
  }
  if (isObject(value)) return describeInput(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (isById(value)) return "one record";
  const text = `${value}`;
  // One without an offset is already in the installation's zone.
  if (/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[-+]\d\d:\d\d)$/.test(text) && Date.parse(text)) return moment(text);
  if (/^\d{4}-\d\d-\d\dT[\d:]+$/.test(text)) return text.slice(0, 16).replace("T", " at ");
  return CODED.includes(name) ? spaced(text) : text;
}

function conditionsInWords(given: unknown, joiner: string, kind?: Kind): string {
  const worded = ([given].flat().filter(isObject) as Condition[]).map(
    ({ field, op, value, has, has_no, where, any }) => {
      if (any) return conditionsInWords(any, " or ", kind);
      if (has ?? has_no) {
        const inner = conditionsInWords(where, " and ");
        return `Has ${has_no ? "no " : ""}${spaced(`${has ?? has_no}`)}${inner && ` (${inner})`}`;
      }
      const known = kind ? fieldOf(kind, `${field}`) : { name: "", type: "text", label: capital(spaced(`${field}`)) };
      const shown = value === undefined || value === null ? "" : valueInWords(`${field}`, value);
      if (typeof value === "boolean" && (op ?? "eq") === "eq") return `${known.label}: ${shown}`;
      return `${known.label} ${said(op ?? "eq", known) ?? op} ${shown}`.trim();
    },
  );
  return worded.join(joiner);
}

/** With the kind that the call is about, which its title then names. */
export function describeInput(input: Record<string, unknown>, kind?: Kind): string {
  return Object.entries(input)
    .filter(
      ([name, value]) => value !== null && !isById(value) && !MECHANICS.includes(name) && !(kind && name === "kind"),
    )
    .map(([name, value]) => {
      if (name === "where") return conditionsInWords(value, " · ", kind);
      if (name === "filters") return valueInWords(name, value);
      return `${LABELS.get(name) ?? capital(spaced(name))}: ${valueInWords(name, value)}`;
    })
    .filter(Boolean)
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
  summary?: unknown;
}

export function describeResult({ ok, data, error }: Envelope): string {
  if (!ok) return error ? messageOf(error) : "Failed";
  const { counts, checkout, asset, scheduled, skipped, total, name, summary } = (data ?? {}) as Known;
  if (counts) return whatIsDown(counts) + alsoDegraded(counts);
  if (checkout && asset)
    return `${asset.tag} ${checkout.in_at ? "returned by" : "checked out to"} ${checkout.person.name}`;
  if (scheduled) return `${count(scheduled.length, "task")} booked, ${skipped?.length ?? 0} skipped`;
  if (typeof total === "number") return `${figure(total)} found`;
  return [name, summary].find((each) => typeof each === "string") ?? "Done";
}
