import { api, data, once } from "../api/client";
import { type Action, filled, runTool } from "../forms/Action";
import { capital } from "../ui/words";
import { hrefOf, type Condition, type Kind, listHref } from "./kinds";
import type { Question, Whole } from "./queries";
import { asSearch } from "./view";

/** A check holds only conditions, so a list that was narrowed in any other way cannot be saved as one. */
export function savingAsCheck(kind: Kind, question: Question, edited?: Whole): Action | false {
  const { query, where } = asSearch(kind, question);
  if (query || question.check || question.as_of || question.sample || question.currency) return false;
  if (edited) return savingTo(edited, kind, where);
  if (!where.length || kind.name === "checks") return false;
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

function savingTo({ id, version, values }: Whole, kind: Kind, where: Condition[]): Action {
  return {
    label: "Save to the check",
    title: `Give “${values.name}” these conditions?`,
    confirm: "Save",
    primary: true,
    intro: where.length ? undefined : `With no condition, all ${kind.plural} match.`,
    async run(_, key) {
      const body = { where: where as Record<string, unknown>[], version };
      const saved = await data(api.PATCH("/api/checks/{id}", { params: { path: { id } }, body, headers: once(key) }));
      return { message: "Saved.", changeId: saved.change_id, warnings: saved.warnings, path: hrefOf("checks", id) };
    },
  };
}

/** A check is a saved filter, so it starts on the list that it will watch. */
export function startingCheck(kinds: Record<string, Kind>): Action {
  const watchable = Object.values(kinds).filter(({ name }) => name !== "checks");
  const choices = watchable.toSorted((a, b) => a.rank - b.rank).map(({ plural }) => capital(plural));
  return {
    label: "Add",
    title: "New check",
    confirm: "Choose its conditions",
    primary: true,
    intro: "A check is a saved filter that should match nothing.",
    fields: [{ name: "kind", label: "What it watches", type: "choice", choices, required: true }],
    initial: { kind: choices[0]! },
    async run({ kind }) {
      const { name, plural } = watchable.find((each) => capital(each.plural) === kind)!;
      const message = `Filter the list to the ${plural} that need attention, then press “Save as a check”.`;
      return { message, path: listHref(name) };
    },
  };
}
