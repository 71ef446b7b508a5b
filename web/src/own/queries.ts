import { useQuery } from "@tanstack/react-query";
import { useMe } from "../api/client";
import { type Condition, is } from "../records/kinds";
import { recordsQuery } from "../records/queries";

const MOST = 100;

/** The server confines an employee, but not an operator who looks at their own page, so each list names its person. */
export function useOwn(kind: string, link: string, fields: string[], where: Condition[] = [], sort?: string) {
  const mine = is(link, useMe().person!.id);
  const { data, error } = useQuery(recordsQuery(kind, { where: [mine, ...where], fields, sort, per_page: MOST }));
  return { rows: data?.data, total: data?.meta.total ?? 0, error };
}

export type OwnList = ReturnType<typeof useOwn>;

export const REQUEST_FIELDS = [
  ...["person", "type", "item", "asset", "reason", "status", "approver", "waits_for"],
  ...["requested_at", "answer", "outcome"],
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
