import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { ApiError, type Schemas } from "../api/client";
import { type Failure, messageOf, worded } from "./sentences";
import { unbroken } from "./unbroken";
import { figure, spaced } from "./words";

const TONES = {
  plain: "bg-sunken text-soft",
  accent: "bg-accent-wash text-accent",
  good: "bg-good-wash text-good",
  warn: "bg-warn-wash text-warn",
  bad: "bg-bad-wash text-bad",
};
export type Tone = keyof typeof TONES;

const STATES: Record<string, Tone> = {
  ...Object.fromEntries(
    ["available", "done", "resolved", "found", "have", "succeeded"].map((state) => [state, "good"]),
  ),
  ...Object.fromEntries(["checked_out", "in_progress", "running", "open"].map((state) => [state, "accent"])),
  approved: "accent",
  fulfilled: "good",
  joining: "accent",
  leaving: "warn",
  warning: "warn",
  error: "bad",
  ...Object.fromEntries(["maintenance", "high", "misplaced", "awaiting_approval"].map((state) => [state, "warn"])),
  ...Object.fromEntries(["lost", "critical", "missing", "failed", "firing", "dispute"].map((state) => [state, "bad"])),
};

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={`inline-block rounded px-1.5 py-0.5 text-xs font-medium whitespace-nowrap ${TONES[tone]}`}>
      {children}
    </span>
  );
}

export const StateBadge = ({ state }: { state: string }) => <Badge tone={STATES[state]}>{spaced(state)}</Badge>;

export function Problem({ error }: { error?: Failure | null }) {
  if (!error) return null;
  const inTheWay = error instanceof ApiError && error.code === "undo_conflict" && error.details.change_id;
  return (
    <p role="alert" className="bg-bad-wash text-bad rounded-md px-3 py-2 text-sm break-words whitespace-pre-wrap">
      {unbroken(messageOf(error))}{" "}
      {Boolean(inTheWay) && (
        <Link className="link" href={`/changes/${inTheWay}`}>
          Open that change
        </Link>
      )}
    </p>
  );
}

/** What an answer leaves out, or cannot know. */
export function Notes({ notes }: { notes?: (string | null | undefined)[] }) {
  const shown = [...new Set(notes)].filter((note) => typeof note === "string");
  if (!shown.length) return null;
  return (
    <ul aria-label="Notes" className="bg-warn-wash text-warn space-y-1 rounded-md px-3 py-2 text-xs wrap-anywhere">
      {shown.map((note) => (
        <li key={note}>{unbroken(note)}</li>
      ))}
    </ul>
  );
}

export const Blank = ({ children }: { children: ReactNode }) => <p className="text-soft p-4 text-center">{children}</p>;

export function useTitle(title: string) {
  useEffect(() => void (document.title = `${title} · AssetPilot`), [title]);
}

interface Framed {
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

/** What is in it is laid out by its width, which is less while Ask is open. */
export function Page({ title, beside, actions, children }: Framed & { beside?: ReactNode }) {
  useTitle(title);
  return (
    <div className="relative h-full overflow-y-auto">
      <div className="@container mx-auto max-w-7xl space-y-4 p-4">
        <div className="flex min-h-8 flex-wrap items-center justify-between gap-2">
          <h1 className="min-w-0 text-lg font-semibold wrap-anywhere">
            {unbroken(title)} {beside}
          </h1>
          <div className="flex flex-wrap gap-2">{actions}</div>
        </div>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, actions, children }: Framed) {
  return (
    <section className="card min-w-0 space-y-2 p-4" aria-label={title}>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <h2 className="caption">{title}</h2>
        {actions && <div className="small-buttons flex flex-wrap gap-1.5">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Table({ headers, children }: { headers: ReactNode[]; children: ReactNode }) {
  return (
    <div className="relative overflow-x-auto" tabIndex={0}>
      <table className="grid-table">
        <thead>
          <tr>
            {headers.map((header, place) => (
              <th key={place} scope="col">
                {header || <span className="sr-only">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Names often differ only at their end, so it is the middle that gives way. */
export function Shortened({ text }: { text: string }) {
  const letters = [...text];
  if (letters.length < 20) return <span className="block truncate">{text}</span>;
  return (
    <span className="flex whitespace-pre" title={text}>
      <span className="overflow-hidden text-ellipsis">{letters.slice(0, -9).join("")}</span>
      <span className="shrink-0">{letters.slice(-9).join("")}</span>
    </span>
  );
}

export function Tick({ label, on, onChange }: { label: string; on: boolean; onChange(on: boolean): void }) {
  return (
    <label className="flex min-h-7 items-center gap-1.5 wrap-anywhere">
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} /> {label}
    </label>
  );
}

interface Choosing {
  label?: string;
  value: string;
  /** Each value, and how it is shown. */
  options: (readonly [string, string])[];
  required?: boolean;
  onChange(value: string): void;
}

export function Choice({ label, options, onChange, ...rest }: Choosing) {
  return (
    <select className="field" aria-label={label} onChange={(event) => onChange(event.target.value)} {...rest}>
      {options.map(([value, shown]) => (
        <option key={value} value={value}>
          {shown}
        </option>
      ))}
    </select>
  );
}

export function Labelled({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="block min-w-0 space-y-0.5">
      <span className="text-soft block text-xs font-medium">{label}</span>
      {children}
    </label>
  );
}

export function ChangeList({ changes, total }: { changes: Schemas["Proposal"]["changes"]; total: number }) {
  return (
    <ul
      className="card text-ink max-h-[max(13rem,35dvh)] space-y-1 overflow-y-auto p-2 text-xs"
      tabIndex={0}
      aria-label="Changes"
    >
      {changes.map((change, place) => (
        <li key={place} className={`break-words ${change.harm ? "text-bad" : ""}`}>
          {change.name && <span className="font-medium">{change.name}: </span>}
          {unbroken(worded(change.summary, change.parts))}
        </li>
      ))}
      {total > changes.length && <li className="text-soft">And {figure(total - changes.length)} more.</li>}
    </ul>
  );
}

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <input
      className="field"
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      // It searches as one types, and must not submit a form around it.
      onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
    />
  );
}
