/** What the shell shows of the agent, on every page. */
import { useQuery } from "@tanstack/react-query";
import { Link, useLocation } from "wouter";
import { api, data, type Schemas, useMe } from "../api/client";
import { whileInUse } from "../api/queries";
import { onDemand } from "../ui/code";
import { currentRun, isOpen, requestToSend } from "./panel";
import { runOnScreen } from "./useConversation";

const AgentDrawer = onDemand("agent drawer", async () => (await import("./AgentDrawer")).AgentDrawer);

const POLL_MS = 5000;

/** Opens Ask beside the page: as it was left, or on a run's conversation. A request without a run begins a new one. */
export function openAsk({ runId, request }: { runId?: string; request?: Schemas["RunRequest"] } = {}) {
  if (runId || request) currentRun.set(runId);
  requestToSend.set(request);
  isOpen.set(true);
}

const useInChat = () => /^\/(chat|runs)\b/.test(useLocation()[0]);

export function AskButton({ onClick }: { onClick(): void }) {
  const [asking, inChat] = [isOpen.useValue(), useInChat()];
  return (
    <button
      className="button primary max-md:ml-auto"
      aria-expanded={inChat ? undefined : asking}
      onClick={() => {
        onClick();
        if (inChat) document.querySelector<HTMLElement>("main textarea")?.focus();
        else isOpen.set(!asking);
      }}
    >
      Ask
    </button>
  );
}

export function AskPanel() {
  const [asking, inChat] = [isOpen.useValue(), useInChat()];
  return asking && <AgentDrawer open={asking && !inChat} onClose={() => isOpen.set(false)} />;
}

/** A run on the asker's own key moves only while they have it open, so they must be told to come back. */
export function WaitingRuns() {
  const [me, shown] = [useMe(), runOnScreen.useValue()];
  const { data: unfinished } = useQuery({
    queryKey: ["unfinished conversations"],
    queryFn: () => data(api.GET("/api/agent/conversations", { params: { query: { unfinished: true } } })),
    refetchInterval: whileInUse(POLL_MS),
    enabled: !me.visitor,
  });
  return unfinished
    ?.filter((each) => each.waits_for_key && each.caller === me.name && each.latest_run_id !== shown)
    .map(({ id, prompt, latest_run_id }) => (
      <p key={id} className="bg-warn-wash text-warn border-t px-4 py-2 wrap-anywhere">
        “{prompt.slice(0, 80)}” runs on your own key, so it waits for you.{" "}
        <Link className="link" href={`/runs/${latest_run_id}`}>
          Let it go on
        </Link>
      </p>
    ));
}
