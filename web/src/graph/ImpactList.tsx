import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { api, data, type Schemas } from "../api/client";
import { hrefOf } from "../records/kinds";
import { CloseButton, Dialog } from "../ui/Dialog";
import { Pager } from "../ui/Pager";
import { Blank, Choice, Notes, Problem, SearchBox, Table } from "../ui/parts";
import { store } from "../ui/store";
import { count, figure, some } from "../ui/words";
import { detailOfNode, type Graph, idOf, type Sort } from "./model";
import { NodeLink } from "./nodes";
import { Warnings, warningsOf } from "./Warnings";

const PER_PAGE = 25;
const MOST = 10_000;
const NAMED = 12;

export const listOpen = store<Sort | null>(null);

export const impactOf = (nodes: string[], limit: number, named: number, signal: AbortSignal) =>
  data(api.POST("/api/impact", { body: { nodes, limit, named, skip_unknown: true }, signal }));

/** A figure, which opens the list that it counts. */
export const Counted = ({ of, children }: { of: Sort; children: ReactNode }) => (
  <button type="button" className="link" onClick={() => listOpen.set(of)}>
    {children}
  </button>
);

export function WhatIsDown({ counts: { services, assets, degraded } }: { counts: Schemas["Counts"] }) {
  return (
    <>
      <strong className="font-semibold">
        {services > 0 && <Counted of="services">{count(services, "service")}</Counted>}
        {services > 0 && assets > 0 && " and "}
        {assets > 0 && <Counted of="assets">{count(assets, "asset")}</Counted>}
        {services + assets === 0 && "Nothing else"} down
      </strong>
      {degraded > 0 && (
        <>
          , <Counted of="degraded">{figure(degraded)} degraded</Counted>
        </>
      )}
    </>
  );
}

/** A large graph opens on its first nodes, so the services that are down are always named as well. */
export function ServicesDown({ graph: { servicesDown = [], counts } }: { graph: Graph }) {
  if (!counts || !(counts.services + counts.assets + counts.degraded + counts.people)) return null;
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
      {rest > 0 && <Counted of="services">and {figure(rest)} more</Counted>}
      <button className="button" onClick={() => listOpen.set("all")}>
        List all
      </button>
    </div>
  );
}

export function ImpactList({ scenario }: { scenario: string[] }) {
  const sort = listOpen.useValue();
  useEffect(() => () => listOpen.set(null), []);
  return (
    sort && (
      <Dialog title="All that is affected, as the inventory is now" onClose={() => listOpen.set(null)}>
        <Affected scenario={scenario} sort={sort} />
        <div className="text-right">
          <CloseButton />
        </div>
      </Dialog>
    )
  );
}

interface Line {
  key: string;
  /** What a search looks in. */
  text: string;
  cells: ReactNode[];
}

interface List {
  name: string;
  total: number;
  headers: string[];
  lines: Line[];
}

function listsOf(impact: Schemas["Scenario"]): Record<Sort, List> {
  const nodes = (name: string, state: string, total: number, found: (Schemas["GraphNode"] & Via)[]): List => ({
    name,
    total,
    headers: ["Name", "Is", "Through"],
    lines: found.map((node) => nodeLine(node, state)),
  });
  const { counts, failed } = impact;
  const affected = {
    services: nodes("Services down", "down", counts.services, impact.services),
    assets: nodes("Assets down", "down", counts.assets, impact.assets),
    degraded: nodes("Degraded", "degraded", counts.degraded, impact.degraded),
  };
  const parts = Object.values(affected);
  return {
    all: {
      ...affected.services,
      name: "Down or degraded",
      total: parts.reduce((sum, { total }) => sum + total, 0),
      lines: parts.flatMap(({ lines }) => lines),
    },
    ...affected,
    failed: nodes("Failed", "failed", impact.failed_total ?? failed.length, failed),
    people: {
      name: "People to notify",
      total: counts.people,
      headers: ["Name", "Answers for"],
      lines: impact.people.map(personLine),
    },
  };
}

type Via = { via?: Schemas["NodeRef"] };

const nodeLine = (node: Schemas["GraphNode"] & Via, state: string): Line => ({
  key: idOf(node),
  text: `${node.name} ${node.tag ?? ""}`,
  cells: [
    <>
      <NodeLink node={node} /> <span className="text-soft text-xs">{detailOfNode(node)}</span>
    </>,
    <span className="whitespace-nowrap">{state}</span>,
    node.via?.name,
  ],
});

const personLine = ({ id, name, email, nodes, responsible_for: items }: Schemas["Contact"]): Line => ({
  key: `person:${id}`,
  text: `${name} ${email ?? ""}`,
  cells: [
    <>
      <Link className="link" href={hrefOf("people", id)}>
        {name}
      </Link>{" "}
      <span className="text-soft block text-xs">{email}</span>
    </>,
    some({ total: nodes, items }),
  ],
});

function Affected({ scenario, sort }: { scenario: string[]; sort: Sort }) {
  const [{ typed, page }, setPlace] = useState({ typed: "", page: 1 });
  const { data: impact, error } = useQuery({
    queryKey: ["whole impact", scenario],
    queryFn: ({ signal }) => impactOf(scenario, MOST, MOST, signal),
  });
  if (!impact) return error ? <Problem error={error} /> : <Blank>Working out the impact…</Blank>;
  const lists = listsOf(impact);
  const { total, headers, lines } = lists[sort];
  const found = lines.filter(({ text }) => text.toLowerCase().includes(typed.trim().toLowerCase()));
  const offered = Object.entries(lists).filter(([name, list]) => list.total > 0 || name === sort);
  return (
    <>
      <Warnings warnings={warningsOf(impact)} />
      <div className="grid gap-2 sm:grid-cols-2">
        <Choice
          label="Show"
          value={sort}
          options={offered.map(([value, list]) => [value, `${list.name} (${figure(list.total)})`])}
          onChange={(next) => [listOpen.set(next as Sort), setPlace({ typed, page: 1 })]}
        />
        <SearchBox label="Search these" value={typed} onChange={(next) => setPlace({ typed: next, page: 1 })} />
      </div>
      <Notes notes={[lines.length < total ? `Only the first ${figure(MOST)} of each sort are listed.` : null]} />
      <Pager
        of="the list"
        page={page}
        size={PER_PAGE}
        total={found.length}
        onPage={(next) => setPlace({ typed, page: next })}
      />
      {found.length === 0 ? (
        <Blank>{typed ? "Nothing matches." : "None in what is recorded."}</Blank>
      ) : (
        <Table headers={headers}>
          {found.slice((page - 1) * PER_PAGE, page * PER_PAGE).map(({ key, cells }) => (
            <tr key={key} className="wrap-anywhere">
              {cells.map((cell, place) => (
                <td key={place}>{cell}</td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </>
  );
}
