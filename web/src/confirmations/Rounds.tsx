/** IT's side of asking people to confirm what they hold. */
import { useState } from "react";
import { Link } from "wouter";
import { callTool, useMe } from "../api/client";
import { type Action, ActionButton, ActionButtons, runTool } from "../forms/Action";
import type { FormField, Values } from "../forms/fields";
import { ExportDialog } from "../records/ExportDialog";
import { type Condition, is, listHref, useKinds } from "../records/kinds";
import { listRecords, useRecord } from "../records/queries";
import { Related } from "../records/Related";
import { PagedList } from "../ui/PagedList";
import { Notes, Page, Problem, StateBadge } from "../ui/parts";
import { count, figure, moment } from "../ui/words";

interface Report {
  id: number;
  summary: string;
  notes: string[];
  people: number;
  assets: number;
  unreached_people: { total: number };
}

interface Result {
  label: string;
  where: Condition[];
  columns: string[];
}

const UNANSWERED = is("answer", "no_answer");
const RESULTS: Record<string, Result> = {
  disputed: { label: "Disputed", where: [is("answer", "dispute")], columns: ["notes", "open_dispute", "resolution"] },
  silent: { label: "No answer", where: [UNANSWERED, is("message", "sent")], columns: ["email", "still_held"] },
  unreached: { label: "Not reached", where: [UNANSWERED, is("message", "sent", "ne")], columns: ["message"] },
  confirmed: { label: "Confirmed", where: [is("answer", "have")], columns: ["answered_at", "notes"] },
};
const AUDIENCES: Record<string, FormField[]> = {
  "a department": [{ name: "department", required: true, suggests: ["people", "department"] }],
  "one person": [{ name: "person", type: "link", to: "people", required: true }],
  everyone: [],
};

function asked({ who, department, person, name }: Values) {
  const audience =
    who === "everyone" ? { everyone: true } : who === "one person" ? { people: [`id:${person}`] } : { department };
  return { action: "ask", round: name, ...audience };
}

const asking: Action = {
  label: "Ask people",
  title: "Ask people to confirm what they hold",
  confirm: "Ask them",
  primary: true,
  initial: { who: "a department" },
  fields: ({ who }) => [
    { name: "who", type: "choice", choices: Object.keys(AUDIENCES), required: true },
    ...(AUDIENCES[who!] ?? []),
    { name: "name", hint: "Of the round. Those who are asked can read it." },
  ],
  async preview(values) {
    const { data } = await callTool<Report>("ask_holders", asked(values), undefined, true);
    const unreached = data.unreached_people.total;
    return (
      <section aria-label="Preview" className="space-y-2">
        <p className="font-medium">
          This asks {count(data.people, "person", "people")} about {count(data.assets, "asset")}.{" "}
          {unreached > 0 && `No message can be sent to ${figure(unreached)} of them.`}
        </p>
        <Notes notes={data.notes} />
      </section>
    );
  },
  run: runTool<Report>("ask_holders", asked, ({ id, summary }) => ({ message: summary, path: `/confirmations/${id}` })),
};

function roundActions(id: string): Action[] {
  const doing = (action: string) =>
    runTool<Report>(
      "ask_holders",
      () => ({ action, round: `id:${id}` }),
      ({ summary }) => summary,
    );
  return [
    {
      label: "Close the round",
      title: "Close this round?",
      intro: "Its answers then stay as they are. What nobody has answered stays “no answer”, and no asset is changed.",
      run: doing("close"),
    },
    {
      label: "Remind",
      title: "Remind those who have not answered?",
      intro: "Each gets one message. A round can send one reminder a day.",
      primary: true,
      run: doing("remind"),
    },
  ];
}

export function Rounds() {
  const actions = (
    <>
      <Link className="button" href={listHref("terms")}>
        Terms
      </Link>
      <Link className="button" href={listHref("checkouts", [is("awaits_acceptance", true)])}>
        Loans not accepted
      </Link>
      <Link className="button" href={listHref("confirmations", [is("open_dispute", true)])}>
        Open disputes
      </Link>
      {useMe().mayWrite && <ActionButton action={asking} />}
    </>
  );
  const fields = ["name", "status", ...Object.keys(RESULTS)];
  return (
    <Page title="Confirmations" actions={actions}>
      <PagedList
        of="rounds"
        none="Nobody has been asked yet. A round asks people, wherever they work, whether they still have their things."
        load={(page) => listRecords("confirmation_rounds", { ...page, sort: "-id", fields })}
      >
        {(rows) =>
          rows.map((row) => (
            <Link
              key={`${row.id}`}
              href={`/confirmations/${row.id}`}
              className="card hover:border-accent block p-3 wrap-anywhere"
            >
              {row.name} <StateBadge state={`${row.status}`} />
              <span className="text-soft block text-xs">
                {Object.entries(RESULTS)
                  .map(([result, { label }]) => `${label}: ${figure(Number(row[result]))}`)
                  .join(" · ")}
              </span>
            </Link>
          ))
        }
      </PagedList>
    </Page>
  );
}

export function Round({ id }: { id: string }) {
  const [me, kind] = [useMe(), useKinds().confirmations!];
  const { data: record, error } = useRecord("confirmation_rounds", id);
  const [chosen, setChosen] = useState<string>();
  const [isExporting, setExporting] = useState(false);
  if (!record)
    return (
      <Page title="Confirmation round">
        <Problem error={error} />
      </Page>
    );
  const round = record.values;
  const own = is("round_id", record.id);
  const results = Object.keys(RESULTS);
  const shown = chosen ?? results.find((result) => round[result]) ?? "disputed";
  const { label, where, columns } = RESULTS[shown]!;
  const times = Object.entries({
    Started: round.asked_at,
    "Last reminded": round.reminded_at,
    Closed: round.closed_at,
  });
  const actions = (
    <>
      <button className="button" onClick={() => setExporting(true)}>
        Export
      </button>
      {round.status === "open" && me.mayWrite && <ActionButtons actions={roundActions(id)} />}
    </>
  );
  return (
    <Page title={`${round.name}`} beside={<StateBadge state={`${round.status}`} />} actions={actions}>
      <p className="text-soft wrap-anywhere">
        {round.scope} {times.map(([what, at]) => (at ? `${what} ${moment(`${at}`)}. ` : ""))}
      </p>
      <div className="grid grid-cols-4 gap-2">
        {results.map((result) => (
          <button
            key={result}
            className="card aria-pressed:border-accent p-2 text-xs"
            aria-pressed={shown === result}
            onClick={() => setChosen(result)}
          >
            <span className="block text-xl font-semibold tabular-nums">{figure(Number(round[result]))}</span>{" "}
            {RESULTS[result]!.label}
          </button>
        ))}
      </div>
      <Related
        key={shown}
        title={label}
        kind={kind}
        where={[own, ...where]}
        columns={["person_name", "asset", "asset_name", ...columns]}
        none="None."
      />
      {isExporting && (
        <ExportDialog
          kind={kind}
          total={results.reduce((sum, result) => sum + Number(round[result]), 0)}
          question={{ where: [own] }}
          onClose={() => setExporting(false)}
        />
      )}
    </Page>
  );
}
