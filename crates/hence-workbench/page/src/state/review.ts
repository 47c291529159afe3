// How the conditions of a proof stand, kept up with the text.

import { useEffect, useState } from "react";
import { explain, runJob } from "../api/client";
import type { Condition, Review } from "../api/types";
import { subject, useStamp } from "./session";

const PAUSE_MS = 150;
/** So that a hard condition does not hold up the others. It then gets a second turn. */
const GLANCE_SECONDS = 4;

export interface Reviewing {
  /** The latest, which is about an earlier text while it is not fresh. */
  review: Review | null;
  isFresh: boolean;
  /** What is undecided is being tried for longer. */
  goesOn: boolean;
}

export function useReview(property: string | null): Reviewing {
  const stamp = useStamp();
  const [answer, setAnswer] = useState<{ property: string; stamp: string; review: Review; goesOn: boolean } | null>(
    null,
  );
  useEffect(() => {
    if (property === null) return;
    const abandon = new AbortController();
    const ask = async (timeout?: number): Promise<boolean> => {
      const about = subject();
      const review = await runJob(
        { ...about, flags: { ...about.flags, timeout } },
        "review",
        { property },
        { abandon: abandon.signal },
      ).catch((error: unknown): Review => ({ fault: explain(error), conditions: [], weakest_preconditions: [] }));
      const goesOn =
        timeout === GLANCE_SECONDS &&
        (review.conditions.some((it) => it.standing === "undecided") || /out of time/.test(review.fault ?? ""));
      if (!abandon.signal.aborted) setAnswer({ property, stamp, review, goesOn });
      return goesOn && !abandon.signal.aborted;
    };
    const timer = setTimeout(() => void ask(GLANCE_SECONDS).then((goesOn) => goesOn && ask()), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      abandon.abort();
    };
  }, [property, stamp]);
  const own = answer?.property === property ? answer : null;
  return { review: own?.review ?? null, isFresh: own?.stamp === stamp, goesOn: own?.goesOn ?? false };
}

export function isMet({ standing }: Condition): boolean {
  return standing === "met" || standing === "cached";
}

/** The worst, or `unchecked` if there are none. */
export function standingOf(conditions: Condition[]): string {
  if (conditions.some((it) => it.standing === "broken")) return "broken";
  if (conditions.length === 0) return "unchecked";
  return conditions.every(isMet) ? "met" : "undecided";
}
