// How nodes and edges are drawn.

import { BaseEdge, type Edge, type EdgeProps, Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import type { JSX } from "react";
import { StatusIcon, toneOf } from "../widgets/basics";
import { curve, type Point } from "../widgets/geometry";
import { captions, type Link, type Shape } from "./picture";

export type ShapeNode = Node<{ shape: Shape }, "shape">;
export type LinkEdge = Edge<{ link: Link; points: Point[] }, "link">;

export function ShapeView({ data: { shape }, selected }: NodeProps<ShapeNode>): JSX.Element {
  const { name, node, isBox, standing } = shape;
  return (
    <div
      className={`shape ${node ? toneOf(standing) : "goal"} ${isBox ? "box" : ""} ${selected ? "selected" : ""}`}
      data-node={name}
      data-standing={standing}
    >
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <header>
        {node && <StatusIcon status={standing} />}
        <b className="ellipsis">
          {name}
          {node?.indices && <span className="faint">[{node.indices}]</span>}
        </b>
        {node?.initial && <span className="chip">initial</span>}
      </header>
      {node && (
        <code className="assertion" title={node.assertion}>
          {node.assertion || "true"}
        </code>
      )}
      {node &&
        !isBox &&
        captions(node).map(([keyword, text]) => (
          <code key={keyword} className="ellipsis">
            <span className="faint">{keyword}</span> {text}
          </code>
        ))}
      {node && <Handle type="source" position={Position.Bottom} title="Drag to another node to draw an edge" />}
    </div>
  );
}

export function LinkView({ data, selected }: EdgeProps<LinkEdge>): JSX.Element | null {
  if (!data) return null;
  const {
    points,
    link: { edge, isMissing, broken, standing },
  } = data;
  const colour = selected ? "accent" : toneOf(standing).replace("unchecked", "faint");
  const label = isMissing
    ? broken.map((it) => it.step).join(", ")
    : [edge.delay && "delay", edge.step].filter(Boolean).join(" ");
  const [before, after] = [points[(points.length - 1) >> 1], points[points.length >> 1]];
  const style = {
    stroke: `var(--${colour})`,
    strokeWidth: selected ? 2.5 : 1.6,
    strokeDasharray: isMissing ? "5 4" : undefined,
  };
  return (
    <>
      <BaseEdge path={curve(points)} markerEnd={`url(#tip-${colour})`} style={style} />
      {before && after && (
        <text x={(before.x + after.x) / 2 + 8} y={(before.y + after.y) / 2} style={{ fill: `var(--${colour})` }}>
          {label}
        </text>
      )}
    </>
  );
}
