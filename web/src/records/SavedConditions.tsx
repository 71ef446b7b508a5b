import { Link } from "wouter";
import { useMe } from "../api/client";
import { Described } from "./Filters";
import { type Condition, listHref, type Row, useKinds } from "./kinds";

/** The conditions that a check keeps. They are changed on the list that they filter, where their matches are seen. */
export function SavedConditions({ conditions, check }: { conditions: unknown; check: Row }) {
  const [me, kind] = [useMe(), useKinds()[`${check.of_kind}`]];
  if (!kind) return null;
  const where = (conditions as Condition[]).map((each) => (each?.field ? { ...each, op: each.op ?? "eq" } : each));
  return (
    <>
      <ul>
        {where.map((condition, place) => (
          <li key={place}>
            <Described kind={kind} condition={condition ?? {}} />
          </li>
        ))}
        {!where.length && <li>All {kind.plural}</li>}
      </ul>
      <div className="small-buttons mt-1 flex flex-wrap gap-1.5">
        <Link className="button" href={listHref(kind.name, where)}>
          Show its matches
        </Link>
        {me.mayWrite && (
          <Link className="button" href={listHref(kind.name, where, { editing_check: `${check.id}` })}>
            Change the conditions
          </Link>
        )}
      </div>
    </>
  );
}
