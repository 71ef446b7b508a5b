import { type ReactNode, useEffect, useId, useRef } from "react";
import type { Schemas } from "../api/client";
import { spaced } from "./words";

const TONES = {
  plain: "bg-sunken text-soft",
  accent: "bg-accent-wash text-accent",
  good: "bg-good-wash text-good",
  warn: "bg-warn-wash text-warn",
  bad: "bg-bad-wash text-bad",
};
export type Tone = keyof typeof TONES;

export const STATUSES = {
  available: "good",
  checked_out: "accent",
  in_use: "plain",
  maintenance: "warn",
  retired: "plain",
  lost: "bad",
} as const;
export type Status = keyof typeof STATUSES;

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={`inline-block rounded px-1.5 py-0.5 text-xs font-medium whitespace-nowrap ${TONES[tone]}`}>
      {children}
    </span>
  );
}

export const StatusBadge = ({ status }: { status: Status }) => <Badge tone={STATUSES[status]}>{spaced(status)}</Badge>;

export function Problem({ error }: { error?: { message: string } | null }) {
  return (
    error && (
      <p role="alert" className="bg-bad-wash text-bad rounded-md px-3 py-2 text-sm break-words whitespace-pre-wrap">
        {error.message}
      </p>
    )
  );
}

export function Page({ title, actions, children }: { title: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="h-full overflow-y-auto">
      <div className="mx-auto max-w-6xl space-y-4 p-4">
        <div className="flex min-h-8 flex-wrap items-center justify-between gap-2">
          <h1 className="min-w-0 text-lg font-semibold break-words">{title}</h1>
          <div className="flex flex-wrap gap-2">{actions}</div>
        </div>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="card min-w-0 space-y-2 p-4" aria-label={title}>
      <h2 className="caption">{title}</h2>
      {children}
    </section>
  );
}

export function Labelled({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="block space-y-0.5">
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
        <li key={place} className="break-words">
          {change.summary}
        </li>
      ))}
      {total > changes.length && <li className="text-soft">And {total - changes.length} more.</li>}
    </ul>
  );
}

interface DialogProps {
  title: string;
  action: string;
  busy?: boolean;
  onSubmit(values: Record<string, string>): void;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus in it, and closes it on Escape. */
export function FormDialog({ title, action, busy, onSubmit, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onClose={onClose}
      className="card text-ink m-auto w-lg max-w-[calc(100%-1.5rem)] shadow-xl backdrop:bg-black/50"
    >
      <form
        className="space-y-3 p-4"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
        }}
      >
        <h2 id={heading} className="text-base font-semibold">
          {title}
        </h2>
        {children}
        <div className="flex justify-end gap-2 pt-1">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button className="button primary" disabled={busy}>
            {action}
          </button>
        </div>
      </form>
    </dialog>
  );
}

export function NodeSearch({ value, onChange }: { value: string; onChange: (typed: string) => void }) {
  return (
    <input
      className="field"
      type="search"
      aria-label="Search assets and services"
      placeholder="Search assets and services"
      maxLength={200}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
