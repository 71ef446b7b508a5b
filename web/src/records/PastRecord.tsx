import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { CloseButton, Dialog } from "../ui/Dialog";
import { Problem } from "../ui/parts";
import { capital } from "../ui/words";
import { hrefOf, is, titleOf, useKinds } from "./kinds";
import { notesOn, withWords } from "./notes";
import { listRecords } from "./queries";
import type { Linked } from "./RecordLink";
import { Value, withIds } from "./Value";

/** One record as it stood at the end of a day. */
export function PastRecord({ kind: name, id, day, onClose }: Linked & { day: string; onClose(): void }) {
  const kind = useKinds()[name]!;
  const { data: found, error } = useQuery({
    queryKey: ["past record", name, id, day],
    async queryFn() {
      const where = [is("id", id)];
      const links = kind.fields.filter(({ to }) => to).map((field) => field.name);
      const [whole, linked, today] = await Promise.all([
        listRecords(name, { where, as_of: day, fields: ["*"], notes: true }),
        listRecords(name, { where, as_of: day, fields: withIds(kind, ["id", ...links]) }),
        listRecords(name, { where }),
      ]);
      return { row: { ...whole.data[0], ...linked.data[0] }, meta: whole.meta, stillExists: today.meta.total > 0 };
    },
  });
  const row = found?.meta.total ? found.row : undefined;
  return (
    <Dialog title={`${row ? titleOf(kind, row) : capital(kind.noun)}, as of ${day}`} onClose={onClose}>
      <Problem error={withWords(kind, error)} />
      {found && <p className="text-soft text-xs">{notesOn(kind, found.meta).join(" ")}</p>}
      {row && (
        <dl className="grid grid-cols-[7.5rem_1fr] gap-x-3 gap-y-1.5">
          {kind.fields
            .filter((field) => (row[field.name] ?? null) !== null)
            .map((field) => (
              <div key={field.name} className="contents">
                <dt className="text-soft wrap-anywhere">{field.label}</dt>
                <dd className="min-w-0 wrap-anywhere whitespace-pre-wrap">
                  <Value field={field} row={row} />
                </dd>
              </div>
            ))}
        </dl>
      )}
      <div className="flex items-center justify-end gap-2">
        {found?.stillExists && (
          <Link className="button" href={hrefOf(name, id)}>
            Open it as it is today
          </Link>
        )}
        {found?.stillExists === false && <p className="text-soft">It has since been removed or merged.</p>}
        <CloseButton />
      </div>
    </Dialog>
  );
}
