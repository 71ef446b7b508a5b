/** Adding, editing and removing one record of any kind. */
import { api, ApiError, data, once, type Schemas } from "../api/client";
import { type Action, type Done, filled, previewTool } from "../forms/Action";
import { besides, type Values } from "../forms/fields";
import { hrefOf, type Kind, listHref, titleOf } from "./kinds";
import { routeOf, type Whole } from "./queries";
import { editable, form, formValues, sent } from "./recordForm";
import { save } from "./saving";

export { editable, formField, sent } from "./recordForm";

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
    fields: form(kind),
    initial: { ...Object.fromEntries(defaults), ...given },
    async run(values, key) {
      const made = await data(api.POST(routeOf(kind.name), { body: sent(kind, filled(values)), headers: once(key) }));
      return { ...told(`The ${kind.noun} was added.`, made), ...(!given && { path: hrefOf(kind.name, made.id) }) };
    },
  };
}

export function editing(kind: Kind, record: Whole, typed: Values = {}): Action {
  return {
    label: "Edit",
    title: `Edit ${titleOf(kind, record.values)}`,
    confirm: "Save",
    fields: form(kind, record.id),
    initial: { ...formValues(kind, record.values), ...typed },
    run: async (values, key) => told("Saved.", await save(kind, record, values, key)),
  };
}

export function disposing(kind: Kind, record: Whole, today: string): Action {
  return {
    ...editing(kind, record, { disposed_on: today }),
    label: "Sell or scrap",
    title: `Record the disposal of ${record.values.tag}`,
    intro: "It leaves the books on that day, and is retired. For scrap, give a price of 0.",
    fields: (values) =>
      form(kind, record.id)(values).filter(({ name }) => name === "disposed_on" || name === "sale_price"),
  };
}

function withAdvice(error: unknown): never {
  if (!(error instanceof ApiError && error.code === "stale_edit")) throw error;
  throw new Error("Nothing was removed: it changed while this was open. Close this to see it as it is now.");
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
      ).catch(withAdvice);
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
      fields: [
        {
          name: "drop",
          label: "The duplicate",
          type: "link",
          to: kind.name,
          required: true,
          purpose: besides(record.id, `That is this ${kind.noun}.`),
        },
      ],
      ...previewTool("merge_records", input, () => "Merged."),
    }
  );
}
