import { useEffect } from "react";
import { Link } from "wouter";
import { api, type Schemas, useMe } from "../api/client";
import { orAsJob, outcome } from "../api/jobs";
import { useWrite } from "../api/useWrite";
import { unlessUndone } from "../history/Undo";
import { hrefOf, titleOf, useKinds } from "../records/kinds";
import { useRecord } from "../records/queries";
import { ChangeList, Problem } from "../ui/parts";
import { messageOf } from "../ui/sentences";
import { count, duration, spaced } from "../ui/words";
import type { Mentions } from "./mentions";
import { ModeBadge, modeOf } from "./modes";
import { ProposalCard } from "./ProposalCard";
import { Prose } from "./Prose";
import { ToolCard } from "./ToolCard";
import { type Ending, type Transcript, wasHeldBack } from "./transcript";
import { Unsupported } from "./Unsupported";
import type { Run } from "./useConversation";
import { useTranscript } from "./useTranscript";

const WHAT_IS_REAL = {
  replay:
    "The tool results are real, recorded on the demo inventory. The prose is a template, the timings are estimates, and nothing was changed.",
  mock: "The tools really ran. The prose is a template.",
  live: "",
};

const ENDINGS: Record<string, string> = { max_iterations: "It ran out of steps", cancelled: "Stopped" };

interface Props {
  run: Run;
  /** Left out where the run is not to lead to records. */
  mentions?: Mentions;
  onProgress(id: string, transcript: Transcript): void;
  onLight(step: number | null): void;
}

export function RunView({ run, mentions, onProgress, onLight }: Props) {
  const { transcript, question, connected, failure, resume } = useTranscript(run);
  const { items, error, ending } = transcript;
  useEffect(() => onProgress(run.id, transcript), [onProgress, run.id, transcript]);

  return (
    <article className="space-y-2.5" aria-label={run.prompt} aria-busy={!ending && !question}>
      <p className="bg-accent-wash ml-auto w-fit max-w-[90%] rounded-lg px-3 py-2 break-words whitespace-pre-wrap">
        {run.prompt}
      </p>
      {run.about && <About {...run.about} />}
      <ModeBadge mode={modeOf(run)} />
      {items.map((item, place) =>
        wasHeldBack(item) ? (
          !wasHeldBack(items[place - 1]) && <HeldBack key={place} from={items.slice(place)} />
        ) : item.kind === "call" ? (
          <ToolCard
            key={place}
            call={item}
            offersTable={Boolean(mentions)}
            waiting={Boolean(question)}
            onLight={(lit) => onLight(lit ? item.step : null)}
          />
        ) : item.kind === "text" ? (
          <Prose key={place} text={item.text} mentions={mentions} />
        ) : (
          <details key={place} className="text-soft group text-xs">
            <summary className="truncate py-1 group-open:whitespace-pre-wrap">{item.text}</summary>
          </details>
        ),
      )}
      <Unsupported cited={ending?.unsupported} />
      {question && <ProposalCard key={question.id} given={question} onAnswered={resume} />}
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

function About({ kind: name, id }: Schemas["RunSubject"]) {
  const [kind, { data: record, error }] = [useKinds()[name], useRecord(name, `id:${id}`)];
  if (!kind || !(record || error)) return null;
  return (
    <p className="text-soft text-right text-xs wrap-anywhere">
      About the {kind.noun}{" "}
      {record ? (
        <Link className="link" href={hrefOf(name, record.id)}>
          {titleOf(kind, record.values)}
        </Link>
      ) : (
        "that was open, which cannot be shown now"
      )}
    </p>
  );
}

function HeldBack({ from }: { from: Transcript["items"] }) {
  const end = from.findIndex((item) => !wasHeldBack(item));
  const error = from[0]?.kind === "call" ? from[0].output?.error : undefined;
  const denied = error?.code === "approval_denied";
  return (
    <p className="card text-soft px-3 py-2 wrap-anywhere">
      {count(end < 0 ? from.length : end, "step was", "steps were")} {denied ? "denied" : "not run"}, and changed
      nothing.
      {denied && <span className="text-ink block">{messageOf(error)}</span>}
    </p>
  );
}

function Footer({ run, ending }: { run: Run; ending: Ending }) {
  const [me, params] = [useMe(), { path: { id: run.id } }];
  const undo = useWrite((_: void, key) =>
    unlessUndone(outcome<Schemas["Undone"]>(api.POST("/api/agent/runs/{id}/undo", { params, headers: orAsJob(key) }))),
  );
  const undone = undo.isSuccess || (run.writes > 0 && run.writes_undone === run.writes);
  return (
    <footer className="text-soft space-y-2 text-xs">
      {WHAT_IS_REAL[run.mode] && <p>{WHAT_IS_REAL[run.mode]}</p>}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="first-letter:uppercase">{ENDINGS[ending.status] ?? spaced(ending.status)}</span>
        <span>{duration(ending.duration_ms ?? 0)}</span>
        {run.mode === "live" && <span>{ending.cost_usd.toFixed(4)} USD</span>}
        {undone && <span className="text-good font-medium">Its changes are undone</span>}
        {!undone && run.writes_undone > 0 && (
          <span>
            {run.writes_undone} of its {run.writes} changes are undone
          </span>
        )}
        {ending.writes > 0 && !undone && me.mayWrite && (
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
