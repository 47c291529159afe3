// How the conditions of a proof stand, kept up with the text.

import { useEffect, useState } from "react";
import { explain, runJob } from "../api/client";
import type { Condition, Review } from "../api/types";
import { subject, useStamp } from "./session";

const PAUSE_MS = 150;

export interface Reviewing {
  /** The latest, which is about an earlier text while it is not fresh. */
  review: Review | null;
  isFresh: boolean;
}

export function useReview(property: string | null): Reviewing {
  const stamp = useStamp();
  const [answer, setAnswer] = useState<{ property: string; stamp: string; review: Review } | null>(null);
  useEffect(() => {
    if (property === null) return;
    const abandon = new AbortController();
    const timer = setTimeout(() => {
      void runJob(subject(), "review", { property }, { abandon: abandon.signal })
        .catch((error: unknown): Review => ({ fault: explain(error), conditions: [], weakest_preconditions: [] }))
        .then((review) => {
          if (!abandon.signal.aborted) setAnswer({ property, stamp, review });
        });
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      abandon.abort();
    };
  }, [property, stamp]);
  const own = answer?.property === property ? answer : null;
  return { review: own?.review ?? null, isFresh: own?.stamp === stamp };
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
