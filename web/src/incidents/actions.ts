import { api, data, type Me, once } from "../api/client";
import { type Action, runTool } from "../forms/Action";
import type { Values } from "../forms/fields";
import { fieldOf, hrefOf, type Kind, type Row } from "../records/kinds";
import { oneField, onePerson, unlessChanged } from "../records/meanwhile";
import type { Whole } from "../records/queries";
import { count } from "../ui/words";
import { resolving } from "./resolving";

const updating = (incident: Row, input: (values: Values) => object) =>
  runTool<{ summary: string }>(
    "update_incident",
    (values) => ({ incident: `${incident.id}`, ...input(values) }),
    (done) => done.summary,
  );

/** The fields that `firstResponses` reads. */
export const RESPONSE = ["title", "status", "assignee", "acknowledged_at"];

/** What whoever is paged does first. */
export function firstResponses(incident: Row, me: Me): [Action | false, Action | false] {
  const isOpen = incident.status === "open";
  return [
    isOpen &&
      !incident.acknowledged_at && {
        label: "Acknowledge",
        title: `Acknowledge ${incident.title}?`,
        intro: "This tells the others that somebody has seen it.",
        run: updating(incident, () => ({ acknowledge: true })),
      },
    isOpen &&
      me.person !== null &&
      me.person.id !== incident.assignee_id && {
        label: "Take it",
        title: `Take ${incident.title}?`,
        intro: `It is acknowledged, and assigned to you${incident.assignee ? ` in place of ${incident.assignee}` : ""}.`,
        run: updating(incident, () => ({ acknowledge: true, assignee: "me" })),
      },
  ];
}

export function splitting(id: number, alerts: number[]): Action {
  return {
    label: `Split off ${count(alerts.length, "alert")}`,
    title: `Move ${count(alerts.length, "alert")} to a new incident?`,
    intro: "If any of them still fires, the new incident is announced. You can undo this.",
    confirm: "Split",
    async run(_, key) {
      const request = { params: { path: { id } }, body: { alerts }, headers: once(key) };
      const done = await data(api.POST("/api/incidents/{id}/split", request));
      return { message: done.summary, changeId: done.change_id, path: hrefOf("incidents", done.id) };
    },
  };
}

export function incidentActions(kind: Kind, record: Whole, me: Me): (Action | false)[] {
  const incident: Row = { ...record.values, id: record.id };
  const [acknowledging, taking] = firstResponses(incident, me);
  return [
    acknowledging && { ...acknowledging, primary: true },
    taking,
    {
      label: "Assign",
      title: "Assign this incident",
      fields: [{ name: "assignee", type: "link", to: "people", hint: "Blank gives it to nobody." }],
      initial: { assignee: `${incident.assignee_id ?? ""}` },
      run: unlessChanged(
        onePerson("incidents", incident, "assignee", "Assignee"),
        updating(incident, ({ assignee }) => ({ assignee: assignee ? `id:${assignee}` : "nobody" })),
      ),
    },
    {
      label: "Severity",
      title: "Set the severity",
      confirm: "Save",
      fields: [{ name: "severity", type: "choice", choices: fieldOf(kind, "severity").choices, required: true }],
      initial: { severity: `${incident.severity ?? ""}` },
      run: unlessChanged(
        oneField("incidents", incident, "severity", "Severity"),
        updating(incident, ({ severity }) => ({ severity })),
      ),
    },
    {
      label: "Investigate",
      title: "Investigate it now?",
      intro: "This looks at every asset and service that has alerted, and changes nothing.",
      async run(_, key) {
        await api.POST("/api/incidents/{id}/investigate", { params: { path: { id: record.id } }, headers: once(key) });
        return { message: "The investigation has started." };
      },
    },
    { ...resolving(kind, record), primary: !acknowledging },
  ];
}
