import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { api, data, getRun, once, type Schemas } from "../api/client";
import { queries } from "../api/queries";
import { keyHeader } from "../api/secrets";
import { useWrite } from "../api/useWrite";
import { store } from "../ui/store";

export type Run = Schemas["RunSummary"];

const NONE: Run[] = [];

export const runOnScreen = store<string | undefined>(undefined);

async function load(id: string): Promise<Run[]> {
  const known = queries.getQueryData<Run[]>(["conversation", id]) ?? [await getRun(id)];
  const query = { conversation_id: known[0]!.conversation_id, per_page: 100 };
  const listed = await data(api.GET("/api/agent/runs", { params: { query } }));
  // A visitor is shown no lists.
  return listed.length ? listed.toReversed() : Promise.all(known.map((run) => getRun(run.id)));
}

const cancel = (id: string) => api.POST("/api/agent/runs/{id}/cancel", { params: { path: { id } } });

/** The conversation that a run belongs to, oldest first. */
export function useConversation(runId: string | undefined, onStarted: (id: string) => void) {
  const loaded = useQuery({ queryKey: ["conversation", runId], queryFn: () => load(runId!), enabled: Boolean(runId) });
  const runs = loaded.data ?? NONE;
  const latest = runs.at(-1)?.id;
  useEffect(() => {
    runOnScreen.set(latest);
    return () => runOnScreen.set(undefined);
  }, [latest]);

  const stopWanted = useRef(false);
  const stopping = useWrite(cancel);
  const start = useWrite(
    async (request: Schemas["RunRequest"], key) => {
      const headers = { ...once(key), ...(!request.mode && keyHeader()) };
      return data(api.POST("/api/agent/runs", { headers, body: request }));
    },
    (run) => {
      if (stopWanted.current) stopping.mutate(run.id);
      queries.setQueryData(["conversation", run.id], [...runs.filter(({ id }) => id !== run.id), run]);
      onStarted(run.id);
    },
  );
  return {
    runs,
    /** A prompt cannot be sent yet: it would start another conversation, or a second run. */
    waiting: start.isPending || Boolean(runId && !loaded.data),
    starting: start.isPending,
    error: start.error ?? stopping.error ?? loaded.error,
    send(request: Schemas["RunRequest"]) {
      stopWanted.current = false;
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
