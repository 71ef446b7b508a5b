import { type FormEvent, useState } from "react";
import { useMe } from "../api/client";
import { useFollowingScroll } from "../chat/useFollowingScroll";
import { Prose } from "../chat/Prose";
import { type Run, useConversation } from "../chat/useConversation";
import { useTranscript } from "../chat/useTranscript";
import { Blank, Page, Problem, useTitle } from "../ui/parts";

const EXAMPLES = ["What do I have?", "When is my laptop due back?", "Where does my request stand?"];

interface Props {
  runId?: string;
  onRun(id?: string): void;
}

export function Ask(props: Props) {
  if (useMe().has_model) return <Chat {...props} />;
  return (
    <Page title="Ask">
      <Blank>IT has set up no model to answer questions. The other pages work without one.</Blank>
    </Page>
  );
}

function Chat({ runId, onRun }: Props) {
  const { runs, waiting, error, send } = useConversation(runId, onRun);
  const [prompt, setPrompt] = useState("");
  const [scroller, content] = useFollowingScroll(runs.length);
  useTitle("Ask");
  const busy = waiting || runs.some((run) => !run.finished_at);
  // What was typed stays if it is refused, and the error says why.
  const ask = (text: string) =>
    send({ prompt: text }).then(
      () => setPrompt(""),
      () => {},
    );

  function submit(event: FormEvent) {
    event.preventDefault();
    if (prompt.trim() && !busy) void ask(prompt);
  }
  return (
    <div className="flex h-full flex-col">
      <div ref={scroller} className="min-h-0 grow overflow-y-auto" tabIndex={0}>
        <div ref={content} className="space-y-4 p-4">
          <h1 className="text-lg font-semibold">Ask</h1>
          {!runId && (
            <div className="flex flex-col items-start gap-2">
              <p className="text-soft">Ask about your equipment, or say what you need or what is broken.</p>
              {EXAMPLES.map((example) => (
                <button key={example} className="button" disabled={busy} onClick={() => ask(example)}>
                  {example}
                </button>
              ))}
            </div>
          )}
          {runs.map((run) => (
            <Exchange key={run.id} run={run} />
          ))}
        </div>
      </div>
      <form className="space-y-2 border-t p-3" onSubmit={submit}>
        <Problem error={error} />
        <div className="flex gap-2">
          <input
            className="field"
            aria-label="Prompt"
            placeholder="Your question"
            autoComplete="off"
            maxLength={2000}
            value={prompt}
            onChange={(event) => setPrompt(event.target.value)}
          />
          <button className="button primary" disabled={busy}>
            Send
          </button>
        </div>
      </form>
    </div>
  );
}

function Exchange({ run }: { run: Run }) {
  const { transcript, question, failure } = useTranscript(run);
  return (
    <article className="space-y-2" aria-label={run.prompt} aria-busy={!transcript.ending}>
      <p className="bg-accent-wash ml-auto w-fit max-w-[90%] rounded-lg px-3 py-2 wrap-anywhere">{run.prompt}</p>
      {transcript.items.map((item, place) => item.kind === "text" && <Prose key={place} text={item.text} />)}
      <Problem error={transcript.error ?? failure} />
      {!transcript.ending && !failure && (
        <p className="text-soft text-sm">{question ? "This waits for an operator’s approval." : "Working…"}</p>
      )}
    </article>
  );
}
