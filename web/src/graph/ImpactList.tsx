import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, data, type Schemas } from "../api/client";
import { CloseButton, Dialog } from "../ui/Dialog";
import { Pager } from "../ui/Pager";
import { Blank, Notes, Problem, SearchBox, Table } from "../ui/parts";
import { store } from "../ui/store";
import { alsoDegraded, figure, whatIsDown } from "../ui/words";
import type { Graph } from "./model";
import { NodeLink } from "./nodes";

const PER_PAGE = 25;
const MOST = 10_000;
const NAMED = 12;

export const listOpen = store(false);

export const impactOf = (nodes: string[], limit: number, signal: AbortSignal) =>
  data(api.POST("/api/impact", { body: { nodes, limit, skip_unknown: true }, signal }));

/** A large graph opens on its first nodes, so the services that are down are always named as well. */
export function ServicesDown({ graph: { servicesDown = [], counts } }: { graph: Graph }) {
  if (!counts || !(counts.services + counts.assets + counts.degraded)) return null;
  const rest = counts.services - Math.min(servicesDown.length, NAMED);
  return (
    <div
      role="group"
      aria-label="Services down"
      className="small-buttons flex flex-wrap items-center gap-x-3 gap-y-1.5 wrap-anywhere"
    >
      {servicesDown.slice(0, NAMED).map((node) => (
        <NodeLink key={node.id} node={node} />
      ))}
      {rest > 0 && <span className="text-soft">and {figure(rest)} more</span>}
      <button className="button" onClick={() => listOpen.set(true)}>
        List all
      </button>
    </div>
  );
}

export function ImpactList({ scenario }: { scenario: string[] }) {
  const open = listOpen.useValue();
  useEffect(() => () => listOpen.set(false), []);
  return (
    open && (
      <Dialog title="All that is affected, as the inventory is now" onClose={() => listOpen.set(false)}>
        <Affected scenario={scenario} />
        <div className="text-right">
          <CloseButton />
        </div>
      </Dialog>
    )
  );
}

function Affected({ scenario }: { scenario: string[] }) {
  const [{ typed, page }, setPlace] = useState({ typed: "", page: 1 });
  const { data: impact, error } = useQuery({
    queryKey: ["whole impact", scenario],
    queryFn: ({ signal }) => impactOf(scenario, MOST, signal),
  });
  if (!impact) return error ? <Problem error={error} /> : <Blank>Working out the impact…</Blank>;
  const as = (state: string, nodes: Schemas["Affected"][]) => nodes.map((node) => ({ node, state }));
  const all = [...as("down", impact.services), ...as("down", impact.assets), ...as("degraded", impact.degraded)];
  const rows = all.filter(({ node }) => `${node.name} ${node.tag}`.toLowerCase().includes(typed.trim().toLowerCase()));
  const { services, assets, degraded } = impact.counts;
  return (
    <>
      <p>{whatIsDown(impact.counts) + alsoDegraded(impact.counts)}</p>
      <Notes
        notes={[
          all.length < services + assets + degraded ? `Only the first ${figure(MOST)} of each sort are listed.` : null,
        ]}
      />
      <SearchBox label="Search these" value={typed} onChange={(next) => setPlace({ typed: next, page: 1 })} />
      <Pager
        of="nodes"
        page={page}
        size={PER_PAGE}
        total={rows.length}
        onPage={(next) => setPlace({ typed, page: next })}
      />
      <Table headers={["Name", "Is", "Through"]}>
        {rows.slice((page - 1) * PER_PAGE, page * PER_PAGE).map(({ node, state }) => (
          <tr key={node.type + node.id} className="wrap-anywhere">
            <td>
              <NodeLink node={node} />{" "}
              <span className="text-soft text-xs">{node.tag ?? `${node.criticality} service`}</span>
            </td>
            <td className="whitespace-nowrap">{state}</td>
            <td>{node.via.name}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
