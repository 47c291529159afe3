// The drawing. Nodes can be dragged about, but the file has no places, so those last only as long as the page.

import { Background, Controls, type OnConnectEnd, ReactFlow, useReactFlow } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { type JSX, type KeyboardEvent, type MouseEvent, useEffect, useMemo, useState } from "react";
import type { Condition, ProofText } from "../api/types";
import type { Point } from "../widgets/geometry";
import { addEdge, addNode, freshName, removeNode, replaceEdge, type Selection } from "./edits";
import { directly, layOut, type Link, shapesOf } from "./picture";
import { type LinkEdge, LinkView, type ShapeNode, ShapeView } from "./shapes";

const [NODE_TYPES, EDGE_TYPES] = [{ shape: ShapeView }, { link: LinkView }];
const FIT = { padding: 0.14, maxZoom: 1.1 };

interface Props {
  proof: ProofText;
  conditions: Condition[];
  links: Link[];
  hasGoal: boolean;
  selection: Selection;
  onSelect: (selection: Selection) => void;
}

export function Canvas({
  proof: { property, nodes: written },
  conditions,
  links,
  hasGoal,
  selection,
  onSelect,
}: Props): JSX.Element {
  const flow = useReactFlow();
  const [moved, setMoved] = useState(new Map<string, Point>());
  const layout = useMemo(() => layOut(written, links, hasGoal), [written, links, hasGoal]);
  const shapes = useMemo(() => shapesOf(written, conditions, layout, moved), [written, conditions, layout, moved]);
  const outline = JSON.stringify([...layout.places.values()]);
  useEffect(() => {
    if (moved.size === 0) void flow.fitView(FIT);
  }, [flow, outline, moved.size]);

  const nodes = shapes.map((shape): ShapeNode => {
    const { name: id, x, y, width, height, isBox, depth } = shape;
    return {
      id,
      type: "shape",
      data: { shape },
      position: { x, y },
      width,
      height,
      measured: { width, height },
      draggable: !isBox,
      zIndex: isBox ? depth - 50 : 1,
      selected: selection?.kind === "node" && selection.id === id,
    };
  });
  const edges = links.flatMap((link): LinkEdge[] => {
    const {
      id,
      source,
      edge: { target },
      isMissing,
    } = link;
    const [from, to] = [source, target].map((name) => shapes.find((it) => it.name === name));
    if (!from || !to) return [];
    const number = links.filter((it) => it.source === source && it.edge.target === target).indexOf(link);
    const points =
      (moved.has(source) || moved.has(target) ? undefined : layout.routes.get(id)) ?? directly(from, to, number);
    const ariaLabel = `${isMissing ? "Missing edge" : "Edge"} from ${source} to ${target}`;
    return [
      {
        id,
        type: "link",
        source,
        target,
        data: { link, points },
        ariaLabel,
        selected: selection?.kind === "link" && selection.id === id,
      },
    ];
  });

  const create = async (): Promise<string | null> => {
    const name = freshName(written);
    if (!(await addNode(property, name))) return null;
    onSelect({ kind: "node", id: name });
    return name;
  };
  // An edge may be dropped anywhere on a node. On the background it makes a new one.
  const onConnectEnd: OnConnectEnd = (event, { fromNode }) => {
    const { clientX = 0, clientY = 0 } = ("changedTouches" in event ? event.changedTouches[0] : event) ?? {};
    const under = document.elementFromPoint(clientX, clientY);
    const existing = under?.closest<HTMLElement>("[data-node]")?.dataset.node;
    if (
      !fromNode ||
      under?.closest(".source.react-flow__handle")?.closest("[data-node]")?.getAttribute("data-node") === fromNode.id
    )
      return;
    if (existing !== undefined) void addEdge(property, fromNode.id, existing);
    else if (under?.matches(".react-flow__pane"))
      void create().then((name) => name !== null && addEdge(property, fromNode.id, name));
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key !== "Delete" && key !== "Backspace") return;
    const link = links.find((it) => selection?.kind === "link" && it.id === selection.id);
    if (link) void replaceEdge(property, link, null);
    else if (selection?.kind === "node") void removeNode(property, selection.id);
  };
  const onDoubleClick = ({ target }: MouseEvent): void => {
    if ((target as Element).matches(".react-flow__pane")) void create();
  };
  return (
    <div className="canvas" onKeyDown={onKeyDown} onDoubleClick={onDoubleClick}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        fitView
        fitViewOptions={FIT}
        minZoom={0.1}
        zoomOnDoubleClick={false}
        deleteKeyCode={null}
        connectOnClick={false}
        elevateNodesOnSelect={false}
        zIndexMode="manual"
        onNodeDrag={(_, node) => setMoved((old) => new Map(old).set(node.id, node.position))}
        onNodeClick={(_, { id, data }) => onSelect(data.shape.node ? { kind: "node", id } : null)}
        onEdgeClick={(_, { id }) => onSelect({ kind: "link", id })}
        onPaneClick={() => onSelect(null)}
        onConnectEnd={onConnectEnd}
      >
        <Background gap={20} />
        <Controls showInteractive={false} fitViewOptions={FIT} onFitView={() => setMoved(new Map())} />
      </ReactFlow>
    </div>
  );
}
