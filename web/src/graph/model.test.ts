import { expect, test } from "vitest";
import type { Schemas } from "../api/client";
import { callsOf } from "../chat/transcript";
import { played, RECORDINGS } from "../recordings";
import { graphOfCalls } from "./calls";
import { graphOfImpact, type Impact, MAX_NODES } from "./impact";
import { cascade, heightOf, place, WIDTH } from "./layout";
import { type Graph, withPeople } from "./model";
import { LEGIBLE, viewOf } from "./viewport";

const drawn = (slug: string) => graphOfCalls(callsOf(played(slug)));
const titles = (graph: Graph, look: string) =>
  graph.nodes.filter((node) => node.look === look).map((node) => node.title);

const LAID_OUT = RECORDINGS.flatMap(({ slug }) => [place, cascade].map((lay) => ({ slug, lay })));

test.each(LAID_OUT)("$slug by $lay.name has no loose edge and no overlap, and runs left to right", ({ slug, lay }) => {
  const graph = withPeople(drawn(slug));
  const places = lay(graph);
  for (const { from, to } of graph.edges) expect(places.get(from)!.x).toBeLessThan(places.get(to)!.x);
  for (const node of graph.nodes) {
    const { x, y } = places.get(node.id)!;
    const within = [...places.values()].filter(
      (other) => Math.abs(other.x - x) < WIDTH && other.y >= y && other.y < y + heightOf(node),
    );
    expect(within).toHaveLength(1);
  }
});

test("an impact has a column for each depth, and only the edges that carried it", () => {
  const graph = drawn("db-server-impact");
  const places = place(graph);
  const columns = new Set(
    graph.nodes.filter((node) => node.look === "down").map((node) => `${node.depth} ${places.get(node.id)!.x}`),
  );

  expect([titles(graph, "failed"), titles(graph, "degraded"), columns.size]).toEqual([
    ["DB-Server"],
    ["Monitoring"],
    2,
  ]);
  expect(graph.edges.filter((edge) => edge.look === "carried")).toHaveLength(6);
  expect(graph.edges.find((edge) => edge.look === "weakened")?.group).toBe("alert channels");
  expect(graph.otherEdges).toBe(1);
});

test("a cascade gives every node of a cycle a row", () => {
  const graph = drawn("db-server-impact");
  const { from, to } = graph.edges[0]!;
  const places = cascade({ ...graph, edges: [...graph.edges, { from: to, to: from, look: "carried" }] });

  expect(new Set([...places.values()].map(({ y }) => y)).size).toBe(graph.nodes.length);
});

test("a graph too large to read opens at the failed node, and can be fitted", () => {
  const graph = drawn("db-server-impact");
  const [places, frame] = [place(graph), { width: 300, height: 120 }];
  const inView = ({ x, y, zoom }: ReturnType<typeof viewOf>) =>
    graph.nodes.filter((node) => {
      const [left, top] = [x + places.get(node.id)!.x * zoom, y + places.get(node.id)!.y * zoom];
      return left >= 0 && top >= 0 && left + WIDTH * zoom <= frame.width && top + heightOf(node) * zoom <= frame.height;
    });
  const opening = viewOf(graph, places, frame, LEGIBLE);

  expect(opening).toMatchObject({ zoom: LEGIBLE, cropped: true });
  expect(inView(opening)[0]!.title).toBe("DB-Server");
  expect(inView(viewOf(graph, places, frame, 0))).toEqual(graph.nodes);
});

test("other calls are drawn with what they touched, and a failed one is marked", () => {
  const conflict = drawn("check-out-conflict");
  const shared = drawn("expired-warranty-maintenance").nodes.filter((node) => node.look === "touched");

  expect([titles(conflict, "failed-call"), titles(conflict, "call"), titles(conflict, "overflow")]).toEqual([
    ["Check out an asset"],
    ["Search assets"],
    ["6 more"],
  ]);
  expect(shared.map((node) => node.steps)).toEqual(Array(4).fill([2, 4]));
});

test("a large impact keeps its critical service with the chain to it, and counts the rest", () => {
  const base = callsOf(played("db-server-impact"))[0]!.output!.data as unknown as Impact;
  const asset = (id: number): Schemas["Affected"] => ({
    type: "asset",
    id,
    name: `H${id}`,
    tag: `H${id}`,
    criticality: null,
    depth: 1,
    via: base.failed[0]!,
    redundancy: null,
  });
  const assets = Array.from({ length: 200 }, (_, place) => asset(1000 + place));
  const services = [{ ...base.services[0]!, depth: 2, via: assets.at(-1)! }];
  const graph = graphOfImpact({
    ...base,
    assets,
    services,
    degraded: [],
    counts: { services: 1, assets: 20000, degraded: 0, people: 0 },
  });

  expect(graph.nodes).toHaveLength(MAX_NODES + 1);
  expect(titles(graph, "down").slice(0, 2)).toEqual(["H1199", "Billing API"]);
  expect(titles(graph, "overflow")).toEqual(["19,942 more assets"]);
});
