/** The tags, names and emails by which an answer can be known to mean one record. */
import { useState } from "react";
import { hrefOf, type Kind, useKinds } from "../records/kinds";
import { type Found, linkedNames, rowsOf, useRereadRows } from "./linkedIds";
import { isBuiltIn, kindAsked } from "./tools";
import type { Call } from "./transcript";

type Kinds = Record<string, Kind>;
/** The address is null where it is not known which record is meant. */
type Named = [words: unknown, address: string | null];

export type Mentions = ReadonlyMap<string, string | null>;

const KIND_OF_TYPE = new Map([
  ["asset", "assets"],
  ["service", "services"],
  ["person", "people"],
  ["location", "locations"],
]);
const NAMED_BY = new Map([
  ["assets", ["tag", "name"]],
  ["people", ["name", "email"]],
]);
/** Custom fields hold whatever was typed, and related rows are of any kind, whatever they look like. */
const UNREAD = ["extra", "related"];
/** No two of these share what a link to them shows, which is a tag or a service's name. */
const UNIQUELY_NAMED = ["assets", "services"];

function namesOf(kind: string, record: Found, fields = NAMED_BY.get(kind) ?? ["name"]): Named[] {
  const address = typeof record.id === "number" ? hrefOf(kind, record.id) : null;
  return fields.map((field) => [record[field], address]);
}

function kindByShape(record: Found, heldIn: string) {
  if (typeof record.id !== "number" || typeof record.name !== "string") return undefined;
  if (typeof record.type === "string") return KIND_OF_TYPE.get(record.type);
  if (typeof record.tag === "string") return "assets";
  if ("email" in record) return "people";
  if ("criticality" in record) return "services";
  return heldIn === "location" || heldIn === "locations" ? "locations" : undefined;
}

function namedWithin(value: unknown, heldIn = ""): Named[] {
  if (Array.isArray(value)) return value.flatMap((each) => namedWithin(each, heldIn));
  if (typeof value !== "object" || value === null) return [];
  const kind = kindByShape(value as Found, heldIn);
  const inner = Object.entries(value).flatMap(([key, each]) => (UNREAD.includes(key) ? [] : namedWithin(each, key)));
  return kind ? [...namesOf(kind, value as Found), ...inner] : inner;
}

/** A linked name whose id is not known may be that of a namesake of someone whom another result has named. */
function namedInRow(kind: Kind, row: Found, reread?: Found): Named[] {
  const naming = NAMED_BY.get(kind.name) ?? ["name", "title"].filter((field) => field === kind.title);
  const linked = linkedNames(kind, row).flatMap(({ column, idColumn, to }): Named[] => {
    // The record may have changed hands since the answer.
    const id = row[idColumn] ?? (reread?.[column] === row[column] ? reread?.[idColumn] : undefined);
    if (id) return [[row[column], hrefOf(to, id)]];
    return UNIQUELY_NAMED.includes(to) && !column.includes(".") ? [] : [[row[column], null]];
  });
  return [...namesOf(kind.name, row, naming), ...linked];
}

function namedBy(kinds: Kinds, call: Call, reread: Found[] = []): Named[] {
  const { name, input, output } = call;
  // A plugin's ids may be those of another system.
  if (!output || !isBuiltIn(name)) return [];
  if (!output.ok) return namedWithin(output.error?.details);
  if (name === "get_incident") return namesOf("incidents", output.data ?? {}, ["title"]);
  if (name !== "find_records") return namedWithin(output.data);
  const kind = kindAsked(kinds, name, input);
  const byId = new Map(reread.map((row) => [row.id, row]));
  return kind ? rowsOf(call).flatMap((row) => namedInRow(kind, row, byId.get(row.id))) : [];
}

/** "12" may be a tag, but an answer is likelier to mean twelve. */
const isTelling = (words: string) => words.length >= 3 && /\p{L}|^0\d{3}/u.test(words);

export function mentionsIn(kinds: Kinds, calls: Call[], reread?: ReadonlyMap<unknown, Found[]>): Mentions {
  const mentions = new Map<string, string | null>();
  for (const [words, address] of calls.flatMap((call) => namedBy(kinds, call, reread?.get(call.output)))) {
    if (typeof words !== "string" || !isTelling(words)) continue;
    const isOfAnother = mentions.has(words) && mentions.get(words) !== address;
    mentions.set(words, isOfAnother ? null : address);
  }
  return mentions;
}

/** The same map until another result arrives, so that streaming text does not redraw every earlier answer. */
export function useMentions(calls: Call[]) {
  const [kinds, ended] = [useKinds(), calls.filter(({ output }) => output)];
  const reread = useRereadRows(kinds, ended);
  const from = [...ended.map(({ output }) => output), ...reread.values()];
  const [known, setKnown] = useState({ from: [] as unknown[], mentions: new Map() as Mentions });
  if (from.length !== known.from.length || from.some((each, place) => each !== known.from[place]))
    setKnown({ from, mentions: mentionsIn(kinds, ended, reread) });
  return known.mentions;
}
