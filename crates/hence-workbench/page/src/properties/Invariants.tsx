// Generated invariants. To use one is to state it in the file, and to list it in each written proof.

import type { JSX, ReactNode } from "react";
import { change, setLemma, usePending } from "../state/changes";
import { useChecks } from "../state/checks";
import { useSession, useStamp } from "../state/session";
import { Badge, Switch } from "../widgets/basics";

/** It depends on the text alone, so the file tells which are in use. */
function nameOf(formula: string): string {
  const hash = Array.from(formula).reduce((sum, it) => (Math.imul(sum, 31) + it.charCodeAt(0)) >>> 0, 0);
  return `found_${hash.toString(36)}`;
}

async function setUse(formula: string, isUsed: boolean): Promise<void> {
  const [name, proofs] = [nameOf(formula), useSession.getState().survey?.book?.proofs ?? []];
  if (isUsed && !(await change(name, { kind: "state", formula, is_invariant: true }))) return;
  for (const { property } of proofs.filter((it) => it.property !== name)) await setLemma(property, name, isUsed);
  if (!isUsed) await change(name, { kind: "withdraw" });
}

export function Invariants(): ReactNode {
  const [invariants, stamp] = [useChecks((it) => it.invariants), useStamp()];
  return (
    invariants && (
      <section aria-label="Generated invariants">
        <h3>Generated invariants</h3>
        <ul className="card">
          {invariants.found.map((it) => (
            <Row key={it} formula={it} status={invariants.stamp === stamp ? "holds" : "outdated"} />
          ))}
          {invariants.found.length === 0 && <li className="faint">None was found.</li>}
        </ul>
      </section>
    )
  );
}

function Row({ formula, status }: { formula: string; status: string }): JSX.Element {
  const [survey, isBusy] = [useSession((it) => it.survey), usePending() > 0];
  const isOn = survey?.properties?.some((it) => it.name === nameOf(formula)) ?? false;
  const label = survey?.book ? `Use ${formula}` : "Only a .hence file has proofs that can use it";
  return (
    <li className="property">
      <Switch
        label={label}
        isOn={isOn}
        disabled={!survey?.book || isBusy}
        onClick={() => void setUse(formula, !isOn)}
      />
      <Badge status={status} />
      <code>{formula}</code>
    </li>
  );
}
