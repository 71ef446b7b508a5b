import { useMutation } from "@tanstack/react-query";
import { lazy, Suspense, useEffect } from "react";
import { Link } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { ChangeList, Problem } from "../ui/parts";
import { ModeBadge, modeOf } from "./modes";
import { ProposalCard } from "./ProposalCard";
import { ToolCard } from "./ToolCard";
import type { Ending, Transcript } from "./transcript";
import { useTranscript } from "./useTranscript";

const Answer = lazy(() => import("./Answer"));

const WHAT_IS_REAL = {
  replay:
    "The tool results are real, recorded on the demo inventory. The prose is a template, the timings are estimates, and nothing was changed.",
  mock: "The tools really ran. The prose is a template.",
  live: "",
};

interface Props {
  run: Schemas["RunDetail"];
  onProgress(id: string, transcript: Transcript): void;
  onLight(step: number | null): void;
}

export function RunView({ run, onProgress, onLight }: Props) {
  const { transcript, question, connected, failure, resume } = useTranscript(run);
  const { items, error, ending } = transcript;
  useEffect(() => onProgress(run.id, transcript), [onProgress, run.id, transcript]);

  return (
    <article className="space-y-2.5" aria-label={run.prompt} aria-busy={!ending && !question}>
      <p className="bg-accent-wash ml-auto w-fit max-w-[90%] rounded-lg px-3 py-2 break-words whitespace-pre-wrap">
        {run.prompt}
      </p>
      <ModeBadge mode={modeOf(run)} />
      {items.map((item, place) =>
        item.kind === "call" ? (
          <ToolCard
            key={place}
            call={item}
            waiting={Boolean(question)}
            onLight={(lit) => onLight(lit ? item.step : null)}
          />
        ) : item.kind === "text" ? (
          <Suspense key={place}>
            <Answer text={item.text} />
          </Suspense>
        ) : (
          <details key={place} className="text-soft group text-xs">
            <summary className="truncate py-1 group-open:whitespace-pre-wrap">{item.text}</summary>
          </details>
        ),
      )}
      {question && <ProposalCard key={question.id} proposal={question} onAnswered={resume} />}
      <Problem error={error ?? failure} />
      {ending ? (
        <Footer run={run} ending={ending} />
      ) : (
        !question &&
        !failure && (
          <p className="text-soft text-xs" role="status">
            {connected ? "Working…" : "The connection dropped. Resuming…"}
          </p>
        )
      )}
    </article>
  );
}

function Footer({ run, ending }: { run: Schemas["RunDetail"]; ending: Ending }) {
  const undo = useMutation({
    mutationFn: () => data(api.POST("/api/agent/runs/{id}/undo", { params: { path: { id: run.id } } })),
  });
  const undone = undo.isSuccess || (run.writes > 0 && run.writes_undone === run.writes);
  return (
    <footer className="text-soft space-y-2 text-xs">
      {WHAT_IS_REAL[run.mode] && <p>{WHAT_IS_REAL[run.mode]}</p>}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="first-letter:uppercase">{ending.status.replace("_", " ")}</span>
        <span>{((ending.duration_ms ?? 0) / 1000).toFixed(1)} s</span>
        {run.mode === "live" && <span>${ending.cost_usd.toFixed(4)}</span>}
        <Link className="link py-1" href={`/runs/${run.id}`}>
          Link
        </Link>
        {undone && <span className="text-good font-medium">Its changes are undone</span>}
        {ending.writes > 0 && !undone && (
          <button className="button text-ink" disabled={undo.isPending} onClick={() => undo.mutate()}>
            Undo
          </button>
        )}
      </div>
      {undo.data && <ChangeList changes={undo.data.changes} total={undo.data.total_changes} />}
      <Problem error={undo.error} />
    </footer>
  );
}
