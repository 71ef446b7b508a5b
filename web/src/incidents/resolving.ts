import { ApiError } from "../api/client";
import { type Action, openAction } from "../forms/Action";
import type { Values } from "../forms/fields";
import { editing } from "../records/editing";
import { hrefOf, type Kind } from "../records/kinds";
import { getRecord, type Whole } from "../records/queries";
import { count } from "../ui/words";
import { getStory, mergedInto } from "./story";

const HINT = "It is shown when a like incident recurs. Leave it blank if it is not known.";

export function resolving(kind: Kind, record: Whole, typed: Values = {}, news = ""): Action {
  const [isOpen, firing] = [record.values.status === "open", Number(record.values.alerts_firing)];
  const edit = editing(kind, record, { ...typed, status: "resolved" });

  /** The incident that took it in may be about more, so it is not resolved unseen. */
  async function offerTheOther({ cause }: Values) {
    const other = await getStory(record.id).then(() => undefined, mergedInto);
    if (!other) return;
    const kept = await getRecord(kind.name, `${other}`);
    const merged = `Nothing was saved: that incident has been merged into “${kept.values.title}”. This is for that one. `;
    // What it has as its cause stays in sight.
    const causes = [...new Set([kept.values.cause, cause].filter(Boolean))].join("\n");
    const action = resolving(kind, kept, { cause: causes }, merged);
    const path = hrefOf(kind.name, other);
    openAction({ ...action, run: async (values, key) => ({ ...(await action.run(values, key)), path }) });
  }
  return {
    ...edit,
    label: isOpen ? "Resolve" : "Record the cause",
    title: isOpen ? "Resolve this incident" : "Record the cause",
    intro: news + (isOpen && firing ? `${count(firing, "alert has", "alerts have")} not cleared.` : ""),
    confirm: isOpen ? "Resolve" : "Save",
    fields: [{ name: "cause", label: "The confirmed cause", type: "prose", hint: HINT }],
    async run(values, key) {
      try {
        const done = await edit.run(values, key);
        return isOpen && done.changeId ? { ...done, message: "The incident is resolved." } : done;
      } catch (error) {
        if (error instanceof ApiError && error.code === "not_found") await offerTheOther(values);
        throw error;
      }
    },
  };
}
