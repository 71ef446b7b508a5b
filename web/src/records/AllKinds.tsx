import { Link } from "wouter";
import { useTool } from "../api/client";
import { Page, Problem } from "../ui/parts";
import { capital, figure } from "../ui/words";
import { listHref, useKinds } from "./kinds";

export function AllKinds() {
  const kinds = Object.values(useKinds()).toSorted((a, b) => a.plural.localeCompare(b.plural));
  const { data: told, error } = useTool<{ kinds: { kind: string; records?: number }[] }>("describe_inventory", {});
  return (
    <Page title="All records">
      <Problem error={error} />
      <div className="grid grid-cols-2 gap-2 @2xl:grid-cols-4">
        {kinds.map(({ name, plural }) => {
          const total = told?.kinds.find((each) => each.kind === name)?.records;
          return (
            <Link key={name} href={listHref(name)} className="card hover:border-accent flex justify-between gap-2 p-3">
              {capital(plural)} <span className="text-soft tabular-nums">{total !== undefined && figure(total)}</span>
            </Link>
          );
        })}
      </div>
    </Page>
  );
}
