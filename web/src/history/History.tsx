import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, body, type Schemas } from "../api/client";
import { type Kind, useKinds } from "../records/kinds";
import { ListTools } from "../records/ListTools";
import { notesOn, withWords } from "../records/notes";
import { asQuery, type Question, useRecords } from "../records/queries";
import { viewOf } from "../records/view";
import { onDemand } from "../ui/code";
import { PagedList } from "../ui/PagedList";
import { Pager } from "../ui/Pager";
import { Blank, Notes, Page, Problem, Section } from "../ui/parts";
import { useAddress } from "../ui/useAddress";
import { capital, count, figure, spaced } from "../ui/words";
import { Summary } from "./Summary";
import { Byline, UndoState, useChange } from "./Undo";

const ExportDialog = onDemand("export dialog", async () => (await import("../records/ExportDialog")).ExportDialog);

const CHANGES_SHOWN = 25;
const NAMES: Record<string, string> = {
  create: "addition",
  create_records: "addition",
  update_records: "edit",
  delete: "removal",
  remove_records: "removal",
  merge_records: "merge",
  checkout_asset: "check-out",
  checkin_asset: "check-in",
  sql: "change in the database",
};
const named = (operation: string) => capital(NAMES[operation] ?? spaced(operation));
const ROW = "small-buttons flex items-start justify-between gap-2 py-1.5";

export function RecordHistory({ kind, id }: { kind: string; id: number }) {
  return (
    <Section title="History">
      <PagedList
        of="history"
        about={[kind, id]}
        size={10}
        none="No change to it is recorded."
        load={(page) => body(api.GET("/api/history", { params: { query: { ...page, kind, id } } }))}
      >
        {(entries) => (
          <ul className="divide-line/60 divide-y">
            {entries.map(({ change, ...record }, place) => (
              <li key={place} className={ROW}>
                <span className="min-w-0 wrap-anywhere">
                  <Summary {...record} here={{ kind, id }} /> <Byline change={change} />
                </span>
                {change.id !== entries[place - 1]?.change.id && <UndoState change={change} />}
              </li>
            ))}
          </ul>
        )}
      </PagedList>
    </Section>
  );
}

function ChangeRows({ changes }: { changes: Schemas["ListedChange"][] }) {
  return (
    <ul aria-label="Changes" className="divide-line/60 divide-y">
      {changes.map((change) => (
        <li key={change.id} className={`${ROW} py-2`}>
          <div className="min-w-0 space-y-0.5 wrap-anywhere">
            {change.size !== 1 && (
              <Link className="font-medium hover:underline" href={`/changes/${change.id}`}>
                {named(change.operation)}, {count(change.size, "record")}
              </Link>
            )}
            {change.records.map((record, place) => (
              <p key={place}>
                {change.size === 1 && change.operation === "undo" && "Undo: "}
                <Summary {...record} />
              </p>
            ))}
            {change.size > change.records.length && (
              <Link className="link block w-fit" href={`/changes/${change.id}`}>
                And {figure(change.size - change.records.length)} more
              </Link>
            )}
            <Byline change={change} />
          </div>
          <UndoState change={change} />
        </li>
      ))}
    </ul>
  );
}

export function ChangeSets({ operation, size, none }: { operation?: string; size?: number; none: string }) {
  return (
    <PagedList
      of="changes"
      about={operation}
      {...{ size, none }}
      load={(page) => body(api.GET("/api/changes", { params: { query: { ...page, operation } } }))}
    >
      {(changes) => <ChangeRows changes={changes} />}
    </PagedList>
  );
}

/** Whole changes, which are searched and filtered by what they did to each field. */
export function Changes() {
  const [kind, address] = [useKinds().changes!, useAddress()];
  const [isExporting, setExporting] = useState(false);
  const view = viewOf(kind, address, address.q);
  const { page, question } = view;
  const query = { q: address.q, where: asQuery(question).where, check: question.check, page, per_page: CHANGES_SHOWN };
  const found = useQuery({
    queryKey: ["found changes", query],
    queryFn: ({ signal }) => body(api.GET("/api/changes", { params: { query }, signal })),
    placeholderData: keepPreviousData,
  });
  return (
    <Page title="Changes">
      <ListTools
        {...{ kind, view }}
        searchLabel="Search records, people and words"
        more={[["Export", () => setExporting(true)]]}
      />
      <Problem error={withWords(kind, found.error)} />
      {found.data && (
        <>
          <Notes notes={notesOn(kind, found.data.meta)} />
          <div className="card px-4 py-1" aria-busy={found.isPlaceholderData}>
            {found.data.meta.total > 0 ? (
              <ChangeRows changes={found.data.data} />
            ) : (
              <Blank>{view.isFiltered ? "No change matches." : "Nothing has been changed yet."}</Blank>
            )}
          </div>
          <Pager
            of="changes"
            page={page}
            size={CHANGES_SHOWN}
            total={
              found.isPlaceholderData
                ? Math.max(found.data.meta.total, (page - 1) * CHANGES_SHOWN + 1)
                : found.data.meta.total
            }
            onPage={(next, replace) => address.set({ page: `${next}` }, replace)}
          />
        </>
      )}
      {isExporting && <ExportOfFields {...{ kind, question }} onClose={() => setExporting(false)} />}
    </Page>
  );
}

/** A file has a row for each field that changed, so its count is not the page's. */
function ExportOfFields(props: { kind: Kind; question: Question; onClose(): void }) {
  const { data: counted, error } = useRecords("changes", { ...props.question, per_page: 1 });
  return counted ? <ExportDialog {...props} total={counted.meta.total} /> : <Problem error={error} />;
}

export function ChangePage({ id }: { id: string }) {
  const { data: change, error } = useChange(id);
  return (
    <Page title={change ? named(change.operation) : "Change"} actions={change && <UndoState change={change} />}>
      <Problem error={error} />
      {change && (
        <Section title={count(change.size, "record")}>
          <Byline change={change} />
          <PagedList
            of="records changed"
            about={id}
            size={50}
            none="It changed nothing."
            load={(page) => body(api.GET("/api/history", { params: { query: { ...page, change_id: id } } }))}
          >
            {(entries) => (
              <ul className="space-y-1.5 wrap-anywhere">
                {entries.map((record, place) => (
                  <li key={place}>
                    <Summary {...record} />
                  </li>
                ))}
              </ul>
            )}
          </PagedList>
        </Section>
      )}
    </Page>
  );
}
