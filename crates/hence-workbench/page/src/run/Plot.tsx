// Plots over time, or over the moves of a run that has none. Numbers are curves, and all else is bands.

import { type ScaleLinear, scaleLinear } from "d3-scale";
import { type JSX, memo, type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import type { Run, Value } from "../api/types";
import { seek } from "../state/player";
import { clipped } from "../widgets/geometry";
import type { PictureProps } from "./rows";
import { frameAt, hue, locations, numeric, shown, upTo, variables } from "./tracks";

const [LEFT, RIGHT, CURVE, BAND, TITLE, MOST_SERIES] = [56, 20, 60, 20, 28, 24];

/** It goes from the first value to the second at a steady rate. */
interface Piece {
  from: number;
  to: number;
  values: [Value, Value];
}
interface Series {
  name: string;
  pieces: Piece[];
  isCurve: boolean;
}

function seriesOf(run: Run): Series[] {
  const all = new Map<string, Piece[]>();
  for (const { from, to, values, final_values } of run.signal) {
    for (const { name, value } of values) {
      const last = final_values?.find((it) => it.name === name)?.value ?? value;
      if (!all.has(name)) all.set(name, []);
      all.get(name)?.push({ from: numeric(from), to: numeric(to), values: [value, last] });
    }
  }
  const end = frameAt(run, run.chart.rows.length - 1);
  for (const { name, frames, values } of run.signal.length > 0 ? [] : [...variables(run), ...locations(run)]) {
    all.set(
      name,
      values.flatMap((it, at): Piece[] =>
        it === null ? [] : [{ from: frames[at] ?? 0, to: frames[at + 1] ?? end, values: [it, it] }],
      ),
    );
  }
  const series = [...all].map(([name, pieces]) => ({
    name,
    pieces,
    isCurve: pieces.every((it) => !isNaN(numeric(it.values[0]))),
  }));
  const interest = ({ isCurve, pieces }: Series): number =>
    2 * Number(new Set(pieces.flatMap((it) => it.values)).size > 1) + Number(isCurve);
  return series.sort((a, b) => interest(b) - interest(a));
}

/** Where each row lies on the axis. */
function momentsOf(run: Run): number[] {
  const { rows } = run.chart;
  if (run.signal.length === 0) return rows.map((_, at) => frameAt(run, at));
  return rows.map((it, at) =>
    numeric(it.time ?? (rows.at(-1)?.time ? 0 : (run.signal[frameAt(run, at)]?.from ?? run.signal.at(-1)?.to ?? 0))),
  );
}

export function Plot({ run, row }: PictureProps): JSX.Element {
  const [all, moments] = [useMemo(() => seriesOf(run), [run]), useMemo(() => momentsOf(run), [run])];
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(400);
  useEffect(() => {
    const observer = new ResizeObserver(([it]) => setWidth(it?.contentRect.width ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const end = Math.max(moments.at(-1) ?? 0, numeric(run.signal.at(-1)?.to ?? 0)) || 1;
  const x = useMemo(() => scaleLinear([0, end], [LEFT, width - RIGHT]), [end, width]);
  const onClick = (event: MouseEvent): void => {
    seek(upTo(moments, x.invert(event.clientX - event.currentTarget.getBoundingClientRect().left)) - 1);
  };
  return (
    <div className="scrolls plot" ref={frame}>
      <div onClick={onClick} role="img" aria-label="Plots">
        <svg className="heading" width={width} height={28}>
          <text className="faint" x={12} y={14}>
            {run.signal.length > 0 ? "time" : "move"}
          </text>
          {x.ticks(Math.min(width / 70, run.signal.length > 0 ? Infinity : end)).map((it) => (
            <text key={it} className="faint" x={x(it)} y={14} textAnchor="middle">
              {it}
            </text>
          ))}
        </svg>
        {all.slice(0, MOST_SERIES).map((series, at) => (
          <Strip key={series.name} series={series} x={x} width={width} colour={hue(at)} />
        ))}
        <div className="cursor" style={{ left: x(moments[row] ?? 0) }} />
      </div>
      {all.length > MOST_SERIES && <p className="faint">{all.length - MOST_SERIES} more are shown only as waves.</p>}
    </div>
  );
}

interface StripProps {
  series: Series;
  x: ScaleLinear<number, number>;
  width: number;
  colour: string;
}

const Strip = memo(function Strip(props: StripProps): JSX.Element {
  const { series, width } = props;
  return (
    <svg width={width} height={TITLE + (series.isCurve ? CURVE : BAND) + 8}>
      <text x={LEFT + 6} y={14} className="title">
        {series.name}
      </text>
      {series.isCurve ? <Curve {...props} /> : <Bands {...props} />}
    </svg>
  );
});

function Curve({ series: { pieces }, x, width, colour }: StripProps): JSX.Element {
  const points = pieces.flatMap(({ from, to, values }): [number, number][] => [
    [from, numeric(values[0])],
    [to, numeric(values[1])],
  ]);
  const [low, high] = points.reduce(([least, most], [, it]) => [Math.min(least, it), Math.max(most, it)], [0, 1]);
  const y = scaleLinear([low, high], [TITLE + CURVE, TITLE]).nice(2);
  return (
    <>
      {y.ticks(Math.min(2, high - low)).map((it) => (
        <g key={it}>
          <line className="rule" x1={LEFT} x2={width - RIGHT} y1={y(it)} y2={y(it)} />
          <text className="faint" x={LEFT - 6} y={y(it)} textAnchor="end">
            {it.toLocaleString("en", { notation: "compact" })}
          </text>
        </g>
      ))}
      <polyline
        style={{ stroke: colour }}
        points={points.map(([at, it]) => `${x(at).toFixed(1)},${y(it).toFixed(1)}`).join(" ")}
      />
    </>
  );
}

function Bands({ series: { pieces }, x }: StripProps): JSX.Element {
  const names = [...new Set(pieces.map((it) => it.values[0]))];
  // Those that are thinner than a pixel are drawn as the first of them.
  const bands: { from: number; to: number; value: Value }[] = [];
  for (const {
    from,
    to,
    values: [value],
  } of pieces.filter((it) => it.to > it.from)) {
    const last = bands.at(-1);
    if (last && (last.value === value || x(to) - last.from < 1)) last.to = x(to);
    else bands.push({ from: x(from), to: x(to), value });
  }
  return (
    <>
      {bands.map(({ from, to, value }, at) => (
        <g key={at}>
          <rect
            x={from}
            y={TITLE - 2}
            width={Math.max(1, to - from - 1)}
            height={BAND}
            rx={3}
            opacity={0.25}
            style={{ fill: hue(names.indexOf(value)) }}
          />
          {to - from > 24 && (
            <text x={(from + to) / 2} y={TITLE - 2 + BAND / 2} textAnchor="middle">
              {clipped(shown(value), Math.floor((to - from - 6) / 6.8))}
            </text>
          )}
        </g>
      ))}
    </>
  );
}
