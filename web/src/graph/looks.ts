import type { Look } from "./model";

/** Each has a border or shape of its own as well as a colour. */
export const LOOKS: Record<Look, { name: string; style: string }> = {
  failed: { name: "Failed", style: "border-bad bg-bad text-panel" },
  down: { name: "Down", style: "border-bad bg-bad-wash" },
  degraded: { name: "Degraded", style: "border-warn bg-warn-wash border-dashed" },
  overflow: { name: "Not drawn", style: "border-soft bg-sunken border-dotted" },
  call: { name: "Call", style: "border-accent bg-accent text-panel font-mono" },
  "failed-call": { name: "Failed call", style: "border-bad bg-bad text-panel font-mono" },
  touched: { name: "Touched", style: "border-accent bg-accent-wash" },
  person: { name: "Person", style: "border-soft bg-panel rounded-full! px-4!" },
};
