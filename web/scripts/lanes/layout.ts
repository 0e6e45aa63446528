// Places the blocks and edges of a control-flow graph.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

type Size = [width: number, height: number];

const ARROW = { length: 8, spread: 0.45 };
const LOOP_REACH = 22;

function style({ x = 0, y = 0, width = 0, height = 0 }: Partial<NodeLabel>): string {
  const box = { left: x - width / 2, top: y - height / 2, width, height };
  return Object.entries(box).map(([side, pixels]) => `${side}: ${pixels.toFixed()}px`).join("; ");
}

/** A smooth line along the points, with an arrowhead at the last. */
function curve(points: Point[]): string {
  const at = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const steps = points.map((point, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    if (!previous) return `M${at(point)}`;
    if (next) return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
    const back = Math.atan2(previous.y - point.y, previous.x - point.x);
    const barb = (angle: number) =>
      at({ x: point.x + ARROW.length * Math.cos(angle), y: point.y + ARROW.length * Math.sin(angle) });
    return `L${at(point)}M${barb(back - ARROW.spread)}L${at(point)}L${barb(back + ARROW.spread)}`;
  });
  return steps.join("");
}

/** Dagre makes room for a self-loop and places its label, but its line misses the block. */
function selfLoop(node: NodeLabel, label: EdgeLabel, isWide: boolean): Point[] {
  const { x = 0, y = 0, width, height } = node;
  const far = isWide ? (label.y ?? y) : (label.x ?? x);
  const near = isWide ? y + height / 2 : x + width / 2;
  const reach = isWide ? LOOP_REACH + (label.width ?? 0) / 2 : Math.min(LOOP_REACH, height / 3);
  const point = (out: number, along: number) => (isWide ? { x: x + along, y: out } : { x: out, y: y + along });
  return [point(near, reach), point(far, reach), point(far, -reach), point(near, -reach)];
}

/** Returns a style for the whole, for each node and for each label, and each edge's SVG path. */
export function layOutGraph(nodes: Size[], edges: [from: number, to: number, label: Size][]) {
  // The panel is wide and low, except on a phone.
  const isWide = matchMedia("(width >= 760px)").matches;
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: isWide ? "LR" : "TB", nodesep: 28, ranksep: 56, marginx: 16, marginy: 16 });
  nodes.forEach(([width, height], index) => graph.setNode(String(index), { width, height }));
  const ends = edges.map(([from, to, [width, height]], index) => {
    const edge = { v: String(from), w: String(to), name: String(index) };
    graph.setEdge(edge, { width, height, labelpos: "c" });
    return edge;
  });
  if (nodes.length > 0) layout(graph);

  const { width = 0, height = 0 } = graph.graph();
  const points = (edge: (typeof ends)[number]) =>
    edge.v === edge.w ? selfLoop(graph.node(edge.v), graph.edge(edge), isWide) : (graph.edge(edge).points ?? []);
  return {
    size: `width: ${width.toFixed()}px; height: ${height.toFixed()}px`,
    nodes: nodes.map((_, index) => style(graph.node(String(index)))),
    labels: ends.map((edge) => style(graph.edge(edge))),
    curves: ends.map((edge) => curve(points(edge))),
  };
}
