import { Graph as Layered, layout } from "@dagrejs/dagre";
import type { Graph } from "./model";

export type Places = Map<string, { x: number; y: number }>;

export const WIDTH = 176;
const INDENT = 40;
export const heightOf = (node: Graph["nodes"][number]) => (node.redundancy ? 66 : 48);

/** Left to right, a column for each depth. Returns each node's top left corner. */
export function place(graph: Graph): Places {
  const layered = new Layered().setGraph({ rankdir: "LR", nodesep: 12, ranksep: 56, edgesep: 8 });
  const depths = new Map(graph.nodes.map((node) => [node.id, node.depth]));
  for (const node of graph.nodes) layered.setNode(node.id, { width: WIDTH, height: heightOf(node) });
  // Dagre puts the later edges higher, and the most critical come first.
  for (const { from, to } of graph.edges.toReversed()) {
    layered.setEdge(from, to, { minlen: Math.max((depths.get(to) ?? 0) - (depths.get(from) ?? Infinity), 1) });
  }
  layout(layered);
  return new Map(
    graph.nodes.map((node) => {
      const { x = 0, y = 0 } = layered.node(node.id);
      return [node.id, { x: x - WIDTH / 2, y: y - heightOf(node) / 2 }];
    }),
  );
}

/** For a phone: a row for each node, below and to the right of all that it comes from. */
export function cascade(graph: Graph): Places {
  const places: Places = new Map();
  const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
  const sources = (id: string) => graph.edges.filter(({ to }) => to === id).map(({ from }) => places.get(from));
  const ready = (id: string) => !places.has(id) && sources(id).every(Boolean);
  let y = 0;
  function put(id: string) {
    places.set(id, { x: Math.max(0, ...sources(id).map((source) => (source ? source.x + INDENT : 0))), y });
    y += heightOf(nodes.get(id)!) + 10;
    for (const { from, to } of graph.edges) if (from === id && ready(to)) put(to);
  }
  for (const id of nodes.keys()) if (ready(id)) put(id);
  // What is left is in a cycle, or comes after one.
  for (const id of nodes.keys()) if (!places.has(id)) put(id);
  return places;
}
