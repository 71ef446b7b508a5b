import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { figure } from "../ui/words";
import { GONE, IN_FLEET, type Listed } from "./counts";
import { is, listHref } from "./kinds";
import { recordsQuery } from "./queries";

const useTotal = ({ kind, where }: Listed) => useQuery(recordsQuery(kind, { where, per_page: 1 })).data?.meta.total;

/** It takes its figure from the list that it opens, and is not shown if that is empty. */
function Part({ words, ...list }: Listed & { words: string }) {
  const total = useTotal(list);
  if (!total) return null;
  return (
    <Link className="link block w-fit py-1 text-xs" href={listHref(list.kind, list.where)}>
      {figure(total)} {words}
    </Link>
  );
}

interface Props {
  value: number;
  list: Listed;
  /** The id of a location that has others within it. */
  around?: number;
}

/** One of a record's computed counts, which opens its list and says what it leaves out. */
export function Count({ value, list, around }: Props) {
  const { kind, where } = list;
  const total = useTotal(list);
  // A licence's seats in use include those whose holders are not recorded, and no list has those.
  const isWhole = total === undefined || total === value;
  const ofAnyStatus = where.filter((each) => !IN_FLEET.includes(each));
  return (
    <>
      {isWhole && value > 0 ? (
        <Link className="link inline-block min-h-6 min-w-6" href={listHref(kind, where)}>
          {figure(value)}
        </Link>
      ) : (
        figure(value)
      )}
      {!isWhole && <Part {...list} words="on record" />}
      {around && (
        <>
          <Part kind={kind} where={[is("location.id", around), ...IN_FLEET]} words="directly here" />
          <Part kind={kind} where={[...where, is("location.id", around, "ne")]} words="in the locations within it" />
        </>
      )}
      {kind === "assets" && (
        <Part kind={kind} where={[...ofAnyStatus, is("status", GONE, "in")]} words="retired or lost, not counted" />
      )}
    </>
  );
}
