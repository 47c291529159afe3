// Applying a rule or an engine to a goal.

import { Plus, Trash2 } from "lucide-react";
import { type JSX, useState } from "react";
import type { ProofText, Stated } from "../api/types";
import { ENGINES } from "../shell/Options";
import { change, setLemma } from "../state/changes";
import { check, useChecks, useStatus } from "../state/checks";
import { play } from "../state/player";
import { isMet, type Reviewing } from "../state/review";
import { useSession } from "../state/session";
import { Badge, IconButton, Prose } from "../widgets/basics";
import { Field, Menu, Prompt } from "../widgets/forms";
import { BreakingState } from "./BreakingState";
import { ReviewBanner } from "./ReviewBanner";

/** Each with an example of what its block has. */
const RULES = new Map(
  Object.entries({
    invariance: "x >= 0",
    validity: "show all by cvc5",
    wait_for: "an assertion for each unless",
    back_to: "an assertion",
    causality: "an assertion",
    response: "helpful P.step",
    chain: "P@wait, helpful P.wait",
    well_founded: "x > 0, rank x, helpful down",
    diagram: "node first: P@wait, helpful P.wait, to goal",
    generalized_diagram: "acceptance { bad a -> b; rank x; }",
    predicate_diagram: "node first: x <= 2, initial",
    abstraction: "a predicate, such as x < y",
    escape: "rank n",
    composition: "",
  }),
);

interface Props {
  goal: Stated;
  proof: ProofText | undefined;
  reviewing: Reviewing;
  onPick: (condition: string) => void;
}

export function GoalPanel({ goal: { name, description }, proof, reviewing, onPick }: Props): JSX.Element {
  const [survey, { results, work }, status] = [useSession((it) => it.survey), useChecks(), useStatus(name)];
  const [engine, setEngine] = useState("auto");
  const result = results.get(name)?.verdict === status ? results.get(name) : undefined;
  const review = reviewing.isFresh ? reviewing.review : null;
  const unmet = review?.conditions.filter((it) => !isMet(it)) ?? [];
  const broken = unmet.find((it) => it.standing === "broken") ?? unmet[0];
  const others = new Set([
    ...(proof?.using ?? []),
    ...(survey?.properties ?? []).filter((it) => it.place && it.name !== name).map((it) => it.name),
  ]);
  const example = RULES.get(proof?.method ?? "");
  const setItem = (index: number | null, text: string): Promise<boolean> => change(name, { kind: "item", index, text });
  return (
    <>
      <header className="row">
        <h2>{name}</h2>
        <Badge status={status} />
      </header>
      <pre>{description}</pre>
      <div className="row">
        {survey?.book && (
          <label className="field">
            <span>Rule</span>
            <Menu
              label="Rule"
              value={proof?.method ?? ""}
              options={[
                ["", "none: leave it to the engines"],
                ...new Set([...RULES.keys(), ...(proof ? [proof.method] : [])]),
              ]}
              onChange={(method) => change(name, method ? { kind: "rule", method } : { kind: "retract" })}
            />
          </label>
        )}
        <label className="field">
          <span>Engine</span>
          <Menu
            label="Engine"
            value={engine}
            options={[["auto", proof ? "none: use the rule" : "auto"], ...ENGINES.slice(1)]}
            onChange={setEngine}
          />
        </label>
        <button className="button" disabled={work !== null} onClick={() => void check([name], engine)}>
          Check
        </button>
      </div>
      {!survey?.book && (
        <p className="faint">
          <Prose text="To write a proof, import this model into a `.hence` file and extend it there." />
        </p>
      )}
      {result && (
        <p>
          <Prose text={result.remark} />{" "}
          {result.run && (
            <button className="link" onClick={() => play(name)}>
              show the run
            </button>
          )}
        </p>
      )}
      {proof && others.size > 0 && (
        <section>
          <h3>Lemmas</h3>
          <div className="supports">
            {[...others].map((it) => (
              <button
                key={it}
                className="chip"
                aria-pressed={proof.using.includes(it)}
                onClick={() => void setLemma(name, it, !proof.using.includes(it))}
              >
                {it}
              </button>
            ))}
          </div>
        </section>
      )}
      {proof && example && (
        <section>
          <h3>Block</h3>
          {proof.items.map((text, at) => (
            <div className="row" key={at}>
              <Field label={`Item ${at + 1}`} isLabelHidden value={text} onCommit={(it) => setItem(at, it)} />
              <IconButton icon={Trash2} label={`Remove item ${at + 1}`} onClick={() => void setItem(at, "")} />
            </div>
          ))}
          <Prompt label="New item" action="Add" placeholder={example} onSubmit={(it) => setItem(null, it)} />
          {proof.method.endsWith("diagram") && (
            <button className="link" onClick={() => useSession.setState({ tab: "diagram", goal: name })}>
              Draw its nodes in the diagram editor
            </button>
          )}
        </section>
      )}
      {proof && example && <ReviewBanner property={name} reviewing={reviewing} />}
      {broken && (
        <section>
          <BreakingState condition={broken} />
          <button className="link" onClick={() => onPick(broken.name)}>
            Work on this condition
          </button>
        </section>
      )}
      {review && review.weakest_preconditions.length > 0 && (
        <section>
          <h3>Weakest preconditions</h3>
          {review.weakest_preconditions.map((it) => (
            <div className="row" key={it}>
              <code className="spacer">{it}</code>
              <IconButton icon={Plus} label={`Add ${it}`} onClick={() => void setItem(null, it)} />
            </div>
          ))}
        </section>
      )}
    </>
  );
}
