/** What is drawn, before it has a place. Edges point the way that a failure travels. */
import type { Schemas } from "../api/client";

export type Look = "failed" | "down" | "degraded" | "overflow" | "call" | "failed-call" | "touched" | "person";

/** The lists that an impact has. */
export type Sort = "all" | "services" | "assets" | "degraded" | "failed" | "people";

export interface GraphNode {
  id: string;
  look: Look;
  title: string;
  subtitle: string;
  depth?: number;
  criticality?: string | null;
  redundancy?: Schemas["Redundancy"] | null;
  href?: string;
  opensList?: Sort;
  /** The calls that this node came from. */
  steps: number[];
}

export interface GraphEdge {
  from: string;
  to: string;
  look: "carried" | "weakened" | "plain";
  group?: string | null;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  people: Schemas["Contact"][];
  counts?: Schemas["Counts"];
  /** Dependencies among the listed nodes that did not carry the failure. */
  otherEdges: number;
  truncated?: boolean;
  /** What failed, as references, and the first of the services that went down with it. */
  scenario?: string[];
  servicesDown?: Schemas["Affected"][];
  /** What the impact rests on, and what it cannot know. */
  warnings?: string[];
}

export const NOTHING: Graph = { nodes: [], edges: [], people: [], otherEdges: 0 };

export const referenceTo = (node: Schemas["GraphNode"]) => `${node.type}:${node.tag ?? node.name}`;
export const whatIfHref = (reference: string) => `/what-if?${new URLSearchParams({ fail: reference })}`;

/** What is shown beside a name. A tag that an import made up tells nobody anything. */
export function detailOfNode({ tag, name, criticality }: Schemas["GraphNode"]) {
  if (!tag) return `${criticality} service`;
  return tag === name || isMadeUp(tag) ? "asset" : tag;
}

export const isMadeUp = (tag: string) => /^AUTO-[0-9A-F]{12}(-\d+)?$/.test(tag);
export const idOf = (node: { type: string; id: number }) => `${node.type}:${node.id}`;

/** People hang on the drawn nodes that they answer for. */
export function withPeople(graph: Graph): Graph {
  const [nodes, edges] = [[...graph.nodes], [...graph.edges]];
  for (const person of graph.people) {
    const duties = graph.nodes.filter(
      (node) => ["failed", "down"].includes(node.look) && person.responsible_for.includes(node.title),
    );
    const id = `person:${person.id}`;
    if (duties.length)
      nodes.push({
        id,
        look: "person",
        title: person.name,
        subtitle: person.email ?? "",
        steps: duties.flatMap((node) => node.steps),
      });
    edges.push(...duties.map((node): GraphEdge => ({ from: node.id, to: id, look: "plain" })));
  }
  return { ...graph, nodes, edges };
}
