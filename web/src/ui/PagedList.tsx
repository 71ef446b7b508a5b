import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { whileInUse } from "../api/queries";
import { Pager } from "./Pager";
import { Blank, Problem } from "./parts";

const POLL_MS = 4000;
const PER_PAGE = 25;

interface Source<T> {
  of: string;
  /** What the list depends on. It goes back to its first page when this changes. */
  about?: unknown;
  size?: number;
  /** It changes by itself. */
  live?: boolean;
  staleTime?: number;
  load(query: { page: number; per_page: number }): Promise<{ data: T[]; meta: { total: number } }>;
}

interface Props<T> extends Source<T> {
  none: string;
  children(items: T[]): ReactNode;
}

export const pageQuery = <T,>({ of, about, size = PER_PAGE, live, staleTime, load }: Source<T>, page: number) =>
  queryOptions({
    queryKey: [of, about, page],
    queryFn: () => load({ page, per_page: size }),
    placeholderData: keepPreviousData,
    staleTime,
    ...(live && { refetchInterval: whileInUse(POLL_MS) }),
  });

export function PagedList<T>({ none, children, ...source }: Props<T>) {
  const { of, about, size = PER_PAGE } = source;
  const subject = JSON.stringify(about);
  const [place, setPlace] = useState({ subject, page: 1 });
  const page = place.subject === subject ? place.page : 1;
  const { data: listing, error } = useQuery(pageQuery(source, page));
  return (
    <>
      <Problem error={error} />
      {listing && (listing.meta.total ? children(listing.data) : <Blank>{none}</Blank>)}
      <Pager {...{ of, page, size }} total={listing?.meta.total} onPage={(page) => setPlace({ subject, page })} />
    </>
  );
}
