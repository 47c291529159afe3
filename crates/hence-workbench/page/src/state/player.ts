// The run that is being stepped through: a counterexample, or a simulation.

import { create } from "zustand";
import { runJob } from "../api/client";
import type { Run, Simulated } from "../api/types";
import { useChecks } from "./checks";
import { complain, dismiss } from "./notices";
import { stamp, subject, useSession } from "./session";

interface Simulation extends Simulated {
  /** It picks the initial state. */
  seed: number;
  /** The property whose subformulas are shown. */
  watched: string | null;
  stamp: string;
}

interface Player {
  /** The property whose counterexample is shown, or `null` for the simulation. */
  source: string | null;
  simulation: Simulation | null;
  isBusy: boolean;
  /** Among the rows of the chart. It may lie beyond them. */
  row: number;
}

export const usePlayer = create<Player>(() => ({ source: null, simulation: null, isBusy: false, row: 0 }));

useSession.subscribe((now, before) => {
  if (now.model !== before.model) usePlayer.setState(usePlayer.getInitialState());
});

export interface Playing {
  run: Run;
  row: number;
  stamp: string;
}

export function usePlaying(): Playing | null {
  const { source, simulation, row } = usePlayer();
  const result = useChecks((it) => (source === null ? undefined : it.results.get(source)));
  const own = source === null ? simulation : result;
  return own?.run ? { run: own.run, stamp: own.stamp, row: Math.min(row, own.run.chart.rows.length - 1) } : null;
}

export function seek(row: number): void {
  usePlayer.setState({ row: Math.max(0, row) });
}

export function play(source: string | null): void {
  usePlayer.setState({ source, row: 0 });
  useSession.setState({ tab: "run" });
}

/** What is not given stays as it is. The moves of an outdated run could mean others now, so that starts again. */
export async function simulate(
  wanted: Partial<Pick<Simulation, "seed" | "taken" | "watched">>,
  wander = 0,
): Promise<void> {
  const [{ simulation, isBusy }, asked, about] = [usePlayer.getState(), stamp(), subject()];
  if (isBusy) return;
  const stated = useSession.getState().survey?.properties ?? [];
  const first = stated.find((it) => it.place)?.name ?? null;
  const { seed, taken, watched } = {
    seed: 0,
    taken: [],
    watched: first,
    ...(simulation?.stamp === asked && simulation),
    ...wanted,
  };
  usePlayer.setState({ isBusy: true });
  try {
    const found = await runJob(about, "simulate", { seed, taken, wander, property: watched });
    if (about.file !== useSession.getState().model) return;
    const row = found.run.chart.rows.length - (found.choices.length > 0 ? 2 : 1);
    usePlayer.setState({ source: null, simulation: { ...found, seed, watched, stamp: asked }, row });
    dismiss();
  } catch (error) {
    complain(error);
  } finally {
    usePlayer.setState({ isBusy: false });
  }
}
