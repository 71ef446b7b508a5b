import { type ReactNode, useCallback, useEffect, useState } from "react";
import { type Schemas, useMe } from "../api/client";
import { onDemand } from "../ui/code";
import { Problem, Tick } from "../ui/parts";
import { Composer } from "./Composer";
import { isLive, ModeBadge, modeOf, useMode } from "./modes";
import { requestToSend } from "./panel";
import { Starters } from "./Starters";
import type { Transcript } from "./transcript";
import { useConversation } from "./useConversation";
import { useFollowingScroll } from "./useFollowingScroll";

const RunView = onDemand("run", async () => (await import("./RunView")).RunView);

export interface Drawn {
  transcript?: Transcript;
  lit: number | null;
}

interface Props {
  runId?: string;
  /** The record on the page beside it, which a prompt may call "it". */
  subject?: string;
  buttons: ReactNode;
  onStarted(runId: string): void;
  onDrawn?(drawn: Drawn): void;
}

export function Conversation({ runId, subject, buttons, onStarted, onDrawn }: Props) {
  const { runs, waiting, starting, error, send, stop } = useConversation(runId, onStarted);
  const [transcripts, setTranscripts] = useState<Record<string, Transcript>>({});
  const [pointed, setPointed] = useState<{ run: string; step: number | null }>();
  const [scripted, setScripted] = useState(false);
  const [aboutSubject, setAboutSubject] = useState(true);
  const [me, mode] = [useMe(), useMode(scripted)];
  const onProgress = useCallback((id: string, now: Transcript) => setTranscripts((all) => ({ ...all, [id]: now })), []);
  const [scroller, content] = useFollowingScroll(runs.length);

  useEffect(() => void (runId && RunView.prefetch()), [runId]);

  const active = runs.findLast((run) => !run.finished_at && !transcripts[run.id]?.ending);
  const busy = Boolean(active) || waiting;
  const drawn =
    runs.find((run) => run.id === pointed?.run) ??
    runs.findLast((run) => transcripts[run.id]?.items.some((item) => item.kind === "call"));
  const [transcript, lit] = [drawn && transcripts[drawn.id], pointed?.step ?? null];
  useEffect(() => onDrawn?.({ transcript, lit }), [onDrawn, transcript, lit]);

  function ask(request: Schemas["RunRequest"]) {
    setPointed(undefined);
    return send(request);
  }
  const wanted = requestToSend.useValue();
  useEffect(() => {
    if (!wanted || busy || !requestToSend.get()) return;
    requestToSend.set(undefined);
    send(wanted).catch(() => {});
  });
  const starters = {
    mode,
    disabled: busy,
    onSend: (request: Schemas["RunRequest"]) => void ask(request).catch(() => {}),
  };
  const about = isLive(mode) && subject;
  return (
    <>
      <div className="small-buttons flex h-11 shrink-0 items-center gap-1.5 border-b px-4">
        <div className="grow">
          <ModeBadge mode={active ? modeOf(active) : mode} />
        </div>
        {buttons}
      </div>
      <div ref={scroller} className="min-h-0 grow overflow-y-auto" tabIndex={0}>
        <div ref={content} className="space-y-7 p-4">
          {!runId && <Starters {...starters} />}
          {runs.map((run) => (
            <RunView
              key={run.id}
              run={run}
              onProgress={onProgress}
              onLight={(step) => setPointed({ run: run.id, step })}
            />
          ))}
        </div>
      </div>
      <div className="space-y-1.5 border-t p-3">
        {runId && <Starters row {...starters} />}
        <Problem error={error} />
        {about && <Tick label={`About ${about}`} on={aboutSubject} onChange={setAboutSubject} />}
        <Composer
          {...{ mode, busy }}
          running={Boolean(active) || starting}
          onScripted={me.visitor ? undefined : setScripted}
          onSend={(typed) =>
            ask({
              prompt: about && aboutSubject ? `${typed}\n\n(I am looking at ${about}.)` : typed,
              mode: mode === "mock" ? "mock" : undefined,
            })
          }
          onStop={stop}
        />
      </div>
    </>
  );
}
