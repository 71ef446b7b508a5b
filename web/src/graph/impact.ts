import type { Schemas } from "../api/client";
import { count } from "../ui/words";
import {
  detailOfNode,
  type Graph,
  type GraphEdge,
  type GraphNode,
  idOf,
  type Look,
  referenceTo,
  type Sort,
} from "./model";
import { pageOf } from "./nodes";
import { warningsOf } from "./Warnings";

export const MAX_NODES = 60;
const MOST_FAILED = 100;
const FAILED_DRAWN = 12;
const RANK = ["critical", "high", "medium", "low", null];

/** A route gives every edge. A tool gives only those that `via` does not already tell, and counts the others. */
export type Impact = Omit<Schemas["ImpactGraph"], "edges"> & { edges?: Schemas["Edge"][]; other_edges?: number };
type Affected = Schemas["Affected"];

export function graphOfImpact(impact: Impact, steps: number[] = []): Graph {
  const shown = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  const show = (node: Schemas["GraphNode"] & Partial<Affected>, look: Look) =>
    shown.set(idOf(node), {
      id: idOf(node),
      look,
      title: node.name,
      subtitle: detailOfNode(node),
      depth: node.depth ?? 0,
      criticality: node.criticality,
      redundancy: node.redundancy,
      href: pageOf(node),
      steps,
    });
  const link = (edge: GraphEdge) => edges.set(`${edge.from}>${edge.to}`, edge);

  const down = [...impact.services, ...impact.assets];
  // A location may hold hundreds of assets, which would leave no room for what they take down.
  const causes = [...down, ...impact.degraded].map((node) => idOf(node.via));
  const rank = (node: Schemas["GraphNode"]) => causes.indexOf(idOf(node)) + 1 || causes.length + 1;
  const causesFirst = impact.failed.toSorted((a, b) => rank(a) - rank(b));
  const failed = impact.locations?.length ? causesFirst.slice(0, FAILED_DRAWN) : impact.failed;
  failed.forEach((node) => show(node, "failed"));

  const listed = new Map(down.map((node) => [idOf(node), node]));
  const byImportance = down.toSorted(
    (a, b) => RANK.indexOf(a.criticality) - RANK.indexOf(b.criticality) || a.depth - b.depth,
  );
  const room = MAX_NODES - Math.min(impact.degraded.length, MAX_NODES / 6);
  for (const wanted of byImportance) {
    // A node comes with the chain that took it down, or not at all.
    const chain: Affected[] = [];
    for (let node: Affected | undefined = wanted; node && !shown.has(idOf(node)); node = listed.get(idOf(node.via)))
      chain.push(node);
    if (shown.size + chain.length <= room) chain.toReversed().forEach((node) => show(node, "down"));
  }
  impact.degraded.slice(0, Math.max(MAX_NODES - shown.size, 0)).forEach((node) => show(node, "degraded"));

  const left = (nodes: Affected[], total: number) => total - nodes.filter((node) => shown.has(idOf(node))).length;
  const { counts } = impact;
  const overflow: [Sort, string, string][] = [
    ["failed", count((impact.failed_total ?? failed.length) - failed.length, "more asset"), "failed, not drawn"],
    ["services", count(left(impact.services, counts.services), "more service"), "down, not drawn"],
    ["assets", count(left(impact.assets, counts.assets), "more asset"), "down, not drawn"],
    ["degraded", count(left(impact.degraded, counts.degraded), "more degraded", "more degraded"), "not drawn"],
  ];
  // A location that holds no asset fails none.
  const origin = failed[0] ? idOf(failed[0]) : "";
  const rest = (sort: string) => `more ${sort} after ${origin}`;
  for (const [sort, title, subtitle] of overflow.filter(([, title]) => !title.startsWith("0 "))) {
    shown.set(rest(sort), { id: rest(sort), look: "overflow", opensList: sort, title, subtitle, steps });
    if (sort !== "failed") link({ from: origin, to: rest(sort), look: "plain" });
  }

  for (const node of [...down, ...impact.degraded].filter((each) => shown.has(idOf(each)))) {
    const from = shown.has(idOf(node.via)) ? idOf(node.via) : rest(node.depth === 1 ? "failed" : `${node.via.type}s`);
    const weakened = !listed.has(idOf(node));
    link({
      from,
      to: idOf(node),
      look: weakened ? "weakened" : "carried",
      group: weakened ? node.redundancy?.group : null,
    });
  }
  let otherEdges = impact.other_edges ?? 0;
  for (const { source, target, carried, group } of impact.edges ?? []) {
    const [from, to] = [idOf(target), idOf(source)];
    if (!carried) otherEdges += 1;
    else if (shown.has(from) && shown.has(to)) link({ from, to, look: "carried", group });
  }
  const [{ people, truncated }, warnings] = [impact, warningsOf(impact)];
  const places = (impact.locations ?? []).map(({ name }) => `location:${name}`);
  const scenario = [...places, ...impact.failed.map(referenceTo)].slice(0, MOST_FAILED);
  const told = { people, counts, truncated, otherEdges, warnings, scenario, servicesDown: impact.services };
  return { nodes: [...shown.values()], edges: [...edges.values()], ...told };
}
