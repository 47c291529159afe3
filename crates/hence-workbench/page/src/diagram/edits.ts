// What the mouse can do to a diagram.

import type { EdgeText, NodeText } from "../api/types";
import { change, changeNode } from "../state/changes";
import type { Link } from "./picture";

export type Selection = { kind: "node" | "link"; id: string } | null;

function isSame(a: EdgeText, b: EdgeText): boolean {
  return a.target === b.target && a.step === b.step && a.delay === b.delay;
}

export function freshName(nodes: NodeText[]): string {
  let number = nodes.length + 1;
  while (nodes.some((it) => it.name === `n${number}`)) number++;
  return `n${number}`;
}

/** It has no state until its assertion is written, so it breaks nothing. */
export function addNode(property: string, name: string, parent: string | null = null): Promise<boolean> {
  return change(property, { kind: "node", name: null, node: { name, parent, assertion: "false" } });
}

export function removeNode(property: string, name: string): Promise<boolean> {
  return change(property, { kind: "node", name, node: null });
}

export function addEdge(property: string, source: string, target: string): Promise<boolean> {
  const edge = { target, step: "", delay: false };
  return changeNode(property, source, ({ edges }) => ({
    edges: edges.some((it) => isSame(it, edge)) ? edges : [...edges, edge],
  }));
}

/** With no replacement, it is removed. */
export function replaceEdge(property: string, { source, edge }: Link, replacement: EdgeText | null): Promise<boolean> {
  return changeNode(property, source, ({ edges }) => ({
    edges: edges.flatMap((it) => (isSame(it, edge) ? (replacement ?? []) : it)),
  }));
}
