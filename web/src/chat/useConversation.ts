import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, data, getRun, type Schemas } from "../api/client";
import { keyHeader } from "../api/secrets";

type Run = Schemas["RunDetail"];

const NONE: Run[] = [];

async function load(id: string): Promise<Run[]> {
  const run = await getRun(id);
  const query = { conversation_id: run.conversation_id, per_page: 100 };
  const listed = await data(api.GET("/api/agent/runs", { params: { query } }));
  // A visitor is shown no lists.
  return listed.length
    ? Promise.all(listed.toReversed().map((each) => (each.id === id ? run : getRun(each.id))))
    : [run];
}

/** The conversation that a run belongs to, oldest first. */
export function useConversation(runId: string | undefined) {
  const queries = useQueryClient();
  const [, navigate] = useLocation();
  const loaded = useQuery({
    queryKey: ["conversation", runId],
    queryFn: () => load(runId!),
    enabled: Boolean(runId),
    // From here on the streams keep it current. It is read afresh after leaving the page.
    staleTime: "static",
    gcTime: 1000,
  });
  const runs = loaded.data ?? NONE;
  const start = useMutation({
    mutationFn(request: Schemas["RunRequest"]) {
      const headers = { "Idempotency-Key": crypto.randomUUID(), ...(!request.mode && keyHeader()) };
      return data(
        api.POST("/api/agent/runs", { headers, body: { ...request, conversation_id: runs[0]?.conversation_id } }),
      );
    },
    onSuccess(run) {
      queries.setQueryData(["conversation", run.id], [...runs, run]);
      navigate(`/runs/${run.id}`, { replace: runs.length > 0 });
    },
  });
  const stop = useMutation({
    mutationFn: (id: string) => api.POST("/api/agent/runs/{id}/cancel", { params: { path: { id } } }),
  });
  return { runs, start, stop, error: start.error ?? stop.error ?? loaded.error };
}
