import { api, type Bounded, data, type Schemas, useMe } from "../api/client";
import { useSources } from "../api/waiting";
import { type Action, ActionButton, ActionButtons, filled } from "../forms/Action";
import type { FormField } from "../forms/fields";
import { Conflicts, ReportView } from "../importing/ImportReport";
import { Blank, Problem, Section } from "../ui/parts";
import { worded } from "../ui/sentences";
import { duration, moment } from "../ui/words";
import { finished } from "./Jobs";

type Source = Schemas["SourceInfo"];

const ADDRESS: FormField = { name: "url", label: "Address", required: true };
const CLIENT: FormField = { name: "client_id", label: "Client ID", required: true };
const SECRET: FormField = { name: "secret", label: "Token or secret", type: "secret" };
const NEEDS: Record<string, FormField[]> = {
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

const fieldsFor = (type = ""): FormField[] => [
  { name: "name", required: true },
  { name: "type", type: "choice", choices: Object.keys(NEEDS), required: true },
  ...(NEEDS[type] ?? []),
  { name: "every", label: "Sync every", hint: "Such as 6h or 1d. Blank for only when asked." },
];

const creating: Action = {
  label: "Add",
  title: "New source",
  initial: { type: "netbox" },
  fields: ({ type }) => fieldsFor(type),
  async run(values) {
    const { regions, ...rest } = filled(
      Object.fromEntries(fieldsFor(values.type).map(({ name }) => [name, values[name] ?? ""])),
    );
    await api.POST("/api/sources", {
      body: { ...rest, regions: regions?.match(/[\w-]+/g) ?? [] } as never,
    });
    return { message: "The source was added. Sync it to see what it would bring." };
  },
};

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
      return <ReportView report={report} />;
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
              <p className="min-w-48 grow basis-0 wrap-anywhere">
                <strong className="font-medium">{source.name}</strong>, {source.type} {source.url}
                <span className="text-soft block text-xs">
                  {source.synced_at ? `Last synced on ${moment(source.synced_at)}` : "Never synced"} ·{" "}
                  {source.every_seconds ? `every ${duration(source.every_seconds * 1000)}` : "only when asked"}
                </span>
              </p>
              <ActionButtons actions={[me.mayWrite && syncing(source), me.isAdmin && removing(source)]} />
            </div>
            <Problem error={source.failure ? { message: worded(source.failure, source.failure_parts) } : null} />
            <Conflicts conflicts={source.conflicts as Bounded<Schemas["Conflict"]>} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
