import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, body, data, getRun, once, type Schemas } from "../api/client";
import { queries } from "../api/queries";
import { keyHeader } from "../api/secrets";
import { useWrite } from "../api/useWrite";
import { store } from "../ui/store";

export type Run = Schemas["RunSummary"];

const NONE: Run[] = [];

export const runOnScreen = store<string | undefined>(undefined);

const PER_PAGE = 100;

async function load(id: string): Promise<Run[]> {
  const known = queries.getQueryData<Run[]>(["conversation", id]) ?? [await getRun(id)];
  // By id, since a run that is added between two pages moves one onto both.
  const listed = new Map<string, Run>();
  for (let page = 1, total = 1; (page - 1) * PER_PAGE < total; page++) {
    const query = { conversation_id: known[0]!.conversation_id, page, per_page: PER_PAGE };
    const listing = await body(api.GET("/api/agent/runs", { params: { query } }));
    for (const run of listing.data) listed.set(run.id, run);
    total = listing.meta.total;
  }
  // A visitor is shown no lists.
  return listed.size ? [...listed.values()].toReversed() : Promise.all(known.map((run) => getRun(run.id)));
}

const cancel = (id: string) => api.POST("/api/agent/runs/{id}/cancel", { params: { path: { id } } });

/**
 * The conversation that a run belongs to, oldest first. `onStarted` is not called for a prompt whose sender has since
 * gone elsewhere, or it would fetch them back.
 */
export function useConversation(runId: string | undefined, onStarted: (id: string) => void, isShown = true) {
  const loaded = useQuery({ queryKey: ["conversation", runId], queryFn: () => load(runId!), enabled: Boolean(runId) });
  const runs = loaded.data ?? NONE;
  const latest = runs.at(-1)?.id;
  useEffect(() => {
    if (!isShown || !latest) return;
    runOnScreen.set(latest);
    return () => runOnScreen.set(undefined);
  }, [latest, isShown]);

  const isAwaited = useRef(false);
  useEffect(() => () => void (isAwaited.current = false), [runId]);

  const [sentIn, setSentIn] = useState<string>();
  const stopWanted = useRef(false);
  const stopping = useWrite(cancel);
  const start = useWrite(
    async (request: Schemas["RunRequest"], key) => {
      const headers = { ...once(key), ...(!request.mode && keyHeader()) };
      return data(api.POST("/api/agent/runs", { headers, body: request }));
    },
    (run) => {
      if (stopWanted.current) stopping.mutate(run.id);
      if (!isAwaited.current) return;
      queries.setQueryData(["conversation", run.id], [...runs.filter(({ id }) => id !== run.id), run]);
      onStarted(run.id);
    },
  );
  return {
    runs,
    /** A prompt cannot be sent yet: it would start another conversation, or a second run. */
    waiting: start.isPending || Boolean(runId && !loaded.data),
    starting: start.isPending,
    error: (sentIn === runId ? start.error : null) ?? stopping.error ?? loaded.error,
    send(request: Schemas["RunRequest"]) {
      stopWanted.current = false;
      isAwaited.current = true;
      setSentIn(runId);
      stopping.reset();
      return start.mutateAsync({ ...request, conversation_id: runs[0]?.conversation_id });
    },
    /** A run that has no id yet is stopped as soon as it has. */
    stop() {
      if (start.isPending) stopWanted.current = true;
      else if (latest) stopping.mutate(latest);
    },
  };
}

export type Talk = ReturnType<typeof useConversation>;
