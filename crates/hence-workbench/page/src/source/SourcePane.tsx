// The editor, with the files of the model above it and their problems below.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import { CircleX, Redo2, TriangleAlert, Undo2 } from "lucide-react";
import { type JSX, useEffect, useMemo } from "react";
import type { Problem, Run } from "../api/types";
import { frameAt, valueAt } from "../run/tracks";
import { useChecks } from "../state/checks";
import { isDirty, perform, recreate, reload, saveAll, useDocuments } from "../state/documents";
import { complain } from "../state/notices";
import { usePlaying } from "../state/player";
import { reveal, show, useSession, useStamp } from "../state/session";
import { Banner, Empty, IconButton, Prose } from "../widgets/basics";
import { Editor, type Mark } from "./Editor";
import { isBinary } from "./extensions";

const MOST_TABS = 8;

function marksOf(run: Run, row: number, path: string): Mark[] {
  const { place } = run.chart.rows[row] ?? {};
  const standing = new Map<number, string[]>();
  for (const process of run.film.processes) {
    const stop = valueAt(process, frameAt(run, row));
    if (stop && run.paths[stop.file] === path)
      standing.set(stop.line, [...(standing.get(stop.line) ?? []), process.name]);
  }
  const taken: Mark[] = place && run.paths[place.file] === path ? [{ line: place.line, kind: "taken", label: "" }] : [];
  return taken.concat([...standing].map(([line, names]) => ({ line, kind: "standing", label: names.join(", ") })));
}

export function SourcePane({ path }: { path: string }): JSX.Element {
  const { model, survey, surveyed, tab } = useSession();
  const open = useDocuments((it) => it.open);
  const results = useChecks((it) => it.results);
  const stamp = useStamp();
  const playing = usePlaying();
  const document = open.get(path);

  const problems = useMemo(() => {
    const found = [...results.values()].filter((it) => it.stamp === surveyed).flatMap((it) => it.problems);
    return [...new Map([...(survey?.problems ?? []), ...found].map((it) => [JSON.stringify(it), it])).values()];
  }, [survey, surveyed, results]);

  const { run, row } = tab === "run" && playing?.stamp === stamp ? playing : { run: null, row: 0 };
  const marks = useMemo(() => (run ? marksOf(run, row, path) : []), [run, row, path]);
  const followed = run?.paths[run.chart.rows[row]?.place?.file ?? ""];
  useEffect(() => {
    if (followed) show(followed);
  }, [followed, row]);

  const files = new Set([model ?? path, ...(survey?.files.slice(0, MOST_TABS) ?? []), path]);
  const canSave = [...open.values()].some(isDirty);
  return (
    <section className="pane source">
      <header className="bar">
        <div className="tabs" role="tablist" aria-label="Files of the model">
          {[...files].map((file) => (
            <button key={file} role="tab" title={file} aria-selected={file === path} onClick={() => show(file)}>
              {file.split("/").at(-1)}
              {isDirty(open.get(file)) && <span className="unsaved" title="Not saved" />}
            </button>
          ))}
        </div>
        <IconButton
          icon={Undo2}
          label="Undo"
          disabled={!document || undoDepth(document.state) === 0}
          onClick={() => perform(path, undo)}
        />
        <IconButton
          icon={Redo2}
          label="Redo"
          disabled={!document || redoDepth(document.state) === 0}
          onClick={() => perform(path, redo)}
        />
        <button className="button" title="Ctrl+S" disabled={!canSave} onClick={() => void saveAll()}>
          Save
        </button>
      </header>
      {document?.conflict === "changed" && (
        <Banner tone="unknown">
          <span>This file has changed on disk, so your edits cannot be saved over it.</span>
          <button
            className="button"
            title="Undo brings back your text"
            onClick={() => void reload(path).catch(complain)}
          >
            Load it
          </button>
        </Banner>
      )}
      {document?.conflict === "missing" && (
        <Banner tone="unknown">
          <span>This file is gone from the disk.</span>
          <button className="button" title="As UTF-8" onClick={() => void recreate(path).catch(complain)}>
            Write it again
          </button>
        </Banner>
      )}
      {isBinary(path) ? (
        <Empty title="A binary file">It can be checked, but not edited.</Empty>
      ) : (
        <Editor path={path} problems={surveyed === stamp ? problems : null} marks={marks} />
      )}
      {problems.length > 0 && (
        <ul className="problems" aria-label="Problems">
          {problems.map((problem, at) => (
            <ProblemRow key={at} problem={problem} />
          ))}
        </ul>
      )}
    </section>
  );
}

function ProblemRow({
  problem: {
    is_error,
    message,
    help,
    places: [place],
  },
}: {
  problem: Problem;
}): JSX.Element {
  return (
    <li>
      <button onClick={() => reveal(place)}>
        {is_error ? <CircleX className="violated" /> : <TriangleAlert className="unknown" />}
        <span>
          <Prose text={message} />{" "}
          {place && (
            <span className="faint">
              {place.file}:{place.range.start.line + 1}
            </span>
          )}
          {help && (
            <span className="help">
              <Prose text={help} />
            </span>
          )}
        </span>
      </button>
    </li>
  );
}
