import { useState } from "react";
import { api, body, type Schemas } from "../api/client";
import { Consequences, type Group } from "../ui/Consequences";
import { PagedList } from "../ui/PagedList";
import { ChangeList, SearchBox } from "../ui/parts";
import { useSettled } from "../ui/useSettled";
import { count } from "../ui/words";

const PER_PAGE = 25;

/** A proposal's summary, and under it every change, to page through and search. */
export function ProposedChanges({ proposal }: { proposal: Schemas["Proposal"] }) {
  const { id, summary, impact, changes, total_changes } = proposal;
  const [typed, setTyped] = useState("");
  const [only, setOnly] = useState<Group>();
  const [open, setOpen] = useState(false);
  const q = useSettled(typed.trim());
  if (total_changes <= PER_PAGE)
    return (
      <>
        <Consequences summary={summary} impact={impact} />
        <ChangeList changes={changes} total={total_changes} />
      </>
    );

  const filter = { q, kind: only?.kind, action: only?.action, harm: only?.harm };
  const load = async (page: { page: number; per_page: number }) =>
    // The first page came with the proposal.
    page.page === 1 && !q && !only
      ? { data: changes.slice(0, PER_PAGE), meta: { total: total_changes } }
      : body(api.GET("/api/approvals/{id}/changes", { params: { path: { id }, query: { ...page, ...filter } } }));
  const listButton = (group: Group) =>
    group.harm && (
      <button
        className="link shrink-0 py-0.5"
        aria-label={`List: ${group.heading}`}
        onClick={() => [setOnly(group), setOpen(true)]}
      >
        List
      </button>
    );
  return (
    <>
      <Consequences summary={summary} impact={impact} beside={listButton} />
      <details className="space-y-2" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="link w-fit py-1">All {count(total_changes, "change")}</summary>
        <SearchBox label="Search these changes" value={typed} onChange={setTyped} />
        {only && (
          <p className="text-xs">
            Only “{only.heading}” is listed.{" "}
            <button className="link py-1" onClick={() => setOnly(undefined)}>
              List all changes
            </button>
          </p>
        )}
        <PagedList
          of="changes"
          about={[id, filter]}
          size={PER_PAGE}
          staleTime={Infinity}
          none="No change matches."
          load={load}
        >
          {(page) => <ChangeList key={page[0]?.summary} changes={page} total={page.length} />}
        </PagedList>
      </details>
    </>
  );
}
