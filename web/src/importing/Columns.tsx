import { useState } from "react";
import type { Schemas } from "../api/client";
import { fieldOf, useKinds } from "../records/kinds";
import { Choice } from "../ui/parts";
import { CONTROLS } from "../ui/sentences";
import { spaced } from "../ui/words";
import type { Choosing } from "./Options";

type Report = Schemas["ImportReport"];

/** How each column is read, and for a column of choices, each of its labels. */
export function Columns({
  choices,
  outline,
  report: latest,
  failed,
  onChange,
}: Required<Choosing> & { report?: Report; failed: boolean }) {
  // A correction that makes the dry run fail must not empty the table.
  const [report, setReport] = useState(latest);
  if (latest && latest !== report) setReport(latest);
  const [kinds, parts] = [useKinds(), report?.sheets?.length ? report.sheets : report ? [report] : []];
  // It opens once there is something to correct, and then stays open.
  const [needed, setNeeded] = useState(false);
  if (!needed && (failed || parts.some(({ mapping }) => Object.keys(mapping?.proposed ?? {}).length))) setNeeded(true);
  const read = choices.sheet?.length ? choices.sheet : parts.flatMap(({ sheet }) => sheet ?? []);

  return outline.sheets
    .filter(({ name }) => !name || !read.length || read.includes(name))
    .map(({ name, columns }) => {
      const part = parts.find(({ sheet }) => !sheet || sheet === name);
      const kind = kinds[choices.kind ?? part?.kind ?? "assets"]!;
      return (
        <details key={name} className="card px-4 py-3" open={needed}>
          <summary className="caption min-h-6 content-center">
            {CONTROLS.map}
            {name && ` of ${name}`}
            {part?.mapping?.remembered && ", with earlier corrections"}
          </summary>
          {/* Many columns must not push the dry run off the screen. */}
          <ul className="divide-line/60 relative mt-2 max-h-[45dvh] divide-y overflow-y-auto px-1">
            {columns.map(({ title, labels, distinct }) => {
              const found = part?.mapping?.columns?.[title];
              const field = fieldOf(kind, choices.columns[title] || found || title.toLowerCase());
              const proposed = part?.mapping?.proposed?.[title];
              const usual = !part
                ? "What its name says"
                : found
                  ? spaced(found)
                  : part.ignored_columns.includes(title)
                    ? "Ignored"
                    : "A custom field";
              const targets = [...(outline.fields[kind.name] ?? []), "extra"].map(
                (each) => [each, each === "extra" ? "a custom field" : spaced(each)] as const,
              );
              const meanings = (label: string) => [
                ["", spaced(part?.mapping?.values?.[field.name]?.[label] ?? "As it says")] as const,
                ...field.choices!.map((each) => [each, spaced(each)] as const),
              ];
              return (
                <li key={title} className="grid items-baseline gap-x-4 gap-y-1 py-2 @2xl:grid-cols-[1fr_1fr_2fr]">
                  <div className="font-medium wrap-anywhere">{title}</div>
                  <div className="min-w-0">
                    <Choice
                      label={`${title} is read as`}
                      value={choices.columns[title] ?? ""}
                      options={[["", usual], ...targets]}
                      onChange={(ours) => onChange({ columns: { ...choices.columns, [title]: ours } })}
                    />
                    {proposed && <span className="text-warn text-xs">It looks like {spaced(proposed)}.</span>}
                  </div>
                  <div className="text-soft min-w-0 wrap-anywhere">
                    {field.choices?.length
                      ? labels.map((label) => (
                          <label key={label} className="grid grid-cols-2 items-center gap-2 pb-1">
                            {label}
                            <Choice
                              label={`${label} means`}
                              value={choices.labels[`${field.name}:${label}`] ?? ""}
                              options={meanings(label)}
                              onChange={(ours) =>
                                onChange({ labels: { ...choices.labels, [`${field.name}:${label}`]: ours } })
                              }
                            />
                          </label>
                        ))
                      : labels
                          .slice(0, 3)
                          .map((label) => label.slice(0, 60))
                          .join(", ")}
                    {distinct > (field.choices?.length ? labels.length : 3) && " and more"}
                  </div>
                </li>
              );
            })}
          </ul>
        </details>
      );
    });
}
