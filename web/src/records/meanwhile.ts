/** What others have changed in a record since a dialog showed it. */
import type { Action } from "../forms/Action";
import { Clashing, type Side } from "../forms/clashes";
import type { Values } from "../forms/fields";
import { moment } from "../ui/words";
import { is, type Row } from "./kinds";
import { getRecord, listRecords } from "./queries";

const PATIENCE_MS = 4000;
/** Among a form's values: what it has shown of the record since a clash. No input has this name. */
export const SEEN = "as seen";

/** Undefined if the audit trail does not tell, or not soon enough. */
export async function lastChangedBy(kind: string, id: unknown, field: string) {
  const where = [is("kind", kind), is("record_id", id), is("field", field)];
  const question = { where, fields: ["actor", "at"], sort: "-id", per_page: 1 };
  const found = await listRecords("changes", question, AbortSignal.timeout(PATIENCE_MS)).catch(() => undefined);
  const last = found?.data[0];
  return last && `${last.actor}, ${moment(`${last.at}`)}`;
}

interface Overwritten {
  kind: string;
  id: unknown;
  field: string;
  label: string;
  /** The value that the page showed. */
  seen: unknown;
  /** The value that the form would write. */
  mine(values: Values): string;
  side(value: string): Side | Promise<Side>;
  by?(): Promise<string | undefined>;
}

/** For a tool that takes no version. The record is read again just before the write. */
export function unlessChanged(one: Overwritten, run: Action["run"]): Action["run"] {
  return async ({ [SEEN]: seen = `${one.seen ?? ""}`, ...values }, key) => {
    const theirs = `${(await getRecord(one.kind, `${one.id}`)).values[one.field] ?? ""}`;
    const mine = one.mine(values);
    if (theirs === seen || theirs === mine) return run(values, key);
    const by = await (one.by?.() ?? lastChangedBy(one.kind, one.id, one.field));
    const clash = { label: one.label, mine: await one.side(mine), theirs: await one.side(theirs), by };
    throw new Clashing([clash], { ...values, [SEEN]: theirs });
  };
}

/** A field that the form has under the same name, and that reads as it is stored. */
export const oneField = (kind: string, row: Row, field: string, label: string): Overwritten => ({
  kind,
  id: row.id,
  field,
  label,
  seen: row[field],
  mine: (values) => values[field] ?? "",
  side: (value) => ({ values: { [field]: value }, shown: value || "None" }),
});

/** The same for a link to a person, whose id the form has. */
export const onePerson = (kind: string, row: Row, field: string, label: string): Overwritten => ({
  ...oneField(kind, row, `${field}_id`, label),
  mine: (values) => values[field] ?? "",
  side: async (id) => ({
    values: { [field]: id },
    shown: id ? `${(await getRecord("people", id)).values.name}` : "Nobody",
  }),
  by: () => lastChangedBy(kind, row.id, field),
});
