import { useId } from "react";
import { useMe } from "../api/client";
import { useCommonValues } from "../records/queries";
import { DIALOG_ERROR } from "../ui/Dialog";
import { Choice, Labelled, Tick } from "../ui/parts";
import { spaced } from "../ui/words";
import { type FormField, labelOf, lines } from "./fields";
import { LinkPicker, NodePicker } from "./pickers";

const HTML_TYPES: Record<string, string> = { date: "date", moment: "datetime-local", number: "number", time: "time" };
// A browser's own email input refuses or rewrites addresses that are not ASCII, so only its keyboard is asked for.
const KEYBOARD_FOR_EMAIL = { inputMode: "email", autoCapitalize: "none", spellCheck: false } as const;
const MARKED = "[&_.field]:border-bad [&_label]:text-bad [&_label>span]:text-bad [&_legend]:text-bad";
const WIDE = ["prose", "node", "nodes", "assets", "ticks"];
const YES_OR_NO: [string, string][] = [
  ["", ""],
  ["true", "Yes"],
  ["false", "No"],
];

interface Props {
  field: FormField;
  value: string;
  /** The dialog's error is about it. */
  isInvalid?: boolean;
  onChange(name: string, value: string): void;
}

export function Input(props: Props) {
  const { type = "text" } = props.field;
  const hint = useHint(props.field);
  return (
    <div className={`min-w-0 ${WIDE.includes(type) ? "sm:col-span-2" : ""} ${props.isInvalid ? MARKED : ""}`}>
      <Control {...props} />
      {hint && <p className="text-soft mt-0.5 text-xs">{hint}</p>}
    </div>
  );
}

/** A time says its zone, and an amount its currency. */
function useHint({ type, hint, currency }: FormField) {
  const me = useMe();
  const unit = currency?.toUpperCase() || me.currency;
  if (type === "amount")
    return hint ?? (unit ? `In ${unit}, unless you name another currency.` : "With its currency, as in £900.");
  if (type === "moment" || type === "time") return `In ${spaced(me.time_zone)} time. ${hint ?? ""}`;
  return hint;
}

function Control({ field, value, isInvalid, onChange }: Props) {
  const { name, type = "text", required, choices = [], labels, purpose } = field;
  const label = labelOf(field);
  const typing = { value, required, onChange: (next: string) => onChange(name, next) };
  const picking = { ...typing, label, purpose, isInvalid };
  const shared = { ...typing, ...(isInvalid && { "aria-invalid": true, "aria-describedby": DIALOG_ERROR }) };
  if (type === "link") return <LinkPicker kind={field.to!} {...picking} />;
  if (type === "node" || type === "nodes" || type === "asset" || type === "assets")
    return <NodePicker type={type} {...picking} />;
  if (type === "boolean")
    return <Tick label={label} on={Boolean(value)} onChange={(on) => onChange(name, on ? "true" : "")} />;
  if (type === "ticks") {
    const toggled = (one: string, on: boolean) => choices.filter((each) => (each === one ? on : isOn(each)));
    const isOn = (choice: string) => lines(value).includes(choice);
    return (
      <fieldset className="grid sm:grid-cols-2">
        <legend className="text-soft text-xs font-medium">{label}</legend>
        {choices.map((each) => (
          <Tick
            key={each}
            label={labels?.[each] ?? each}
            on={isOn(each)}
            onChange={(on) => onChange(name, toggled(each, on).join("\n"))}
          />
        ))}
      </fieldset>
    );
  }
  return (
    <Labelled label={label}>
      {type === "choice" ? (
        <Choice
          {...shared}
          options={[...(required && value ? [] : [""]), ...choices].map((each) => [
            each,
            labels?.[each] ?? spaced(each),
          ])}
        />
      ) : type === "yes or no" ? (
        <Choice {...shared} options={YES_OR_NO} />
      ) : type === "prose" ? (
        <textarea className="field" rows={2} {...shared} onChange={(event) => onChange(name, event.target.value)} />
      ) : (
        <Typed field={field} {...shared} />
      )}
    </Labelled>
  );
}

function Typed({ field, onChange, ...shared }: Omit<Props, "onChange"> & { onChange(value: string): void }) {
  const [list, common] = [useId(), useCommonValues(field.suggests)];
  return (
    <>
      <input
        className="field"
        type={field.type === "secret" ? "password" : (HTML_TYPES[field.type ?? ""] ?? "text")}
        step={field.type === "number" ? "any" : undefined}
        autoComplete="off"
        list={common ? list : undefined}
        {...(field.type === "email" && KEYBOARD_FOR_EMAIL)}
        {...shared}
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={list}>
        {common?.map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </>
  );
}
