// The hierarchy of parts, each with its contracts and how it stands in each property.

import { Boxes } from "lucide-react";
import type { JSX } from "react";
import type { Part } from "../api/types";
import { type Result, useFreshResults } from "../state/checks";
import { play } from "../state/player";
import { useSession } from "../state/session";
import { Badge, Empty, Prose, toneOf } from "../widgets/basics";

export function PartsView(): JSX.Element {
  const [parts, results] = [useSession((it) => it.survey?.parts) ?? [], useFreshResults()];
  if (parts.length === 0)
    return (
      <Empty icon={Boxes} title="No parts">
        This system has neither parts nor contracts.
      </Empty>
    );
  return (
    <div className="scrolls parts">
      {results.length === 0 && <p className="faint">Check the model to see how each part stands.</p>}
      <PartCard parts={parts} at={0} results={results} outer="" />
    </div>
  );
}

interface Props {
  /** Each is followed by its own. */
  parts: Part[];
  at: number;
  outer: string;
  results: Result[];
}

function PartCard({ parts, at, outer, results }: Props): JSX.Element | null {
  const part = parts[at];
  if (!part) return null;
  const inner: number[] = [];
  for (let next = at + 1; (parts[next]?.depth ?? 0) > part.depth; next++) {
    if (parts[next]?.depth === part.depth + 1) inner.push(next);
  }
  const standings = results.flatMap((result) => {
    const status = new Map(Object.entries(result.parts[at]?.status ?? {})).get(result.name);
    return status ? [{ result, status }] : [];
  });
  const worst =
    ["violated", "unknown", "holds"].find((it) => standings.some(({ status }) => status === it)) ?? "unchecked";
  const name = part.path.slice(outer.length).replace(/^\./, "");
  const failed = standings.flatMap(({ result }) =>
    (result.outcome?.obligations ?? [])
      .filter((it) => it.verdict !== "holds" && !it.optional && it.about.split(" ")[0] === (part.path || part.system))
      .map((obligation) => ({ result, obligation })),
  );
  return (
    <section className={`part ${toneOf(worst)}`} aria-label={name || part.system}>
      <header>
        <b>{name || part.system}</b>
        {name && <code className="faint">{part.system}</code>}
        <span className="spacer" />
        {standings.map(({ result, status }) => (
          <Badge key={result.name} status={status}>
            {result.name}
          </Badge>
        ))}
      </header>
      {part.contracts.length > 0 && (
        <p className="supports">
          <span className="faint">contracts</span>
          {part.contracts.map((it) => (
            <code key={it} className="chip">
              {it}
            </code>
          ))}
        </p>
      )}
      {failed.map(({ result, obligation }, number) => (
        <p key={number}>
          <code className={toneOf(obligation.verdict)}>{obligation.name}</code>{" "}
          <Prose text={obligation.reason ?? `is violated. It requires: ${obligation.description}.`} />{" "}
          {number === 0 && result.run && (
            <button className="link" onClick={() => play(result.name)}>
              counterexample
            </button>
          )}
        </p>
      ))}
      {inner.length > 0 && (
        <div className="inner">
          {inner.map((next) => (
            <PartCard key={next} parts={parts} at={next} outer={part.path} results={results} />
          ))}
        </div>
      )}
    </section>
  );
}
