/** The kinds of record, as the server declares them. Every table and form is built from these. */
import { useQuery } from "@tanstack/react-query";
import { api, data, type Me, type Schemas } from "../api/client";
import { capital, moment, spaced } from "../ui/words";

export type Field = Omit<Schemas["FieldInfo"], "label"> & { label: string };
export type Kind = Omit<Schemas["KindInfo"], "fields"> & { fields: Field[] };
export type Row = Record<string, string | number | boolean | null | undefined>;

const TYPES: Record<string, string> = { day: "date", money: "number", whole: "number", flag: "boolean" };

async function readKinds(): Promise<Record<string, Kind>> {
  const kinds = (await data(api.GET("/api/kinds"))).map((kind) => ({
    ...kind,
    plural: kind.screen_plural,
    fields: kind.fields.map((field) => ({
      ...field,
      type: field.names_node ? "node" : (TYPES[field.type] ?? field.type),
      label: field.origin === "custom" ? field.name : (field.label ?? capital(spaced(field.name))),
    })),
  }));
  return Object.assign(Object.create(null), Object.fromEntries(kinds.map((kind) => [kind.name, kind])));
}

export const kindsQuery = { queryKey: ["kinds"], queryFn: readKinds, staleTime: 60_000 };
/** No page is shown until they are known. */
export const useKinds = () => useQuery(kindsQuery).data!;

/** A name that is not declared, such as `custodian.department`, reads as text. */
export const fieldOf = (kind: Kind, name: string): Field =>
  kind.fields.find((field) => field.name === name) ?? {
    name,
    type: "text",
    label: capital(spaced(name).replace("custodian", "holder").replace(".", "’s ")),
  };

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
  return pathOf(kind) + (query && `?${query}`);
}

const PLACE = /\{(\w+)\}/g;

/** A title such as "{name} ({tag})" says nothing if the two are the same. */
function fits(title: string, row: Row) {
  const values = [...title.matchAll(PLACE)].map(([, name]) => row[name!]);
  return values.every(Boolean) && new Set(values).size === values.length;
}

function inTitle({ type }: Field, value: Row[string]) {
  if (type === "choice") return capital(spaced(`${value}`));
  return type === "moment" ? moment(`${value}`) : `${value}`;
}

export function titleOf(kind: Kind, row: Row) {
  const title = kind.titles.find((each) => fits(each, row)) ?? kind.titles.at(-1);
  if (title) return title.replace(PLACE, (_, name: string) => inTitle(fieldOf(kind, name), row[name]));
  return `${(kind.title && row[kind.title]) ?? `${capital(kind.noun)} ${row.id}`}`;
}

/** What tells it from another of the same name. */
export const detailOf = (kind: Kind, row: Row) =>
  ["email", "department", "status", "criticality", "location", "parent", "custodian"]
    .filter((name) => kind.listed.includes(name) && row[name])
    .map((name) => (name === "status" ? spaced(`${row[name]}`) : row[name]))
    .join(" · ");
