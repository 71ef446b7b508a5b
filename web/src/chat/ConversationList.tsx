import { api, body, useMe } from "../api/client";
import { PagedList } from "../ui/PagedList";
import { Badge, StateBadge } from "../ui/parts";
import { count, moment } from "../ui/words";
import { openAsk } from "./panel";

export function ConversationList({ q, size }: { q: string; size?: number }) {
  const me = useMe();
  return (
    <PagedList
      of="conversations"
      about={q}
      size={size}
      none={
        me.visitor
          ? "Sign in to keep conversations."
          : q
            ? "No prompt or answer has these words."
            : "There are no earlier conversations."
      }
      load={(page) => body(api.GET("/api/agent/conversations", { params: { query: { ...page, q } } }))}
    >
      {(conversations) => (
        <ul className="divide-line/60 divide-y">
          {conversations.map(({ id, prompt, latest_run_id, latest_at, runs, caller, status, mode }) => (
            <li key={id} className="py-1.5">
              <button className="link text-left wrap-anywhere" onClick={() => openAsk({ runId: latest_run_id })}>
                {prompt}
              </button>{" "}
              {mode !== "live" && <Badge>{mode === "mock" ? "scripted" : mode}</Badge>}{" "}
              {status !== "succeeded" && <StateBadge state={status} />}
              <span className="text-soft block text-xs">
                {moment(latest_at)} · {count(runs, "prompt")}
                {caller !== me.name && ` · ${caller}`}
              </span>
            </li>
          ))}
        </ul>
      )}
    </PagedList>
  );
}
