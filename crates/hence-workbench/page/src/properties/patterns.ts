// The common patterns of properties (Dwyer, Avrunin and Corbett, ICSE 1999; Manna and Pnueli), in each language.

import type { Dialect } from "../source/languages";

type Unary = (p: string) => string;
type Binary = (p: string, q: string) => string;

interface Logic {
  always: Unary;
  eventually: Unary;
  and: Binary;
  until: Binary;
  unless: Binary;
  leadsTo: Binary;
}

function logic([always, eventually, and, until]: string[], unless: Binary, leadsTo?: Binary): Logic {
  return {
    always: (p) => `${always} ${p}`,
    eventually: (p) => `${eventually} ${p}`,
    and: (p, q) => `(${p} ${and} ${q})`,
    until: (p, q) => `(${p} ${until} ${q})`,
    unless,
    leadsTo: leadsTo ?? ((p, q) => `${always} (${p} -> ${eventually} ${q})`),
  };
}

const hence = logic(
  ["always", "eventually", "&&", "until"],
  (p, q) => `(${p} unless ${q})`,
  (p, q) => `${p} ~> ${q}`,
);

const LOGICS: Record<Dialect, Logic> = {
  hence,
  promela: logic(["[]", "<>", "&&", "U"], (p, q) => `(${p} W ${q})`),
  smv: logic(["G", "F", "&", "U"], (p, q) => `(${q} V (${p} | ${q}))`),
  other: hence,
};

export interface Pattern {
  name: string;
  /** With a letter in braces for each operand. */
  reading: string;
  build: (logic: Logic, p: string, q: string, r: string) => string;
}

export const PATTERNS: [Pattern, ...Pattern[]] = [
  { name: "Invariance", reading: "{p} is always true.", build: (it, p) => it.always(p) },
  { name: "Absence", reading: "{p} never happens.", build: (it, p) => it.always(`!${p}`) },
  {
    name: "Mutual exclusion",
    reading: "{p} and {q} are never true together.",
    build: (it, p, q) => it.always(`!${it.and(p, q)}`),
  },
  { name: "Existence", reading: "{p} happens in the end.", build: (it, p) => it.eventually(p) },
  { name: "Response", reading: "Each {p} is followed by {q}.", build: (it, p, q) => it.leadsTo(p, q) },
  { name: "Precedence", reading: "{p} does not happen before {q}.", build: (it, p, q) => it.unless(`!${p}`, q) },
  {
    name: "Wait-for",
    reading: "After {p}, {q} lasts unless {r} comes.",
    build: (it, p, q, r) => it.always(`(${p} -> ${it.unless(q, r)})`),
  },
  {
    name: "Until",
    reading: "After {p}, {q} lasts until {r}, which comes.",
    build: (it, p, q, r) => it.always(`(${p} -> ${it.until(q, r)})`),
  },
  { name: "Recurrence", reading: "{p} happens again and again.", build: (it, p) => it.always(it.eventually(p)) },
  {
    name: "Persistence",
    reading: "From some point on, {p} stays true.",
    build: (it, p) => it.eventually(it.always(p)),
  },
];

export function formula(pattern: Pattern, dialect: Dialect, operands: string[]): string {
  const [p = "", q = "", r = ""] = operands.map((it) => (/^[\w.@[\]]+$/.test(it) ? it : `(${it})`));
  return pattern.build(LOGICS[dialect], p, q, r);
}

/** The text of a Promela or SMV model with one more property. In SMV it goes at the end of `main`. */
export function withProperty(text: string, dialect: "promela" | "smv", name: string, body: string): string {
  const code = text.replace(/\/--[^]*?--\/|--.*/g, (comment) => "#".repeat(comment.length));
  const main = dialect === "smv" ? /\bMODULE[\s#]+main\b[^]*?(?=\bMODULE\b)/.exec(code) : null;
  const at = text.slice(0, main ? main.index + main[0].length : undefined).trimEnd().length;
  const statement = dialect === "smv" ? `LTLSPEC NAME ${name} := ${body}` : `ltl ${name} { ${body} }`;
  return `${text.slice(0, at)}\n${statement}${text.slice(at) || "\n"}`;
}
