/** What Ask holds in this tab, and which of its two sizes is on the screen. */
import { useLocation } from "wouter";
import type { Schemas } from "../api/client";
import { changes, ERA } from "../api/secrets";
import { store } from "../ui/store";

// A reply that arrives while the page is going must leave nothing for the next person.
let hasSignInEnded = false;
changes.addEventListener("leaving", () => (hasSignInEnded = true));

/** Text in the tab's storage, which outlasts a reload and is emptied when a sign-in ends. */
function kept(name: string) {
  // Read at first use, since a page begins by emptying what an ended sign-in has left.
  let held: ReturnType<typeof store<string>> | undefined;
  const inMemory = () => (held ??= store(sessionStorage.getItem(name) ?? ""));
  return {
    useValue: () => inMemory().useValue(),
    get: () => inMemory().get(),
    set(text: string) {
      inMemory().set(text);
      if (hasSignInEnded) return;
      if (!text) return sessionStorage.removeItem(name);
      sessionStorage.setItem(name, text);
      if (sessionStorage.getItem(ERA) === null) sessionStorage.setItem(ERA, localStorage.getItem(ERA) ?? "");
    },
  };
}

export const draft = kept("ask-draft");
/** Any run of the conversation. It is empty before the first prompt. */
export const currentRun = kept("ask-run");
/** The address that the full view was opened from. */
export const pageBehind = kept("ask-page-behind");

const opened = kept("ask-open");
export const useIsOpen = () => Boolean(opened.useValue());
export const setOpen = (open: boolean) => opened.set(open ? "yes" : "");

const scripted = kept("ask-scripted");
export const useIsScripted = () => Boolean(scripted.useValue());
export const setScripted = (on: boolean) => scripted.set(on ? "yes" : "");

export const listsEarlier = store(false);
/** What a page has asked for, until the conversation is ready to send it. */
export const requestToSend = store<Schemas["RunRequest"] | undefined>(undefined);

export function showConversation(runId: string) {
  currentRun.set(runId);
  listsEarlier.set(false);
}

/** Opens Ask beside the page: as it was left, or on a run's conversation. A request without a run begins a new one. */
export function openAsk({ runId, request }: { runId?: string; request?: Schemas["RunRequest"] } = {}) {
  if (runId || request) showConversation(runId ?? "");
  if (request) requestToSend.set(request);
  setOpen(true);
}

export const useIsWide = () => /^\/(chat|conversations|runs\/[^/]+)\/?$/i.test(useLocation()[0]);

/** Below Tailwind's `md`, the panel has no room beside the page. */
export const coversPage = () => matchMedia("(width < 48rem)").matches;
