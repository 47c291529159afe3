// The open files. Every change goes through one's editor state, so undo serves the editor, proofs and diagrams alike.

import { isolateHistory } from "@codemirror/commands";
import { EditorState, type StateCommand, type Text, Transaction } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { create } from "zustand";
import { readFile, Refusal, writeFile } from "../api/client";
import { extensions } from "../source/extensions";
import { complain } from "./notices";

export interface Document {
  state: EditorState;
  /** As it was read or saved, and the version of the file then. */
  saved: Text;
  version: string;
  /** Why it cannot be saved as it is. */
  conflict: "changed" | "missing" | null;
  /** Counts its changes. */
  revision: number;
}

export const useDocuments = create<{ open: ReadonlyMap<string, Document> }>(() => ({ open: new Map() }));

let mounted: EditorView | null = null;
/** Saving and polling take turns, so that neither sees the other half done. */
let turn: Promise<unknown> = Promise.resolve();

function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = turn.then(work);
  turn = result.catch(() => undefined);
  return result;
}

export function documentAt(path: string): Document | undefined {
  return useDocuments.getState().open.get(path);
}

function update(path: string, changes: Partial<Document>): void {
  useDocuments.setState(({ open }) => ({
    open: new Map(open).set(path, { ...open.get(path), ...changes } as Document),
  }));
}

export function isDirty(document: Document | undefined): boolean {
  return document !== undefined && !document.state.doc.eq(document.saved);
}

export function mount(view: EditorView | null): void {
  mounted = view;
}

export function dispatch(path: string, transaction: Transaction): void {
  const revision = (documentAt(path)?.revision ?? 0) + Number(transaction.docChanged);
  if (mounted?.state === transaction.startState) mounted.update([transaction]);
  update(path, { state: transaction.state, revision });
}

export function perform(path: string, command: StateCommand): void {
  const state = documentAt(path)?.state;
  if (state) command({ state, dispatch: (transaction) => dispatch(path, transaction) });
}

/** As one step for undo, which touches only the stretch that differs. */
export function replaceText(path: string, text: string): void {
  const state = documentAt(path)?.state;
  const old = state?.doc.toString() ?? text;
  if (!state || old === text) return;
  const shorter = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
  const annotations = [isolateHistory.of("full"), Transaction.userEvent.of("input")];
  dispatch(path, state.update({ changes, annotations, selection: { anchor: from }, scrollIntoView: true }));
}

export function open(path: string): Promise<void> {
  return inTurn(async () => {
    if (documentAt(path)) return;
    const { text, version } = await readFile(path);
    const state = EditorState.create({ doc: text ?? "", extensions: extensions(path) });
    update(path, { state, saved: state.doc, version, conflict: null, revision: 0 });
  });
}

export function saveAll(): Promise<void> {
  return inTurn(async () => {
    for (const [path, document] of useDocuments.getState().open) {
      if (!isDirty(document)) continue;
      const saved = document.state.doc;
      try {
        const version = await writeFile(path, saved.toString(), document.version);
        update(path, { saved, version, conflict: null });
      } catch (error) {
        if (error instanceof Refusal && error.status === 409) update(path, { conflict: "changed" });
        complain(new Error(`\`${path}\` is not saved: ${(error as Error).message}`));
      }
    }
  });
}

/** Of a file that is gone. Saving does not do that, since the file may have been moved on purpose. */
export function recreate(path: string): Promise<void> {
  return inTurn(async () => {
    const saved = documentAt(path)?.state.doc;
    if (saved) update(path, { saved, version: await writeFile(path, saved.toString(), null), conflict: null });
  });
}

/** Takes over what other programs have written, unless there are edits to lose. */
export function poll(): Promise<void> {
  return inTurn(async () => {
    for (const [path, { version }] of useDocuments.getState().open) {
      try {
        const now = await readFile(path, version);
        if (now.text !== null && !isDirty(documentAt(path))) adopt(path, now.text, now.version);
        else mark(path, now.text === null ? null : "changed");
      } catch (error) {
        if (error instanceof Refusal && error.status === 404) mark(path, "missing");
      }
    }
  });
}

function mark(path: string, conflict: Document["conflict"]): void {
  if (documentAt(path)?.conflict !== conflict) update(path, { conflict });
}

/** Undo brings back the edits that this drops. */
export function reload(path: string): Promise<void> {
  return inTurn(async () => {
    const { text, version } = await readFile(path);
    adopt(path, text ?? "", version);
  });
}

function adopt(path: string, text: string, version: string): void {
  replaceText(path, text);
  const document = documentAt(path);
  // Other bytes may read as the same text.
  if (document) update(path, { saved: document.state.doc, version, conflict: null, revision: document.revision + 1 });
}
