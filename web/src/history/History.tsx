import { Link } from "wouter";
import { api, body } from "../api/client";
import { hrefOf, is, listHref } from "../records/kinds";
import { PagedList } from "../ui/PagedList";
import { Page, Problem, Section } from "../ui/parts";
import { unbroken } from "../ui/unbroken";
import { capital, count, spaced } from "../ui/words";
import { Byline, UndoState, useChange } from "./Undo";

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
            {entries.map(({ summary, change }, place) => (
              <li key={place} className={ROW}>
                <span className="min-w-0 wrap-anywhere">
                  {unbroken(summary)} <Byline change={change} />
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

export function ChangeSets({ operation, size, none }: { operation?: string; size?: number; none: string }) {
  return (
    <PagedList
      of="changes"
      about={operation}
      {...{ size, none }}
      load={(page) => body(api.GET("/api/changes", { params: { query: { ...page, operation } } }))}
    >
      {(changes) => (
        <ul className="divide-line/60 divide-y">
          {changes.map((change) => (
            <li key={change.id} className={ROW}>
              <span className="min-w-0 wrap-anywhere">
                {named(change.operation)}, {count(change.size, "record")} <Byline change={change} />
              </span>
              <UndoState change={change} />
            </li>
          ))}
        </ul>
      )}
    </PagedList>
  );
}

export const Changes = () => (
  <Page
    title="Changes"
    actions={
      <Link className="button" href={listHref("changes")}>
        Search by field
      </Link>
    }
  >
    <div className="card space-y-2 px-4 py-2">
      <ChangeSets none="Nothing has been changed yet." />
    </div>
  </Page>
);

export function ChangePage({ id }: { id: string }) {
  const { data: change, error } = useChange(id);
  return (
    <Page title={change ? named(change.operation) : "Change"} actions={change && <UndoState change={change} />}>
      <Problem error={error} />
      {change && (
        <Section title={count(change.size, "record")}>
          <Byline change={change} />{" "}
          <Link className="link" href={listHref("changes", [is("change_id", id)])}>
            By field
          </Link>
          <PagedList
            of="records changed"
            about={id}
            size={50}
            none="It changed nothing."
            load={(page) => body(api.GET("/api/history", { params: { query: { ...page, change_id: id } } }))}
          >
            {(entries) => (
              <ul className="space-y-1.5 wrap-anywhere">
                {entries.map(({ summary, kind, record_id }, place) => (
                  <li key={place}>
                    {unbroken(summary)}{" "}
                    {kind && record_id && (
                      <Link className="link" href={hrefOf(kind, record_id)}>
                        Open
                      </Link>
                    )}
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
