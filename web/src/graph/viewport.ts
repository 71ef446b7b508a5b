/** Which part of a placed graph is in view. */
import { heightOf, type Places, WIDTH } from "./layout";
import type { Graph } from "./model";

const MARGIN = 16;
const LARGEST = 1.1;
export const LEGIBLE = 0.6;

/** All of it, unless that takes a zoom below `smallest`: then the part around the first node. */
export function viewOf(graph: Graph, places: Places, frame: { width: number; height: number }, smallest: number) {
  const boxes = graph.nodes.map((node) => ({ ...places.get(node.id)!, height: heightOf(node) }));
  const [left, right] = [Math.min(...boxes.map(({ x }) => x)), Math.max(...boxes.map(({ x }) => x + WIDTH))];
  const [top, bottom] = [Math.min(...boxes.map(({ y }) => y)), Math.max(...boxes.map(({ y, height }) => y + height))];
  const across = (frame.width - 2 * MARGIN) / (right - left);
  const fitting = Math.min(across, (frame.height - 2 * MARGIN) / (bottom - top));
  // What must be cropped anyway may as well fill the width.
  const zoom = fitting >= smallest ? Math.min(fitting, LARGEST) : Math.max(Math.min(across, 1), smallest);

  function offset(start: number, end: number, focus: number, room: number) {
    if ((end - start) * zoom <= room - 2 * MARGIN) return (room - (start + end) * zoom) / 2;
    return Math.max(Math.min(room / 2 - focus * zoom, MARGIN - start * zoom), room - MARGIN - end * zoom);
  }
  const first = boxes[0]!;
  return {
    x: offset(left, right, first.x, frame.width),
    y: offset(top, bottom, first.y, frame.height),
    zoom,
    cropped: zoom > fitting,
  };
}
