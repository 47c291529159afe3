// A diagram and how its conditions stand, as shapes with their places.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from "@dagrejs/dagre";
import type { Condition, EdgeText, NodeText } from "../api/types";
import { isMet, standingOf } from "../state/review";
import { border, type Box, centre, loop, type Point } from "../widgets/geometry";

export const GOAL = "goal";

/** These go with `diagram.css`. */
const [WIDTH, LINE, HEAD, CHARACTERS, MOST_LINES, PADDING] = [256, 17, 40, 32, 5, 16];

export interface Shape extends Box {
  name: string;
  /** None for the goal. */
  node: NodeText | undefined;
  /** How many boxes lie around it. */
  depth: number;
  isBox: boolean;
  standing: string;
}

export interface Link {
  id: string;
  source: string;
  edge: EdgeText;
  /** It is not drawn in the file, but a step that breaks a condition goes this way. */
  isMissing: boolean;
  /** The broken conditions whose steps do. */
  broken: Condition[];
  standing: string;
}

export function leaves(nodes: NodeText[], name: string): string[] {
  const inner = nodes.filter((it) => it.parent === name);
  return inner.length > 0 ? inner.flatMap((it) => leaves(nodes, it.name)) : [name];
}

export function conditionsAt(nodes: NodeText[], conditions: Condition[], name: string): Condition[] {
  const own = leaves(nodes, name);
  return conditions.filter((it) => it.node !== null && own.includes(it.node));
}

export function linksOf(nodes: NodeText[], conditions: Condition[]): Link[] {
  const drawn = nodes.flatMap(({ name: source, edges }) =>
    edges.map((edge): Link => {
      const [steps, targets] = [
        conditionsAt(nodes, conditions, source).filter((it) => it.step !== null),
        leaves(nodes, edge.target),
      ];
      const broken = steps.filter((it) => it.strays.some((node) => targets.includes(node)));
      // What is not explained could be about any edge.
      const known = steps.filter(
        (it) => isMet(it) || it.standing === "undecided" || !it.failure || broken.includes(it),
      );
      return {
        id: JSON.stringify([source, edge]),
        source,
        edge,
        isMissing: false,
        broken,
        standing: standingOf(known),
      };
    }),
  );
  const missing = new Map<string, Link>();
  for (const condition of conditions.filter((it) => it.premise === "consecution")) {
    const source = condition.node ?? "";
    for (const target of condition.strays) {
      if (
        drawn.some((it) => leaves(nodes, it.source).includes(source) && leaves(nodes, it.edge.target).includes(target))
      )
        continue;
      const [edge, key] = [{ target, step: "", delay: false }, JSON.stringify([source, target])];
      const broken = [...(missing.get(key)?.broken ?? []), condition];
      missing.set(key, {
        id: JSON.stringify([source, edge]),
        source,
        edge,
        isMissing: true,
        broken,
        standing: "broken",
      });
    }
  }
  return [...new Map([...drawn, ...missing.values()].map((it) => [it.id, it])).values()];
}

export function captions({ rank, helpful, within, phase }: NodeText): [string, string][] {
  return Object.entries({ rank, helpful, within, phase }).filter(([, text]) => text);
}

function heightOf(node: NodeText): number {
  const lines = node.assertion.split(/\s+/).reduce<number[]>((all, word) => {
    const length = (all.at(-1) ?? Infinity) + 1 + word.length;
    return length > CHARACTERS ? [...all, word.length] : [...all.slice(0, -1), length];
  }, []);
  const count = lines.reduce((sum, it) => sum + Math.max(1, Math.ceil(it / CHARACTERS)), 0);
  return HEAD + LINE * (Math.min(count, MOST_LINES) + captions(node).length);
}

export interface Layout {
  places: Map<string, Box>;
  /** The corners of each link between two nodes. */
  routes: Map<string, Point[]>;
}

export function layOut(nodes: NodeText[], links: Link[], hasGoal: boolean): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true, compound: true });
  graph.setGraph({ nodesep: 56, edgesep: 26, ranksep: 46 });
  // Dagre keeps nodes in a plain object, where a name such as `constructor` is taken.
  const key = (name: string): string => `.${name}`;
  for (const node of nodes) graph.setNode(key(node.name), { width: WIDTH, height: heightOf(node) });
  for (const { name, parent } of nodes) if (parent !== null) graph.setParent(key(name), key(parent));
  if (hasGoal) graph.setNode(key(GOAL), { width: 92, height: 36 });
  const pairs = links.flatMap(({ id, source, edge }) =>
    leaves(nodes, source).flatMap((from) =>
      leaves(nodes, edge.target).map((to) => ({ id, from, to, isPlain: from === source && to === edge.target })),
    ),
  );
  const laid = pairs.filter(({ from, to }) => from !== to && graph.hasNode(key(to)));
  for (const { id, from, to } of laid) graph.setEdge(key(from), key(to), {}, id);
  layout(graph);
  const place = (name: string): [string, Box] => {
    const { x = 0, y = 0, width, height } = graph.node(key(name));
    return [name, { x: x - width / 2, y: y - height / 2, width, height }];
  };
  return {
    places: new Map([...nodes.map((it) => it.name), ...(hasGoal ? [GOAL] : [])].map(place)),
    routes: new Map(
      laid.filter((it) => it.isPlain).map(({ id, from, to }) => [id, graph.edge(key(from), key(to), id).points ?? []]),
    ),
  };
}

/** A box fits around what is in it, wherever that has been `moved`. */
export function shapesOf(
  nodes: NodeText[],
  conditions: Condition[],
  { places }: Layout,
  moved: Map<string, Point>,
): Shape[] {
  const boxOf = (name: string): Box => {
    const inner = nodes.filter((it) => it.parent === name).map((it) => boxOf(it.name));
    if (inner.length === 0) return { x: 0, y: 0, width: 0, height: 0, ...places.get(name), ...moved.get(name) };
    const [x, y] = [Math.min(...inner.map((it) => it.x)) - PADDING, Math.min(...inner.map((it) => it.y)) - 3 * PADDING];
    const [right, bottom] = [
      Math.max(...inner.map((it) => it.x + it.width)),
      Math.max(...inner.map((it) => it.y + it.height)),
    ];
    return { x, y, width: right + 2 * PADDING - x, height: bottom + PADDING - y };
  };
  const depthOf = (name: string | null | undefined): number =>
    name == null ? -1 : 1 + depthOf(nodes.find((it) => it.name === name)?.parent);
  return [...places.keys()].map((name) => ({
    name,
    node: nodes.find((it) => it.name === name),
    depth: depthOf(name),
    isBox: nodes.some((it) => it.parent === name),
    standing: standingOf(conditionsAt(nodes, conditions, name)),
    ...boxOf(name),
  }));
}

function contains(outer: Box, inner: Box): boolean {
  return (
    outer.x < inner.x &&
    outer.y < inner.y &&
    outer.x + outer.width > inner.x + inner.width &&
    outer.y + outer.height > inner.y + inner.height
  );
}

/** For a link that has no route. It is the one of this `number` between the two. */
export function directly(from: Shape, to: Shape, number: number): Point[] {
  if (from === to) return loop(from, number);
  const [inner, outer] = contains(to, from) ? [from, to] : [to, from];
  if (outer.isBox && contains(outer, inner)) {
    const y = centre(inner).y + 12 * number;
    const points = [
      { x: inner.x + inner.width, y },
      { x: outer.x + outer.width, y },
    ];
    return inner === from ? points : points.reverse();
  }
  // It bends to its left, so that one in the other direction has room.
  const [a, b] = [border(from, centre(to)), border(to, centre(from))];
  const bend = (14 + 18 * number) / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
  const middle = { x: (a.x + b.x) / 2 + (b.y - a.y) * bend, y: (a.y + b.y) / 2 - (b.x - a.x) * bend };
  return [border(from, middle), middle, border(to, middle)];
}
