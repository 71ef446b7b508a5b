import type { ReactNode } from "react";

/** A part of a record's page that has nothing yet takes one line after the others, with the buttons that add to it. */
export function EmptySection({ title, none, children }: { title: string; none?: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="small-buttons order-1 -mb-2 flex items-center gap-3 px-4">
      <div className="flex min-w-0 grow flex-wrap items-baseline gap-x-3">
        <h2 className="caption">{title}</h2>
        {none && <p className="text-soft text-xs">{none}</p>}
      </div>
      {children}
    </section>
  );
}
