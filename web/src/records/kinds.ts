/** The kinds of record, as the server declares them. Every table and form is built from these. */
import { useQuery } from "@tanstack/react-query";
import { api, data, type Me, type Schemas } from "../api/client";
import { capital, moment, spaced } from "../ui/words";

export type Field = Omit<Schemas["FieldInfo"], "label"> & {
  label: string;
  /** The field's value may be a title that an import made up. People then know the record by the field `by`. */
  standIn?: { madeUp: RegExp; by: string };
};
export type Kind = Omit<Schemas["KindInfo"], "fields"> & { fields: Field[] };
export type Row = Record<string, string | number | boolean | null | undefined>;

const TYPES: Record<string, string> = { day: "date", money: "number", whole: "number", flag: "boolean" };

/** Where a field's own name is not what a person would call it. */
const LABELS: Record<string, string> = {
  via: "Way in",
  record_id: "Record’s number",
  change_id: "Change",
  of_kind: "Kind",
  sort: "Matches are sorted by",
};
const labelOf = (name: string) => LABELS[name] ?? capital(spaced(name));

function standInFor(field: Schemas["FieldInfo"], own: Schemas["KindInfo"], kinds: Schemas["KindInfo"][]) {
  const isTitle = field.name === own.title;
  const named = isTitle ? own : kinds.find(({ name }) => name === (field.names_node ? "assets" : field.to));
  const sibling = `${field.name}_name`;
  if (!named?.made_up_title || (field.names_node && !own.fields.some(({ name }) => name === sibling))) return;
  const by = isTitle ? named.also_called! : field.names_node ? sibling : `${field.name}.${named.also_called}`;
  return { madeUp: new RegExp(`^(?:${named.made_up_title})$`), by };
}

/** A check's conditions are not typed into a form. They are chosen on the list that they filter. */
const isChosenOnList = (kind: Schemas["KindInfo"], name: string) =>
  kind.name === "checks" && ["where", "of_kind"].includes(name);

async function readKinds(): Promise<Record<string, Kind>> {
  const declared = await data(api.GET("/api/kinds"));
  const kinds = declared.map((kind) => ({
    ...kind,
    noun: kind.screen_noun,
    plural: kind.screen_plural,
    fields: kind.fields.map((field) => ({
      ...field,
      type: field.names_node ? "node" : (TYPES[field.type] ?? field.type),
      label:
        field.origin === "custom"
          ? field.name.replace(/^extra\.(.*)/, "$1 (custom)")
          : (field.label ?? labelOf(field.name)),
      edited: isChosenOnList(kind, field.name) ? "never" : field.edited,
      standIn: standInFor(field, kind, declared),
    })),
  }));
  return Object.assign(Object.create(null), Object.fromEntries(kinds.map((kind) => [kind.name, kind])));
}

export const kindsQuery = { queryKey: ["kinds"], queryFn: readKinds, staleTime: 60_000 };
/** No page is shown until they are known. */
export const useKinds = () => useQuery(kindsQuery).data!;

/** For a name that is a record's value, as in a discrepancy, where it is not known whose field it is. */
export const fieldInWords = (name: string) =>
  name.startsWith("extra.") ? name.replace("extra.", "") : spaced(name.replace(/^custodian/, "holder"));

/** A name that is not declared, such as `custodian.department`, reads as text. */
export const fieldOf = (kind: Kind, name: string): Field =>
  kind.fields.find((field) => field.name === name) ?? {
    name,
    type: "text",
    label: capital(spaced(name).replace("custodian", "holder").replace(".", "’s ")),
  };

/** What a check says of itself, with its kind's fields under their labels. */
export const withLabels = (kind: Kind | undefined, text: string) =>
  text.replace(/\w+_\w+/g, (word) => {
    const field = kind?.fields.find(({ name }) => name === word);
    return field ? `“${field.label}”` : word;
  });

export const mayChange = (me: Me, kind: Kind) => (kind.admin_only ? me.isAdmin : me.mayWrite);
export const mayAdd = (me: Me, kind: Kind) => mayChange(me, kind) && !kind.operations;

/** It tests a field, or the records that link to this one, or holds if any of several does. */
export interface Condition {
  field?: string;
  op?: string;
  value?: unknown;
  has?: string;
  has_no?: string;
  via?: string;
  where?: Condition[];
  min_count?: number;
  any?: Condition[];
}

export const is = (field: string, value: unknown, op = "eq"): Condition => ({ field, op, value });

const pathOf = (kind: string) => (kind === "assets" ? "/inventory" : `/records/${kind}`);
export const hrefOf = (kind: string, reference: unknown) => `${pathOf(kind)}/${encodeURIComponent(`${reference}`)}`;

export function listHref(kind: string, where: Condition[] = [], more: Record<string, string> = {}) {
  const query = `${new URLSearchParams({ ...(where.length && { where: JSON.stringify(where) }), ...more })}`;
  return (kind === "changes" ? "/changes" : pathOf(kind)) + (query && `?${query}`);
}

const PLACE = /\{(\w+)\}/g;

/** A title such as "{name} ({tag})" says nothing if the two are the same. */
function fits(title: string, row: Row) {
  const values = [...title.matchAll(PLACE)].map(([, name]) => row[name!]);
  return values.every(Boolean) && new Set(values).size === values.length;
}

/** The record's other name, if the field holds a title that was made up. */
export function inPlaceOfMadeUp({ name, standIn }: Field, row: Row) {
  const other = standIn?.madeUp.test(`${row[name]}`) && row[standIn.by];
  return other && other !== row[name] ? `${other}` : undefined;
}

function inTitle(field: Field, row: Row) {
  const value = inPlaceOfMadeUp(field, row) ?? `${row[field.name]}`;
  if (field.type === "choice") return capital(spaced(value));
  if (field.name === "field") return fieldInWords(value);
  return field.type === "moment" ? moment(value) : value;
}

const ownStandIn = (kind: Kind, row: Row) => inPlaceOfMadeUp(fieldOf(kind, kind.title ?? ""), row);

export function titleOf(kind: Kind, row: Row) {
  const title = kind.titles.find((each) => fits(each, row)) ?? kind.titles.at(-1);
  if (title)
    return ownStandIn(kind, row) ?? title.replace(PLACE, (_, name: string) => inTitle(fieldOf(kind, name), row));
  return `${(kind.title && row[kind.title]) ?? `${capital(kind.noun)} ${row.id}`}`;
}

/** What tells it from another of the same name. A made-up tag comes last, since it may be all that does. */
export const detailOf = (kind: Kind, row: Row) =>
  ["email", "department", "status", "criticality", "location", "parent", "custodian"]
    .filter((name) => kind.listed.includes(name) && row[name])
    .concat(ownStandIn(kind, row) ? kind.title! : [])
    .map((name) => (name === "status" ? spaced(`${row[name]}`) : row[name]))
    .join(" · ");
