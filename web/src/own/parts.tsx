import type { ReactNode } from "react";
import { type Action, ActionButtons } from "../forms/Action";
import type { Row } from "../records/kinds";
import { Problem } from "../ui/parts";
import { figure } from "../ui/words";
import { type OwnList, PAGE } from "./queries";

interface ListProps {
  title: string;
  list: OwnList;
  /** Without it, an empty list is left out. */
  none?: string;
  /** For the whole list. */
  action?: Action | false;
  children(row: Row): ReactNode;
}

export function Cards({ title, list, none, action, children }: ListProps) {
  const { rows, total, error } = list;
  if (!error && (!rows || (!rows.length && !none))) return null;
  return (
    <section aria-label={title} className="space-y-2">
      <h2 className="caption">{title}</h2>
      <Problem error={error} />
      {rows?.length === 0 && <p className="text-soft">{none}</p>}
      <ActionButtons actions={[action]} />
      {rows?.map((row) => (
        <div key={`${row.id}`} className="empty:hidden">
          {children(row)}
        </div>
      ))}
      {rows && total > rows.length && (
        <button className="button" disabled={list.isLoading} onClick={list.showMore}>
          Show {figure(Math.min(total - rows.length, PAGE))} more
        </button>
      )}
    </section>
  );
}

interface CardProps {
  title: string;
  badge?: ReactNode;
  /** Those that are blank are left out. */
  facts?: unknown[];
  actions?: (Action | false)[];
  children?: ReactNode;
}

export function Card({ title, badge, facts = [], actions = [], children }: CardProps) {
  return (
    <article aria-label={title} className="card space-y-2 p-3 wrap-anywhere">
      <div className="flex items-start justify-between gap-2">
        <h3 className="min-w-0 font-medium">{title}</h3>
        <span className="shrink-0">{badge}</span>
      </div>
      <p className="text-soft text-sm empty:hidden">{facts.filter(Boolean).join(" · ")}</p>
      {children}
      <div className="flex flex-wrap gap-2 text-sm empty:hidden">
        <ActionButtons actions={actions} />
      </div>
    </article>
  );
}

/** People know a device by its model, and IT by its tag. */
export function deviceName(tag: unknown, model: unknown, name: unknown) {
  const known = model ?? name;
  return known && known !== tag ? `${known} (${tag})` : `${tag}`;
}
