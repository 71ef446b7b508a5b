/** The real replay files, for tests. */
import type { Schemas } from "./api/client";
import { EMPTY, reduce, type RunEvent } from "./chat/transcript";

export interface Recording {
  slug: string;
  events: RunEvent[];
  steps: Schemas["Step"][];
}

export const RECORDINGS = Object.values(
  import.meta.glob<Recording>("../../replays/*.json", { eager: true, import: "default" }),
);

export const played = (slug: string) => RECORDINGS.find((each) => each.slug === slug)!.events.reduce(reduce, EMPTY);
