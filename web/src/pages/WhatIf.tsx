import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import { callTool } from "../api/client";
import { GraphPanel } from "../graph/GraphPanel";
import { graphOfImpact } from "../graph/impact";
import { impactOf, ServicesDown } from "../graph/ImpactList";
import { NOTHING, referenceTo } from "../graph/model";
import { Matches, type Node } from "../graph/nodes";
import { Pager } from "../ui/Pager";
import { Badge, Notes, Problem, SearchBox, useTitle } from "../ui/parts";
import { Split } from "../ui/Split";
import { useSettled } from "../ui/useSettled";
import { alsoDegraded, count, whatIsDown } from "../ui/words";

const DRAWN_FROM = 100;
const PER_PAGE = 20;
const HINT = "Tick one or more assets or services to see what their failure takes down.";
const WORKING = "Working out the impact…";

export function WhatIf() {
  const [params, setParams] = useSearchParams();
  const [typed, setTyped] = useState("");
  const [failing, examined, q] = [params.getAll("fail"), params.get("weak"), useSettled(typed.trim())];
  const impact = useQuery({
    queryKey: ["impact", failing],
    queryFn: ({ signal }) => impactOf(failing, DRAWN_FROM, signal),
    enabled: failing.length > 0,
    placeholderData: keepPreviousData,
  });
  useTitle("What-if");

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
        <span className="wrap-anywhere">{node.name}</span>
        <span className="text-soft max-w-[45%] shrink-0 text-xs wrap-anywhere">{node.tag ?? node.criticality}</span>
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

  const found = failing.length ? impact.data : undefined;
  const unknown = Object.values(found?.unknown ?? {}).map((why) => `Left out: ${why}`);
  const graph = found ? { ...graphOfImpact(found), scenario: failing } : NOTHING;
  const working = failing.length > 0 && (impact.isPending || impact.isPlaceholderData);
  return (
    <Split
      slim
      label="Scenario"
      graph={<GraphPanel graph={graph} stale={working} expected={Boolean(q)} empty={working ? WORKING : HINT} />}
    >
      <div className="relative space-y-4 overflow-y-auto p-4">
        <h1 className="text-lg font-semibold">What if these fail?</h1>
        <SearchBox label="Search assets and services" value={typed} onChange={setTyped} />
        <section aria-label="Matches" className="max-h-[50dvh] overflow-x-hidden overflow-y-auto px-1">
          <h2 className="caption mb-1">{q ? "Matches" : "Services"}</h2>
          <Matches q={q}>{(nodes) => nodes.map((node) => row(node))}</Matches>
        </section>
        {failing.length > 0 && (
          <div className="flex flex-wrap gap-1.5" role="group" aria-label="Failed">
            {failing.map((reference) => {
              const name =
                found?.failed.find((node) => referenceTo(node) === reference)?.name ?? reference.replace(/^\w+:/, "");
              return (
                <button
                  key={reference}
                  className="chip bg-bad-wash text-bad"
                  aria-label={`Restore ${name}`}
                  onClick={() => toggle(reference)}
                >
                  {name} ×
                </button>
              );
            })}
          </div>
        )}
        <Notes notes={unknown} />
        <Problem error={failing.length ? impact.error : null} />
        {/* When narrow, the graph and its heading are on the other tab. */}
        <p aria-live="polite" className="font-medium empty:hidden lg:sr-only">
          {working ? WORKING : graph.counts && whatIsDown(graph.counts) + alsoDegraded(graph.counts)}
        </p>
        <div className="empty:hidden lg:hidden">{!working && <ServicesDown graph={graph} />}</div>
        {examined && (
          <WeakPoints
            key={examined}
            reference={examined}
            row={row}
            onClose={() => change((next) => next.delete("weak"))}
          />
        )}
      </div>
    </Split>
  );
}

interface Weaknesses {
  node: Node;
  total: number;
  nodes: (Node & { behind_redundancy: boolean })[];
}

interface Examined {
  reference: string;
  row(node: Node, note?: string): ReactNode;
  onClose(): void;
}

const bringIntoView = (section: HTMLElement | null) => section?.scrollIntoView({ block: "nearest" });

function WeakPoints({ reference, row, onClose }: Examined) {
  const [page, setPage] = useState(1);
  const asked = { node: reference, limit: PER_PAGE, offset: (page - 1) * PER_PAGE };
  const { data: found, error } = useQuery({
    queryKey: ["weak points", asked],
    queryFn: async () => (await callTool<Weaknesses>("find_single_points_of_failure", asked)).data,
    placeholderData: keepPreviousData,
  });
  return (
    <section ref={found && bringIntoView} aria-label="Single points of failure" className="card bg-page space-y-1 p-3">
      <div className="flex items-start justify-between gap-2">
        <h2 className="font-semibold wrap-anywhere">
          {found
            ? `${found.node.name} has ${count(found.total, "single point")} of failure`
            : "Single points of failure"}
        </h2>
        <button className="link min-h-6 text-xs" onClick={onClose}>
          Close
        </button>
      </div>
      <Problem error={error} />
      <Notes notes={found?.warnings} />
      <ul>{found?.nodes.map((node) => row(node, node.behind_redundancy ? "hidden" : undefined))}</ul>
      <Pager of="weak points" page={page} size={PER_PAGE} total={found?.total} onPage={setPage} />
      {found?.nodes.some((node) => node.behind_redundancy) && (
        <p className="text-soft text-xs">Hidden: it takes down too many members of a redundant group at once.</p>
      )}
    </section>
  );
}
