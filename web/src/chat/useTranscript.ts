import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useReducer, useRef, useState } from "react";
import { getRun } from "../api/client";
import { refreshAll, whileInUse } from "../api/queries";
import { useSecret } from "../api/secrets";
import { followRun } from "../api/stream";
import { EMPTY, fromSteps, reduce } from "./transcript";
import type { Run } from "./useConversation";

const ANSWER_POLL_MS = 3000;

export function useTranscript(latest: Run) {
  const [run] = useState(latest);
  // The text of a turn that was cut off is only in the events.
  const isStored = run.status === "succeeded";
  const stored = useQuery({
    queryKey: ["finished run", run.id],
    queryFn: () => getRun(run.id),
    enabled: isStored,
    staleTime: "static",
  });
  const [streamed, dispatch] = useReducer(reduce, EMPTY);
  const transcript = useMemo(() => (stored.data ? fromSteps(stored.data) : streamed), [stored.data, streamed]);
  const [connected, setConnected] = useState(true);
  const [failure, setFailure] = useState<Error>();
  const [answered, setAnswered] = useState<string>();
  const lastSeen = useRef(0);
  const key = useSecret("anthropic-key");
  const question = transcript.question?.id === answered ? undefined : transcript.question;
  const ended = isStored || Boolean(transcript.ending);

  useEffect(() => {
    if (ended) return;
    const leaving = new AbortController();
    followRun(run, {
      lastSeen: lastSeen.current,
      signal: leaving.signal,
      onConnected(now) {
        setConnected(now);
        setFailure(undefined);
      },
      onEvent(event, id) {
        lastSeen.current = id;
        dispatch(event);
        if (!run.finished_at && (event.name === "done" || event.name === "approval_required")) refreshAll();
      },
    }).catch((error) => leaving.signal.aborted || setFailure(error));
    return () => leaving.abort();
  }, [run, ended, answered, key]);

  // Another operator may answer, and Stop also ends the wait.
  useQuery({
    queryKey: ["still waiting", question?.id],
    async queryFn() {
      const { status } = await getRun(run.id);
      if (status !== "awaiting_approval") setAnswered(question!.id);
      return status;
    },
    enabled: Boolean(question),
    refetchInterval: whileInUse(ANSWER_POLL_MS),
  });

  const resume = () => question && setAnswered(question.id);
  return { transcript, question, connected, failure: failure ?? stored.error, resume };
}
