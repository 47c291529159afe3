// Highlighting. The grammars that editors get are flat lists of patterns, so they serve here too.

import { HighlightStyle, StreamLanguage, type StreamParser } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { scheme } from "@codemirror/legacy-modes/mode/scheme";
import { verilog } from "@codemirror/legacy-modes/mode/verilog";
import { xml } from "@codemirror/legacy-modes/mode/xml";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import hence from "../../../../../editors/vscode/syntaxes/hence.tmLanguage.json";
import promela from "../../../../../editors/vscode/syntaxes/promela.tmLanguage.json";
import smv from "../../../../../editors/vscode/syntaxes/smv.tmLanguage.json";

export type Dialect = "hence" | "promela" | "smv" | "other";

interface Grammar {
  patterns: { name: string; match?: string; begin?: string; end?: string }[];
}

/** By the first word of a scope. */
const TOKENS: Record<string, string> = {
  comment: "comment",
  string: "string",
  keyword: "keyword",
  support: "operatorKeyword",
  storage: "typeName",
  constant: "number",
  entity: "labelName",
};

function parser({ patterns }: Grammar, line: string): StreamParser<{ end: RegExp | null }> {
  const rules = patterns.map(({ name, match, begin, end }) => ({
    token: TOKENS[name.split(".")[0] ?? ""] ?? null,
    start: new RegExp(match ?? begin ?? "", "y"),
    end: end === undefined ? null : new RegExp(`^.*?${end}`),
  }));
  return {
    languageData: { commentTokens: { line } },
    startState: () => ({ end: null }),
    token(stream, state) {
      if (state.end) {
        if (stream.match(state.end)) state.end = null;
        else stream.skipToEnd();
        return "comment";
      }
      for (const { token, start, end } of rules) {
        start.lastIndex = stream.pos;
        if (!start.test(stream.string)) continue;
        [stream.pos, state.end] = [start.lastIndex, end];
        return token;
      }
      if (!stream.eatWhile(/\w/)) stream.next();
      return null;
    },
  };
}

export function dialectOf(path: string): Dialect {
  if (/\.hence$/i.test(path)) return "hence";
  if (/\.smv$/i.test(path)) return "smv";
  return /\.(pml|prom|prm|pr|pm|spin|promela|h|inc)$/i.test(path) ? "promela" : "other";
}

export function language(path: string): Extension {
  const others: [RegExp, StreamParser<unknown>][] = [
    [/\.s?vh?$/i, verilog],
    [/\.(vmt|smt2)$/i, scheme],
    [/\.xml$/i, xml],
    [/\.(x?ta|q|oss)$/i, c],
  ];
  const own = { hence: parser(hence, "//"), promela: parser(promela, "//"), smv: parser(smv, "--"), other: null };
  const found = own[dialectOf(path)] ?? others.find(([extension]) => extension.test(path))?.[1];
  return found ? StreamLanguage.define(found) : [];
}

export const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: [tags.keyword, tags.meta, tags.tagName], color: "var(--accent)" },
  { tag: tags.operatorKeyword, color: "var(--rose)" },
  { tag: [tags.typeName, tags.attributeName], color: "var(--teal)" },
  { tag: [tags.number, tags.atom, tags.string], color: "var(--amber)" },
  { tag: tags.labelName, fontWeight: "600" },
]);
