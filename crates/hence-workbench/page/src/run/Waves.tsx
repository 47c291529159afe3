// Waveforms: a column for each frame, and a line for each process, variable and subformula.

import { type JSX, useMemo, useState } from "react";
import type { Value } from "../api/types";
import { seek } from "../state/player";
import { clipped } from "../widgets/geometry";
import { type PictureProps, useWindow } from "./rows";
import { frameAt, locations, shown, type Signal, upTo, valueAt, variables } from "./tracks";

const [WIDTH, HEIGHT, NAMES, CHARACTER, MOST_SIGNALS] = [46, 28, 160, 6.8, 80];

export function Waves({ run, row }: PictureProps): JSX.Element {
  const [filter, setFilter] = useState("");
  const all = useMemo(
    () => [...locations(run), ...variables(run), ...run.film.subformulas.map((it) => ({ ...it, name: it.text }))],
    [run],
  );
  const rowFrames = useMemo(() => run.chart.rows.map((_, at) => frameAt(run, at)), [run]);
  const frames = useMemo(() => [...new Set(rowFrames)], [rowFrames]);
  const current = upTo(frames, frameAt(run, row)) - 1;
  const { scroller, visible } = useWindow(frames.length, WIDTH, current, true, NAMES);
  const matching = all.filter((it) => it.name.toLowerCase().includes(filter.toLowerCase()));
  const signals = matching.slice(0, MOST_SIGNALS);
  const [left, height] = [(visible[0] ?? 0) * WIDTH, (signals.length + 1) * HEIGHT];
  const rowOf = (column: number): number => upTo(rowFrames, (frames[column] ?? 0) - 1);
  return (
    <div className="scrolls waves" ref={scroller}>
      <div className="names" style={{ width: NAMES }}>
        <input
          type="search"
          aria-label="Filter the signals"
          placeholder="Filter"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
        {signals.map((it, at) => (
          <code key={at} className="ellipsis" title={it.name}>
            {it.name}
          </code>
        ))}
        {matching.length > signals.length && <span className="faint">and {matching.length - signals.length} more</span>}
      </div>
      <div style={{ width: frames.length * WIDTH }}>
        <svg role="img" aria-label="Waveforms" width={visible.length * WIDTH} height={height} style={{ left }}>
          <g transform={`translate(${-left} 0)`}>
            {visible.map((at) => (
              <g key={at}>
                <rect
                  className={at === current ? "band current" : "band"}
                  x={at * WIDTH}
                  width={WIDTH}
                  height={height}
                  onClick={() => seek(rowOf(at))}
                />
                <text className="faint" x={(at + 0.5) * WIDTH} y={HEIGHT / 2} textAnchor="middle">
                  {at === 0 ? 0 : run.chart.rows[rowOf(at)]?.step}
                </text>
              </g>
            ))}
            {signals.map((signal, at) => (
              <Wave key={at} signal={signal} frames={frames} visible={visible} top={(at + 1) * HEIGHT} />
            ))}
          </g>
        </svg>
      </div>
    </div>
  );
}

function Wave({
  signal,
  frames,
  visible,
  top,
}: {
  signal: Signal;
  frames: number[];
  visible: number[];
  top: number;
}): JSX.Element {
  const stretches: { from: number; to: number; value: Value | null }[] = [];
  for (const at of visible) {
    const [value, last] = [valueAt(signal, frames[at] ?? 0), stretches.at(-1)];
    if (last?.value === value) last.to += WIDTH;
    else stretches.push({ from: at * WIDTH, to: (at + 1) * WIDTH, value });
  }
  const [high, middle, low] = [top + 5, top + HEIGHT / 2, top + HEIGHT - 5];
  return (
    <g className="wave">
      {stretches.map(({ from, to, value }) => {
        if (value === null) return <path key={from} className="absent" d={`M${from},${middle} H${to}`} />;
        if (typeof value === "boolean")
          return (
            <path
              key={from}
              className={value ? "high" : "low"}
              d={value ? `M${from},${low} V${high} H${to} V${low}` : `M${from},${low} H${to}`}
            />
          );
        return (
          <g key={from}>
            <path
              className="bus"
              d={`M${from},${middle} L${from + 3},${high} H${to - 3} L${to},${middle} L${to - 3},${low} H${from + 3} Z`}
            />
            <text x={(from + to) / 2} y={middle} textAnchor="middle">
              {clipped(shown(value), Math.floor((to - from - 4) / CHARACTER))}
            </text>
          </g>
        );
      })}
    </g>
  );
}
