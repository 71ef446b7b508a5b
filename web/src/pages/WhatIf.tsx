import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSearchParams } from "wouter";
import type { Schemas } from "../api/client";
import { GraphPanel } from "../graph/GraphPanel";
import { graphOfImpact } from "../graph/impact";
import { impactOf, ServicesDown } from "../graph/ImpactList";
import { detailOfNode, NOTHING, referenceTo } from "../graph/model";
import { Matches, type Node } from "../graph/nodes";
import { Warnings } from "../graph/Warnings";
import { WeakPoints } from "../graph/WeakPoints";
import { Notes, Problem, SearchBox, useTitle } from "../ui/parts";
import { Split } from "../ui/Split";
import { useSettled } from "../ui/useSettled";
import { alsoDegraded, count, whatIsDown } from "../ui/words";

const DRAWN_FROM = 100;
const NAMED = 10;
const BELOW = "text-soft -mt-1 pb-1 pl-6 text-xs wrap-anywhere";
const HINT = "Tick one or more assets, services or locations to see what their failure takes down.";
const WORKING = "Working out the impact…";

const namesOf = (node: Node) => [referenceTo(node), `${node.type}:id:${node.id}`];

export function WhatIf() {
  const [params, setParams] = useSearchParams();
  const [typed, setTyped] = useState("");
  const [failing, examined, q] = [params.getAll("fail"), params.get("weak"), useSettled(typed.trim())];
  const impact = useQuery({
    queryKey: ["impact", failing],
    queryFn: ({ signal }) => impactOf(failing, DRAWN_FROM, NAMED, signal),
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
  const tick = (reference: string, name: string, detail: string) => (
    <label className="hover:bg-sunken -mx-1 flex min-h-8 min-w-0 grow items-center gap-2 rounded px-1">
      <input type="checkbox" checked={failing.includes(reference)} onChange={() => toggle(reference)} />
      <span className="wrap-anywhere">{name}</span>
      <span className="text-soft max-w-[45%] shrink-0 text-xs wrap-anywhere">{detail}</span>
    </label>
  );
  const row = (node: Node, why?: string) => (
    <li key={referenceTo(node)}>
      <div className="flex items-center gap-2">
        {tick(referenceTo(node), node.name, node.criticality ?? detailOfNode(node))}
        {!why && node.type === "service" && (
          <button
            className="link min-h-6 shrink-0 text-xs"
            aria-label={`Weak points of ${node.name}`}
            onClick={() => change((next) => next.set("weak", referenceTo(node)))}
          >
            Weak points
          </button>
        )}
      </div>
      {why && <p className={BELOW}>{why}</p>}
    </li>
  );
  const placeRow = ({ id, name, within, assets }: Schemas["Place"]) => (
    <li key={id}>
      {tick(`location:${name}`, name, assets ? count(assets, "asset") : "no assets")}
      <p className={BELOW}>{within.length ? `In ${within.join(" › ")}` : "A location"}</p>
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
        <SearchBox label="Search assets, services and locations" value={typed} onChange={setTyped} />
        <section aria-label="Matches" className="max-h-[30dvh] overflow-x-hidden overflow-y-auto px-1 lg:max-h-[50dvh]">
          <h2 className="caption mb-1">{q ? "Matches" : "Services"}</h2>
          <Matches q={q} place={placeRow}>
            {(nodes) => nodes.map((node) => row(node))}
          </Matches>
        </section>
        {failing.length > 0 && (
          <div className="flex flex-wrap gap-1.5" role="group" aria-label="Failed">
            {failing.map((reference) => {
              const node = found?.failed.find((each) => namesOf(each).includes(reference));
              const name = node?.name ?? reference.replace(/^\w+:/, "");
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
        {!working && found && (
          <div className="space-y-2 lg:hidden">
            <ServicesDown graph={graph} />
            <Warnings warnings={graph.warnings ?? []} />
          </div>
        )}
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
