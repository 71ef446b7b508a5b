import { useState } from "react";
import type { Schemas } from "../api/client";
import type { ImportOptions } from "../api/upload";
import { Choice, Labelled, Tick } from "../ui/parts";
import { CONTROLS } from "../ui/sentences";
import { spaced } from "../ui/words";

export interface Choices extends ImportOptions {
  /** The field that each corrected column is. */
  columns: Record<string, string>;
  /** Under `field:Their label`, our value. */
  labels: Record<string, string>;
}

export const NO_CHOICES: Choices = { columns: {}, labels: {} };

export interface Choosing {
  choices: Choices;
  outline?: Schemas["Outline"];
  onChange(changes: Partial<Choices>): void;
}

const ENCODINGS = {
  "": "What the file shows",
  "utf-8": "UTF-8",
  "utf-16": "UTF-16",
  cp1252: "Western European (Windows)",
  mac_roman: "Western European (Mac)",
  cp1250: "Central European",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp932: "Japanese",
  cp949: "Korean",
  gb18030: "Chinese, simplified",
  big5: "Chinese, traditional",
};

const pairs = (chosen: Record<string, string>) =>
  Object.entries(chosen).flatMap(([theirs, ours]) => (ours ? [`${theirs}=${ours}`] : []));

export const asQuery = ({ columns, labels, ...options }: Choices): ImportOptions => ({
  ...options,
  map: pairs(columns),
  map_value: pairs(labels),
});

export function Options({ choices, outline, needed, onChange }: Choosing & { needed: boolean }) {
  const choice = (name: "kind" | "date_order" | "encoding", label: string, options: Record<string, string>) => (
    <Labelled label={label}>
      <Choice
        value={choices[name] ?? ""}
        options={Object.entries(options)}
        onChange={(value) => onChange({ [name]: value || undefined })}
      />
    </Labelled>
  );
  const tick = (name: "create_missing" | "skip_invalid" | "mirror" | "forget_mapping", label: string) => (
    <Tick label={label} on={Boolean(choices[name])} onChange={(on) => onChange({ [name]: on })} />
  );
  const kinds = Object.fromEntries(Object.keys(outline?.fields ?? {}).map((kind) => [kind, spaced(kind)]));
  const [sheets, chosen] = [outline?.sheets.flatMap(({ name }) => name ?? []) ?? [], choices.sheet ?? []];
  // It opens once there is something to choose, and then stays open.
  const [isOpen, setOpen] = useState(false);
  if (!isOpen && (needed || sheets.length > 1)) setOpen(true);
  return (
    <details className="card space-y-3 px-4 py-3 not-open:space-y-0" open={isOpen}>
      <summary className="caption min-h-6 content-center">Options</summary>
      <div className="grid gap-3 @md:grid-cols-2 @4xl:grid-cols-4">
        {choice("kind", CONTROLS.kind, { "": "What the headers say", ...kinds })}
        {choice("date_order", CONTROLS.date_order, {
          "": "What the column shows",
          dmy: "3 April",
          mdy: "March 4",
        })}
        {!sheets.length && choice("encoding", CONTROLS.encoding, ENCODINGS)}
        <Labelled label="Its source, to tell it from other files">
          <input
            className="field"
            key={choices.source}
            maxLength={40}
            defaultValue={choices.source ?? ""}
            onBlur={(event) => onChange({ source: event.target.value.trim() || undefined })}
          />
        </Labelled>
      </div>
      <div className="flex flex-wrap gap-x-5">
        {tick("create_missing", CONTROLS.create_missing)}
        {tick("skip_invalid", "Skip invalid rows")}
        {tick("mirror", CONTROLS.mirror)}
        {tick("forget_mapping", "Forget earlier corrections")}
      </div>
      {sheets.length > 1 && (
        <fieldset className="flex flex-wrap gap-x-5">
          <legend className="text-soft text-xs font-medium">{CONTROLS.sheet}</legend>
          {sheets.map((name) => (
            <Tick
              key={name}
              label={name}
              on={chosen.includes(name)}
              onChange={(on) =>
                onChange({ columns: {}, sheet: on ? [...chosen, name] : chosen.filter((each) => each !== name) })
              }
            />
          ))}
        </fieldset>
      )}
    </details>
  );
}
