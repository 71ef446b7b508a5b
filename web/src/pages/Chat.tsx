import { useState } from "react";
import { Link, useLocation } from "wouter";
import { Conversation, type Drawn } from "../chat/Conversation";
import { onDemand } from "../ui/code";
import { useTitle } from "../ui/parts";
import { NoGraph, Split } from "../ui/Split";

const RunGraph = onDemand("run graph", async () => (await import("../graph/RunGraph")).RunGraph);

const EMPTY =
  "What a run looks at is drawn here: the failure and what it takes down, or the assets that a call touches.";

export function Chat({ runId }: { runId?: string }) {
  const [, navigate] = useLocation();
  const [drawn, setDrawn] = useState<Drawn>({ lit: null });
  useTitle("Chat");
  return (
    <Split label="Chat" graph={runId ? <RunGraph {...drawn} empty={EMPTY} /> : <NoGraph>{EMPTY}</NoGraph>}>
      <h1 className="sr-only">Chat</h1>
      <Conversation
        runId={runId}
        onDrawn={setDrawn}
        onStarted={(id) => navigate(`/runs/${id}`, { replace: Boolean(runId) })}
        buttons={
          runId && (
            <Link href="/chat" className="button">
              New chat
            </Link>
          )
        }
      />
    </Split>
  );
}
