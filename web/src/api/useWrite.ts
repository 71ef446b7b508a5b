import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { NoAnswer } from "./client";
import { mayPass, refreshAll } from "./queries";

const UNKNOWN = "No answer came, so it is not known whether this was done. Try again: it will not be done twice.";

/** Not `randomUUID`, which plain HTTP lacks. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Every write. The same input keeps its idempotency key until the server has said how it went. */
export function useWrite<In = void, Out = unknown>(
  send: (input: In, key: string) => Promise<Out>,
  onDone?: (result: Out) => void,
  onFailed?: (error: Error, input: In) => void,
) {
  const unanswered = useRef<{ input?: string; key: string }>(null);
  return useMutation({
    async mutationFn(input: In) {
      const text = JSON.stringify(input);
      if (!unanswered.current || unanswered.current.input !== text) unanswered.current = { input: text, key: newKey() };
      try {
        const result = await send(input, unanswered.current.key);
        unanswered.current = null;
        return result;
      } catch (error) {
        if (!mayPass(error)) unanswered.current = null;
        throw error instanceof NoAnswer ? new NoAnswer(UNKNOWN) : error;
      }
    },
    retry: (failures, error) => error instanceof NoAnswer && failures < 2,
    retryDelay: 700,
    onSuccess: (result) => onDone?.(result),
    onError: (error, input) => onFailed?.(error, input),
    onSettled: refreshAll,
  });
}
