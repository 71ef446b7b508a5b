import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { api, body, callTool, data, JUST_FETCHED_MS, type Schemas } from "../api/client";
import type { Condition, Row } from "./kinds";

export interface Question {
  q?: string;
  words?: string;
  where?: Condition[];
  sort?: string;
  fields?: string[];
  page?: number;
  per_page?: number;
  notes?: boolean;
  as_of?: string;
  currency?: string;
  sample?: number;
  seed?: string;
  check?: string;
}

export type Whole = Omit<Schemas["WholeRecord"], "values"> & { values: Row };

export const asQuery = ({ where, fields, sort, ...rest }: Question) => ({
  ...rest,
  where: where?.length ? JSON.stringify(where) : undefined,
  fields: fields && JSON.stringify(fields),
  sort: sort ? JSON.stringify([sort]) : undefined,
});

export function exportLink(kind: string, question: Question, more: Record<string, string | undefined>) {
  const given = Object.entries({ ...asQuery(question), ...more }).filter(([, value]) => value);
  return `/api/exports/${kind}?${new URLSearchParams(given as string[][])}`;
}

/** Every kind's routes have the shape of this one's. `/api/changes` lists whole writes, and not the kind. */
export const routeOf = (kind: string) => `/api/${kind === "changes" ? "field_changes" : kind}` as "/api/freezes";

export async function listRecords(kind: string, question: Question, signal?: AbortSignal) {
  const query = asQuery({ fields: ["id"], notes: false, ...question });
  const listing = await body(api.GET(routeOf(kind), { params: { query }, signal }));
  return listing as unknown as { data: Row[]; meta: Schemas["Meta"] };
}

export const recordsQuery = (kind: string, question: Question) =>
  queryOptions({
    queryKey: ["records", kind, question],
    queryFn: ({ signal }) => listRecords(kind, question, signal),
    placeholderData: keepPreviousData,
    staleTime: JUST_FETCHED_MS,
  });

export const useRecords = (kind: string, question: Question) => useQuery(recordsQuery(kind, question));

export const getRecord = async (kind: string, reference: string) =>
  (await data(api.GET("/api/record", { params: { query: { kind, reference } } }))) as Whole;

export const recordQuery = (kind: string, reference: string) =>
  queryOptions({
    queryKey: ["record", kind, reference],
    queryFn: () => getRecord(kind, reference),
    enabled: Boolean(reference),
    staleTime: JUST_FETCHED_MS,
  });

export const useRecord = (kind: string, reference: string) => useQuery(recordQuery(kind, reference));

export interface Groups {
  total: number;
  total_groups: number;
  groups: (Row & { count: number })[];
  next_cursor: string | null;
}

export function useCommonValues(of?: [kind: string, field: string]) {
  async function read() {
    const [kind, field] = of!;
    const { groups } = (await callTool<Groups>("find_records", { kind, group_by: [field], limit: 200 })).data;
    return groups.flatMap((group) => (group[field] === null ? [] : [`${group[field]}`]));
  }
  return useQuery({ queryKey: ["common values", of], queryFn: read, enabled: Boolean(of), staleTime: 60_000 }).data;
}
