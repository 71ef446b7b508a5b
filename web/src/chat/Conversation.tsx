import { useCallback, useEffect, useState } from "react";
import { type Schemas, useMe } from "../api/client";
import { onDemand } from "../ui/code";
import { Problem, Tick } from "../ui/parts";
import { store } from "../ui/store";
import { Composer } from "./Composer";
import { FileButton } from "./FileImport";
import { useMentions } from "./mentions";
import { isLive, isOfThisInventory, ModeBadge, modeOf, useMode } from "./modes";
import { currentRun, setScripted, useIsScripted } from "./panel";
import { Starters } from "./Starters";
import { subjectOnScreen } from "./subject";
import { callsOf, EMPTY, type Transcript } from "./transcript";
import type { Talk } from "./useConversation";
import { useFollowingScroll } from "./useFollowingScroll";

const RunView = onDemand("run", async () => (await import("./RunView")).RunView);

export interface Drawn {
  transcript?: Transcript;
  lit: number | null;
}

/** What the full view's graph is to show. */
export const drawn = store<Drawn>({ lit: null });

interface Props {
  talk: Talk;
  onFiles(files: File[]): void;
}

export function Conversation({ talk, onFiles }: Props) {
  const { runs, waiting, starting, error, send, stop } = talk;
  const [transcripts, setTranscripts] = useState<Record<string, Transcript>>({});
  const [pointed, setPointed] = useState<{ run: string; step: number | null }>();
  const [me, mode, runId] = [useMe(), useMode(useIsScripted()), currentRun.useValue()];
  const onProgress = useCallback((id: string, now: Transcript) => setTranscripts((all) => ({ ...all, [id]: now })), []);
  const [scroller, content] = useFollowingScroll(runs.length);
  const ofThisInventory = runs.filter((run) => isOfThisInventory(run, me));
  const mentions = useMentions(ofThisInventory.flatMap((run) => callsOf(transcripts[run.id] ?? EMPTY)));

  // Unticking holds for one record, so the next page's is offered again.
  const [subject, [unticked, setUnticked]] = [subjectOnScreen.useValue(), useState<unknown>()];
  const offered = isLive(mode) ? subject : null;
  const about = offered && offered !== unticked ? { kind: offered.kind, id: offered.id } : undefined;

  useEffect(() => void (runId && RunView.prefetch()), [runId]);

  const active = runs.findLast((run) => !run.finished_at && !transcripts[run.id]?.ending);
  const busy = Boolean(active) || waiting;
  const inGraph =
    runs.find((run) => run.id === pointed?.run) ??
    runs.findLast((run) => transcripts[run.id]?.items.some((item) => item.kind === "call"));
  const [transcript, lit] = [inGraph && transcripts[inGraph.id], pointed?.step ?? null];
  useEffect(() => drawn.set({ transcript, lit }), [transcript, lit]);

  function ask(request: Schemas["RunRequest"]) {
    setPointed(undefined);
    return send(request);
  }
  const starters = {
    mode,
    disabled: busy,
    onSend: (request: Schemas["RunRequest"]) => void ask(request).catch(() => {}),
  };
  return (
    <>
      <div ref={scroller} className="min-h-0 grow overflow-y-auto" tabIndex={0}>
        <div ref={content} className="space-y-7 p-4">
          {!runId && <Starters {...starters} />}
          {runs.map((run) => (
            <RunView
              key={run.id}
              {...{ run, onProgress }}
              mentions={ofThisInventory.includes(run) ? mentions : undefined}
              onLight={(step) => setPointed({ run: run.id, step })}
            />
          ))}
        </div>
      </div>
      <div className="space-y-1.5 border-t p-3">
        {runId && <Starters row {...starters} />}
        <Problem error={error} />
        {offered && (
          <Tick
            label={`About the ${offered.noun} ${offered.title}`}
            on={Boolean(about)}
            onChange={(on) => setUnticked(on ? undefined : offered)}
          />
        )}
        <Composer
          {...{ mode, busy }}
          running={Boolean(active) || starting}
          onScripted={me.visitor ? undefined : setScripted}
          onSend={(prompt) => ask({ prompt, about, mode: mode === "mock" ? "mock" : undefined })}
          onStop={stop}
        />
        <div className="flex items-center justify-between gap-2">
          <ModeBadge mode={active ? modeOf(active) : mode} />
          {me.mayWrite && <FileButton onFiles={onFiles} />}
        </div>
      </div>
    </>
  );
}
