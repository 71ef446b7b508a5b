/** Saves an edit beside what others have saved since it was opened. Only a field that both changed is asked about. */
import { api, ApiError, data, once } from "../api/client";
import { queries } from "../api/queries";
import { type Clash, Clashing } from "../forms/clashes";
import type { Values } from "../forms/fields";
import { money } from "../ui/money";
import { spaced } from "../ui/words";
import { type Field, type Kind, kindsQuery, titleOf } from "./kinds";
import { lastChangedBy, SEEN } from "./meanwhile";
import { getRecord, routeOf, type Whole } from "./queries";
import { editable, formValues, NO_NEW_FIELD, sent, withNewField } from "./recordForm";

const MOST_TRIES = 3;

/** A repeat after a lost answer must send the same version, or it would not get that answer. */
const versionSent = new Map<string, string>();

const differing = (values: Values, before: Values): Values =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));

export async function save(kind: Kind, opened: Whole, { [SEEN]: seen, ...values }: Values, key: string) {
  const base: { version: string; values: Values } = seen
    ? JSON.parse(seen)
    : { version: opened.version, values: formValues(kind, opened.values) };
  const mine = withNewField(differing(values, base.values));
  for (let tries = 1; ; tries++) {
    const body = { ...sent(kind, mine), version: versionSent.get(key) ?? base.version };
    try {
      const request = { params: { path: { id: opened.id } }, body, headers: once(key) };
      return await data(api.PATCH(`${routeOf(kind.name)}/{id}`, request));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === "stale_edit") || tries === MOST_TRIES) throw error;
    }
    versionSent.set(key, await versionWithoutClash(kind.name, opened.id, base.values, mine));
  }
}

async function versionWithoutClash(kindName: string, id: number, before: Values, mine: Values) {
  // The other edit may have added a custom field.
  const [kinds, record] = await Promise.all([
    queries.fetchQuery({ ...kindsQuery, staleTime: 0 }),
    getRecord(kindName, `${id}`),
  ]);
  const kind = kinds[kindName]!;
  const now = formValues(kind, record.values);
  const [theirs, meant] = [differing(now, before), { ...before, ...mine }];
  const clashing = editable(kind).filter(
    (field) =>
      field.edit_name! in theirs &&
      now[field.edit_name!] !== (meant[field.edit_name!] ?? "") &&
      relies(kind, mine, field),
  );
  if (!clashing.length) return record.version;

  async function clashOf(field: Field): Promise<Clash> {
    const name = field.edit_name!;
    const side = async (values: Values) => ({
      values: { [name]: values[name] ?? "" },
      shown: await inWords(field, values, kinds),
    });
    const by = await lastChangedBy(kindName, id, field.name);
    return { label: field.label, by, mine: await side(meant), theirs: await side(now) };
  }
  const values = { ...now, ...mine, ...NO_NEW_FIELD, [SEEN]: JSON.stringify({ version: record.version, values: now }) };
  throw new Clashing(await Promise.all(clashing.map(clashOf)), values);
}

/** An amount and its currency are one value, so an edit of either relies on the other. */
function relies(kind: Kind, mine: Values, field: Field) {
  const changesAmount = kind.fields.some((each) => each.is_amount && each.edit_name! in mine);
  return (
    field.edit_name! in mine || (field.is_amount ? "currency" in mine : field.name === "currency" && changesAmount)
  );
}

async function inWords(field: Field, values: Values, kinds: Record<string, Kind>) {
  const text = values[field.edit_name!] ?? "";
  if (!text || field.origin === "custom") return text;
  if (field.to) return titleOf(kinds[field.to]!, (await getRecord(field.to, text)).values);
  if (field.is_amount && !isNaN(Number(text))) return money(Number(text), values.currency);
  if (field.type === "boolean") return text === "true" ? "Yes" : "No";
  if (field.type === "moment") return text.replace("T", " ");
  return field.type === "choice" ? spaced(text) : text;
}
