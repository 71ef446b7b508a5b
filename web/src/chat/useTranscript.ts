import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useReducer, useRef, useState } from "react";
import { getRun, type Schemas } from "../api/client";
import { useSecret } from "../api/secrets";
import { followRun } from "../api/stream";
import { EMPTY, fromSteps, reduce } from "./transcript";

const ANSWER_POLL_MS = 3000;

export function useTranscript(run: Schemas["RunDetail"]) {
  const [transcript, dispatch] = useReducer(reduce, run, () => (run.finished_at ? fromSteps(run) : EMPTY));
  const [connected, setConnected] = useState(true);
  const [failure, setFailure] = useState<Error>();
  const [answered, setAnswered] = useState<string>();
  const lastSeen = useRef(0);
  const queries = useQueryClient();
  const [key, token] = [useSecret("anthropic-key"), useSecret("access-token")];
  const question = transcript.question?.id === answered ? undefined : transcript.question;
  const ended = Boolean(transcript.ending);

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
        if (event.name === "done") void queries.invalidateQueries({ queryKey: ["runs"] });
      },
    }).catch(setFailure);
    return () => leaving.abort();
  }, [run, ended, answered, key, token, queries]);

  // Another operator may answer.
  useEffect(() => {
    if (!question) return;
    const timer = setInterval(async () => {
      const now = await getRun(run.id).catch(() => null);
      if (now && now.status !== "awaiting_approval") setAnswered(question.id);
    }, ANSWER_POLL_MS);
    return () => clearInterval(timer);
  }, [question, run.id]);

  return { transcript, question, connected, failure, resume: () => question && setAnswered(question.id) };
}
