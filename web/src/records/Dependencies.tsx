import { useQuery } from "@tanstack/react-query";
import { useMe } from "../api/client";
import { fetchExport } from "../api/download";
import { type Action, ActionButton, runTool } from "../forms/Action";
import { type FormField, lines, type Values } from "../forms/fields";
import { count } from "../ui/words";
import { fieldOf, is, type Kind, useKinds } from "./kinds";
import type { Groups, Whole } from "./queries";
import { Related } from "./Related";

const MIN_UP: FormField = { name: "min_up", label: "Least that must be up", type: "number", required: true };

function depending(kind: Kind, node: string, end: "source" | "target"): Action {
  const needs = end === "source";
  const records = ({ others, kind, group, min_up }: Values) =>
    lines(others).map((other) => ({
      [end]: node,
      [needs ? "target" : "source"]: other,
      kind,
      ...(group && { group, min_up: Number(min_up) }),
    }));
  const hint = "Members of one group stand in for each other. Without a group, each is needed.";
  return {
    label: "Add",
    title: needs ? "What does it need?" : "What needs it?",
    initial: { kind: `${fieldOf(kind, "kind").default}`, min_up: "1" },
    fields: ({ group }) => [
      { name: "others", label: "Assets and services", type: "nodes", required: true },
      { name: "kind", type: "choice", choices: fieldOf(kind, "kind").choices, required: true },
      { name: "group", label: "Redundancy group", suggests: ["dependencies", "group"], hint },
      ...(group ? [MIN_UP] : []),
    ],
    run: runTool(
      "create_records",
      (values) => ({ kind: "dependencies", records: records(values) }),
      () => "The dependencies were added.",
    ),
  };
}

const regrouping = (node: string, group: string, least: string): Action => ({
  label: "Change",
  title: `The group “${group}”`,
  confirm: "Save",
  initial: { group, min_up: least },
  fields: [{ name: "group", label: "Name", required: true }, MIN_UP],
  run: runTool(
    "update_records",
    (values) => ({
      kind: "dependencies",
      where: [is("source", node), is("group", group)],
      values: { group: values.group, min_up: Number(values.min_up) },
    }),
    () => "Saved.",
  ),
});

export function Dependencies({ noun, record }: { noun: string; record: Whole }) {
  const node = `${noun}:id:${record.id}`;
  const hasNone = (end: "source" | "target") => record.linked[`dependencies.${end}_${noun}`] === 0;
  const [me, kind] = [useMe(), useKinds().dependencies!];
  const where = [is("source", node), is("group", undefined, "not_empty")];
  const asked = new URLSearchParams({ format: "json", where: JSON.stringify(where), group_by: "group,min_up" });
  const { data: rows = [] } = useQuery({
    queryKey: ["redundancy groups", node],
    queryFn: async (): Promise<Groups["groups"]> =>
      (await (await fetchExport(`/api/exports/dependencies?${asked}`)).json()).data,
    enabled: !hasNone("source"),
  });
  // The least that must be up may be stated on only some members, or on none.
  const groups = [...Map.groupBy(hasNone("source") ? [] : rows, ({ group }) => group)].map(([group, own]) => ({
    group,
    min_up: Math.max(1, ...own.map((each) => Number(each.min_up))),
    count: own.reduce((sum, each) => sum + each.count, 0),
  }));
  const side = (end: "source" | "target") => ({
    kind,
    where: [is(end, node)],
    isEmpty: hasNone(end),
    none: "Nothing is recorded, which does not show that there is nothing.",
    actions: me.mayWrite && <ActionButton action={depending(kind, node, end)} />,
  });
  return (
    <>
      <Related title="It needs" columns={["target", "target_name", "group"]} sort="group" {...side("source")}>
        <ul aria-label="Redundancy groups" className="space-y-1 empty:hidden">
          {groups.map(({ group, min_up, count: members }) => (
            <li key={`${group}`} className="small-buttons bg-sunken flex items-center gap-2 rounded px-2 py-1">
              <span className="min-w-0 grow wrap-anywhere">
                <strong className="font-medium">{group}</strong> needs {min_up} of {count(members, "member")} up
                {members <= min_up && <span className="text-warn">, so it has no spare</span>}
              </span>
              {me.mayWrite && <ActionButton action={regrouping(node, `${group}`, `${min_up}`)} />}
            </li>
          ))}
        </ul>
      </Related>
      <Related title="Needed by" columns={["source", "source_name", "group"]} {...side("target")} />
    </>
  );
}
