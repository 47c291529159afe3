// What the editor of a file can do.

import { closeBrackets, completeAnyWord, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  drawSelection,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { colours, language } from "./languages";

/** Replaces the marks that a run puts on lines. */
export const setMarks = StateEffect.define<DecorationSet>();

const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((it) => it.is(setMarks))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function isBinary(path: string): boolean {
  return /\.aig$/i.test(path);
}

export function extensions(path: string): Extension {
  return [
    // A lone carriage return stays the character that it is.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
    EditorState.readOnly.of(isBinary(path)),
    EditorView.contentAttributes.of({ "aria-label": "Source" }),
    EditorState.languageData.of(() => [{ autocomplete: completeAnyWord }]),
    [lineNumbers(), lintGutter(), drawSelection(), highlightSpecialChars(), highlightSelectionMatches(), marks],
    [history(), bracketMatching(), closeBrackets(), autocompletion({ activateOnTyping: false })],
    keymap.of([...defaultKeymap.filter((it) => it.key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap]),
    [language(path), syntaxHighlighting(colours)],
  ];
}
