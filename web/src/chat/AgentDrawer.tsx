import { Link } from "wouter";
import { Conversation } from "./Conversation";
import { currentRun } from "./panel";
import { subjectOnScreen } from "./subject";

const focusPrompt = (drawer: HTMLElement | null) => drawer?.querySelector("textarea")?.focus();

/** The agent, beside any page. Its conversation goes on from page to page. */
export function AgentDrawer({ open, onClose }: { open: boolean; onClose(): void }) {
  const [runId, subject] = [currentRun.useValue(), subjectOnScreen.useValue()];
  if (!open) return null;
  return (
    <aside
      ref={focusPrompt}
      aria-label="Agent"
      className="bg-panel z-10 flex shrink-0 flex-col border-l max-md:absolute max-md:inset-0 md:w-[26rem]"
      onKeyDown={(event) => event.key === "Escape" && onClose()}
    >
      <Conversation
        runId={runId}
        subject={subject ? `the ${subject.noun} ${subject.title}` : ""}
        onStarted={currentRun.set}
        buttons={
          <>
            {runId && (
              <>
                <button className="button" onClick={() => currentRun.set(undefined)}>
                  New
                </button>
                <Link className="button" href={`/runs/${runId}`}>
                  Graph
                </Link>
              </>
            )}
            <button className="button" onClick={onClose}>
              Close
            </button>
          </>
        }
      />
    </aside>
  );
}
