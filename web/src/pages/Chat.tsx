/** Ask's full view, with the graph of what its runs looked at. */
import { useEffect, useLayoutEffect } from "react";
import { useLocation } from "wouter";
import { AskPlace } from "../chat/Ask";
import { drawn } from "../chat/Conversation";
import { currentRun, listsEarlier, showConversation } from "../chat/panel";
import { onDemand } from "../ui/code";
import { useTitle } from "../ui/parts";
import { NoGraph, Split } from "../ui/Split";

const RunGraph = onDemand("run graph", async () => (await import("../graph/RunGraph")).RunGraph);

const EMPTY = "What an answer rests on is drawn here: a failure and what it takes down, or the assets that were read.";

export function Chat({ runId, onEarlier }: { runId?: string; onEarlier?: boolean }) {
  const [[, navigate], shown, isListing] = [useLocation(), currentRun.useValue(), listsEarlier.useValue()];
  const graph = drawn.useValue();
  useTitle("Ask");

  useLayoutEffect(() => {
    if (runId && runId !== currentRun.get()) showConversation(runId);
    if (onEarlier) listsEarlier.set(true);
  }, [runId, onEarlier]);

  // The address follows the conversation, so that it can be shared.
  useEffect(() => {
    const id = currentRun.get();
    const isAddressRight = onEarlier ? listsEarlier.get() : id === (runId ?? "");
    if (!isAddressRight) navigate(id ? `/runs/${id}` : "/chat", { replace: true });
  }, [shown, isListing, runId, onEarlier, navigate]);

  return (
    <Split label="Conversation" graph={shown ? <RunGraph {...graph} empty={EMPTY} /> : <NoGraph>{EMPTY}</NoGraph>}>
      <h1 className="sr-only">Ask</h1>
      <AskPlace />
    </Split>
  );
}
