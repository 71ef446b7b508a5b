/** A search that the agent made, as the list page asks it. That page has every match, and exports them. */
import { type Condition, is, type Kind, listHref } from "../records/kinds";
import { kindAsked } from "./tools";
import type { Call } from "./transcript";

type Input = Call["input"];

export interface FoundList {
  kind: Kind;
  where: Condition[];
  /** Left out where the list page cannot ask the same. */
  href?: string;
}

// CloudFront takes an address of 8,192 bytes, and the page's own request adds its columns.
const LONGEST_ADDRESS = 7000;
const ASSET_NAMES = ["tag", "name", "serial", "manufacturer", "model", "category"];

const isGiven = (value: unknown) => value !== undefined && value !== null && value !== "";
const listOf = <T>(given: unknown) => (isGiven(given) ? [given].flat() : []) as T[];
const ifGiven = (field: string, value: unknown, op = "eq") => (isGiven(value) ? [is(field, value, op)] : []);

function ofAssets(input: Input): Condition[] {
  const words = `${input.query ?? ""}`.split(/\s+/).filter(Boolean);
  const days = input.warranty_expires_within_days;
  const warranty = [...ifGiven("warranty_until", input.warranty_before, "lt")];
  if (input.warranty === "expired") warranty.push(is("warranty_until", "today", "lt"));
  if (input.warranty === "active" || isGiven(days)) warranty.push(is("warranty_until", "today", "ge"));
  if (isGiven(days)) warranty.push(is("warranty_until", `today+${days}`, "le"));
  return [
    ...words.map((word) => ({ any: ASSET_NAMES.map((field) => is(field, word, "contains")) })),
    ...["category", "status", "location", "custodian", "overdue"].flatMap((field) => ifGiven(field, input[field])),
    ...warranty,
  ];
}

function ofMaintenance(input: Input): Condition[] {
  const status = input.status ?? "open";
  const where = [
    ...["asset", "kind", "assignee", "overdue"].flatMap((field) => ifGiven(field, input[field])),
    ...ifGiven("asset.location", input.location),
    ...ifGiven("due_on", input.due_from, "ge"),
    ...ifGiven("due_on", input.due_until, "le"),
  ];
  if (status === "all") return where;
  return [status === "open" ? is("status", ["scheduled", "in_progress"], "in") : is("status", status), ...where];
}

/** The rest of a `find_records`, in the terms of a list's address. */
function optionsOf(input: Input) {
  const options: Record<string, string> = {};
  for (const name of ["as_of", "currency", "sample", "seed", "check"])
    if (isGiven(input[name])) options[name] = `${input[name]}`;
  if (isGiven(input.query)) Object.assign(options, { q: input.query, everywhere: "1" });
  if (listOf(input.group_by).length) return options;
  const [fields, [sort]] = [listOf<string>(input.fields).filter((name) => name !== "id"), listOf<string>(input.sort)];
  if (fields.length && !fields.includes("*")) options.columns = JSON.stringify(fields);
  if (sort) options.sort = sort;
  return options;
}

function listed(kind: Kind, where: Condition[], options?: Record<string, string>): FoundList {
  const href = listHref(kind.name, where, options);
  return { kind, where, href: href.length <= LONGEST_ADDRESS ? href : undefined };
}

export function listFoundBy(kinds: Record<string, Kind>, { name, input, output }: Call): FoundList | undefined {
  if (!output?.ok) return undefined;
  if (name === "search_assets") return listed(kinds.assets!, ofAssets(input));
  if (name === "list_maintenance") return listed(kinds.maintenance!, ofMaintenance(input));
  const kind = name === "find_records" && kindAsked(kinds, name, input);
  if (!kind) return undefined;
  const where = listOf<Condition>(input.where);
  // A list has no condition on the size of a group. A sample without a seed is another one tomorrow.
  const isRepeatable = !(Number(input.min_count) > 1) && (!input.sample || input.seed || input.as_of);
  return isRepeatable ? listed(kind, where, optionsOf(input)) : { kind, where };
}
