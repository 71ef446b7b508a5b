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
import { count, moment, period } from "../ui/words";
import { Chart } from "./Chart";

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

export function Investigation({ id }: { id: string }) {
  const { data: found, error } = useInvestigation(id);
  useTitle("Investigation");
  const report = found?.report;
  const graph = report ? graphOfImpact(report.impact) : NOTHING;
  const premise = report ? `If the cause is ${report.impact.failed.map((node) => node.name).join(" and ")}` : undefined;
  return (
    <Split
      label="Report"
      graph={<GraphPanel graph={graph} premise={premise} empty="The likeliest cause's impact is drawn here." />}
    >
      <div className="space-y-3 overflow-y-auto p-4" tabIndex={0}>
        <h1 className="text-lg font-semibold break-words">
          {found ? `Alerting: ${found.alerting.map((node) => node.name).join(", ")}` : "Investigation"}
        </h1>
        <Problem error={error ?? found?.error} />
        {found && (
          <p className="text-soft text-xs" aria-live="polite">
            {found.phase && <Badge tone="accent">{PHASES[found.phase]}…</Badge>}
            {report && <Badge tone="accent">{report.method === "model" ? found.model : "No model"}</Badge>}{" "}
            {period(found.window.start, found.window.end)} · {dollars(found.cost.money_microdollars)} of{" "}
            {dollars(found.budget_microdollars)} · {count(found.cost.queries, "query", "queries")}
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
            <Section title="Likely causes">
              <p className="font-medium wrap-anywhere">{report.summary}</p>
              <ol className="space-y-2">
                {report.causes.map((cause, place) => (
                  <Cause key={cause.id} cause={cause} place={place + 1} />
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
              <ol className="list-decimal space-y-1 pl-5 break-words">
                {report.plan.steps.map((step, place) => (
                  <li key={place}>{step}</li>
                ))}
              </ol>
              <p className="text-soft text-xs">None of this has been done.</p>
            </Section>
            <Notes notes={[...report.handoffs, ...eachWorded(report.notes, report.note_parts)]} />
          </>
        )}
      </div>
    </Split>
  );
}

function Cause({ cause, place }: { cause: Schemas["Cause"]; place: number }) {
  return (
    <li>
      <details open={place === 1} className="break-words">
        <summary className="min-h-6 font-semibold">
          {!cause.tied && `${place}. `}
          {cause.node.name}{" "}
          <Badge tone={place === 1 && !cause.tied ? "bad" : "plain"}>score {cause.score.toFixed(2)}</Badge>{" "}
          {cause.tied && <Badge tone="warn">tied</Badge>}
        </summary>
        <div className="mt-1 space-y-1 pl-4">
          <p>{cause.statement}</p>
          <p className="text-soft">{cause.reason}</p>
          {cause.evidence.map((each) => (
            <p key={each.source + each.id} className="bg-sunken rounded px-2 py-1 text-xs">
              <span className="text-soft block">
                {moment(each.at)} · {each.source === "audit" ? "a change" : `${each.source} of ${each.where}`}
                {each.count! > 1 && ` · ${count(each.count!, "line")} like it`}
              </span>
              <span className="font-mono wrap-anywhere">{each.text}</span>
            </p>
          ))}
        </div>
      </details>
    </li>
  );
}
