import type { JSX } from "react";
import { check, useChecks, useStatus } from "../state/checks";
import type { Reviewing } from "../state/review";
import { Badge, Banner, count, Prose, StatusIcon } from "../widgets/basics";

/** Conditions that are met are no verdict yet. That takes the lemmas too, and no cache. */
export function ReviewBanner({
  property,
  reviewing: { review, isFresh, goesOn },
}: {
  property: string;
  reviewing: Reviewing;
}): JSX.Element {
  const [status, isBusy] = [useStatus(property), useChecks((it) => it.work !== null)];
  const isBroken = review?.conditions.some((it) => it.standing === "broken");
  if (!review || !isFresh || (goesOn && !isBroken))
    return (
      <Banner tone="checking">
        <StatusIcon status="checking" />
        <span>{isFresh ? "Giving the hard conditions more time" : "Checking the conditions"}</span>
      </Banner>
    );
  const [all, cached] = [review.conditions.length, review.conditions.filter((it) => it.standing === "cached").length];
  const reused = cached > 0 && <span className="faint"> · {cached} unchanged, and not asked again</span>;
  if (review.fault !== null)
    return (
      <Banner tone="violated">
        <StatusIcon status="broken" />
        <span>
          <Prose text={review.fault} />
          {reused}
        </span>
      </Banner>
    );
  return (
    <Banner tone="holds">
      <StatusIcon status="met" />
      <span>
        {all === 1 ? "Its condition is" : `All ${count(all, "condition")} are`} met{reused}
      </span>
      {["unchecked", "outdated"].includes(status) ? (
        <button className="button" disabled={isBusy} onClick={() => void check([property], "auto")}>
          Check with its lemmas
        </button>
      ) : (
        <Badge status={status} />
      )}
    </Banner>
  );
}
