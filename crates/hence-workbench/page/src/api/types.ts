// What the server and its workers say. `src/jobs/protocol.rs` and `src/worker` of the crate say the same.

export interface Position {
  line: number;
  character: number;
}
export interface Place {
  file: string;
  range: { start: Position; end: Position };
}
export interface Problem {
  is_error: boolean;
  message: string;
  help: string | null;
  places: Place[];
}
export interface Progress {
  subject: string;
  states: number;
  depth: number;
  memory: number;
}

export interface Listing {
  name: string;
  files: { path: string; is_model: boolean }[];
  is_complete: boolean;
}
export interface Contents {
  text: string | null;
  version: string;
}

export interface Flags {
  top?: string;
  defines?: string[];
  includes?: string[];
  without?: string[];
  fairness?: { strength: string; unit: string };
  ltl?: string;
  reach?: string;
  reset?: string;
  parameters?: string[];
  sources?: string[];
  engine?: string;
  timeout?: number;
}

/** Each kind of job, with what it takes and what it gives. */
export interface Jobs {
  survey: [object, Survey];
  check: [{ properties: string[]; with_runs: boolean }, Checked];
  invariants: [object, string[]];
  simulate: [{ seed: number; taken: number[]; wander: number; property: string | null }, Simulated];
  review: [{ property: string }, Review];
  sequent: [{ property: string; condition: string; stage: Stage["stage"] | null; line: string }, Stage | null];
  change: [{ property: string; change: Change }, { file: string; text: string }];
}

export interface Sight {
  file: string | null;
  stamp: unknown;
}
export interface Survey {
  looks: Record<string, Sight>;
  problems: Problem[];
  properties: Stated[] | null;
  parts: Part[];
  files: string[];
  book: Book | null;
}
export interface Stated {
  name: string;
  description: string;
  place: Place | null;
  is_optional: boolean;
}
export interface Part {
  path: string;
  system: string;
  depth: number;
  contracts: string[];
  status: Record<string, string>;
}
export interface Book {
  systems: string[];
  top: string;
  axioms: { name: string | null; text: string; place: Place | null }[];
  proofs: ProofText[];
}
export interface ProofText {
  property: string;
  method: string;
  using: string[];
  nodes: NodeText[];
  items: string[];
  place: Place | null;
}
export interface NodeText {
  name: string;
  parent: string | null;
  indices: string;
  assertion: string;
  rank: string;
  helpful: string;
  within: string;
  phase: string;
  initial: boolean;
  edges: EdgeText[];
}
export interface EdgeText {
  target: string;
  step: string;
  delay: boolean;
}

export type Change =
  | { kind: "state"; formula: string; is_invariant: boolean }
  | { kind: "withdraw" | "retract" }
  | { kind: "rule"; method: string }
  | { kind: "lemmas"; using: string[] }
  | { kind: "item"; index: number | null; text: string }
  | { kind: "script"; condition: string; lines: string[] }
  | { kind: "node"; name: string | null; node: Partial<NodeText> | null }
  | { kind: "split"; name: string; by: string };

export interface Checked {
  report: { properties: Outcome[]; parts?: Part[] };
  findings: Finding[];
  runs: (Run | null)[];
  problems: Problem[];
}
export interface Finding {
  name: string;
  verdict: string;
  remark: string;
  text: string;
}
export interface Outcome {
  engine: string;
  seconds: number;
  states: number | null;
  proof?: { rests_on: { kind: string; name: string }[]; trusts: string[] };
  obligations?: Obligation[];
}
export interface Obligation {
  about: string;
  name: string;
  description: string;
  verdict: string;
  reason: string | null;
  optional: boolean;
  obligations?: Obligation[];
}

export type Value = number | boolean | string;
export interface Binding {
  name: string;
  value: Value;
}
export interface Track<T> {
  frames: number[];
  values: (T | null)[];
}
export interface Stop {
  file: string;
  line: number;
  label: string;
  node: number;
  valid_end: boolean;
}
export interface Point {
  row: number;
  lane: number;
}
export interface Row {
  kind: "start" | "move" | "gap" | "loop" | "end";
  frame: number | null;
  time: string | null;
  step: number | null;
  process: string | null;
  lane: number | null;
  place: { file: string; line: number } | null;
  text: string;
  effects: string;
}
export interface Arrow {
  kind: string;
  from: Point | null;
  to: Point | null;
  label: string;
}
export interface Automaton {
  name: string;
  locations: string[][];
  initial: number[];
  edges: { source: number; target: number; label: string; is_inside: boolean }[];
}
export interface Run {
  steps: number;
  is_failure: boolean;
  remarks: string[];
  constants: Binding[];
  chart: {
    rows: Row[];
    lanes: number;
    lifelines: { name: string; start: Point; end: number | null }[];
    arrows: Arrow[];
    failures: Point[];
  };
  film: {
    variables: (Track<Value> & { name: string; owner: string | null })[];
    processes: (Track<Stop> & { name: string; template: string })[];
    subformulas: (Track<boolean> & { text: string; depth: number })[];
  };
  signal: { from: string; to: string; values: Binding[]; final_values?: Binding[] }[];
  automata: Automaton[];
  paths: Record<string, string>;
}
export interface Simulated {
  run: Run;
  taken: number[];
  choices: { process: string; text: string }[];
}

export interface Review {
  fault: string | null;
  conditions: Condition[];
  weakest_preconditions: string[];
}
export interface Condition {
  name: string;
  says: string;
  premise: string;
  node: string | null;
  step: string | null;
  standing: "met" | "cached" | "broken" | "undecided";
  failure: { doubt: string | null; findings: string[]; states: Binding[][]; with: Binding[] } | null;
  strays: string[];
}
export interface Stage {
  goals: { place: string; text: string }[][];
  stage: { lines: string[] };
}
