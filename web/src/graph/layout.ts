import { Graph as Layered, layout } from "@dagrejs/dagre";
import type { Graph } from "./model";

export const WIDTH = 176;
export const heightOf = (node: Graph["nodes"][number]) => (node.redundancy ? 66 : 48);

/** Left to right, a column for each depth. Returns each node's top left corner. */
export function place(graph: Graph): Map<string, { x: number; y: number }> {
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
