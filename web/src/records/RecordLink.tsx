import { createContext, type ReactNode, use } from "react";
import { Link } from "wouter";
import { hrefOf } from "./kinds";

export interface Linked {
  kind: string;
  id: unknown;
}

/** In a list of a past day, a link opens that day's record, since a record's own page has today's values. */
export const OpenInThePast = createContext<((record: Linked) => void) | null>(null);

export function RecordLink({
  kind,
  id,
  className = "link",
  children,
}: Linked & { className?: string; children: ReactNode }) {
  const open = use(OpenInThePast);
  if (open)
    return (
      <button className={`${className} text-left`} onClick={() => open({ kind, id })}>
        {children}
      </button>
    );
  return (
    <Link className={className} href={hrefOf(kind, id)}>
      {children}
    </Link>
  );
}
