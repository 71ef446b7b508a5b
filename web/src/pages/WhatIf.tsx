import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api, data, type Schemas, useTool } from "../api/client";
import { GraphPanel } from "../graph/GraphPanel";
import { graphOfImpact } from "../graph/impact";
import { NOTHING, referenceTo } from "../graph/model";
import { Badge, NodeSearch, Problem } from "../ui/parts";
import { Split } from "../ui/Split";
import { useSettled } from "../ui/useSettled";
import { alsoDegraded, count, whatIsDown } from "../ui/words";
import { useNodes } from "./queries";

type Node = Schemas["GraphNode"];

const LIST_LIMIT = 100;
const HINT = "Tick one or more assets or services to see what their failure takes down.";
const WORKING = "Working out the impact…";

export function WhatIf() {
  const [params, setParams] = useSearchParams();
  const [typed, setTyped] = useState("");
  const [failing, examined, q] = [params.getAll("fail"), params.get("weak"), useSettled(typed.trim())];
  const matches = useNodes(q);
  const impact = useQuery({
    queryKey: ["impact", failing],
    queryFn: ({ signal }) =>
      data(api.POST("/api/impact", { body: { nodes: failing, limit: LIST_LIMIT, max_depth: 25 }, signal })),
    enabled: failing.length > 0,
    placeholderData: keepPreviousData,
  });

  function change(edit: (next: URLSearchParams) => void) {
    const next = new URLSearchParams(params);
    edit(next);
    setParams(next);
  }
  const toggle = (reference: string) =>
    change((next) => (failing.includes(reference) ? next.delete("fail", reference) : next.append("fail", reference)));
  const row = (node: Node, note?: string) => (
    <li key={referenceTo(node)} className="flex items-center gap-2">
      <label className="hover:bg-sunken -mx-1 flex min-h-8 min-w-0 grow items-center gap-2 rounded px-1">
        <input
          type="checkbox"
          checked={failing.includes(referenceTo(node))}
          onChange={() => toggle(referenceTo(node))}
        />
        <span className="truncate">{node.name}</span>
        <span className="text-soft shrink-0 text-xs">{node.tag ?? node.criticality}</span>
      </label>
      {note ? (
        <Badge tone="warn">{note}</Badge>
      ) : (
        node.type === "service" && (
          <button
            className="link min-h-6 shrink-0 text-xs"
            aria-label={`Weak points of ${node.name}`}
            onClick={() => change((next) => next.set("weak", referenceTo(node)))}
          >
            Weak points
          </button>
        )
      )}
    </li>
  );

  const graph = failing.length && impact.data ? graphOfImpact(impact.data) : NOTHING;
  const working = failing.length > 0 && (impact.isPending || impact.isPlaceholderData);
  return (
    <Split slim label="Scenario" graph={<GraphPanel graph={graph} stale={working} empty={working ? WORKING : HINT} />}>
      <div className="space-y-4 overflow-y-auto p-4">
        <h1 className="text-lg font-semibold">What if these fail?</h1>
        <NodeSearch value={typed} onChange={setTyped} />
        {failing.length > 0 && (
          <div className="flex flex-wrap gap-1.5" role="group" aria-label="Failed">
            {failing.map((reference) => {
              const name = impact.data?.failed.find((node) => referenceTo(node) === reference)?.name ?? reference;
              return (
                <button
                  key={reference}
                  className="bg-bad-wash text-bad min-h-7 max-w-full truncate rounded-full px-2.5 text-xs font-medium"
                  aria-label={`Restore ${name}`}
                  onClick={() => toggle(reference)}
                >
                  {name} ×
                </button>
              );
            })}
          </div>
        )}
        {/* When narrow, the graph and its heading are on the other tab. */}
        <p role="status" className="font-medium empty:hidden lg:sr-only">
          {working ? WORKING : graph.counts && whatIsDown(graph.counts) + alsoDegraded(graph.counts)}
        </p>
        <Problem error={(failing.length ? impact.error : null) ?? matches.error} />
        {examined && (
          <WeakPoints reference={examined} row={row} onClose={() => change((next) => next.delete("weak"))} />
        )}
        <section aria-label="Matches">
          <h2 className="caption mb-1">{q ? "Matches" : "Services"}</h2>
          <ul>{matches.data?.map((node) => row(node))}</ul>
          {matches.data?.length === 0 && <p className="text-soft">Nothing matches.</p>}
        </section>
      </div>
    </Split>
  );
}

interface Weaknesses {
  node: Node;
  total: number;
  nodes: (Node & { behind_redundancy: boolean })[];
}

function WeakPoints({
  reference,
  row,
  onClose,
}: {
  reference: string;
  row(node: Node, note?: string): React.ReactNode;
  onClose(): void;
}) {
  const { data: found, error } = useTool<Weaknesses>("find_single_points_of_failure", {
    node: reference,
    limit: LIST_LIMIT,
  });
  return (
    <section aria-label="Single points of failure" className="card bg-page p-3">
      <div className="flex items-start justify-between gap-2">
        <h2 className="font-semibold">
          {found
            ? `${found.node.name} has ${count(found.total, "single point")} of failure`
            : "Single points of failure"}
        </h2>
        <button className="link min-h-6 text-xs" onClick={onClose}>
          Close
        </button>
      </div>
      <Problem error={error} />
      <ul>{found?.nodes.map((node) => row(node, node.behind_redundancy ? "hidden" : undefined))}</ul>
      {found?.nodes.some((node) => node.behind_redundancy) && (
        <p className="text-soft mt-1 text-xs">Hidden: it takes down too many members of a redundant group at once.</p>
      )}
    </section>
  );
}
