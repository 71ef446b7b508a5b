/** A record's redundancy groups, each read and changed as one thing. */
import { useQuery } from "@tanstack/react-query";
import { api, data, once, type Schemas, useMe } from "../api/client";
import { type Action, ActionButton } from "../forms/Action";
import { type FormField, lines } from "../forms/fields";
import { count, figure } from "../ui/words";
import { NodeLink } from "./nodes";
import { Some } from "./Some";

type Group = Schemas["RedundancyGroup"];
type Member = Schemas["GroupMember"];
export type Owner = Pick<Schemas["NodeRef"], "type" | "id">;

const NAMED = 12;

export const MIN_UP: FormField = { name: "min_up", label: "Least that must be up", type: "number" };

export const useGroups = (path: Owner, enabled: boolean) =>
  useQuery({
    queryKey: ["redundancy groups", path],
    queryFn: () => data(api.GET("/api/groups/{type}/{id}", { params: { path } })),
    enabled,
  });

/** Only what was changed is sent, so that somebody else's change meanwhile stays. */
function regrouping(path: Owner, { name, min_up, members: { items } }: Group): Action {
  const isAlike = (one: Member, other: Member) => one !== other && one.name === other.name;
  const labelOf = (one: Member) =>
    items.some((other) => isAlike(one, other)) ? `${one.name} (${one.tag ?? "service"})` : one.name;
  return {
    label: "Change",
    title: `The group “${name}”`,
    intro: "A member that you untick is no longer needed at all. Untick every one to remove the group.",
    confirm: "Save",
    initial: { name, min_up: `${min_up}`, members: items.map(labelOf).join("\n") },
    fields: [
      { name: "members", label: "Members", type: "ticks", choices: items.map(labelOf) },
      { name: "add", label: "More members", type: "nodes" },
      { ...MIN_UP, required: true },
      { name: "name", label: "Name", required: true },
    ],
    async run(values, key) {
      const body = {
        group: name,
        name: values.name === name ? null : values.name,
        min_up: Number(values.min_up) === min_up ? null : Number(values.min_up),
        add: lines(values.add),
        remove: items.filter((each) => !lines(values.members).includes(labelOf(each))).map((each) => each.dependency),
      };
      const done = await data(api.PATCH("/api/groups/{type}/{id}", { params: { path }, body, headers: once(key) }));
      return { message: done.change_id ? "Saved." : "Nothing had changed.", changeId: done.change_id, ...done };
    },
  };
}

function weaknessesOf({ min_up, up, members: { total, items } }: Group) {
  const found = items.flatMap(({ name, unavailable, is_also_required }) => [
    ...(unavailable ? [`${unavailable}.`] : []),
    ...(is_also_required ? [`${name} is also needed outright, so nothing stands in for it.`] : []),
  ]);
  if (total < min_up) return ["It has too few members. Add some, or lower the number.", ...found];
  if (up < min_up) return [`It is short, with ${figure(up)} up.`, ...found];
  return up === min_up ? ["It has no spare.", ...found] : found;
}

export function Groups({ owner, groups }: { owner: Owner; groups: Schemas["Bounded_RedundancyGroup_"] }) {
  const me = useMe();
  return (
    <ul aria-label="Redundancy groups" className="space-y-1.5">
      {groups.items.map((group) => {
        const { total, items } = group.members;
        const links = items.map((member) => <NodeLink node={member} />);
        return (
          <li key={group.name} className="small-buttons bg-sunken flex items-start gap-2 rounded px-3 py-2">
            <div className="min-w-0 grow wrap-anywhere">
              <p>
                <strong className="font-medium">
                  {figure(group.min_up)} of {total === 1 ? "this" : "these"} {figure(total)}
                </strong>{" "}
                <span className="text-soft">in “{group.name}”</span>
              </p>
              <p>
                <Some list={{ total, items: links }} first={NAMED} />
              </p>
              <p className="text-warn text-xs empty:hidden">{weaknessesOf(group).join(" ")}</p>
            </div>
            {me.mayWrite && <ActionButton action={regrouping(owner, group)} />}
          </li>
        );
      })}
      {groups.total > groups.items.length && (
        <li className="text-soft">“As a list” has the {count(groups.total - groups.items.length, "other group")}.</li>
      )}
    </ul>
  );
}
