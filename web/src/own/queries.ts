import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { useMe } from "../api/client";
import { type Condition, is } from "../records/kinds";
import { recordsQuery } from "../records/queries";

export const PAGE = 100;

/** The server confines an employee, but not an operator who looks at their own page, so each list names its person. */
export function useOwn(kind: string, link: string, fields: string[], where: Condition[] = [], sort?: string) {
  const question = { where: [is(link, useMe().person!.id), ...where], fields, sort, per_page: PAGE };
  const [pages, setPages] = useState(1);
  const results = useQueries({
    queries: Array.from({ length: pages }, (_, at) => recordsQuery(kind, { ...question, page: at + 1 })),
  });
  const first = results[0]!.data;
  return {
    rows: first && results.flatMap((each) => each.data?.data ?? []),
    total: first?.meta.total ?? 0,
    error: results.find((each) => each.error)?.error ?? null,
    showMore: () => setPages(pages + 1),
    isLoading: results.some((each) => each.isPending),
  };
}

export type OwnList = ReturnType<typeof useOwn>;

export const REQUEST_FIELDS = [
  ...["person", "type", "item", "asset", "reason", "status", "approver", "waits_for"],
  ...["requested_at", "answer", "outcome", "approver_id"],
];

export const useToApprove = () => useOwn("requests", "approver_id", REQUEST_FIELDS, [is("status", "open")], "id");

export const useToAccept = () =>
  useOwn(
    "checkouts",
    "person_id",
    ["asset", "asset.name", "asset.model", "asset.serial", "due_on", "terms", "terms_version"],
    [is("awaits_acceptance", true)],
    "-out_at",
  );

export const useToConfirm = () =>
  useOwn("confirmations", "person_id", ["tag", "asset_name", "asset.model", "serial"], [is("awaits_answer", true)]);
