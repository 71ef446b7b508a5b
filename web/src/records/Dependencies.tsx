import { Link } from "wouter";
import { useMe } from "../api/client";
import { type Action, ActionButton, filled, runTool } from "../forms/Action";
import { lines, type Values } from "../forms/fields";
import { Groups, MIN_UP, type Owner, useGroups } from "../graph/Groups";
import { Problem, Section } from "../ui/parts";
import { fieldOf, is, type Kind, listHref, useKinds } from "./kinds";
import type { Whole } from "./queries";
import { Related } from "./Related";

type End = "source" | "target";

const NONE = "Nothing is recorded, which does not show that there is nothing.";

/** What is left blank is not sent, so a group keeps its number and a dependency that joins one keeps its kind. */
function depending(kind: Kind, node: string, end: End): Action {
  const needs = end === "source";
  const records = ({ others, kind = "", group = "", min_up = "" }: Values) =>
    lines(others).map((other) => ({
      [end]: node,
      [needs ? "target" : "source"]: other,
      ...filled({ kind, group }),
      ...(group && min_up && { min_up: Number(min_up) }),
    }));
  const hint = "Members of one group stand in for each other. Without a group, each is needed.";
  return {
    label: "Add",
    title: needs ? "What does it need?" : "What needs it?",
    fields: ({ group }) => [
      { name: "others", label: "Assets and services", type: "nodes", required: true },
      { name: "group", label: "Redundancy group", suggests: ["dependencies", "group"], hint },
      ...(group ? [{ ...MIN_UP, hint: "Blank keeps the group’s number, which is 1 for a new group." }] : []),
      { name: "kind", type: "choice", choices: fieldOf(kind, "kind").choices, hint: "By default, it depends on it." },
    ],
    run: runTool(
      "create_records",
      (values) => ({ kind: "dependencies", records: records(values) }),
      () => "The dependencies were added.",
    ),
  };
}

export function Dependencies({ noun, record }: { noun: string; record: Whole }) {
  const [me, kind] = [useMe(), useKinds().dependencies!];
  const [node, owner] = [`${noun}:id:${record.id}`, { type: noun, id: record.id } as Owner];
  const hasNone = (end: End) => record.linked[`dependencies.${end}_${noun}`] === 0;
  const adding = (end: End) => me.mayWrite && <ActionButton action={depending(kind, node, end)} />;
  const { data: groups, error } = useGroups(owner, !hasNone("source"));
  const required = {
    kind,
    where: [is("source", node), is("group", undefined, "empty")],
    columns: ["target", "target_name"],
    isEmpty: hasNone("source"),
  };
  return (
    <>
      <Problem error={error} />
      {groups?.total && !hasNone("source") ? (
        <>
          <Section
            title="It needs"
            actions={
              <>
                <Link className="button" href={listHref(kind.name, [is("source", node)])}>
                  As a list
                </Link>
                {adding("source")}
              </>
            }
          >
            <Groups {...{ owner, groups }} />
          </Section>
          <Related title="And each of these" {...required} />
        </>
      ) : (
        (groups || error || hasNone("source")) && (
          <Related title="It needs" none={NONE} actions={adding("source")} {...required} />
        )
      )}
      <Related
        title="Needed by"
        kind={kind}
        where={[is("target", node)]}
        columns={["source", "source_name", "group"]}
        isEmpty={hasNone("target")}
        none={NONE}
        actions={adding("target")}
      />
    </>
  );
}
