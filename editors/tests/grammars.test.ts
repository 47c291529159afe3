// The grammars, in the engine that VS Code has.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { expect, test } from "vitest";

await oniguruma.loadWASM(
  readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")).buffer,
);
const read = (path: string) => readFileSync(join(import.meta.dirname, "..", path), "utf8");
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(read(`vscode/syntaxes/${scope.replace("source.", "")}.tmLanguage.json`)),
});

test.each([
  [
    "hence",
    "invariant a: always P@goal /* if */ > 0..1 // x",
    "invariant=keyword a=entity always=support goal=variable /*=comment if=comment */=comment 0=constant 1=constant // x=comment",
  ],
  [
    "promela",
    '#define N 2 /* */ ltl { [] "if" }',
    '#define=keyword 2=constant /*=comment =comment */=comment ltl=keyword []=support "if"=string',
  ],
  ["smv", "SPEC AG in-use--x -- F", "SPEC=keyword AG=support -- F=comment"],
])("%s", async (language, line, expected) => {
  const tokens = (await registry.loadGrammar(`source.${language}`))?.tokenizeLine(line, null).tokens ?? [];
  const marked = tokens
    .filter((it) => it.scopes.length > 1)
    .map((it) => `${line.slice(it.startIndex, it.endIndex).trim()}=${it.scopes[1].split(".")[0]}`);
  expect(marked.join(" ")).toBe(expected);
});

test.each(["hence", "smv"])("Vim knows the same words of %s", (language) => {
  const words = [...read(`vscode/syntaxes/${language}.tmLanguage.json`).matchAll(/\(\?:([\w|]+)\)/g)].flatMap((it) =>
    it[1].split("|"),
  );
  const known = [...read(`vim/syntax/${language}.vim`).matchAll(/^syntax keyword \w+ (.*)/gm)].flatMap((it) =>
    it[1].split(" "),
  );
  expect(known).toEqual(words);
});
