import { api, type Bounded, data, type Schemas, useMe } from "../api/client";
import { useSources } from "../api/waiting";
import { type Action, ActionButton, ActionButtons } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import { Conflicts, ReportView } from "../importing/ImportReport";
import { Blank, Problem, Section } from "../ui/parts";
import { worded } from "../ui/sentences";
import { count, moment } from "../ui/words";
import { changedFrom } from "./editing";
import { finished } from "./Jobs";

type Source = Schemas["SourceInfo"];

const TYPES = { netbox: "NetBox", "snipe-it": "Snipe-IT", jamf: "Jamf Pro", intune: "Intune", aws: "AWS" };

const ADDRESS: FormField = { name: "url", label: "Address", required: true };
const CLIENT: FormField = { name: "client_id", label: "Client ID", required: true };
const SECRET: FormField = { name: "secret", label: "Token or secret", type: "secret" };
const EVERY: FormField = { name: "every", label: "Sync every", hint: "Such as 6h or 1d. Blank for only when asked." };
const NEEDS: Record<Source["type"], FormField[]> = {
  netbox: [ADDRESS, SECRET],
  "snipe-it": [ADDRESS, SECRET],
  jamf: [ADDRESS, CLIENT, SECRET],
  intune: [{ name: "tenant", required: true }, CLIENT, SECRET],
  aws: [{ name: "regions", required: true, hint: "Such as eu-west-1, us-east-1." }],
};
const WINNERS: Record<string, "source" | "inventory"> = {
  "take the source's": "source",
  "keep ours for good": "inventory",
};

function fieldsOfNew({ type }: Values): FormField[] {
  return [
    { name: "name", required: true, hint: "Letters, digits and dashes." },
    { name: "type", type: "choice", choices: Object.keys(TYPES), labels: TYPES, required: true },
    ...NEEDS[type as Source["type"]],
    EVERY,
  ];
}

function asSent({ regions, ...values }: Values) {
  const texts = Object.entries(values).map(([name, text]) => [name, text.trim() || null]);
  return { ...Object.fromEntries(texts), ...(regions && { regions: regions.split(/[\s,;]+/).filter(Boolean) }) };
}

const creating: Action = {
  label: "Add",
  title: "New source",
  initial: { type: "netbox" },
  fields: fieldsOfNew,
  async run(values) {
    const shown = Object.fromEntries(fieldsOfNew(values).map(({ name }) => [name, values[name] ?? ""]));
    await api.POST("/api/sources", { body: { ...asSent(shown), replace: false } });
    return { message: "The source was added. Sync it to see what it would bring." };
  },
};

/** In its largest whole unit. */
function interval(seconds: number): [number, string] {
  if (seconds % 86_400 === 0) return [seconds / 86_400, "day"];
  return seconds % 3600 === 0 ? [seconds / 3600, "hour"] : [seconds / 60, "minute"];
}

function editing({ name, type, url, settings, every_seconds }: Source): Action {
  const [number, unit] = interval(every_seconds ?? 0);
  const initial: Values = {
    ...Object.fromEntries(Object.entries(settings).map(([each, value]) => [each, [value].flat().join(", ")])),
    url: url ?? "",
    every: number ? `${number}${unit[0]}` : "",
  };
  function adapted(field: FormField, values: Values): FormField {
    if (field.name === "tenant") return { ...field, required: !settings.token_url };
    if (field !== SECRET) return field;
    return values.url === initial.url
      ? { ...field, hint: "Leave it blank to keep the stored one." }
      : { ...field, hint: "Give it again. The stored one is not sent to a new address." };
  }
  return {
    label: "Edit",
    title: `Edit the source ${name}`,
    confirm: "Save",
    initial,
    fields: (values) => [...NEEDS[type].map((field) => adapted(field, values)), EVERY],
    async run(values) {
      await api.PATCH("/api/sources/{name}", {
        params: { path: { name } },
        body: asSent(changedFrom(initial, values)),
      });
      return { message: "Saved." };
    },
  };
}

function syncing({ name, conflicts }: Source): Action {
  let plan: string | null | undefined;
  async function sync(body: Schemas["SyncRequest"]) {
    const job = await data(api.POST("/api/sources/{name}/sync", { params: { path: { name } }, body }));
    return (await finished(job)) as Schemas["ImportReport"];
  }
  return {
    label: "Sync",
    title: `Sync ${name}`,
    intro: "Reading the source can take a few minutes.",
    fields: conflicts.total
      ? [{ name: "conflicts", type: "choice", choices: Object.keys(WINNERS), hint: "Blank leaves them open." }]
      : [],
    async preview(values) {
      const report = await sync({ dry_run: true, resolve: WINNERS[values.conflicts ?? ""] });
      plan = report.plan;
      return (
        <div className="@container space-y-3">
          <ReportView report={report} />
        </div>
      );
    },
    async run(values) {
      const { change_id } = await sync({ confirm: plan, resolve: WINNERS[values.conflicts ?? ""] });
      return { message: change_id ? "Synced." : "Nothing had changed.", changeId: change_id };
    },
  };
}

const removing = ({ name }: Source): Action => ({
  label: "Remove",
  title: `Remove the source ${name}?`,
  intro: "The records that it brought stay.",
  run: () =>
    api
      .DELETE("/api/sources/{name}", { params: { path: { name } } })
      .then(() => ({ message: "The source was removed." })),
});

export function Sources() {
  const [me, { data: sources, error }] = [useMe(), useSources()];
  return (
    <Section title="Live sources" actions={me.isAdmin && <ActionButton action={creating} />}>
      <Problem error={error} />
      {sources?.length === 0 && <Blank>There are none. An admin can add NetBox, Snipe-IT, Intune, Jamf or AWS.</Blank>}
      <ul className="divide-line/60 divide-y">
        {sources?.map((source) => (
          <li key={source.name} className="space-y-2 py-2">
            <div className="small-buttons flex flex-wrap items-center gap-1.5">
              <p className="min-w-64 grow basis-0 wrap-anywhere">
                <strong className="font-medium">{source.name}</strong>, {TYPES[source.type]}
                {source.url && ` at ${source.url}`}
                <span className="text-soft block text-xs">
                  {source.synced_at ? `Last synced on ${moment(source.synced_at)}` : "Never synced"} ·{" "}
                  {source.every_seconds
                    ? `every ${count(...interval(source.every_seconds)).replace(/^1 /, "")}`
                    : "only when asked"}
                </span>
              </p>
              <ActionButtons
                actions={[
                  me.mayWrite && syncing(source),
                  me.isAdmin && editing(source),
                  me.isAdmin && removing(source),
                ]}
              />
            </div>
            <Problem error={source.failure ? { message: worded(source.failure, source.failure_parts) } : null} />
            <Conflicts conflicts={source.conflicts as Bounded<Schemas["Conflict"]>} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
