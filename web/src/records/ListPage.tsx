import { useState } from "react";
import { Link, Redirect } from "wouter";
import { ApiError, type Me, useMe } from "../api/client";
import { type Action, ActionButtons } from "../forms/Action";
import { firstResponses, RESPONSE } from "../incidents/actions";
import { booking } from "../maintenance/actions";
import { onDemand } from "../ui/code";
import { Later } from "../ui/Later";
import { Pager } from "../ui/Pager";
import { Blank, Notes, Page, Problem } from "../ui/parts";
import { useAddress } from "../ui/useAddress";
import { capital, count, figure } from "../ui/words";
import { bulkActions } from "./bulk";
import { adding } from "./editing";
import { type Kind, listHref, mayAdd, mayChange, type Row, useKinds } from "./kinds";
import { ListTools } from "./ListTools";
import { notesOn, withWords } from "./notes";
import { useRecords } from "./queries";
import { type Linked, OpenInThePast } from "./RecordLink";
import { RecordTable } from "./RecordTable";
import { filing, requestActions } from "./requests";
import { startingCheck } from "./savingAsCheck";
import { settling } from "./settling";
import { MOST_SELECTED, useSelection } from "./useSelection";
import { NEWEST_FIRST, PER_PAGE, viewOf } from "./view";

const ExportDialog = onDemand("export dialog", async () => (await import("./ExportDialog")).ExportDialog);
const PastRecord = onDemand("past record", async () => (await import("./PastRecord")).PastRecord);

export const ListPage = ({ kind }: { kind: Kind }) =>
  kind.name === "changes" ? <Redirect replace to={listHref("changes") + location.search} /> : <List kind={kind} />;

function List({ kind }: { kind: Kind }) {
  const [me, kinds, address] = [useMe(), useKinds(), useAddress()];
  const view = viewOf(kind, address, address.q);
  const { chosen, columns, page, sort, question, isFiltered } = view;
  const found = useRecords(kind.name, view.asked);
  const [rows, total] = [found.data?.data ?? [], found.data?.meta.total ?? 0];
  const { ids, ...selection } = useSelection(kind, question);
  const [isExporting, setExporting] = useState(false);
  const [past, setPast] = useState<Linked>();

  const mayAct = mayChange(me, kind) && !question.as_of;
  const actionsOf = mayAct ? rowActions(kind, columns, me) : undefined;
  // Only where all the rows are in sight, or the columns would change from page to page.
  const filled = columns.filter(
    (name) => chosen || total > PER_PAGE || found.isPlaceholderData || rows.some((row) => row[name] !== null),
  );

  return (
    <Page
      title={capital(kind.plural)}
      actions={
        <ActionButtons
          actions={[
            kind.name === "maintenance" && me.mayWrite && booking(),
            kind.name === "requests" && mayAct && filing(),
            mayAdd(me, kind) && !kind.added_with && (kind.name === "checks" ? startingCheck(kinds) : adding(kind)),
          ]}
        />
      }
    >
      <ListTools {...{ kind, view }} />
      <Problem error={withWords(kind, found.error ?? selection.error)} />
      <MissingRate error={found.error} />
      {found.data && (
        <>
          <div className="small-buttons bg-page sticky top-0 z-10 -mt-1.5 mb-2.5 flex min-h-10 flex-wrap items-center gap-2 py-1.5">
            <p className="text-soft" aria-live="polite">
              {count(total, kind.noun, kind.plural)}
              {ids.size > 0 && `, ${figure(ids.size)} selected`}
            </p>
            {ids.size > 0 && mayAct && <ActionButtons actions={bulkActions(kind, [...ids], selection.clear)} />}
            {total > 0 && (
              <button className="button" onClick={() => setExporting(true)}>
                Export
              </button>
            )}
            {ids.size > 0 && ids.size < total && total <= MOST_SELECTED && (
              <button className="button" onClick={selection.selectAll}>
                Select all {figure(total)}
              </button>
            )}
            {ids.size > 0 && (
              <button className="button" onClick={selection.clear}>
                Clear
              </button>
            )}
            {ids.size > 0 && total > MOST_SELECTED && (
              <p className="text-soft text-xs">To select all, filter to {figure(MOST_SELECTED)} or fewer.</p>
            )}
            <div className="ml-auto">
              <Pager
                of={kind.plural}
                page={page}
                size={PER_PAGE}
                // The last answer's total may be that of another filter.
                total={found.isPlaceholderData ? Math.max(total, (page - 1) * PER_PAGE + 1) : total}
                onPage={(next, replace) => address.set({ page: `${next}` }, replace)}
              />
            </div>
          </div>
          {!(view.isLookingUp && total > 0) && <Notes notes={notesOn(kind, found.data.meta)} />}
          <OpenInThePast value={question.as_of ? setPast : null}>
            <div className="card" aria-busy={found.isPlaceholderData}>
              {total > 0 ? (
                <Later>
                  <RecordTable
                    {...{ kind, rows }}
                    columns={filled}
                    actions={actionsOf && ((row) => <ActionButtons actions={actionsOf(row)} />)}
                    sorting={{
                      by: sort,
                      onSort: (by) => address.set({ sort: by || (NEWEST_FIRST[kind.name]?.slice(1) ?? "") }),
                    }}
                    selection={{ ids, onChange: found.isPlaceholderData ? () => {} : selection.select }}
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
            {past && question.as_of && <PastRecord {...past} day={question.as_of} onClose={() => setPast(undefined)} />}
          </OpenInThePast>
        </>
      )}
      {isExporting && (
        <ExportDialog
          {...{ kind, total, question }}
          columns={chosen}
          ids={[...ids]}
          onClose={() => setExporting(false)}
        />
      )}
    </Page>
  );
}

function rowActions(kind: Kind, columns: string[], me: Me): ((row: Row) => (Action | false)[]) | undefined {
  if (kind.name === "requests") return (row) => requestActions(row, true);
  if (kind.name === "discrepancies") return (row) => settling([Number(row.id)]);
  if (kind.name === "incidents" && RESPONSE.every((name) => columns.includes(name)))
    return (row) => firstResponses(row, me);
}

/** A conversion that lacks a rate can be given one on the spot. */
function MissingRate({ error }: { error: Error | null }) {
  const [me, rates] = [useMe(), useKinds().exchange_rates!];
  const { missing_rates, currency } = error instanceof ApiError ? error.details : {};
  const missing = (missing_rates as string[] | undefined)?.filter((code) => code !== "unspecified") ?? [];
  if (!missing.length || !mayAdd(me, rates)) return null;
  const addingRate = (code: string) => ({
    ...adding(rates, { currency: code, in_currency: `${currency}`, starts_on: me.today }),
    label: `Add a rate for ${code}`,
    confirm: "Add",
    intro: `The rate is what 1 ${code} is worth in ${currency}. It holds from its day until a later one starts.`,
  });
  return (
    <div className="flex flex-wrap gap-2">
      <ActionButtons actions={missing.map(addingRate)} />
    </div>
  );
}
