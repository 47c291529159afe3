// The message sequence chart.

import type { JSX } from "react";
import type { Arrow, Point } from "../api/types";
import { seek } from "../state/player";
import { clipped } from "../widgets/geometry";
import { type PictureProps, useWindow } from "./rows";
import { hue } from "./tracks";

const [HEIGHT, HEADING, WIDTH, MARGIN] = [28, 32, 150, 70];

const x = (lane: number): number => MARGIN + lane * WIDTH;
const y = (row: number): number => (row + 0.5) * HEIGHT;

export function Sequence({ run, row }: PictureProps): JSX.Element {
  const { rows, lanes, lifelines, arrows, failures } = run.chart;
  const { scroller, visible } = useWindow(rows.length, HEIGHT, row, false, HEADING);
  const [first, last, width] = [visible[0] ?? 0, visible.at(-1) ?? 0, x(lanes) + 20];
  const isSeen = (from: number, to: number): boolean => from <= last && to >= first;
  const alive = lifelines.filter((it) => isSeen(it.start.row, it.end ?? rows.length));
  const seen = arrows.filter(({ from, to }) => isSeen((from ?? to)?.row ?? 0, (to ?? from)?.row ?? 0));
  const busy = new Set(seen.flatMap(({ from, to }) => [from?.row, to?.row]));
  const [top, height] = [first * HEIGHT, (last - first + 1) * HEIGHT];
  return (
    <div className="scrolls sequence" ref={scroller}>
      <div className="heading" style={{ minWidth: width, height: HEADING }}>
        {Array.from({ length: lanes }, (_, lane) => (
          <b key={lane} style={{ left: x(lane), color: hue(lane) }}>
            {clipped(alive.find((it) => it.start.lane === lane)?.name ?? "", 18)}
          </b>
        ))}
      </div>
      <div style={{ height: rows.length * HEIGHT, minWidth: width }}>
        <svg role="img" aria-label="Message sequence chart" width="100%" height={height} style={{ top }}>
          <g transform={`translate(0 ${-top})`}>
            {visible.map((at) => (
              <rect
                key={at}
                className={at === row ? "band current" : "band"}
                y={at * HEIGHT}
                width="100%"
                height={HEIGHT}
                onClick={() => seek(at)}
              />
            ))}
            {alive.map(({ start, end }, at) => (
              <line
                key={at}
                className="lifeline"
                x1={x(start.lane)}
                x2={x(start.lane)}
                y1={y(Math.max(start.row, first - 1))}
                y2={y(Math.min(end ?? rows.length - 1, last + 1))}
              />
            ))}
            {seen.map((arrow, at) => (
              <Message key={at} {...arrow} />
            ))}
            {visible.map((at) => {
              const { kind, lane = null, text = "", step } = rows[at] ?? {};
              return (
                <g key={at} transform={`translate(0 ${y(at)})`}>
                  <text className="faint" x={8}>
                    {step}
                  </text>
                  {lane !== null && <circle cx={x(lane)} r={4} style={{ fill: hue(lane) }} />}
                  {lane !== null && !busy.has(at) && (
                    <text x={x(lane) + 10}>{clipped(text, lane === lanes - 1 ? 22 : 40)}</text>
                  )}
                  {(kind === "loop" || kind === "gap") && (
                    <text className="unknown" x={MARGIN + 10}>
                      {text}
                    </text>
                  )}
                </g>
              );
            })}
            {failures.map((it, at) => (
              <path key={at} className="cross" d={`M${x(it.lane) - 6},${y(it.row) - 6} l12,12 m0,-12 l-12,12`} />
            ))}
          </g>
        </svg>
      </div>
    </div>
  );
}

function Message({ kind, from, to, label }: Arrow): JSX.Element | null {
  const beside = (point: Point | null, side: number): Point | null =>
    point && { row: point.row, lane: point.lane + 0.3 * side };
  const [start, end] = [from ?? beside(to, -1), to ?? beside(from, 1)];
  if (!start || !end) return null;
  const [x1, y1, x2, y2] = [x(start.lane), y(start.row), x(end.lane), y(end.row)];
  const side = x2 < x1 ? -1 : 1;
  const path =
    x1 === x2
      ? `M${x1},${y1} C${x1 + 50},${y1} ${x1 + 50},${y2} ${x1 + 5},${y2}`
      : `M${x1},${y1} L${x2 - 5 * side},${y2}`;
  return (
    <g className={`message ${kind}`}>
      <path d={path} markerEnd={`url(#tip-${kind === "undelivered" ? "faint" : "accent"})`} />
      <text x={x1 + 10 * side} y={y1 - 9} textAnchor={side < 0 ? "end" : "start"}>
        {clipped(label, 26)}
        {kind === "undelivered" && " not received"}
      </text>
    </g>
  );
}
