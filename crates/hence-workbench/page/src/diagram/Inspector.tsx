// The fields of the selected node or edge, and the conditions that fail there.

import { Plus, Trash2 } from "lucide-react";
import type { JSX } from "react";
import type { Condition, EdgeText, NodeText, ProofText } from "../api/types";
import { BreakingState } from "../proof/BreakingState";
import { change, changeNode } from "../state/changes";
import { isMet } from "../state/review";
import { IconButton, Prose, StatusIcon, Switch } from "../widgets/basics";
import { Field, Prompt } from "../widgets/forms";
import { addEdge, addNode, freshName, removeNode, replaceEdge, type Selection } from "./edits";
import { conditionsAt, type Link } from "./picture";

interface Props {
  proof: ProofText;
  conditions: Condition[];
  links: Link[];
  selection: Selection;
  onSelect: (selection: Selection) => void;
}

export function Inspector(props: Props): JSX.Element {
  const { proof, conditions, links, selection } = props;
  const node = selection?.kind === "node" ? proof.nodes.find((it) => it.name === selection.id) : undefined;
  const link = selection?.kind === "link" ? links.find((it) => it.id === selection.id) : undefined;
  const unmet = (node ? conditionsAt(proof.nodes, conditions, node.name) : (link?.broken ?? conditions)).filter(
    (it) => !isMet(it),
  );
  return (
    <aside className="scrolls side" aria-label="Inspector">
      {node && <NodeFields key={node.name} {...props} node={node} />}
      {link && <LinkFields key={link.id} {...props} link={link} />}
      {!node && !link && (
        <p className="faint">
          Click a node or an edge to change it. Drag from the dot below a node to draw an edge, and double-click the
          background for a new node.
        </p>
      )}
      {unmet.length > 0 && <h3>Not met</h3>}
      {unmet.map((it, at) => (
        <details key={it.name} open={at === 0}>
          <summary>
            <StatusIcon status={it.standing} />
            <span>
              <Prose text={it.says} />
            </span>
          </summary>
          <BreakingState condition={it} />
        </details>
      ))}
    </aside>
  );
}

function stepsOf(conditions: Condition[]): string[] {
  return [...new Set(conditions.flatMap((it) => it.step ?? []))];
}

function NodeFields({
  proof: { property, method, nodes },
  conditions,
  node,
  onSelect,
}: Props & { node: NodeText }): JSX.Element {
  const set = (changes: Partial<NodeText>): Promise<boolean> => changeNode(property, node.name, () => changes);
  const field = (
    key: "assertion" | "rank" | "helpful" | "indices" | "within" | "phase",
    label: string,
    suggestions?: string[],
  ): JSX.Element => (
    <Field label={label} value={node[key]} suggestions={suggestions} onCommit={(text) => set({ [key]: text })} />
  );
  const rename = async (name: string): Promise<void> => {
    if (await set({ name })) onSelect({ kind: "node", id: name.trim() });
  };
  const isBox = nodes.some((it) => it.parent === node.name);
  return (
    <>
      <div className="row">
        <Field label="Name" value={node.name} onCommit={rename} />
        {isBox ? (
          <IconButton
            icon={Plus}
            label="Add a node to the box"
            onClick={() => void addNode(property, freshName(nodes), node.name)}
          />
        ) : (
          <IconButton icon={Trash2} label="Remove the node" onClick={() => void removeNode(property, node.name)} />
        )}
      </div>
      {field("assertion", "Assertion")}
      {method === "diagram" && (
        <>
          {field("helpful", "Helpful step", stepsOf(conditions))}
          {field("rank", "Rank")}
        </>
      )}
      {method !== "generalized_diagram" && (
        <div className="row">
          {field("indices", "Indices")}
          {field("within", "Deadline")}
          {field("phase", "Phase")}
        </div>
      )}
      <label className="row">
        <Switch label="Initial" isOn={node.initial} onClick={() => void set({ initial: !node.initial })} />
        Initial
      </label>
      {!isBox && (
        <Prompt
          label="Split by"
          action="Split"
          placeholder="by a condition"
          onSubmit={(by) => change(property, { kind: "split", name: node.name, by })}
        />
      )}
    </>
  );
}

function LinkFields({ proof: { property, method }, conditions, link, onSelect }: Props & { link: Link }): JSX.Element {
  const { source, edge, isMissing } = link;
  const set = async (changes: Partial<EdgeText>): Promise<void> => {
    const changed = { ...edge, ...changes };
    if (await replaceEdge(property, link, changed)) onSelect({ kind: "link", id: JSON.stringify([source, changed]) });
  };
  return (
    <>
      <div className="row">
        <b className="spacer">
          {source} → {edge.target}
        </b>
        {!isMissing && (
          <IconButton icon={Trash2} label="Remove the edge" onClick={() => void replaceEdge(property, link, null)} />
        )}
      </div>
      {isMissing ? (
        <>
          <p>A step can go this way, but the diagram has no such edge.</p>
          <button className="button primary" onClick={() => void addEdge(property, source, edge.target)}>
            Add this edge
          </button>
        </>
      ) : (
        <Field
          label="By the step"
          placeholder="any"
          value={edge.step}
          suggestions={stepsOf(conditions)}
          onCommit={(step) => set({ step: step.trim() })}
        />
      )}
      {!isMissing && method === "predicate_diagram" && (
        <label className="row">
          <Switch label="For a delay" isOn={edge.delay} onClick={() => void set({ delay: !edge.delay })} />
          For a delay
        </label>
      )}
    </>
  );
}
