// One condition: why it fails, and its proof by hand.

import { Undo2 } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { explain, runJob } from "../api/client";
import type { Condition, Stage } from "../api/types";
import { change } from "../state/changes";
import { subject, useStamp } from "../state/session";
import { Badge, Banner, IconButton, Prose, StatusIcon } from "../widgets/basics";
import { Prompt } from "../widgets/forms";
import { BreakingState } from "./BreakingState";

const COMMANDS = [
  "split",
  "skolemise",
  "decide",
  "decide all",
  "decide by cvc5",
  "decide by eprover",
  "decide by mona",
];

export function ConditionPanel({
  property,
  condition,
  isFresh,
}: {
  property: string;
  condition: Condition;
  isFresh: boolean;
}): JSX.Element {
  const stamp = useStamp();
  return (
    <>
      <header className="row">
        <h2>{condition.name}</h2>
        <Badge status={isFresh ? condition.standing.replace("cached", "met") : "checking"} />
      </header>
      <p>
        To show: <Prose text={condition.says} />
      </p>
      {isFresh && <BreakingState condition={condition} />}
      <Sequents key={stamp} property={property} condition={condition.name} />
    </>
  );
}

function Sequents({ property, condition }: { property: string; condition: string }): JSX.Element {
  const [stages, setStages] = useState<Stage[]>([]);
  const [complaint, setComplaint] = useState<string | null>(null);
  const [work, setWork] = useState<AbortController | null>(null);
  const current = stages.at(-1);

  useEffect(() => {
    const abandon = new AbortController();
    runJob(subject(), "sequent", { property, condition, stage: null, line: "" }, { abandon: abandon.signal }).then(
      (first) => setStages(first ? [first] : []),
      (error: unknown) => {
        if (!abandon.signal.aborted) setComplaint(explain(error));
      },
    );
    return () => abandon.abort();
  }, [property, condition]);
  useEffect(() => () => work?.abort(), [work]);

  const enter = async (line: string): Promise<boolean> => {
    if (!current || work) return false;
    const own = new AbortController();
    setWork(own);
    setComplaint(null);
    try {
      const next = await runJob(
        subject(),
        "sequent",
        { property, condition, stage: current.stage, line },
        { abandon: own.signal },
      );
      if (next) setStages([...stages, next]);
      return true;
    } catch (error) {
      if (!own.signal.aborted) setComplaint(explain(error));
      return false;
    } finally {
      setWork(null);
    }
  };

  const [goal, lines] = [current?.goals[0], current?.stage.lines ?? []];
  const side = (letter: string): JSX.Element[] | undefined =>
    goal
      ?.filter((it) => it.place.startsWith(letter))
      .map(({ place, text }) => (
        <li key={place}>
          <code className="faint">{place}</code>
          <code className="spacer">{text}</code>
          {["split", "hide"].map((verb) => (
            <button
              key={verb}
              className="link"
              aria-label={`${verb} ${place}`}
              onClick={() => void enter(`${verb} ${place}`)}
            >
              {verb}
            </button>
          ))}
        </li>
      ));
  return (
    <section>
      <div className="row">
        <h3 className="spacer">By hand{goal && ` · goal 1 of ${current?.goals.length}`}</h3>
        {work && (
          <>
            <StatusIcon status="checking" />
            <button className="link" onClick={() => work.abort()}>
              stop
            </button>
          </>
        )}
        <IconButton
          icon={Undo2}
          label="Undo the last step"
          disabled={stages.length < 2 || work !== null}
          onClick={() => {
            setStages(stages.slice(0, -1));
            setComplaint(null);
          }}
        />
      </div>
      {goal && (
        <>
          <div className="card sequent" role="group" aria-label="Sequent">
            <ul>{side("h")}</ul>
            <ul>{side("c")}</ul>
          </div>
          <div className="supports">
            {COMMANDS.map((it) => (
              <button key={it} className="chip" onClick={() => void enter(it)}>
                {it}
              </button>
            ))}
          </div>
          <Prompt
            label="Command"
            action="Apply"
            placeholder="induct x, cut p, instantiate h1 with 0, rewrite h2, expand f"
            onSubmit={enter}
          />
        </>
      )}
      {complaint !== null && (
        <Banner tone="violated">
          <span>
            <Prose text={complaint} />
          </span>
        </Banner>
      )}
      {lines.length > 0 && <pre aria-label="Script">{lines.join("\n")}</pre>}
      {current && !goal && (
        <Banner tone="holds">
          <span>No goal is left.</span>
          {lines.length > 0 && (
            <button className="button" onClick={() => void change(property, { kind: "script", condition, lines })}>
              Write the script into the proof
            </button>
          )}
        </Banner>
      )}
    </section>
  );
}
