// A new property, from a pattern.

import { type JSX, useState } from "react";
import { dialectOf } from "../source/languages";
import { change } from "../state/changes";
import { documentAt, replaceText } from "../state/documents";
import { useNotice } from "../state/notices";
import { setFlags, show, useSession } from "../state/session";
import { Prose } from "../widgets/basics";
import { Dialog } from "../widgets/forms";
import { formula, PATTERNS, withProperty } from "./patterns";

const LETTERS = ["p", "q", "r"];

export function Templates({ onClose }: { onClose: () => void }): JSX.Element {
  const [model, notice] = [useSession((it) => it.model) ?? "", useNotice((it) => it.text)];
  const [pattern, setPattern] = useState(PATTERNS[0]);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [dialect, letters] = [dialectOf(model), LETTERS.filter((it) => pattern.reading.includes(`{${it}}`))];
  const filled = (key: string, otherwise: string): string => (typed[key]?.trim() ? typed[key].trim() : otherwise);
  const body = formula(
    pattern,
    dialect,
    letters.map((it) => filled(it, it)),
  );
  const usual = pattern.name.toLowerCase().replace(/\W/g, "_").replace("until", "lasts");

  const add = async (): Promise<void> => {
    const name = filled("name", usual);
    if (dialect === "hence") {
      if (!(await change(name, { kind: "state", formula: body, is_invariant: false }))) return;
    } else if (dialect === "other") {
      setFlags({ ltl: body });
    } else {
      show(model);
      replaceText(model, withProperty(documentAt(model)?.state.doc.toString() ?? "", dialect, name, body));
    }
    onClose();
  };
  const input = (key: string, placeholder: string): JSX.Element => (
    <label className="field" key={key}>
      <span>{key}</span>
      <input
        required={key !== "name"}
        pattern={key === "name" ? "[A-Za-z_]\\w*" : undefined}
        placeholder={placeholder}
        spellCheck={false}
        value={typed[key] ?? ""}
        onChange={(event) => setTyped({ ...typed, [key]: event.target.value })}
      />
    </label>
  );
  return (
    <Dialog title="New property" onClose={onClose}>
      <div className="templates">
        <div>
          {PATTERNS.map((it) => (
            <button key={it.name} className="entry" aria-current={it === pattern} onClick={() => setPattern(it)}>
              {it.name}
            </button>
          ))}
        </div>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            void add();
          }}
        >
          <p>
            <Prose text={pattern.reading.replace(/[{}]/g, "`")} />
          </p>
          {letters.map((it) => input(it, "a condition"))}
          {dialect !== "other" && input("name", usual)}
          <pre>{body}</pre>
          {dialect === "other" && <p className="faint">It is added as an option, and the file stays as it is.</p>}
          {notice !== null && (
            <p className="violated">
              <Prose text={notice} />
            </p>
          )}
          <footer>
            <button className="button primary">Add</button>
          </footer>
        </form>
      </div>
    </Dialog>
  );
}
