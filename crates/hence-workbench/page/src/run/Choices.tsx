// What a simulation can do next.

import { Dices, RotateCcw, Undo2 } from "lucide-react";
import { type JSX, useState } from "react";
import { type Playing, simulate, usePlayer } from "../state/player";
import { useSession, useStamp } from "../state/session";
import { IconButton } from "../widgets/basics";
import { Menu } from "../widgets/forms";
import { frameAt } from "./tracks";

const MOST_CHOICES = 200;

export function Choices({ run, row, stamp }: Playing): JSX.Element | null {
  const [{ simulation, isBusy }, properties, isFresh] = [
    usePlayer(),
    useSession((it) => it.survey?.properties),
    useStamp() === stamp,
  ];
  const [length, setLength] = useState("10");
  if (!simulation) return null;
  const { taken, choices, watched } = simulation;
  const past = taken.slice(0, frameAt(run, row));
  const isAtEnd = run.chart.rows
    .slice(row + 1, row + 4)
    .every((it) => it.kind === "end" || it.frame === frameAt(run, row));
  const formulas = (properties ?? [])
    .filter((it) => it.place)
    .map((it): [string, string] => [it.name, `Watch ${it.name}`]);
  return (
    <footer className="choices" aria-busy={isBusy}>
      <div className="row">
        <b className="spacer">Next</b>
        {formulas.length > 0 && (
          <Menu
            label="Property to watch"
            value={watched ?? ""}
            options={formulas}
            onChange={(it) => simulate({ watched: it })}
          />
        )}
        <Menu label="Random moves" value={length} options={["1", "10", "100", "1000", "10000"]} onChange={setLength} />
        <IconButton
          icon={Dices}
          label="Move at random"
          disabled={!isFresh}
          onClick={() => void simulate({ taken: isAtEnd ? taken : past }, Number(length))}
        />
        <IconButton
          icon={Undo2}
          label="Take back a move"
          disabled={!isFresh || taken.length === 0}
          onClick={() => void simulate({ taken: taken.slice(0, -1) })}
        />
        <IconButton
          icon={RotateCcw}
          label="Start again"
          onClick={() => void simulate({ taken: [], seed: Math.floor(Math.random() * 1e6) })}
        />
      </div>
      <ul className="scrolls" aria-label="Choices">
        {isFresh &&
          isAtEnd &&
          choices.slice(0, MOST_CHOICES).map(({ process, text }, at) => (
            <li key={at}>
              <button className="entry" title={text} onClick={() => void simulate({ taken: [...taken, at] })}>
                <code className="name">{process}</code>
                <code className="ellipsis">{text}</code>
              </button>
            </li>
          ))}
        {isFresh && isAtEnd && choices.length === 0 && <li className="faint">No move is left.</li>}
        {isFresh && isAtEnd && choices.length > MOST_CHOICES && (
          <li className="faint">Chance can take {choices.length - MOST_CHOICES} more.</li>
        )}
        {isFresh && !isAtEnd && (
          <li>
            <button className="button" onClick={() => void simulate({ taken: past })}>
              Drop the later moves, and go on from here
            </button>
          </li>
        )}
        {!isFresh && <li className="faint">Start again to simulate the new model.</li>}
      </ul>
    </footer>
  );
}
