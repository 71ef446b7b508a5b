import type { Schemas } from "../api/client";
import { Badge, type Tone } from "../ui/parts";

export type Mode = "replay" | "mock" | "server" | "caller";

const LABELS: Record<Mode, [string, Tone]> = {
  replay: ["Replay (synthetic recording)", "warn"],
  mock: ["Scripted model, real tools", "warn"],
  server: ["Live on the server's model", "good"],
  caller: ["Live on your key", "good"],
};

export const modeOf = (run: Schemas["RunSummary"]) => (run.mode === "live" ? run.credentials : run.mode) as Mode;

export const ModeBadge = ({ mode }: { mode: Mode }) => <Badge tone={LABELS[mode][1]}>{LABELS[mode][0]}</Badge>;
