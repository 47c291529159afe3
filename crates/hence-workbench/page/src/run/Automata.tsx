// The automaton of each kind of process, with where its processes stand and the edge that has just been taken.

import { Graph, type GraphLabel, layout, type NodeLabel, type EdgeLabel } from "@dagrejs/dagre";
import { type JSX, useMemo } from "react";
import type { Automaton } from "../api/types";
import { Empty } from "../widgets/basics";
import { border, type Box, clipped, curve, loop, type Point } from "../widgets/geometry";
import type { PictureProps } from "./rows";
import { frameAt, valueAt } from "./tracks";

const [CHARACTER, LONGEST_LABEL, MOST_AUTOMATA] = [6.6, 34, 24];

interface Drawing {
  bounds: Box;
  boxes: (Box & { text: string })[];
  edges: { points: Point[]; label: Point }[];
}

function draw({ locations, edges }: Automaton): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 14, ranksep: 34, marginx: 14, marginy: 14 });
  const lengthOf = (text: string): number => Math.min(text.length, LONGEST_LABEL) * CHARACTER;
  // A location that has a name needs no line.
  const texts = locations.map((lines) =>
    lines
      .filter((it) => lines.length === 1 || !/^line \d+$/.test(it))
      .join(" ")
      .replace(/:$/, ""),
  );
  const loops = locations.map((_, at) => edges.filter((it) => it.source === at && it.target === at));
  // Loops are drawn by hand, in room that is kept beside their location.
  const room = loops.map((own) =>
    own.reduce((most, it) => Math.max(most, lengthOf(it.label) + 22 + 14 * own.length), 0),
  );
  texts.forEach((text, at) =>
    graph.setNode(String(at), {
      width: lengthOf(text) + 22 + 2 * (room[at] ?? 0),
      height: Math.max(26, 15 * (loops[at]?.length ?? 0)),
    }),
  );
  edges.forEach(({ source, target, label }, at) => {
    if (source !== target)
      graph.setEdge(String(source), String(target), { width: lengthOf(label), height: 14, labelpos: "c" }, String(at));
  });
  layout(graph);
  const boxes = texts.map((text, at) => {
    const [{ x = 0, y = 0 }, width] = [graph.node(String(at)), lengthOf(text) + 22];
    return { x: x - width / 2, y: y - 13, width, height: 26, text };
  });
  const drawn = edges.map((edge, at) => {
    const [from, to] = [boxes[edge.source], boxes[edge.target]] as [Box, Box];
    if (from === to) {
      const own = loops[edge.source] ?? [];
      const label = {
        x: from.x + from.width + 18 + 14 * own.length,
        y: from.y + 13 + 15 * (own.indexOf(edge) - (own.length - 1) / 2),
      };
      return { points: loop(from, own.indexOf(edge)), label };
    }
    const { points = [], x = 0, y = 0 } = graph.edge(String(edge.source), String(edge.target), String(at));
    const inner = points.slice(1, -1);
    return {
      points: [border(from, inner[0] ?? to), ...inner, border(to, inner.at(-1) ?? from)],
      label: { x: x - lengthOf(edge.label) / 2, y },
    };
  });
  const lefts = [
    ...boxes.map((it) => it.x - 20),
    ...drawn.flatMap((it) => [it.label.x, ...it.points.map(({ x }) => x)]),
  ];
  const x = Math.min(...lefts) - 10;
  const { width = 0, height = 0 } = graph.graph();
  return { bounds: { x, y: 0, width: width - x, height }, boxes, edges: drawn };
}

export function Automata({ run, row }: PictureProps): JSX.Element {
  const frame = frameAt(run, row);
  const taken = run.chart.rows[row];
  if (run.automata.length === 0)
    return <Empty title="No automata">This model has no processes that are few and small enough to draw.</Empty>;
  return (
    <div className="scrolls automata">
      {run.automata.slice(0, MOST_AUTOMATA).map((automaton) => {
        const own = run.film.processes.filter((it) => it.template === automaton.name);
        const mover = own.find((it) => it.name === taken?.process);
        const move = mover && {
          source: valueAt(mover, frame - 1)?.node,
          target: valueAt(mover, frame)?.node,
          label: taken?.text,
        };
        return (
          <Picture
            key={automaton.name}
            automaton={automaton}
            standing={own.map((it) => valueAt(it, frame)?.node)}
            move={move}
          />
        );
      })}
    </div>
  );
}

interface Props {
  automaton: Automaton;
  /** The location of each process. */
  standing: (number | undefined)[];
  move: Partial<Automaton["edges"][number]> | undefined;
}

function Picture({ automaton, standing, move }: Props): JSX.Element {
  // Each move of a simulation brings a copy of the same automaton.
  const text = JSON.stringify(automaton);
  const {
    bounds: { x, y, width, height },
    boxes,
    edges,
  } = useMemo(() => draw(JSON.parse(text) as Automaton), [text]);
  return (
    <figure className="card">
      <figcaption>{automaton.name}</figcaption>
      <svg
        role="img"
        aria-label={`Automaton of ${automaton.name}`}
        viewBox={`${x} ${y} ${width} ${height}`}
        width={width}
        style={{ minWidth: 0.7 * width }}
      >
        {automaton.edges.map(({ source, target, label, is_inside }, at) => {
          const isTaken = move?.source === source && move.target === target && move.label === label;
          return (
            <g key={at} className={`edge ${isTaken ? "current" : ""} ${is_inside ? "inside" : ""}`}>
              <title>{label}</title>
              <path d={curve(edges[at]?.points ?? [])} markerEnd={`url(#tip-${isTaken ? "accent" : "faint"})`} />
              <text {...edges[at]?.label}>{clipped(label, LONGEST_LABEL)}</text>
            </g>
          );
        })}
        {boxes.map(({ text: name, ...box }, at) => {
          const here = standing.filter((it) => it === at).length;
          return (
            <g
              key={at}
              className={`location ${here > 0 ? "current" : ""} ${automaton.initial.includes(at) ? "initial" : ""}`}
            >
              <rect {...box} rx={13} />
              <text x={box.x + box.width / 2} y={box.y + 13} textAnchor="middle">
                {clipped(name, LONGEST_LABEL)}
              </text>
              {here > 1 && (
                <text className="tally" x={box.x - 4} y={box.y + 13} textAnchor="end">
                  {here}×
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </figure>
  );
}
