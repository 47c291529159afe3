// Stepping through a counterexample or a simulation.

import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, StepForward } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { useChecks } from "../state/checks";
import { play, type Playing, seek, simulate, usePlayer, usePlaying } from "../state/player";
import { useIsLoaded, useStamp } from "../state/session";
import { Banner, count, Empty, IconButton, Prose } from "../widgets/basics";
import { Menu } from "../widgets/forms";
import { Automata } from "./Automata";
import { Choices } from "./Choices";
import { Plot } from "./Plot";
import { Sequence } from "./Sequence";
import { StatePanel } from "./StatePanel";
import { Steps } from "./Steps";
import { Waves } from "./Waves";

const PICTURES = { Steps, Sequence, Waves, Plot, Automata };

export function RunView(): JSX.Element {
  const [playing, { source, simulation }, results, stamp, isLoaded] = [
    usePlaying(),
    usePlayer(),
    useChecks((it) => it.results),
    useStamp(),
    useIsLoaded(),
  ];
  const [picture, setPicture] = useState<keyof typeof PICTURES>("Steps");
  const names = [...results.values()].filter((it) => it.run).map((it) => it.name);
  const title = (name: string): string => `${results.get(name)?.run?.is_failure ? "Against" : "Witness of"} ${name}`;
  const choose = (name: string): void => {
    if (name || simulation) play(name || null);
    else void simulate({});
  };
  if (!playing) {
    return (
      <Empty icon={StepForward} title="No run yet">
        Simulate the model, or check it to get a counterexample.
        <div className="row">
          <button className="button primary" disabled={!isLoaded} onClick={() => choose("")}>
            Simulate
          </button>
          {names.slice(0, 4).map((it) => (
            <button key={it} className="button" onClick={() => choose(it)}>
              {title(it)}
            </button>
          ))}
        </div>
      </Empty>
    );
  }
  const { run, row } = playing;
  const Picture = PICTURES[picture];
  return (
    <>
      <div className="tools">
        <Menu
          label="Run"
          value={source ?? ""}
          options={[["", "Simulation"], ...names.map((it): [string, string] => [it, title(it)])]}
          onChange={choose}
        />
        <Transport {...playing} />
      </div>
      {playing.stamp !== stamp && <Banner tone="unknown">The model has changed since this run was made.</Banner>}
      <div className="split">
        <div className="pane">
          <div className="segments" role="tablist" aria-label="Pictures of the run">
            {(Object.keys(PICTURES) as (keyof typeof PICTURES)[]).map((it) => (
              <button key={it} role="tab" aria-selected={it === picture} onClick={() => setPicture(it)}>
                {it}
              </button>
            ))}
          </div>
          <Picture run={run} row={row} />
          {source === null ? (
            <Choices {...playing} />
          ) : (
            <footer className="conclusion">
              <b className={run.is_failure ? "violated" : "holds"}>
                <Prose text={run.chart.rows.at(-1)?.text ?? ""} />
              </b>
              {run.remarks.map((it, at) => (
                <p key={at}>
                  <Prose text={it} />
                </p>
              ))}
            </footer>
          )}
        </div>
        <StatePanel run={run} row={row} />
      </div>
    </>
  );
}

function Transport({ run, row }: Playing): JSX.Element {
  const { rows } = run.chart;
  const last = rows.length - 1;
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const to = { ArrowLeft: row - 1, ArrowUp: row - 1, ArrowRight: row + 1, ArrowDown: row + 1, Home: 0, End: last }[
        event.key
      ];
      if (to === undefined || (event.target as Element).closest("input, select, textarea, dialog, .editor, .separator"))
        return;
      event.preventDefault();
      seek(to);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [row, last]);
  const step = rows.findLast((it, at) => at <= row && it.step !== null)?.step ?? 0;
  return (
    <>
      <div>
        <IconButton icon={ChevronFirst} label="To the start" disabled={row === 0} onClick={() => seek(0)} />
        <IconButton icon={ChevronLeft} label="Step back" disabled={row === 0} onClick={() => seek(row - 1)} />
        <IconButton icon={ChevronRight} label="Step forward" disabled={row === last} onClick={() => seek(row + 1)} />
        <IconButton icon={ChevronLast} label="To the end" disabled={row === last} onClick={() => seek(last)} />
      </div>
      <input
        className="spacer"
        type="range"
        aria-label="Position"
        min={0}
        max={last}
        value={row}
        onChange={(event) => seek(event.target.valueAsNumber)}
      />
      <output className="faint">
        {step.toLocaleString("en")} of {count(run.steps, "step")}
      </output>
    </>
  );
}
