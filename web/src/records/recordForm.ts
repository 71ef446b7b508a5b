/** A record as a form has it: its inputs, their values, and the body that they make. */
import type { FormField, Values } from "../forms/fields";
import type { Field, Kind, Row } from "./kinds";

const [NEW_NAME, NEW_VALUE] = ["new field", "new value"];
/** The types of field that a link's rules may depend on. */
const DRAFTED = ["link", "date", "choice"];

function inputType(field: Field) {
  // A custom field may hold text that is not of its usual type, which a date or number input would drop.
  if (field.origin === "custom") return "text";
  if (field.is_amount) return "amount";
  if (field.name === "email") return "email";
  // A box that is not ticked could not tell "no" from "not known".
  return field.type === "boolean" ? "yes or no" : field.type;
}

function hintFor(field: Field) {
  return field.origin === "native" && field.name === "currency" ? "A code, such as EUR." : undefined;
}

export const formField = (kind: Kind, field: Field): FormField => ({
  name: field.edit_name ?? field.name,
  label: field.label,
  type: inputType(field),
  required: field.required || (["choice", "boolean"].includes(field.type) && Boolean(field.default)),
  choices: field.choices,
  to: field.to,
  purpose: field.to ? { link: `${kind.name}.${field.name}` } : undefined,
  hint: hintFor(field),
  suggests: field.is_suggested ? [kind.name, field.name] : undefined,
});

export const editable = (kind: Kind, isNew = false) =>
  kind.fields.filter(
    ({ edited, name }) => edited === "always" || (isNew && edited === "when new" && !name.endsWith("_type")),
  );

/** `id` is that of the record, unless it is new. */
export function form(kind: Kind, id?: number) {
  const fields = editable(kind, !id);
  return (values: Values): FormField[] => {
    const drafted = fields
      .filter(({ origin, type, edit_name }) => origin === "native" && DRAFTED.includes(type) && edit_name! in values)
      .map(({ edit_name }) => [edit_name, values[edit_name!]]);
    const own = fields
      .map((field) => formField(kind, field))
      .map((input) => ({
        ...input,
        currency: values.currency,
        purpose: input.purpose && { ...input.purpose, record: id, values: Object.fromEntries(drafted) },
      }));
    if (!kind.has_custom_fields) return own;
    return [
      ...own,
      { name: NEW_NAME, label: "Name of a new custom field", required: Boolean(values[NEW_VALUE]) },
      ...(values[NEW_NAME] || values[NEW_VALUE] ? [{ name: NEW_VALUE, label: "Its value", required: true }] : []),
    ];
  };
}

/** The custom field that is being added becomes one like the others. */
export const withNewField = ({ [NEW_NAME]: name, [NEW_VALUE]: value = "", ...values }: Values): Values =>
  name ? { ...values, [`extra.${name.trim()}`]: value } : values;

export const NO_NEW_FIELD: Values = { [NEW_NAME]: "", [NEW_VALUE]: "" };

export function sent(kind: Kind, values: Values) {
  const typed = Object.entries(withNewField(values)).map(([key, text]) => {
    const field = kind.fields.find((each) => each.edit_name === key);
    const isNumber =
      field?.origin === "native" && !field.is_amount && (field.type === "link" || field.type === "number");
    return [key, text === "" ? null : isNumber ? Number(text) : text];
  });
  return Object.fromEntries(typed);
}

export function formValues(kind: Kind, row: Row): Values {
  const texts = editable(kind).map(({ name, edit_name, type }) => {
    const text = `${row[type === "link" ? `${name}_id` : name] ?? ""}`;
    // The server gives a time in the installation's zone, and reads one without an offset in it too.
    return [edit_name, type === "moment" ? text.slice(0, 16) : text];
  });
  return Object.fromEntries(texts);
}
