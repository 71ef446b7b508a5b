import { useId } from "react";
import type { Clash } from "./clashes";
import type { Values } from "./fields";

/** Neither is chosen at first, so that a second press of Save overwrites nothing unseen. */
export function ClashChoice({ clash, onChoose }: { clash: Clash; onChoose(values: Values): void }) {
  const group = useId();
  const sides = [
    { whose: clash.by ? `Changed by ${clash.by}` : "Changed meanwhile", ...clash.theirs },
    { whose: "Yours", ...clash.mine },
  ];
  return (
    <fieldset className="min-w-0 space-y-1.5">
      <legend className="font-medium">{clash.label}: which should stay?</legend>
      {sides.map(({ whose, shown, values }) => (
        <label key={whose} className="card has-checked:bg-accent-wash flex items-start gap-2 p-2">
          <input type="radio" className="mt-1" name={group} required onChange={() => onChoose(values)} />
          <span className="min-w-0 wrap-anywhere whitespace-pre-line">
            <span className="text-soft block text-xs">{whose}</span> {shown || <i>Blank</i>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}
