import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { useMe } from "../api/client";
import { download, fetchExport } from "../api/download";
import { ActionButtons } from "../forms/Action";
import { booking } from "../maintenance/actions";
import { onDemand } from "../ui/code";
import { CloseButton, Dialog } from "../ui/Dialog";
import { Later } from "../ui/Later";
import { Pager } from "../ui/Pager";
import { Blank, Choice, Notes, Page, Problem, SearchBox, Tick } from "../ui/parts";
import { eachWorded } from "../ui/sentences";
import { useAddress } from "../ui/useAddress";
import { capital, count, figure, spaced } from "../ui/words";
import { bulkActions } from "./bulk";
import { adding } from "./editing";
import { Filters } from "./Filters";
import { type Condition, is, type Kind, mayAdd, mayChange } from "./kinds";
import { asQuery, type Question, useRecords } from "./queries";
import { RecordTable } from "./RecordTable";
import { NEWEST_FIRST, PER_PAGE, viewOf } from "./view";

const FilterDialog = onDemand("filter dialog", async () => (await import("./FilterDialog")).FilterDialog);

const MOST_SELECTED = 10_000;
// These kinds can be large, and searching a few of their fields is ten times as fast.
const SEARCHED: Record<string, string> = {
  assets: "Search tags, names and serials",
  people: "Search names and emails",
};

function exportLink(kind: Kind, question: Question, format: string) {
  const given = Object.entries({ ...asQuery(question), format }).filter(([, value]) => value);
  return `/api/exports/${kind.name}?${new URLSearchParams(given as string[][])}`;
}

export function ListPage({ kind }: { kind: Kind }) {
  const [me, address] = [useMe(), useAddress()];
  const [dialog, setDialog] = useState<"filter" | "columns" | "export">();
  const { where, isDamaged, chosen, columns, page, sort, question, isFiltered, asked } = viewOf(
    kind,
    address,
    address.q,
  );
  const found = useRecords(kind.name, asked);
  const total = found.data?.meta.total ?? 0;

  // A selection belongs to the filter that it was made under, so that nothing out of sight is changed.
  const filter = JSON.stringify([question.q, question.words, where]);
  const [selection, setSelection] = useState({ filter, ids: new Set<number>() });
  const ids = selection.filter === filter ? selection.ids : new Set<number>();
  const select = (next: Set<number>) => setSelection({ filter, ids: next });
  const selectAll = useMutation({
    async mutationFn() {
      const rows = await (await fetchExport(exportLink(kind, { ...question, fields: ["id"] }, "json"))).json();
      select(new Set(rows.data.map((row: { id: number }) => row.id)));
    },
  });

  const setWhere = (next: Condition[]) =>
    address.set({ status: "", category: "", location: "", where: next.length ? JSON.stringify(next) : "" });
  const status = kind.fields.find(({ name }) => name === "status");
  const isStatus = ({ field, op }: Condition) => field === "status" && op === "eq";
  const close = () => setDialog(undefined);
  const pager = { page, size: PER_PAGE, total, onPage: (next: number) => address.set({ page: `${next}` }) };

  return (
    <Page
      title={capital(kind.plural)}
      actions={
        <ActionButtons
          actions={[kind.name === "maintenance" && me.mayWrite && booking(), mayAdd(me, kind) && adding(kind)]}
        />
      }
    >
      <div className="flex flex-wrap gap-2">
        <div className="min-w-48 grow basis-48">
          <SearchBox
            label={(!address.get("everywhere") && SEARCHED[kind.name]) || `Search ${kind.plural}`}
            {...address.search}
          />
        </div>
        {SEARCHED[kind.name] && address.get("q") && (
          <Tick
            label="In every field"
            on={Boolean(address.get("everywhere"))}
            onChange={(on) => address.set({ everywhere: on ? "1" : "" })}
          />
        )}
        {status && (
          <div>
            <Choice
              label="Status"
              value={`${where.find(isStatus)?.value ?? ""}`}
              options={[["", "Any status"], ...status.choices!.map((each) => [each, spaced(each)] as const)]}
              onChange={(next) =>
                setWhere([...where.filter((each) => !isStatus(each)), ...(next ? [is("status", next)] : [])])
              }
            />
          </div>
        )}
        {(["filter", "columns", "export"] as const).map((name) => (
          <button key={name} className="button" onClick={() => setDialog(name)}>
            {capital(name)}
          </button>
        ))}
      </div>
      <Filters kind={kind} where={where} onChange={setWhere} />
      <Problem
        error={
          isDamaged
            ? { message: "This link's filter is damaged, so none of it is applied." }
            : (found.error ?? selectAll.error)
        }
      />
      {found.data && (
        <>
          <div className="small-buttons bg-page sticky top-0 z-10 -mt-1.5 mb-2.5 flex min-h-10 flex-wrap items-center gap-2 py-1.5">
            <p className="text-soft" aria-live="polite">
              {count(total, kind.noun, kind.plural)}
              {ids.size > 0 && `, ${figure(ids.size)} selected`}
            </p>
            {ids.size > 0 && (
              <>
                <ActionButtons actions={bulkActions(kind, [...ids], () => select(new Set()))} />
                {ids.size < total && total <= MOST_SELECTED && (
                  <button className="button" onClick={() => selectAll.mutate()}>
                    Select all {figure(total)}
                  </button>
                )}
                <button className="button" onClick={() => select(new Set())}>
                  Clear
                </button>
              </>
            )}
            <div className="ml-auto">
              <Pager of={kind.plural} {...pager} />
            </div>
          </div>
          <Notes notes={eachWorded(found.data.meta.notes, found.data.meta.note_parts)} />
          <div className="card" aria-busy={found.isPlaceholderData}>
            {total > 0 ? (
              <Later>
                <RecordTable
                  {...{ kind, columns }}
                  rows={found.data.data}
                  sorting={{
                    by: sort,
                    onSort: (by) => address.set({ sort: by || (NEWEST_FIRST[kind.name]?.slice(1) ?? "") }),
                  }}
                  selection={
                    mayChange(me, kind) ? { ids, onChange: found.isPlaceholderData ? () => {} : select } : undefined
                  }
                />
              </Later>
            ) : (
              <Blank>
                {isFiltered ? `No ${kind.noun} matches.` : `No ${kind.noun} is recorded yet.`}{" "}
                {!isFiltered && me.inventory_is_empty && me.mayWrite && (
                  <Link className="link" href="/import">
                    Import a file
                  </Link>
                )}
              </Blank>
            )}
          </div>
        </>
      )}
      {dialog === "filter" && <FilterDialog kind={kind} where={where} onChange={setWhere} onClose={close} />}
      {dialog === "columns" && (
        <ColumnsDialog
          {...{ kind, columns }}
          onChange={(next) => address.set({ columns: next && JSON.stringify(next), page: address.get("page") }, true)}
          onClose={close}
        />
      )}
      {dialog === "export" && <ExportDialog {...{ kind, total, question }} columns={chosen} onClose={close} />}
    </Page>
  );
}

interface Columns {
  kind: Kind;
  columns: string[];
  onChange(columns?: string[]): void;
  onClose(): void;
}

function ColumnsDialog({ kind, columns, onChange, onClose }: Columns) {
  return (
    <Dialog title="Columns" onClose={onClose}>
      <div className="grid grid-cols-2 gap-x-3">
        {kind.fields.map(({ name, label }) => (
          <Tick
            key={name}
            label={label}
            on={columns.includes(name)}
            onChange={(on) => onChange(on ? [...columns, name] : columns.filter((each) => each !== name))}
          />
        ))}
      </div>
      <div className="flex justify-end gap-2">
        <button className="button" onClick={() => onChange()}>
          The usual ones
        </button>
        <CloseButton />
      </div>
    </Dialog>
  );
}

interface Export {
  kind: Kind;
  total: number;
  question: Question;
  columns?: string[];
  onClose(): void;
}

function ExportDialog({ kind, total, question, columns, onClose }: Export) {
  const formats = { csv: "CSV", xlsx: "Excel", json: "JSON", ...(kind.name === "assets" && { labels: "QR labels" }) };
  const save = useMutation({
    mutationFn: (format: string) =>
      download(exportLink(kind, { ...question, fields: format === "labels" ? undefined : columns }, format)),
    onSuccess: onClose,
  });
  return (
    <Dialog title={`Export ${count(total, kind.noun, kind.plural)}`} onClose={onClose}>
      <p className="text-soft">
        The file has all that match, with {columns ? "the columns that you chose" : "all of their fields"}.
      </p>
      <Problem error={save.error} />
      <div className="flex flex-wrap justify-end gap-2">
        {Object.entries(formats).map(([format, name]) => (
          <button key={format} className="button" disabled={save.isPending} onClick={() => save.mutate(format)}>
            {name}
          </button>
        ))}
        <CloseButton />
      </div>
    </Dialog>
  );
}
