import { type Action, filled, runTool } from "../forms/Action";
import type { Kind } from "./kinds";
import type { Question } from "./queries";
import { asSearch } from "./view";

/** A check holds only conditions, so a list that was narrowed in any other way cannot be saved as one. */
export function savingAsCheck(kind: Kind, question: Question): Action | false {
  const { query, where } = asSearch(kind, question);
  if (!where.length || query || question.check || question.as_of || question.sample || question.currency) return false;
  return {
    label: "Save as a check",
    title: "Save this filter as a check",
    confirm: "Save",
    intro: `Home will show the ${kind.plural} that match it, and a channel can hear of each new one.`,
    fields: [
      { name: "name", required: true },
      { name: "description", type: "prose" },
    ],
    run: runTool(
      "create_records",
      (values) => ({ kind: "checks", records: [{ ...filled(values), of_kind: kind.name, where }] }),
      () => "The check was saved.",
    ),
  };
}
