// Verdicts, each with the stamp of the text that it is about.

import { create } from "zustand";
import { type Control, runJob } from "../api/client";
import type { Finding, Outcome, Part, Problem, Progress, Run } from "../api/types";
import { complain, dismiss } from "./notices";
import { stamp, subject, useSession, useStamp } from "./session";

export interface Result extends Finding {
  outcome: Outcome | undefined;
  run: Run | null;
  parts: Part[];
  problems: Problem[];
  stamp: string;
}

interface Work {
  /** The properties that are being checked. */
  names: string[];
  seconds: number;
  progress: Progress | null;
  cancel: AbortController;
}

interface Checks {
  results: ReadonlyMap<string, Result>;
  /** The goals whose switch is not where it starts. */
  toggled: readonly string[];
  invariants: { found: string[]; stamp: string } | null;
  work: Work | null;
}

export const useChecks = create<Checks>(() => ({ results: new Map(), toggled: [], invariants: null, work: null }));

useSession.subscribe((now, before) => {
  if (now.model === before.model) return;
  cancel();
  useChecks.setState(useChecks.getInitialState());
});

export function cancel(): void {
  useChecks.getState().work?.cancel.abort();
  useChecks.setState(({ work }) => ({ work: work && { ...work } }));
}

/** One long job runs at a time. `job` returns what is to change, if the model is still the same. */
async function work(
  names: string[],
  job: (control: Control) => Promise<(checks: Checks) => Partial<Checks>>,
): Promise<void> {
  if (useChecks.getState().work) return;
  const own: Work = { names, seconds: 0, progress: null, cancel: new AbortController() };
  const update = (change: (checks: Checks) => Partial<Checks>): void => {
    useChecks.setState((checks) => (checks.work?.cancel === own.cancel ? change(checks) : {}));
  };
  const started = Date.now();
  dismiss();
  useChecks.setState({ work: own });
  try {
    update(
      await job({
        cancel: own.cancel.signal,
        onProgress: (progress) =>
          update(() => ({ work: { ...own, progress, seconds: (Date.now() - started) / 1000 } })),
      }),
    );
  } catch (error) {
    if (!own.cancel.signal.aborted) complain(error);
  }
  update(() => ({ work: null }));
}

export function check(names: string[], engine?: string): Promise<void> {
  return work(names, async (control) => {
    const [asked, about] = [stamp(), subject()];
    const flags = { ...about.flags, engine: engine ?? about.flags.engine };
    const { findings, report, runs, problems } = await runJob(
      { ...about, flags },
      "check",
      { properties: names, with_runs: true },
      control,
    );
    const found = findings.map((finding, at): [string, Result] => [
      finding.name,
      {
        ...finding,
        outcome: report.properties[at],
        run: runs[at] ?? null,
        parts: report.parts ?? [],
        problems,
        stamp: asked,
      },
    ]);
    return ({ results }) => ({ results: new Map([...results, ...found]) });
  });
}

export function findInvariants(): Promise<void> {
  return work([], async (control) => {
    const asked = stamp();
    const found = await runJob(subject(), "invariants", {}, control);
    return () => ({ invariants: { found, stamp: asked } });
  });
}

/** Those that are switched on. */
export function checkAll(): void {
  const [{ survey }, { toggled }] = [useSession.getState(), useChecks.getState()];
  const names = survey?.properties?.filter((it) => it.is_optional === toggled.includes(it.name)).map((it) => it.name);
  if (names?.length) void check(names);
  else complain(new Error("there is no property to check"));
}

export function toggle(name: string): void {
  useChecks.setState(({ toggled }) => ({
    toggled: toggled.includes(name) ? toggled.filter((it) => it !== name) : [...toggled, name],
  }));
}

/** Those about the model as it is now. */
export function useFreshResults(): Result[] {
  const [results, now] = [useChecks((it) => it.results), useStamp()];
  return [...results.values()].filter((it) => it.stamp === now);
}

/** A verdict, or `checking`, `outdated` or `unchecked`. */
export function useStatus(name: string): string {
  const now = useStamp();
  return useChecks(({ results, work }) => {
    const result = results.get(name);
    if (work?.names.includes(name)) return "checking";
    if (!result) return "unchecked";
    return result.stamp === now ? result.verdict : "outdated";
  });
}
