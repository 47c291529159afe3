// The table of goals, lemmas, axioms and generated invariants.

import { ChevronRight, Play, Plus, Sparkles } from "lucide-react";
import { type JSX, type ReactNode, useState } from "react";
import type { Book, Stated } from "../api/types";
import { check, findInvariants, type Result, toggle, useChecks, useStatus } from "../state/checks";
import { play } from "../state/player";
import { reveal, setFlags, useIsLoaded, useProof, useSession } from "../state/session";
import { Badge, Banner, count, IconButton, Prose, Switch } from "../widgets/basics";
import { Invariants } from "./Invariants";
import { Templates } from "./Templates";

export function PropertiesView(): JSX.Element {
  const [survey, isBusy, isLoaded] = [
    useSession((it) => it.survey),
    useChecks((it) => it.work !== null),
    useIsLoaded(),
  ];
  const [hasTemplates, setHasTemplates] = useState(false);
  const used = new Set(survey?.book?.proofs.flatMap((it) => it.using));
  const rows = (isLemma: boolean): JSX.Element[] =>
    (survey?.properties ?? [])
      .filter((it) => used.has(it.name) === isLemma)
      .map((it) => <PropertyRow key={it.name} property={it} isLemma={isLemma} />);
  return (
    <>
      <div className="tools">
        <button className="button" onClick={() => setHasTemplates(true)}>
          <Plus />
          New property
        </button>
        <button className="button" disabled={isBusy || !isLoaded} onClick={() => void findInvariants()}>
          <Sparkles />
          Generate invariants
        </button>
      </div>
      {survey && !isLoaded && (
        <Banner tone="violated">The model cannot be loaded. The reason is below its text.</Banner>
      )}
      <div className="scrolls table">
        <Section title="Goals" rows={rows(false)} />
        <Section title="Lemmas" rows={rows(true)} />
        <Section title="Axioms" rows={survey?.book?.axioms.map((it, at) => <AxiomRow key={at} axiom={it} />) ?? []} />
        <Invariants />
      </div>
      {hasTemplates && <Templates onClose={() => setHasTemplates(false)} />}
    </>
  );
}

function Section({ title, rows }: { title: string; rows: JSX.Element[] }): ReactNode {
  return (
    rows.length > 0 && (
      <section aria-label={title}>
        <h3>{title}</h3>
        <ul className="card">{rows}</ul>
      </section>
    )
  );
}

function Use({ name }: { name: string }): JSX.Element {
  const without = useSession((it) => it.flags.without) ?? [];
  const isOn = !without.includes(name);
  return (
    <Switch
      label={`Use ${name}`}
      isOn={isOn}
      onClick={() => setFlags({ without: isOn ? [...without, name] : without.filter((it) => it !== name) })}
    />
  );
}

function AxiomRow({ axiom: { name, text, place } }: { axiom: Book["axioms"][number] }): JSX.Element {
  return (
    <li className="property">
      {name === null ? (
        <Switch label="Only an axiom with a name can be switched off" isOn disabled />
      ) : (
        <Use name={name} />
      )}
      <Badge status="assumed" />
      <button className="statement" onClick={() => reveal(place)}>
        {name && <b>{name}</b>}
        <code>{text}</code>
      </button>
    </li>
  );
}

function effort({ outcome }: Result): string {
  const states = outcome?.states ? [count(outcome.states, "state")] : [];
  return outcome ? ["", outcome.engine, ...states, `${outcome.seconds.toFixed(2)} s`].join(" · ") : "";
}

function PropertyRow({
  property: { name, description, place, is_optional },
  isLemma,
}: {
  property: Stated;
  isLemma: boolean;
}): JSX.Element {
  const [{ results, toggled, work }, status, proof, isLoaded] = [
    useChecks(),
    useStatus(name),
    useProof(name),
    useIsLoaded(),
  ];
  const without = useSession((it) => it.flags.without);
  const [isOpen, setIsOpen] = useState(false);
  const result = results.get(name)?.verdict === status ? results.get(name) : undefined;
  const found = result?.outcome?.proof;
  const supports =
    found?.rests_on.map((it) => it.name).concat(found.trusts) ??
    proof?.using.filter((it) => !without?.includes(it)) ??
    [];
  const obligations = result?.outcome?.obligations?.length ?? 0;
  return (
    <li className="property" aria-label={name}>
      {isLemma ? (
        <Use name={name} />
      ) : (
        <Switch
          label={`Check ${name} with the others`}
          isOn={is_optional === toggled.includes(name)}
          onClick={() => toggle(name)}
        />
      )}
      <Badge status={status} />
      <div>
        <button className="statement" onClick={() => reveal(place)}>
          <b>{name}</b>
          {place ? (
            <code>{description}</code>
          ) : (
            <span className="faint">
              <Prose text={description} />
            </span>
          )}
        </button>
        {result && (
          <p>
            <Prose text={result.remark} /> <span className="faint">{effort(result)}</span>
          </p>
        )}
        {(proof ?? obligations > 0) && (
          <p className="supports">
            <button
              className="link"
              onClick={() => useSession.setState({ goal: name, tab: proof?.nodes.length ? "diagram" : "proof" })}
            >
              {proof ? `by ${proof.method}` : count(obligations, "obligation")}
            </button>
            {supports.length > 0 && <span className="faint">rests on</span>}
            {supports.map((it) => (
              <code key={it} className="chip">
                {it}
              </code>
            ))}
          </p>
        )}
      </div>
      <div className="actions">
        {result?.run && (
          <button className="button" onClick={() => play(name)}>
            {result.run.is_failure ? "Counterexample" : "Witness"}
          </button>
        )}
        {result?.text && (
          <button
            className="button quiet square"
            aria-label={`Evidence for ${name}`}
            title="Evidence"
            aria-expanded={isOpen}
            onClick={() => setIsOpen(!isOpen)}
          >
            <ChevronRight className="twist" />
          </button>
        )}
        <IconButton
          icon={Play}
          label={`Check ${name}`}
          disabled={work !== null || !isLoaded}
          onClick={() => void check([name])}
        />
      </div>
      {isOpen && result?.text && <pre>{result.text.trimEnd()}</pre>}
    </li>
  );
}
