/** A row of `find_records` names its holder, say, without an id. The page asks for those ids, to spare the model. */
import { useQueries } from "@tanstack/react-query";
import { is, type Kind } from "../records/kinds";
import { listRecords, type Question } from "../records/queries";
import { kindAsked } from "./tools";
import type { Call } from "./transcript";

export type Found = Record<string, unknown>;

export interface LinkedName {
  column: string;
  idColumn: string;
  to: string;
}

/** The columns of a row that name another record, such as `custodian` and `custodian.email`. */
export function linkedNames(kind: Kind, row: Found): LinkedName[] {
  return kind.fields.flatMap(({ name, to }) => {
    if (!to) return [];
    const columns = [name, `${name}.name`, `${name}.email`, `${name}.tag`];
    return columns.filter((column) => column in row).map((column) => ({ column, idColumn: `${name}_id`, to }));
  });
}

export const rowsOf = ({ output }: Call) => (output?.data?.records ?? []) as Found[];

function rereading(kinds: Record<string, Kind>, call: Call) {
  const kind = call.name === "find_records" && kindAsked(kinds, call.name, call.input);
  const rows = kind ? rowsOf(call) : [];
  const lacking = kind && rows[0] ? linkedNames(kind, rows[0]).filter(({ idColumn }) => !(idColumn in rows[0]!)) : [];
  if (!kind || !lacking.length) return [];
  const ids = rows.map(({ id }) => id as number);
  const question = {
    where: [is("id", ids, "in")],
    fields: [...new Set(lacking.flatMap(({ column, idColumn }) => [column, idColumn]))],
    as_of: (call.input.as_of as string | null) ?? undefined,
  };
  return [{ call, kind: kind.name, question }];
}

const PER_PAGE = 100;

async function allRows(kind: string, question: Question) {
  const rows: Found[] = [];
  for (let page = 1, total = 1; (page - 1) * PER_PAGE < total; page++) {
    const listing = await listRecords(kind, { ...question, page, per_page: PER_PAGE });
    rows.push(...listing.data);
    total = listing.meta.total;
  }
  return rows;
}

/** By a call's output, its rows as they were read again with those ids. A call whose reading failed has none. */
export function useRereadRows(kinds: Record<string, Kind>, calls: Call[]): ReadonlyMap<unknown, Found[]> {
  const wanted = calls.flatMap((call) => rereading(kinds, call));
  const read = useQueries({
    queries: wanted.map(({ call, kind, question }) => ({
      queryKey: ["linked ids", kind, question, rowsOf(call)],
      queryFn: () => allRows(kind, question),
      // The answer stays as it was given, and so do its links.
      staleTime: "static" as const,
    })),
  });
  return new Map(wanted.flatMap(({ call }, place) => (read[place]!.data ? [[call.output, read[place]!.data]] : [])));
}
