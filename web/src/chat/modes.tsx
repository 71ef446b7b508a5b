import { type Me, type Schemas, useMe } from "../api/client";
import { useSecret } from "../api/secrets";
import { Badge, type Tone } from "../ui/parts";

export type Mode = "none" | "replay" | "mock" | "server" | "caller";

const LABELS: Record<Mode, [string, Tone]> = {
  replay: ["Replay (synthetic recording)", "warn"],
  none: ["No model", "plain"],
  mock: ["Scripted model, real tools", "warn"],
  server: ["Live on the server's model", "good"],
  caller: ["Live on your key", "good"],
};

export const modeOf = (run: Schemas["RunSummary"]) => (run.mode === "live" ? run.credentials : run.mode) as Mode;

/** A recording's ids and counts are the demo's, and would lead to other records anywhere else. */
export const isOfThisInventory = (run: Schemas["RunSummary"], me: Me) => run.mode !== "replay" || me.holds_demo;

/** Who would answer the next prompt. */
export function useMode(scripted: boolean): Mode {
  const [me, key] = [useMe(), useSecret("anthropic-key")];
  if (key) return "caller";
  if (me.has_model && !me.visitor) return "server";
  return scripted ? "mock" : me.holds_demo ? "replay" : "none";
}

export const isLive = (mode: Mode) => mode === "server" || mode === "caller";

export const ModeBadge = ({ mode }: { mode: Mode }) => <Badge tone={LABELS[mode][1]}>{LABELS[mode][0]}</Badge>;
