// The text of one file, with its problems and the place of the run marked.

import { setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { type JSX, useEffect, useRef } from "react";
import type { Position, Problem } from "../api/types";
import { dispatch, documentAt, mount } from "../state/documents";
import { useSession } from "../state/session";
import { setMarks } from "./extensions";

export interface Mark {
  line: number;
  /** The statement that has been taken, or one at which a process stands. */
  kind: "taken" | "standing";
  label: string;
}

function offset(text: Text, { line, character }: Position): number {
  const { from, to } = text.line(Math.min(line + 1, text.lines));
  return Math.min(from + character, to);
}

interface Props {
  path: string;
  /** `null` while they are about an earlier text. */
  problems: Problem[] | null;
  marks: Mark[];
}

export function Editor({ path, problems, marks }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const target = useSession((it) => it.target);

  useEffect(() => {
    const own = new EditorView({
      parent: parent.current ?? undefined,
      state: documentAt(path)?.state,
      dispatchTransactions: (all) => all.forEach((it) => dispatch(path, it)),
    });
    mount((view.current = own));
    return () => {
      mount(null);
      own.destroy();
    };
  }, [path]);

  useEffect(() => {
    if (!view.current || !problems) return;
    const { state } = view.current;
    const diagnostics = problems.flatMap(({ is_error, message, help, places }) => {
      const range = places.find((it) => it.file === path)?.range;
      if (!range) return [];
      const [from, to] = [offset(state.doc, range.start), offset(state.doc, range.end)];
      return {
        from,
        to,
        severity: is_error ? ("error" as const) : ("warning" as const),
        message: help ? `${message}\n${help}` : message,
      };
    });
    view.current.dispatch(setDiagnostics(state, diagnostics));
  }, [path, problems]);

  useEffect(() => {
    const text = view.current?.state.doc;
    if (!text) return;
    const own = marks.filter((it) => it.line <= text.lines);
    const lines = own.map(({ line, kind, label }) =>
      Decoration.line({ class: kind, attributes: label ? { "data-standing": label } : {} }).range(text.line(line).from),
    );
    const scroll = own.slice(0, 1).map((it) => EditorView.scrollIntoView(text.line(it.line).from, { yMargin: 80 }));
    view.current?.dispatch({ effects: [setMarks.of(Decoration.set(lines, true)), ...scroll] });
  }, [path, marks]);

  useEffect(() => {
    const text = view.current?.state.doc;
    if (!text || target?.file !== path) return;
    const [anchor, head] = [offset(text, target.range.start), offset(text, target.range.end)];
    view.current?.dispatch({
      selection: { anchor, head },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
  }, [path, target]);

  return <div className="editor" ref={parent} />;
}
