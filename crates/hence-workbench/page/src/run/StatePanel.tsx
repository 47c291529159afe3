// One state of a run: the subformulas, the processes and the values.

import { Check, Minus, X } from "lucide-react";
import { type JSX, type ReactNode, useMemo } from "react";
import type { PictureProps } from "./rows";
import { changesAt, frameAt, shown, valueAt, variables } from "./tracks";

const MOST_VALUES = 300;

function Group({ title, children }: { title: string; children: JSX.Element[] }): ReactNode {
  return (
    children.length > 0 && (
      <section aria-label={title}>
        <h3>{title}</h3>
        <ul>{children}</ul>
      </section>
    )
  );
}

function Entry({ name, value, isNew }: { name: string; value: string; isNew?: boolean }): JSX.Element {
  return (
    <li className={isNew ? "binding changed" : "binding"}>
      <code className="name">{name}</code>
      <code className="ellipsis" title={value}>
        {value}
      </code>
    </li>
  );
}

export function StatePanel({ run, row }: PictureProps): JSX.Element {
  const [frame, all] = [frameAt(run, row), useMemo(() => variables(run), [run])];
  const isMove = run.chart.rows[row]?.kind === "move";
  const living = all.filter((it) => valueAt(it, frame) !== null || it.frames[0] === 0);
  const listed = living.filter((it, at) => at < MOST_VALUES || changesAt(it, frame));
  return (
    <aside className="scrolls side" aria-label="State">
      <Group title="Subformulas">
        {run.film.subformulas.map((part, at) => {
          const truth = valueAt(part, frame);
          const [Icon, tone, label] =
            truth === null
              ? [Minus, "faint", "not known here"]
              : truth
                ? [Check, "holds", "true"]
                : [X, "violated", "false"];
          return (
            <li key={at} className="subformula" style={{ paddingLeft: 9 * Math.min(part.depth, 8) }}>
              <Icon className={tone} role="img" aria-label={label}>
                <title>{label}</title>
              </Icon>
              <code title={part.text}>{part.text}</code>
            </li>
          );
        })}
      </Group>
      <Group title="Processes">
        {run.film.processes.flatMap((it) => {
          const stop = valueAt(it, frame);
          return stop
            ? [
                <Entry
                  key={it.name}
                  name={it.name}
                  value={stop.label || "end"}
                  isNew={isMove && changesAt(it, frame)}
                />,
              ]
            : [];
        })}
      </Group>
      <Group title="Values">
        {listed.map((it, at) => (
          <Entry key={at} name={it.name} value={shown(valueAt(it, frame))} isNew={isMove && changesAt(it, frame)} />
        ))}
      </Group>
      {living.length > listed.length && (
        <p className="faint">{living.length - listed.length} more are shown where they change, and as waves.</p>
      )}
      <Group title="Constants">
        {run.constants.map((it) => (
          <Entry key={it.name} name={it.name} value={shown(it.value)} />
        ))}
      </Group>
    </aside>
  );
}
