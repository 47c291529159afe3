// The diagram editor.

import { ReactFlowProvider } from "@xyflow/react";
import { GitFork, Plus } from "lucide-react";
import { type JSX, useMemo, useState } from "react";
import type { ProofText, Stated } from "../api/types";
import { ReviewBanner } from "../proof/ReviewBanner";
import { change } from "../state/changes";
import { useReview } from "../state/review";
import { useProof, useSession } from "../state/session";
import { Empty, Prose } from "../widgets/basics";
import { Menu } from "../widgets/forms";
import { Canvas } from "./Canvas";
import { addNode, freshName, type Selection } from "./edits";
import { Inspector } from "./Inspector";
import { GOAL, linksOf } from "./picture";

function isDiagram(proof: ProofText | undefined): boolean {
  return proof?.method.endsWith("diagram") ?? false;
}

export function DiagramView(): JSX.Element {
  const { survey, goal: chosen } = useSession();
  const properties = survey?.properties ?? [];
  const first = survey?.book?.proofs.find(isDiagram)?.property;
  const goal = properties.find((it) => it.name === (chosen ?? first)) ?? properties.find((it) => it.place);
  const proof = useProof(goal?.name ?? null);
  if (!survey?.book || !goal) {
    return (
      <Empty icon={GitFork} title="No diagram">
        <span>
          <Prose text="A diagram proves a property of a `.hence` file, which can import a model of any format." />
        </span>
      </Empty>
    );
  }
  const menu = (
    <Menu
      label="Property"
      value={goal.name}
      options={properties.map((it) => it.name)}
      onChange={(it) => useSession.setState({ goal: it })}
    />
  );
  if (proof && isDiagram(proof)) return <Diagram key={goal.name} goal={goal} proof={proof} menu={menu} />;
  return (
    <>
      <div className="tools">
        {menu}
        <code className="faint ellipsis">{goal.description}</code>
      </div>
      <Empty icon={GitFork} title="No diagram yet">
        {proof
          ? `It would take the place of the proof by ${proof.method}.`
          : "A diagram suits invariance, wait-for and response, and a generalized one any formula."}
        <div className="row">
          <button
            className="button primary"
            onClick={() => void change(goal.name, { kind: "rule", method: "diagram" })}
          >
            Start a diagram
          </button>
          <button
            className="button"
            onClick={() => void change(goal.name, { kind: "rule", method: "generalized_diagram" })}
          >
            Start a generalized diagram
          </button>
        </div>
      </Empty>
    </>
  );
}

function Diagram({ goal, proof, menu }: { goal: Stated; proof: ProofText; menu: JSX.Element }): JSX.Element {
  const reviewing = useReview(goal.name);
  const [selection, setSelection] = useState<Selection>(null);
  const { review, isFresh } = reviewing;
  // While they are checked again the colours fade, but the shapes stay where they are.
  const conditions = useMemo(() => review?.conditions ?? [], [review]);
  const links = useMemo(
    () => linksOf(proof.nodes, conditions).filter((it) => proof.nodes.some(({ name }) => name === it.source)),
    [proof.nodes, conditions],
  );
  const hasGoal =
    links.some((it) => it.edge.target === GOAL) ||
    conditions.some((it) => it.premise === "cover" && it.says.endsWith("or the goal"));
  const add = async (): Promise<void> => {
    const id = freshName(proof.nodes);
    if (await addNode(goal.name, id)) setSelection({ kind: "node", id });
  };
  return (
    <>
      <div className="tools">
        {menu}
        <code className="faint ellipsis spacer">{goal.description}</code>
        <button className="button" onClick={() => void add()}>
          <Plus />
          Add node
        </button>
      </div>
      <div className="split diagram" aria-busy={!isFresh}>
        <ReactFlowProvider>
          <Canvas
            proof={proof}
            conditions={conditions}
            links={links}
            hasGoal={hasGoal}
            selection={selection}
            onSelect={setSelection}
          />
        </ReactFlowProvider>
        <Inspector proof={proof} conditions={conditions} links={links} selection={selection} onSelect={setSelection} />
      </div>
      <ReviewBanner property={goal.name} reviewing={reviewing} />
    </>
  );
}
