import type { FormEvent } from "react";
import { Link } from "wouter";
import { askForSecrets } from "../api/secrets";
import { isLive, type Mode } from "./modes";
import { draft } from "./panel";

interface Props {
  mode: Mode;
  busy: boolean;
  running: boolean;
  /** Left out where the scripted model is not on offer. */
  onScripted?(scripted: boolean): void;
  onSend(prompt: string): Promise<unknown>;
  onStop(): void;
}

export function Composer({ mode, busy, running, onScripted, onSend, onStop }: Props) {
  const prompt = draft.useValue();

  function send(event: FormEvent) {
    event.preventDefault();
    // What was typed stays if it is refused.
    if (prompt.trim() && !busy)
      onSend(prompt).then(
        () => draft.get() === prompt && draft.set(""),
        () => {},
      );
  }

  return (
    <form className="space-y-2" onSubmit={send}>
      <div className="flex items-end gap-2">
        <textarea
          className="field field-sizing-content max-h-40 resize-none py-1.5"
          aria-label="Prompt"
          placeholder="Ask about the inventory"
          rows={1}
          maxLength={20000}
          value={prompt}
          onChange={(event) => draft.set(event.target.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && send(event)
          }
        />
        {running && (
          <button type="button" className="button" onClick={onStop}>
            Stop
          </button>
        )}
        <button className="button primary" disabled={busy}>
          Send
        </button>
      </div>
      {!isLive(mode) && (
        <div className="text-soft text-xs leading-relaxed">
          There is no model here{mode === "replay" && ", so only the recorded prompts answer"}.{" "}
          <Link className="link" href="/what-if">
            What-if
          </Link>
          , the inventory and imports work in full. To ask anything,{" "}
          <button type="button" className="link" onClick={() => askForSecrets()}>
            add your own key
          </button>
          , or ask your admin to set up a model.
          {onScripted && (
            <label className="flex min-h-6 items-center gap-1.5">
              <input type="checkbox" checked={mode === "mock"} onChange={(event) => onScripted(event.target.checked)} />
              Use the scripted model, which really runs the tools
            </label>
          )}
        </div>
      )}
    </form>
  );
}
