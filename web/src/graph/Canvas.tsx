import {
  type Edge,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { useEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { Shortened } from "../ui/parts";
import { listOpen } from "./ImpactList";
import { cascade, heightOf, place, WIDTH } from "./layout";
import { LOOKS } from "./looks";
import type { Graph, GraphNode } from "./model";
import { LEGIBLE, viewOf } from "./viewport";

type Card = Node<{ node: GraphNode; dimmed: boolean; lit: boolean; narrow: boolean }, "card">;

const COLOURS = { carried: "var(--color-bad)", weakened: "var(--color-warn)", plain: "var(--color-soft)" };
const CONTROLS_HEIGHT = 40;
const NARROW = 480;
const nodeTypes = { card: NodeCard };

interface Props {
  graph: Graph;
  lit: number | null;
}

export function Canvas(props: Props) {
  const room = useRef<HTMLDivElement>(null);
  const [{ width, height }, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const sizes = new ResizeObserver(([entry]) => setSize(entry!.contentRect));
    sizes.observe(room.current!);
    return () => sizes.disconnect();
  }, []);
  return (
    <div ref={room} className="flex h-full flex-col">
      {width > 0 && height > CONTROLS_HEIGHT && (
        <ReactFlowProvider key={`${width < NARROW}`}>
          <Flow {...props} width={width} height={height - CONTROLS_HEIGHT} />
        </ReactFlowProvider>
      )}
    </div>
  );
}

function Flow({ graph, lit, width, height }: Props & { width: number; height: number }) {
  const flow = useReactFlow();
  const narrow = width < NARROW;
  // The graph is made anew for each streamed word. Only a real change may lay it out or move the view.
  const shape = JSON.stringify(graph);
  const { steady, places } = useMemo(() => {
    const steady: Graph = JSON.parse(shape);
    return { steady, places: (narrow ? cascade : place)(steady) };
  }, [shape, narrow]);
  const view = useMemo(() => viewOf(steady, places, { width, height }, LEGIBLE), [steady, places, width, height]);
  useEffect(() => void flow.setViewport(view), [flow, view]);

  const nodes = useMemo(
    () =>
      steady.nodes.map((node): Card => {
        const own = lit !== null && node.steps.includes(lit);
        const size = { width: WIDTH, height: heightOf(node) };
        return {
          id: node.id,
          type: "card",
          position: places.get(node.id)!,
          ...size,
          data: { node, lit: own, dimmed: lit !== null && !own, narrow },
        };
      }),
    [steady, places, lit, narrow],
  );
  const edges = useMemo(
    () =>
      steady.edges.map(({ from, to, look, group }): Edge => ({
        id: `${from}>${to}`,
        ...(narrow && { type: "smoothstep", pathOptions: { offset: 4 } }),
        source: from,
        target: to,
        style: { stroke: COLOURS[look], strokeWidth: 1.4, strokeDasharray: group ? "5 4" : undefined },
        markerEnd: { type: MarkerType.ArrowClosed, color: COLOURS[look], width: 14, height: 14 },
      })),
    [steady, narrow],
  );

  return (
    <>
      <div className="min-h-0 grow basis-0 [--xy-background-color:transparent]">
        <ReactFlow
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          minZoom={0.05}
          defaultViewport={view}
          // Nothing may lie over the nodes. The manual credits the library.
          proOptions={{ hideAttribution: true }}
        />
      </div>
      <div data-repeats className="flex items-center justify-end gap-1 pr-2 pl-4" style={{ height: CONTROLS_HEIGHT }}>
        {view.cropped && <p className="text-soft grow text-xs">Drag to move, or Fit to see it all.</p>}
        <button className="button w-8 px-0" aria-label="Zoom in" onClick={() => flow.zoomIn()}>
          +
        </button>
        <button className="button w-8 px-0" aria-label="Zoom out" onClick={() => flow.zoomOut()}>
          −
        </button>
        <button
          className="button w-8 px-0 text-xs"
          onClick={() => flow.setViewport(viewOf(steady, places, { width, height }, 0))}
        >
          Fit
        </button>
      </div>
    </>
  );
}

function NodeCard({ data: { node, dimmed, lit, narrow } }: NodeProps<Card>) {
  const { redundancy, look } = node;
  const state = ["failed", "down", "degraded"].includes(look) ? look : "";
  return (
    <div
      data-look={look}
      data-lit={lit}
      title={node.title}
      className={`pointer-events-auto flex h-full flex-col justify-center rounded-md border-[1.5px] px-2.5 leading-tight ${LOOKS[look].style} ${dimmed ? "opacity-30" : ""} ${lit ? "ring-accent/60 ring-3" : ""}`}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} className="opacity-0" />
      {node.href ? (
        <Link href={node.href} className="nopan -my-1 py-1 text-[13px] font-semibold hover:underline">
          <Shortened text={node.title} />
        </Link>
      ) : node.opensList ? (
        <button
          className="nopan link -my-1 py-1 text-left text-[13px] font-semibold"
          onClick={() => listOpen.set(node.opensList!)}
        >
          {node.title}
        </button>
      ) : (
        <span className="text-[13px] font-semibold">
          <Shortened text={node.title} />
        </span>
      )}
      <span className="flex justify-between gap-1.5 text-[11px]">
        <span className={`truncate ${node.criticality === "critical" ? "font-bold" : ""}`}>{node.subtitle}</span>
        <span className="shrink-0">{state}</span>
      </span>
      {redundancy && (
        <span className="mt-1 flex gap-1 border-t border-dashed border-current/40 pt-0.5 text-[11px]">
          <span className="truncate">{redundancy.group}:</span>
          <span className="shrink-0">
            {redundancy.up} up, needs {redundancy.min_up}
          </span>
        </span>
      )}
      <Handle
        type="source"
        position={narrow ? Position.Bottom : Position.Right}
        isConnectable={false}
        className={`opacity-0 ${narrow ? "left-3.5!" : ""}`}
      />
    </div>
  );
}
