// The moves of a run, one to a line.

import type { JSX } from "react";
import { seek } from "../state/player";
import { Prose } from "../widgets/basics";
import { type PictureProps, useWindow } from "./rows";
import { hue } from "./tracks";

const HEIGHT = 28;

export function Steps({ run, row }: PictureProps): JSX.Element {
  const { rows, lifelines } = run.chart;
  const { scroller, visible } = useWindow(rows.length, HEIGHT, row);
  const longest = lifelines.reduce((most, it) => Math.max(most, it.name.length), 0);
  const columns = `${String(run.steps).length + 1}ch ${Math.min(longest, 18)}ch minmax(0, 1fr)`;
  return (
    <div className="scrolls steps" ref={scroller}>
      <div role="listbox" aria-label="Steps" style={{ height: rows.length * HEIGHT }}>
        {visible.map((at) => {
          const own = rows[at];
          return (
            own && (
              <div
                key={at}
                role="option"
                aria-selected={at === row}
                className={`${own.kind} ${own.kind === "end" && run.is_failure ? "violated" : ""}`}
                style={{ top: at * HEIGHT, height: HEIGHT, gridTemplateColumns: columns }}
                onClick={() => seek(at)}
              >
                <span className="faint">{own.step}</span>
                {own.kind === "move" ? (
                  <>
                    <span className="ellipsis" style={{ color: hue(own.lane) }}>
                      {own.process}
                    </span>
                    <span className="ellipsis" title={`${own.text}\n${own.effects}`}>
                      {own.time !== null && <span className="faint">at {own.time} </span>}
                      {own.text} <span className="faint">{own.effects.replace("=>", "⇒")}</span>
                    </span>
                  </>
                ) : (
                  <span className="note ellipsis">
                    <Prose text={own.text} />
                  </span>
                )}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
