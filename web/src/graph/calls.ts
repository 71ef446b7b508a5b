/** One graph for all of a run's calls, from their results alone, so that a replay draws from its recording. */
import { describeInput } from "../chat/summaries";
import { titleOfTool } from "../chat/tools";
import { type Call, wasHeldBack } from "../chat/transcript";
import { hrefOf } from "../records/kinds";
import { count } from "../ui/words";
import { graphOfImpact, type Impact } from "./impact";
import { type Graph, type GraphNode, isMadeUp, NOTHING } from "./model";

const MAX_TOUCHED = 12;

export function graphOfCalls(calls: Call[]): Graph {
  return calls
    .filter((call) => !wasHeldBack(call))
    .map((call) =>
      call.name === "impact_analysis" && call.output?.ok
        ? graphOfImpact(call.output.data as unknown as Impact, [call.step])
        : around(call),
    )
    .reduce(merge, NOTHING);
}

function around({ name, step, input, output }: Call): Graph {
  const [id, steps] = [`call:${step}`, [step]];
  const failed = output?.ok === false;
  const found = [...new Map(recordsIn(output?.data).map((node) => [node.id, node])).values()];
  const details = output?.error?.details;
  if (typeof details?.tag === "string")
    found.push({ id: `tag:${details.tag}`, title: String(details.name ?? details.tag), subtitle: details.tag });

  const touched = found.slice(0, MAX_TOUCHED).map((node): GraphNode => ({ ...node, look: "touched", steps }));
  const total = Math.max(found.length, (found.length && Number(output?.data?.total)) || 0);
  if (total > touched.length)
    touched.push({
      id: `more after ${id}`,
      look: "overflow",
      title: count(total - touched.length, "more", "more"),
      subtitle: "not drawn",
      steps,
    });
  const subtitle = output ? (failed ? "failed" : "done") : describeInput(input) || "pending";
  return {
    ...NOTHING,
    nodes: [{ id, look: failed ? "failed-call" : "call", title: titleOfTool(name), subtitle, steps }, ...touched],
    edges: touched.map((node) => ({ from: id, to: node.id, look: "plain" })),
  };
}

/** Every asset and service in a result, whatever the tool's shape. */
function recordsIn(value: unknown): Pick<GraphNode, "id" | "title" | "subtitle" | "href">[] {
  if (typeof value !== "object" || value === null) return [];
  const { id, name, tag, criticality } = value as Record<string, unknown>;
  const within = Object.values(value).flatMap(recordsIn);
  if (typeof id !== "number" || typeof name !== "string") return within;
  if (typeof tag === "string")
    return [
      { id: `asset:${id}`, title: name, subtitle: isMadeUp(tag) ? "asset" : tag, href: hrefOf("assets", id) },
      ...within,
    ];
  return typeof criticality === "string"
    ? [
        { id: `service:${id}`, title: name, subtitle: `${criticality} service`, href: hrefOf("services", id) },
        ...within,
      ]
    : within;
}

function merge(earlier: Graph, later: Graph): Graph {
  const nodes = new Map(earlier.nodes.map((node) => [node.id, node]));
  for (const node of later.nodes) {
    const known = nodes.get(node.id);
    // Being down says more than having been looked at.
    nodes.set(
      node.id,
      known ? { ...(node.look === "touched" ? known : node), steps: [...known.steps, ...node.steps] } : node,
    );
  }
  const edges = new Map([...earlier.edges, ...later.edges].map((edge) => [`${edge.from}>${edge.to}`, edge]));
  return { ...(later.counts ? later : earlier), nodes: [...nodes.values()], edges: [...edges.values()] };
}
