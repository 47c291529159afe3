// Which model is being worked on, and how. Nothing here outlives the page.

import { create } from "zustand";
import { explain, listFiles, look, runJob, type Subject } from "../api/client";
import type { Flags, Listing, Place, ProofText, Sight, Survey } from "../api/types";
import { type Document, documentAt, isDirty, open, useDocuments } from "./documents";
import { complain } from "./notices";

export type Tab = "properties" | "run" | "proof" | "diagram" | "parts";

interface Session {
  listing: Listing | null;
  model: string | null;
  /** The file in the editor, which may be one that the model reads. */
  shown: string | null;
  /** What the editor is to select. */
  target: Place | null;
  flags: Flags;
  tab: Tab;
  /** The property whose proof is open. */
  goal: string | null;
  survey: Survey | null;
  /** The stamp of what has been surveyed. */
  surveyed: string;
  /** Counts the changes on disk that no open file shows. */
  upheavals: number;
}

export const useSession = create<Session>(() => ({
  listing: null,
  model: null,
  shown: null,
  target: null,
  flags: {},
  tab: "properties",
  goal: null,
  survey: null,
  surveyed: "",
  upheavals: 0,
}));

/** The files that the model has been seen to read. One that a mistake hides for a while stays. */
let read = new Set<string>();
/** What the last survey has found at each path that it has tried. */
let looks: Record<string, Sight> = {};

function stampOf({ model, flags, upheavals }: Session, documents: ReadonlyMap<string, Document>): string {
  const touched = [...documents].filter(
    ([path, it]) => read.has(path) && (it.revision > 0 || it.conflict === "missing"),
  );
  const revisions = touched.map(([path, it]) => [path, it.revision, it.conflict === "missing"]);
  return JSON.stringify([model, { ...flags, engine: undefined, timeout: undefined }, revisions, upheavals]);
}

/** It changes with all that bears on what the model means. An answer counts only while it has the same. */
export function stamp(): string {
  return stampOf(useSession.getState(), useDocuments.getState().open);
}

export function useStamp(): string {
  const session = useSession();
  return useDocuments((it) => stampOf(session, it.open));
}

export function subject(): Subject {
  const { model, flags } = useSession.getState();
  const dirty = [...useDocuments.getState().open].filter(([, it]) => isDirty(it));
  return {
    file: model ?? "",
    flags,
    drafts: Object.fromEntries(dirty.map(([path, it]) => [path, it.state.doc.toString()])),
  };
}

export function setFlags(changes: Flags): void {
  useSession.setState(({ flags }) => ({ flags: { ...flags, ...changes } }));
}

export async function refreshListing(): Promise<void> {
  useSession.setState({ listing: await listFiles() });
}

export async function selectModel(model: string): Promise<void> {
  await open(model);
  if (model !== useSession.getState().model) {
    [read, looks] = [new Set([model]), {}];
    useSession.setState({ model, flags: {}, goal: null, survey: null, surveyed: "", tab: "properties" });
  }
  useSession.setState({ shown: model, target: null });
  history.replaceState(null, "", `?${new URLSearchParams({ file: model })}`);
  document.title = `${model} · Hence`;
}

export function show(file: string, target: Place | null = null): void {
  open(file).then(() => useSession.setState({ shown: file, target: target && { ...target } }), complain);
}

export function reveal(place: Place | null | undefined): void {
  if (place) show(place.file, place);
}

/** Of the model as it is now. */
export async function survey(abandon?: AbortSignal): Promise<Survey> {
  const [known, asked] = [useSession.getState(), stamp()];
  if (known.survey && known.surveyed === asked) return known.survey;
  const job = { ...subject(), flags: { ...known.flags, timeout: undefined } };
  const found = await runJob(job, "survey", {}, { abandon }).catch((error: unknown): Survey => {
    const problem = { is_error: true, message: explain(error), help: null, places: [] };
    return { problems: [problem], properties: null, parts: [], files: [], looks, book: null };
  });
  // They are opened to be watched. One that cannot be, such as a hidden one, is left to `lookAgain`.
  await Promise.allSettled(found.files.map(open));
  if (asked === stamp() && !abandon?.aborted) {
    const counted = new Set(read);
    looks = found.looks;
    found.files.forEach((file) => read.add(file));
    const hasNewEdits = asked !== stamp() && read.size > counted.size;
    // While the text is half written, the views keep what they had.
    const { properties, book, parts } = (found.properties ? null : useSession.getState().survey) ?? found;
    const kept = { ...found, properties, parts, book: found.book ?? book };
    useSession.setState({ survey: kept, surveyed: hasNewEdits ? "" : asked });
  }
  return found;
}

/** Notices a file that appears, a link that leads elsewhere, and a change to a file that is not open. */
export async function lookAgain(): Promise<void> {
  const [before, paths] = [looks, Object.keys(looks)];
  const sights = await look(paths);
  const key = (it?: Sight): string => JSON.stringify([it?.file, it?.file && documentAt(it.file) ? null : it?.stamp]);
  if (before !== looks || paths.every((path, at) => key(before[path]) === key(sights[at]))) return;
  looks = {};
  useSession.setState(({ upheavals }) => ({ upheavals: upheavals + 1 }));
}

export function useProof(property: string | null): ProofText | undefined {
  return useSession((it) => it.survey?.book?.proofs.find((proof) => proof.property === property));
}

export function useIsLoaded(): boolean {
  return useSession((it) => it.survey?.problems.every((problem) => !problem.is_error) ?? false);
}
