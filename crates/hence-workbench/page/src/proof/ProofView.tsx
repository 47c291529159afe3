// The proof editor: the tree of goals and conditions, and what can be done with one of them.

import { ListTree } from "lucide-react";
import { type JSX, useState } from "react";
import type { Condition, Obligation } from "../api/types";
import { useChecks, useStatus } from "../state/checks";
import { isMet, type Reviewing, useReview } from "../state/review";
import { useProof, useSession } from "../state/session";
import { count, Empty, StatusIcon } from "../widgets/basics";
import { ConditionPanel } from "./ConditionPanel";
import { GoalPanel } from "./GoalPanel";

/** With more, those that are met are folded away. */
const FEW_CONDITIONS = 12;

export function ProofView(): JSX.Element {
  const { survey, goal: chosen } = useSession();
  const [properties, proofs] = [survey?.properties ?? [], survey?.book?.proofs ?? []];
  const goal =
    properties.find((it) => it.name === chosen) ??
    properties.find((it) => it.name === proofs[0]?.property) ??
    properties[0];
  const proof = useProof(goal?.name ?? null);
  const reviewing = useReview(proof && !/^(composition|induction)/.test(proof.method) ? proof.property : null);
  const [picked, setPicked] = useState<{ goal: string; name: string } | null>(null);
  if (!goal)
    return (
      <Empty icon={ListTree} title="Nothing to prove">
        The model has no property yet.
      </Empty>
    );
  const condition =
    picked?.goal === goal.name ? reviewing.review?.conditions.find((it) => it.name === picked.name) : undefined;
  const select = (name: string): void => {
    useSession.setState({ goal: name });
    setPicked(null);
  };
  const pick = (name: string): void => setPicked({ goal: goal.name, name });
  return (
    <div className="split">
      <ul className="scrolls tree" aria-label="Goals and conditions">
        {properties.map(({ name }) => (
          <li key={name}>
            <GoalEntry name={name} isCurrent={name === goal.name && !condition} onSelect={select} />
            {name === goal.name && (
              <ul>
                {proof?.using.map((it) => (
                  <li key={it}>
                    <GoalEntry name={it} isLemma onSelect={select} />
                  </li>
                ))}
                <Conditions key={name} {...reviewing} current={condition} onPick={pick} />
                <Obligations name={name} />
              </ul>
            )}
          </li>
        ))}
      </ul>
      <div className="scrolls detail">
        {condition ? (
          <ConditionPanel
            key={`${goal.name} ${condition.name}`}
            property={goal.name}
            condition={condition}
            isFresh={reviewing.isFresh}
          />
        ) : (
          <GoalPanel key={goal.name} goal={goal} proof={proof} reviewing={reviewing} onPick={pick} />
        )}
      </div>
    </div>
  );
}

function GoalEntry({
  name,
  isCurrent,
  isLemma,
  onSelect,
}: {
  name: string;
  isCurrent?: boolean;
  isLemma?: boolean;
  onSelect: (name: string) => void;
}): JSX.Element {
  const [status, proof] = [useStatus(name), useProof(name)];
  return (
    <button className="entry" aria-current={isCurrent} onClick={() => onSelect(name)}>
      <StatusIcon status={status} />
      <b className="ellipsis">{name}</b>
      <span className="faint ellipsis">{isLemma ? "lemma" : proof?.method}</span>
    </button>
  );
}

function Conditions({
  review,
  isFresh,
  current,
  onPick,
}: Reviewing & { current?: Condition; onPick: (name: string) => void }): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  const all = review?.conditions ?? [];
  const listed = all.filter((it) => showsAll || all.length <= FEW_CONDITIONS || !isMet(it) || it === current);
  return (
    <>
      {listed.map((it) => (
        <li key={it.name}>
          <button className="entry" title={it.name} aria-current={it === current} onClick={() => onPick(it.name)}>
            <StatusIcon status={isFresh ? it.standing : "checking"} />
            <span className="ellipsis">{it.name}</span>
          </button>
        </li>
      ))}
      {listed.length < all.length && (
        <li>
          <button className="entry faint" onClick={() => setShowsAll(true)}>
            <StatusIcon status={isFresh ? "met" : "checking"} />
            {count(all.length - listed.length, "condition")}…
          </button>
        </li>
      )}
    </>
  );
}

function Obligations({ name }: { name: string }): JSX.Element[] {
  const [result, status] = [useChecks((it) => it.results.get(name)), useStatus(name)];
  const rows = (all: Obligation[] = []): JSX.Element[] =>
    all.map((it, at) => (
      <li key={at}>
        <div className="entry" title={it.reason ?? it.description}>
          <StatusIcon status={it.verdict} />
          <span className="ellipsis">{it.name}</span>
          <span className="faint ellipsis">{it.about}</span>
        </div>
        {it.obligations && <ul>{rows(it.obligations)}</ul>}
      </li>
    ));
  return result?.verdict === status ? rows(result.outcome?.obligations) : [];
}
