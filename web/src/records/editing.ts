/** Adding, editing and removing one record of any kind. */
import { api, data, once, type Schemas } from "../api/client";
import { type Action, type Done, filled, previewTool } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import { type Field, fieldOf, hrefOf, type Kind, listHref, titleOf } from "./kinds";
import { getRecord, routeOf, type Whole } from "./queries";
import { conditionsText } from "./SavedConditions";

const [NEW_NAME, NEW_VALUE] = ["new field", "new value"];

function inputType(field: Field) {
  // A custom field may hold text that is not of its usual type, which a date or number input would drop.
  if (field.origin === "custom") return "text";
  // An amount may be typed with its sign.
  if (field.is_amount) return "text";
  // A box that is not ticked could not tell "no" from "not known".
  return field.type === "boolean" ? "yes or no" : field.type;
}

function hintFor(field: Field) {
  if (field.type === "conditions")
    return 'A JSON list, such as [{"field": "encrypted", "op": "eq", "value": false}]. All must hold.';
  return field.is_amount ? "A number, or with its currency, as in £900." : undefined;
}

export const formField = (kind: Kind, field: Field): FormField => ({
  name: field.edit_name ?? field.name,
  label: field.label,
  type: inputType(field),
  required: field.required || (["choice", "boolean"].includes(field.type) && Boolean(field.default)),
  choices: field.choices,
  to: field.to,
  hint: hintFor(field),
  suggests: field.is_suggested ? [kind.name, field.name] : undefined,
});

export const editable = (kind: Kind, isNew = false) =>
  kind.fields.filter(
    ({ edited, name }) => edited === "always" || (isNew && edited === "when new" && !name.endsWith("_type")),
  );

function form(kind: Kind, isNew: boolean) {
  const own = editable(kind, isNew).map((field) => formField(kind, field));
  if (!kind.has_custom_fields) return own;
  return (values: Values): FormField[] => [
    ...own,
    { name: NEW_NAME, label: "Name of a new custom field", required: Boolean(values[NEW_VALUE]) },
    ...(values[NEW_NAME] || values[NEW_VALUE] ? [{ name: NEW_VALUE, label: "Its value", required: true }] : []),
  ];
}

export function sent(kind: Kind, { [NEW_NAME]: name, [NEW_VALUE]: value, ...values }: Values) {
  const typed = Object.entries(values).map(([key, text]) => {
    const field = kind.fields.find((each) => each.edit_name === key);
    const isNumber =
      field?.origin === "native" && !field.is_amount && (field.type === "link" || field.type === "number");
    return [key, text === "" ? null : isNumber ? Number(text) : text];
  });
  return { ...Object.fromEntries(typed), ...(name && { [`extra.${name.trim()}`]: value }) };
}

function shown(kind: Kind, { values }: Whole): Values {
  const texts = editable(kind).map(({ name, edit_name, type }) => {
    if (type === "conditions") return [edit_name, conditionsText(values[name])];
    const text = `${values[type === "link" ? `${name}_id` : name] ?? ""}`;
    return [edit_name, type === "moment" ? text.slice(0, 16) : text];
  });
  return Object.fromEntries(texts);
}

const told = (message: string, saved: Pick<Schemas["Removal"], "warnings"> & { change_id?: string | null }): Done => ({
  message: saved.change_id ? message : "Nothing had changed.",
  changeId: saved.change_id,
  warnings: saved.warnings,
});

/** With values that are given, it stays on the page that gave them. */
export function adding(kind: Kind, given?: Values): Action {
  const defaults = editable(kind, true).map((field) => [field.edit_name, `${field.default ?? ""}`]);
  return {
    label: "Add",
    title: `New ${kind.noun}`,
    primary: !given,
    fields: form(kind, true),
    initial: { ...Object.fromEntries(defaults), ...given },
    async run(values, key) {
      const made = await data(api.POST(routeOf(kind.name), { body: sent(kind, filled(values)), headers: once(key) }));
      return { ...told(`The ${kind.noun} was added.`, made), ...(!given && { path: hrefOf(kind.name, made.id) }) };
    },
  };
}

export function editing(kind: Kind, record: Whole, typed: Values = {}): Action {
  const before = shown(kind, record);
  const changed = (values: Values) =>
    Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));
  return {
    label: "Edit",
    title: `Edit ${titleOf(kind, record.values)}`,
    confirm: "Save",
    fields: form(kind, false),
    initial: { ...before, ...typed },
    async run(values, key) {
      const body = { ...sent(kind, changed(values)), version: record.version };
      const request = { params: { path: { id: record.id } }, body, headers: once(key) };
      return told("Saved.", await data(api.PATCH(`${routeOf(kind.name)}/{id}`, request)));
    },
    renewed: async (values) => editing(kind, await getRecord(kind.name, `${record.id}`), changed(values)),
  };
}

export function disposing(kind: Kind, record: Whole, today: string): Action {
  const fields = ["disposed_on", "sale_price"].map((name) => formField(kind, fieldOf(kind, name)));
  return {
    ...editing(kind, record, { disposed_on: today }),
    label: "Sell or scrap",
    title: `Record the disposal of ${record.values.tag}`,
    intro: "It leaves the books on that day, and is retired. For scrap, give a price of 0.",
    fields,
  };
}

export function removing(kind: Kind, record: Whole, leaves = true): Action {
  return {
    label: "Remove",
    title: `Remove ${titleOf(kind, record.values)}?`,
    intro: `${kind.retires ? "If it has a history, it is retired instead. " : ""}You can undo this.`,
    async run(_, key) {
      const headers = { ...once(key), "If-Match": record.version };
      const done = await data(
        api.DELETE(`${routeOf(kind.name)}/{id}`, { params: { path: { id: record.id } }, headers }),
      );
      if (done.outcome === "retired") return told("It has a history, so it was retired.", done);
      return { ...told(`The ${kind.noun} was removed.`, done), ...(leaves && { path: listHref(kind.name) }) };
    },
  };
}

export function merging(kind: Kind, record: Whole): Action | false {
  const input = ({ drop }: Values) => ({ kind: kind.name, keep: `id:${record.id}`, drop: `id:${drop}` });
  return (
    kind.merges && {
      label: "Merge",
      title: `Merge a duplicate into ${titleOf(kind, record.values)}`,
      intro: "This record gets the duplicate's links and history, and its values for blank fields. The duplicate goes.",
      fields: [{ name: "drop", label: "The duplicate", type: "link", to: kind.name, required: true }],
      ...previewTool("merge_records", input, () => "Merged."),
    }
  );
}
