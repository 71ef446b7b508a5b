import { useId } from "react";
import { useCommonValues } from "../records/queries";
import { Choice, Labelled, Tick } from "../ui/parts";
import { capital, spaced } from "../ui/words";
import { type FormField, lines } from "./fields";
import { LinkPicker, NodePicker } from "./pickers";

const HTML_TYPES: Record<string, string> = { date: "date", moment: "datetime-local", number: "number", time: "time" };
const WIDE = ["prose", "conditions", "node", "nodes", "assets", "ticks"];
const YES_OR_NO: [string, string][] = [
  ["", ""],
  ["true", "Yes"],
  ["false", "No"],
];

interface Props {
  field: FormField;
  value: string;
  onChange(name: string, value: string): void;
}

export function Input(props: Props) {
  const { type = "text", hint } = props.field;
  return (
    <div className={`min-w-0 ${WIDE.includes(type) ? "sm:col-span-2" : ""}`}>
      <Control {...props} />
      {hint && <p className="text-soft mt-0.5 text-xs">{hint}</p>}
    </div>
  );
}

function Control({ field, value, onChange }: Props) {
  const { name, label = capital(spaced(name)), type = "text", required, choices = [] } = field;
  const shared = { value, required, onChange: (next: string) => onChange(name, next) };
  if (type === "link") return <LinkPicker label={label} kind={field.to!} {...shared} />;
  if (type === "node" || type === "nodes" || type === "assets") return <NodePicker {...{ label, type }} {...shared} />;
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
            label={each}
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
        <Choice {...shared} options={["", ...choices].map((each) => [each, spaced(each)])} />
      ) : type === "yes or no" ? (
        <Choice {...shared} options={YES_OR_NO} />
      ) : type === "prose" || type === "conditions" ? (
        <textarea
          className="field"
          rows={type === "prose" ? 2 : 6}
          {...shared}
          onChange={(event) => onChange(name, event.target.value)}
        />
      ) : (
        <Typed field={field} {...shared} />
      )}
    </Labelled>
  );
}

function Typed({ field, value, onChange }: Omit<Props, "onChange"> & { onChange(value: string): void }) {
  const [list, common] = [useId(), useCommonValues(field.suggests)];
  return (
    <>
      <input
        className="field"
        type={field.type === "secret" ? "password" : (HTML_TYPES[field.type ?? ""] ?? "text")}
        step={field.type === "number" ? "any" : undefined}
        autoComplete="off"
        list={common ? list : undefined}
        required={field.required}
        value={value}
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
