import type { JSX } from "react";
import type { Condition } from "../api/types";
import { Prose } from "../widgets/basics";

/** The state that breaks a condition, or those before and after the step that does. */
export function BreakingState({ condition: { failure, step } }: { condition: Condition }): JSX.Element | null {
  if (!failure) return null;
  const [before = [], after] = failure.states;
  return (
    <div className="breaking">
      {failure.doubt !== null && (
        <p className="unknown">
          <Prose text={failure.doubt} />
        </p>
      )}
      {before.length + failure.with.length > 0 && (
        <table aria-label="Breaking state">
          <thead>
            <tr>
              <th />
              <th>{after ? "before" : "state"}</th>
              {after && <th title={step ?? undefined}>after</th>}
            </tr>
          </thead>
          <tbody>
            {failure.with.map(({ name, value }, at) => (
              <tr key={at}>
                <th>{name}</th>
                <td colSpan={2}>{value}</td>
              </tr>
            ))}
            {before.map(({ name, value }) => {
              const next = after?.find((it) => it.name === name)?.value;
              return (
                <tr key={name}>
                  <th>{name}</th>
                  <td>{value}</td>
                  {after && <td className={next === value ? "faint" : "changed"}>{next}</td>}
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      {failure.findings.slice(0, 6).map((it) => (
        <p key={it}>
          <Prose text={it} />
        </p>
      ))}
    </div>
  );
}
