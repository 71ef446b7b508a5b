import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { createPortal } from "react-dom";
import { Link } from "wouter";
import { hrefOf } from "../records/kinds";
import { codeQuery } from "../ui/code";
import { Problem } from "../ui/parts";
import { NoGraph } from "../ui/Split";
import { count, figure } from "../ui/words";
import { Counted, ImpactList, ServicesDown, WhatIsDown } from "./ImpactList";
import { LOOKS } from "./looks";
import { type Graph, withPeople } from "./model";

const WARNINGS_SHOWN = 3;

interface Props {
  graph: Graph;
  lit?: number | null;
  empty: string;
  /** What the impact supposes, where the page does not make that plain. */
  premise?: string;
  /** The graph is the last one, and another is on its way. */
  stale?: boolean;
  /** A graph is likely to be wanted soon, so the code that draws it can be fetched. */
  expected?: boolean;
}

export function GraphPanel({ graph, lit = null, empty, premise, stale, expected }: Props) {
  const [listed, setListed] = useState(() => matchMedia("(min-width: 96rem)").matches);
  const [drawn, setDrawn] = useState(false);
  const { data: Canvas, error } = useQuery({
    ...codeQuery("canvas", async () => (await import("./Canvas")).Canvas),
    enabled: Boolean(expected || stale || graph.nodes.length),
  });
  const { counts, people } = graph;
  if (!graph.nodes.length) return <NoGraph>{graph.warnings?.join(" ") || empty}</NoGraph>;
  const shown = drawn ? withPeople(graph) : graph;

  return (
    <>
      <div className="bg-panel flex min-h-11 shrink-0 items-center justify-between gap-3 border-b px-4 py-1">
        <h2 className="min-w-0 break-words">
          {stale ? (
            <span className="text-soft">Working out the impact…</span>
          ) : counts ? (
            <>
              {premise && <span className="text-soft">{premise}: </span>}
              <WhatIsDown counts={counts} />
              {graph.truncated && <span className="text-soft">, and it spreads further</span>}
            </>
          ) : (
            <span className="font-semibold">What this run touched</span>
          )}
        </h2>
        {people.length > 0 && (
          <button className="button min-h-7 text-xs" aria-expanded={listed} onClick={() => setListed(!listed)}>
            Notify {counts && figure(counts.people)}
          </button>
        )}
      </div>
      {!stale && (
        <div className="bg-panel max-h-24 shrink-0 overflow-y-auto border-b px-4 py-1.5 empty:hidden">
          <ServicesDown graph={graph} />
        </div>
      )}
      {graph.scenario && createPortal(<ImpactList scenario={graph.scenario} />, document.body)}
      {!stale && Boolean(graph.warnings?.length) && <NotKnown warnings={graph.warnings!} />}
      {/* The list takes its room from the canvas, at the side or as a drawer below, and so never covers a node. */}
      <div className="flex min-h-0 grow flex-col xl:flex-row">
        <div className="min-h-0 min-w-0 grow basis-0">
          {Canvas ? <Canvas graph={shown} lit={lit} /> : <Problem error={error} />}
        </div>
        {listed && people.length > 0 && (
          <section
            aria-label="People to notify"
            className="bg-panel max-h-[45%] shrink-0 space-y-2.5 overflow-y-auto border-t p-3 xl:max-h-none xl:w-56 xl:border-t-0 xl:border-l"
          >
            <h3 className="caption">People to notify</h3>
            <label className="text-soft flex min-h-6 items-center gap-1.5 text-xs">
              <input type="checkbox" checked={drawn} onChange={(event) => setDrawn(event.target.checked)} />
              Draw them in the graph
            </label>
            {people.map((person) => (
              <div key={person.id} className="text-xs break-words">
                <p className="text-sm font-medium">{person.name}</p>
                {person.email && (
                  <a className="link" href={`mailto:${encodeURIComponent(person.email).replace("%40", "@")}`}>
                    {person.email}
                  </a>
                )}
                <p className="text-soft">
                  {person.responsible_for.join(", ")}
                  {person.nodes > person.responsible_for.length && (
                    <>
                      {" and "}
                      <Link className="link" href={hrefOf("people", person.id)}>
                        {figure(person.nodes - person.responsible_for.length)} more
                      </Link>
                    </>
                  )}
                </p>
              </div>
            ))}
            {counts && counts.people > people.length && (
              <Counted of="people">And {figure(counts.people - people.length)} more</Counted>
            )}
          </section>
        )}
      </div>
      <Legend graph={shown} />
    </>
  );
}

function NotKnown({ warnings }: { warnings: string[] }) {
  const rest = warnings.length - WARNINGS_SHOWN;
  const countsSome = warnings.some((warning) => /\d more\b/.test(warning));
  return (
    <div className="bg-warn-wash text-warn shrink-0 border-b px-4 py-1.5 text-xs break-words">
      <ul aria-label="What is not known" tabIndex={0} className="max-h-20 overflow-y-auto">
        {warnings.slice(0, WARNINGS_SHOWN).map((warning, place) => (
          <li key={place}>{warning}</li>
        ))}
      </ul>
      {(rest > 0 || countsSome) && (
        <Counted of="all">{rest > 0 ? count(rest, "more warning") : "Name them all"}</Counted>
      )}
    </div>
  );
}

function Legend({ graph }: { graph: Graph }) {
  const looks = Object.entries(LOOKS).filter(([look]) => graph.nodes.some((node) => node.look === look));
  return (
    <ul
      aria-label="Legend"
      className="text-soft bg-panel flex shrink-0 flex-wrap gap-x-4 gap-y-1 border-t px-4 py-2 text-xs"
    >
      {looks.map(([look, { name, style }]) => (
        <li key={look} className="flex items-center gap-1.5">
          <span className={`size-3 rounded-sm border-[1.5px] ${style.replace("px-4!", "")}`} /> {name}
        </li>
      ))}
      {graph.edges.some((edge) => edge.group) && (
        <li className="flex items-center gap-1.5">
          <span className="border-soft w-5 border-t-[1.5px] border-dashed" /> Member of a redundancy group
        </li>
      )}
      {graph.otherEdges > 0 && (
        <li className="md:ml-auto">
          {count(graph.otherEdges, "other dependency", "other dependencies")} among these did not carry the failure
        </li>
      )}
    </ul>
  );
}
