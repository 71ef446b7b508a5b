import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, data, JUST_FETCHED_MS } from "../api/client";
import { daysAfter } from "../ui/words";

/** The first and last day of the month that an address names, or else of this one. */
export function monthIn(named: string | null, today: string) {
  const first = `${/^2\d{3}-(0[1-9]|1[0-2])$/.exec(named ?? "")?.[0] ?? today.slice(0, 7)}-01`;
  return { first, last: daysAfter(`${daysAfter(first, 31).slice(0, 7)}-01`, -1) };
}

export const calendarQuery = (query: { first: string; last: string }) =>
  queryOptions({
    queryKey: ["calendar", query],
    queryFn: ({ signal }) => data(api.GET("/api/calendar", { params: { query }, signal })),
    placeholderData: keepPreviousData,
    staleTime: JUST_FETCHED_MS,
  });
