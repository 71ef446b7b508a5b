/** What the shell shows of the agent, on every page. */
import { useQuery } from "@tanstack/react-query";
import { useEffect, useLayoutEffect, useState } from "react";
import { useLocation, useSearch } from "wouter";
import { api, data, useMe } from "../api/client";
import { whileInUse } from "../api/queries";
import { onDemand } from "../ui/code";
import { coversPage, openAsk, setOpen, useIsOpen, useIsWide } from "./panel";
import { runOnScreen } from "./useConversation";
import "./strayFiles";

const Ask = onDemand("Ask", async () => (await import("./Ask")).Ask);

const POLL_MS = 5000;

export function AskButton({ onClick }: { onClick(): void }) {
  const [isOpen, isWide] = [useIsOpen(), useIsWide()];
  return (
    <button
      id="ask"
      className="button primary max-md:ml-auto"
      aria-expanded={isWide ? undefined : isOpen}
      onClick={() => {
        onClick();
        if (isWide) document.querySelector<HTMLElement>("main textarea")?.focus();
        else setOpen(!isOpen);
      }}
    >
      Ask
    </button>
  );
}

export function AskPanel() {
  const [isOpen, isWide, [path], search] = [useIsOpen(), useIsWide(), useLocation(), useSearch()];
  // Its code is fetched when it is first wanted. From then on it stays, so that closing it interrupts nothing.
  const [isWanted, setWanted] = useState(false);
  if (!isWanted && (isOpen || isWide)) setWanted(true);

  // Where it would cover the page, whoever loads or goes to a page is shown that page.
  useLayoutEffect(uncoverPage, []);
  useEffect(() => (isWide ? undefined : uncoverPage), [isWide, path, search]);
  return isWanted && <Ask />;
}

function uncoverPage() {
  if (coversPage()) setOpen(false);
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
        <button className="link" onClick={() => openAsk({ runId: latest_run_id })}>
          Let it go on
        </button>
      </p>
    ));
}
