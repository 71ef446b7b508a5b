import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { type Schemas, useMe } from "../api/client";
import { useSecret } from "../api/secrets";
import { Composer } from "../chat/Composer";
import { type Mode, ModeBadge, modeOf } from "../chat/modes";
import { RunView } from "../chat/RunView";
import { StarterCards, StarterChips, useReplays } from "../chat/Starters";
import { callsOf, type Transcript } from "../chat/transcript";
import { useConversation } from "../chat/useConversation";
import { graphOfCalls } from "../graph/calls";
import { GraphPanel } from "../graph/GraphPanel";
import { Problem } from "../ui/parts";
import { Split } from "../ui/Split";

export function Chat({ runId }: { runId?: string }) {
  const { runs, start, stop, error } = useConversation(runId);
  const [transcripts, setTranscripts] = useState<Record<string, Transcript>>({});
  const [pointed, setPointed] = useState<{ run: string; step: number | null }>();
  const [scripted, setScripted] = useState(false);
  const [me, key, replays] = [useMe(), useSecret("anthropic-key"), useReplays()];
  const onProgress = useCallback((id: string, now: Transcript) => setTranscripts((all) => ({ ...all, [id]: now })), []);
  const [scroller, content] = useFollowingScroll(runs.length);

  const mode: Mode = key ? "caller" : me?.has_model && !me.visitor ? "server" : scripted ? "mock" : "replay";
  const active = runs.findLast((run) => !run.finished_at && !transcripts[run.id]?.ending);
  const busy = Boolean(active) || start.isPending;
  const drawn =
    runs.find((run) => run.id === pointed?.run) ??
    runs.findLast((run) => transcripts[run.id]?.items.some((item) => item.kind === "call"));
  const transcript = drawn && transcripts[drawn.id];
  const graph = useMemo(() => graphOfCalls(transcript ? callsOf(transcript) : []), [transcript]);

  function send(request: Schemas["RunRequest"]) {
    setPointed(undefined);
    return start.mutateAsync(request);
  }
  const play = (replay: Schemas["ReplayInfo"]) => void send({ mode: "replay", replay: replay.slug }).catch(() => {});

  return (
    <Split
      label="Chat"
      graph={
        <GraphPanel
          graph={graph}
          lit={pointed?.step ?? null}
          empty="What a run looks at is drawn here: the failure and what it takes down, or the assets that a call touches."
        />
      }
    >
      <div className="flex h-11 shrink-0 items-center justify-between border-b px-4">
        <h1 className="sr-only">Chat</h1>
        <div>{me && <ModeBadge mode={active ? modeOf(active) : mode} />}</div>
        {runId && (
          <Link href="/" className="button min-h-7 text-xs">
            New chat
          </Link>
        )}
      </div>
      <div ref={scroller} className="min-h-0 grow overflow-y-auto">
        <div ref={content} className="space-y-7 p-4">
          {!runId && replays && <StarterCards replays={replays} onPlay={play} />}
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
      {me && (
        <div className="space-y-1.5 border-t p-3">
          {runId && replays && <StarterChips replays={replays} disabled={busy} onPlay={play} />}
          <Problem error={error} />
          <Composer
            mode={mode}
            busy={busy}
            onScripted={me.visitor ? undefined : setScripted}
            onSend={(prompt) => send({ prompt, mode: mode === "mock" ? "mock" : undefined })}
            onStop={() => active && stop.mutate(active.id)}
          />
        </div>
      )}
    </Split>
  );
}

/** Keeps the newest text in view, until the reader scrolls up. */
function useFollowingScroll(runs: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const box = scroller.current!;
    let [following, top] = [runs > 0, box.scrollTop];
    const scrolled = () => {
      following = box.scrollHeight - box.scrollTop - box.clientHeight < 40 || (following && box.scrollTop >= top);
      top = box.scrollTop;
    };
    const growth = new ResizeObserver(() => runs > 0 && following && box.scrollTo({ top: box.scrollHeight }));
    growth.observe(content.current!);
    box.addEventListener("scroll", scrolled);
    return () => {
      growth.disconnect();
      box.removeEventListener("scroll", scrolled);
    };
  }, [runs]);
  return [scroller, content] as const;
}
