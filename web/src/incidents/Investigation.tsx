import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { GraphPanel } from "../graph/GraphPanel";
import { graphOfImpact } from "../graph/impact";
import { NOTHING } from "../graph/model";
import { hrefOf } from "../records/kinds";
import { Badge, Notes, Problem, Section, useTitle } from "../ui/parts";
import { eachWorded } from "../ui/sentences";
import { Split } from "../ui/Split";
import { count, moment, period, spaced } from "../ui/words";
import { Chart } from "./Chart";
import { Cited } from "./Cited";

const PHASES = {
  FRAME: "Choosing suspects",
  QUALIFY: "Choosing suspects",
  GENERATE: "Reading the evidence",
  RANK: "Ranking",
  EXECUTE: "Writing the plan",
};

const dollars = (microdollars: number) => `$${(microdollars / 1e6).toFixed(microdollars % 1e4 ? 4 : 2)}`;

export const useInvestigation = (id?: string) =>
  useQuery({
    queryKey: ["investigation", id],
    queryFn: () => data(api.GET("/api/investigations/{id}", { params: { path: { id: id! } } })),
    enabled: Boolean(id),
    refetchInterval: ({ state }) => state.data?.status === "running" && 700,
  });

type Report = NonNullable<NonNullable<ReturnType<typeof useInvestigation>["data"]>["report"]>;

export function Investigation({ id }: { id: string }) {
  const { data: found, error } = useInvestigation(id);
  useTitle("Investigation");
  const report = found?.report;
  // With nothing found, the causes are only in the graph's order, and all that follows from them is unfounded.
  const blamed = report && report.verdict !== "nothing_found";
  const graph = blamed ? graphOfImpact(report.impact) : NOTHING;
  const failed = report?.impact.failed.map((node) => node.name).join(" and ");
  const premise = report?.verdict === "clear" ? `If the cause is ${failed}` : `A guess. If it is ${failed}`;
  const empty = report ? "No cause was found, so no impact is drawn." : "The likeliest cause's impact is drawn here.";
  return (
    <Split label="Report" graph={<GraphPanel graph={graph} premise={blamed ? premise : undefined} empty={empty} />}>
      <div className="space-y-3 overflow-y-auto p-4" tabIndex={0}>
        <h1 className="text-lg font-semibold break-words">
          {found ? `Alerting: ${found.alerting.map((node) => node.name).join(", ")}` : "Investigation"}
        </h1>
        <Problem error={error ?? found?.error} />
        {found && (
          <p className="text-soft text-xs" aria-live="polite">
            {found.phase && <Badge tone="accent">{PHASES[found.phase]}…</Badge>}
            {report && <Badge tone="accent">{report.method === "model" ? found.model : "No model"}</Badge>}{" "}
            {period(found.window.start, found.window.end)}
            {found.cost.money_microdollars > 0 &&
              ` · ${dollars(found.cost.money_microdollars)} of ${dollars(found.budget_microdollars)}`}
            {found.cost.queries > 0 && ` · ${count(found.cost.queries, "query", "queries")}`}
          </p>
        )}
        {Boolean(found?.healthy.length) && <p>Marked healthy: {found!.healthy.map((node) => node.name).join(", ")}.</p>}
        {found?.incident_id && (
          <Link className="link block" href={hrefOf("incidents", found.incident_id)}>
            Its incident
          </Link>
        )}
        {report && (
          <>
            <Verdict report={report} />
            {blamed && <Causes report={report} />}
            <Notes notes={[...report.handoffs, ...eachWorded(report.notes, report.note_parts)]} />
            <Link className="link block min-h-6" href={`/investigate?again=${id}`}>
              Investigate again, with traces, logs or metrics from a file
            </Link>
          </>
        )}
      </div>
    </Split>
  );
}

function Verdict({ report: { verdict, summary, next_checks: checks } }: { report: Report }) {
  return (
    <>
      <Section title="Verdict">
        <p className="font-medium wrap-anywhere">
          <Badge tone={verdict === "clear" ? "good" : "warn"}>{verdict ? spaced(verdict) : "none recorded"}</Badge>{" "}
          {summary}
        </p>
      </Section>
      {verdict !== "clear" && Boolean(checks?.length) && (
        <Section title="What would settle it">
          <Steps steps={checks!} />
        </Section>
      )}
    </>
  );
}

function Causes({ report }: { report: Report }) {
  const isClear = report.verdict === "clear";
  return (
    <>
      <Section title={isClear ? "Likely causes" : "Guesses at the cause"}>
        <ol className="space-y-2">
          {report.causes.map((cause, place) => (
            <Cause key={cause.id} cause={cause} place={place + 1} isBlamed={isClear && place === 0} />
          ))}
        </ol>
      </Section>
      {Boolean(report.charts?.length) && (
        <Section title="Metrics">
          {report.charts!.map((chart) => (
            <Chart key={chart.id} chart={chart} />
          ))}
        </Section>
      )}
      <Section title="Proposed plan">
        {!isClear && <p className="font-medium wrap-anywhere">If it is {report.causes[0]!.node.name}:</p>}
        <Steps steps={report.plan.steps} />
        <p className="text-soft text-xs">None of this has been done.</p>
      </Section>
    </>
  );
}

const Steps = ({ steps }: { steps: string[] }) => (
  <ol className="list-decimal space-y-1 pl-5 break-words">
    {steps.map((step, place) => (
      <li key={place}>{step}</li>
    ))}
  </ol>
);

function Cause({ cause, place, isBlamed }: { cause: Schemas["Cause"]; place: number; isBlamed: boolean }) {
  return (
    <li>
      <details open={place === 1} className="break-words">
        <summary className="min-h-6 font-semibold">
          {!cause.tied && `${place}. `}
          {cause.node.name} <Badge tone={isBlamed ? "bad" : "plain"}>score {cause.score.toFixed(2)}</Badge>{" "}
          {cause.tied && <Badge tone="warn">tied</Badge>}
        </summary>
        <div className="mt-1 space-y-1 pl-4">
          <p>{cause.statement}</p>
          <p className="text-soft">{cause.reason}</p>
          {cause.evidence.map((each, number) => (
            <p key={number} className="bg-sunken rounded px-2 py-1 text-xs">
              <span className="text-soft block">
                {moment(each.at)} · {each.source === "audit" ? "a change" : `${each.source} of ${each.where}`}
                {each.count! > 1 && ` · ${count(each.count!, each.source === "trace" ? "span" : "line")} like it`}
                {each.source === "trace" && (
                  <>
                    {" · id "}
                    <span className="font-mono wrap-anywhere select-all">{each.id}</span>
                  </>
                )}
              </span>
              {each.source === "log" ? (
                <span className="font-mono wrap-anywhere">{each.text}</span>
              ) : (
                <span className="wrap-anywhere">
                  {each.source === "audit" ? <Cited text={each.text} /> : each.text}
                </span>
              )}
            </p>
          ))}
        </div>
      </details>
    </li>
  );
}
