/** Setting somebody up and offboarding them, today or on a later day. */
import type { Schemas } from "../api/client";
import { type Action, previewTool } from "../forms/Action";
import { besides, type FormField, lines, type Purpose, type Values } from "../forms/fields";
import { heldBy, term, toLendTo, until } from "./custody";
import { editing } from "./editing";
import type { Kind, Row } from "./kinds";
import { unlessChanged } from "./meanwhile";
import type { Whole } from "./queries";

interface Offboarded {
  planned_for?: string;
  to_collect: { total: number; items: { id: number; tag: string; name: string; due_on: string }[] };
  told: string[];
}
interface Equipped {
  held_until?: string;
  assets: Schemas["AssetSummary"][];
}

const person = (name: string, label: string, hint: string, purpose: Purpose): FormField => ({
  purpose,
  name,
  label,
  hint,
  type: "link",
  to: "people",
});
const byId = (id?: string) => (id ? `id:${id}` : undefined);
const notBefore = (day: unknown, today: string) => (typeof day === "string" && day > today ? day : today);

export const settingUp = (joiner: Row, today: string): Action => ({
  label: "Set up",
  title: `Set up ${joiner.name}`,
  intro: "For a later day, the kit is held until then, and nobody else can take it.",
  fields: (values) => [
    { name: "on", label: "Day", type: "date", required: true },
    person("like", "Like", "They get the same models and licences.", besides(joiner.id, "Choose a colleague.")),
    { name: "assets", type: "assets", required: !values.like, purpose: toLendTo(joiner.id, values) },
    ...until(values),
  ],
  initial: { on: notBefore(joiner.starts_on, today), permanent: "true" },
  ...previewTool<Equipped>(
    "equip_person",
    (values) => ({
      person: `id:${joiner.id}`,
      on: values.on,
      like: byId(values.like),
      assets: lines(values.assets),
      ...term(values),
    }),
    ({ held_until }) =>
      held_until ? `The kit is held for ${joiner.name} until ${held_until}.` : `${joiner.name} is set up.`,
  ),
});

function ToCollect({ to_collect: { total, items } }: Offboarded) {
  if (!total) return <p>No loan is left to collect.</p>;
  return (
    <section aria-label="To collect">
      <p className="font-medium">To collect: {total}</p>
      <ul className="wrap-anywhere">
        {items.map(({ id, tag, name, due_on }) => (
          <li key={id}>
            {name === tag ? tag : `${name} (${tag})`}, due on {due_on}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function offboarding(leaver: Row, today: string): Action {
  const action = leaving(leaver, today);
  const lastDay = {
    kind: "people",
    id: leaver.id,
    field: "leaves_on",
    label: "Last day",
    seen: leaver.leaves_on,
    mine: ({ on = "" }: Values) => on,
    side: (day: string) => ({ values: { on: day }, shown: day || "None: they are staying" }),
  };
  const run = unlessChanged(lastDay, async (values, key) =>
    values.on ? action.run(values, key) : { message: `Nothing was changed. ${leaver.name} is staying.` },
  );
  // To the tool, no day means today.
  return { ...action, run, preview: async (values) => values.on && action.preview!(values) };
}

const leaving = (leaver: Row, today: string): Action => ({
  label: "Offboard",
  title: `Offboard ${leaver.name}`,
  intro:
    "On their last day, their seats and reservations are released and their record is retired. " +
    "Their loans stay open until the things come back.",
  fields: [
    { name: "on", label: "Last day", type: "date", required: true },
    person("successor", "Successor", "Gets their services and installed assets.", {
      ...besides(leaver.id, "They are the one who is leaving."),
      link: "plans.successor",
    }),
    {
      name: "returned",
      label: "Already returned",
      type: "assets",
      purpose: heldBy(leaver.id, `${leaver.name} does not hold it.`),
    },
  ],
  initial: { on: `${leaver.retired_on ?? leaver.leaves_on ?? today}` },
  ...previewTool<Offboarded>(
    "offboard_person",
    ({ on, successor, returned }) => ({
      person: `id:${leaver.id}`,
      on,
      successor: byId(successor),
      returned: lines(returned),
    }),
    (done) => ({
      message: done.planned_for ? `${leaver.name} leaves on ${done.planned_for}.` : `${leaver.name} is offboarded.`,
      detail: <ToCollect {...done} />,
    }),
    (done) => <ToCollect {...done} />,
  ),
});

export const staying = (kind: Kind, record: Whole): Action => ({
  ...editing(kind, record, { leaves_on: "" }),
  fields: [],
  label: "Call off leaving",
  title: `Is ${record.values.name} staying?`,
  confirm: "Call it off",
});
