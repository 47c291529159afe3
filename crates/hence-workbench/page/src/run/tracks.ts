// Looking things up in the film of a run.

import type { Run, Track, Value } from "../api/types";

/** How many of the sorted `numbers` are at most `bound`. */
export function upTo(numbers: number[], bound: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? Infinity) <= bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function valueAt<T>(track: Track<T>, frame: number): T | null {
  return track.values[upTo(track.frames, frame) - 1] ?? null;
}

export function changesAt(track: Track<unknown>, frame: number): boolean {
  return frame > 0 && track.frames[upTo(track.frames, frame) - 1] === frame;
}

/** The last row comes after all moves, and after a delay that may follow them. */
export function frameAt({ chart: { rows } }: Run, row: number): number {
  return rows[row]?.frame ?? (rows[row - 1]?.frame ?? 0) + 1;
}

/** An empty text is an empty channel. */
export function shown(value: Value | null): string {
  return value === null ? "–" : String(value) || "empty";
}

/** Also of a fraction such as `7/2`. `NaN` for what is no number. */
export function numeric(value: Value | null): number {
  if (typeof value !== "string") return typeof value === "number" ? value : NaN;
  const [, above, below = 1] = /^(-?[\d.]+)(?: ?\/ ?(\d+))?$/.exec(value) ?? [];
  return Number(above) / Number(below);
}

export interface Signal extends Track<Value> {
  name: string;
}

export function variables({ film }: Run): Signal[] {
  return film.variables.map((it) => ({
    ...it,
    name: it.owner && !it.name.startsWith(`${it.owner}.`) ? `${it.owner}.${it.name}` : it.name,
  }));
}

export function locations({ film }: Run): Signal[] {
  return film.processes.map(({ name, frames, values }) => ({
    name,
    frames,
    values: values.map((it) => it && (it.label || "end")),
  }));
}

/** For the lane of a process. */
export function hue(lane: number | null): string {
  return `var(--lane-${(lane ?? 0) % 6})`;
}
