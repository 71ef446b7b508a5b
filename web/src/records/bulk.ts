/** Changes to many records. They name the ids that were selected, never a filter that could match more by then. */
import type { Bounded } from "../api/client";
import { type Action, previewTool } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import { booking, planning } from "../maintenance/actions";
import { count } from "../ui/words";
import { editable, formField, sent } from "./editing";
import { is, type Kind } from "./kinds";
import { settling } from "./settling";

/** `onDone` is called once any of them has been carried out. */
export function bulkActions(kind: Kind, ids: number[], onDone: () => void): Action[] {
  const chosen = { kind: kind.name, where: [is("id", ids, "in")] };
  const many = (number: number) => count(number, kind.noun, kind.plural);
  const fieldIn = (values: Values) => editable(kind).find(({ label }) => label === values.field);

  function fields(values: Values): FormField[] {
    const [field, choices] = [fieldIn(values), editable(kind).map(({ label }) => label)];
    const value = field && { ...formField(kind, field), label: "New value", hint: "Blank empties it." };
    return [{ name: "field", type: "choice", choices, required: true }, ...(value ? [value] : [])];
  }
  function update(values: Values) {
    const name = fieldIn(values)!.edit_name!;
    return { ...chosen, values: sent(kind, { [name]: values[name] ?? "" }) };
  }
  const ending = (action: Action): Action => ({
    ...action,
    async run(values, key) {
      const done = await action.run(values, key);
      onDone();
      return done;
    },
  });
  const actions: (Action | false)[] = [
    editable(kind).length > 0 && {
      label: "Change a field",
      title: `Change ${many(ids.length)}`,
      confirm: "Change them",
      fields,
      ...previewTool<{ updated: Bounded<unknown> }>(
        "update_records",
        update,
        (done) => `Changed ${many(done.updated.total)}.`,
      ),
    },
    ...(kind.name === "discrepancies" ? settling(ids) : []),
    kind.name === "assets" && booking(ids),
    kind.name === "assets" && planning(ids),
    !kind.operations && {
      label: "Remove",
      title: `Remove ${many(ids.length)}?`,
      confirm: "Remove them",
      ...previewTool<Record<"deleted" | "retired", Bounded<unknown>>>(
        "remove_records",
        () => chosen,
        ({ deleted, retired }) =>
          `Removed ${many(deleted.total)}${retired.total ? `, and retired ${retired.total}` : ""}.`,
      ),
    },
  ];
  return actions.filter((action) => action !== false).map(ending);
}
