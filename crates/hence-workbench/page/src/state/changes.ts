// Changes that the views make to the text. Like typing, they can be undone, and reach the disk by saving.

import { create } from "zustand";
import { runJob } from "../api/client";
import type { Change, NodeText, ProofText } from "../api/types";
import { open, replaceText } from "./documents";
import { complain, dismiss } from "./notices";
import { stamp, subject, survey, useSession } from "./session";

/** How many are under way. */
export const usePending = create<number>(() => 0);

let queue = Promise.resolve(true);

/** `make` sees the proof as the earlier changes have left it. Returns whether the text has changed. */
export function change(property: string, make: Change | ((proof: ProofText) => Change | null)): Promise<boolean> {
  usePending.setState((count) => count + 1);
  const apply = async (): Promise<boolean> => {
    const asked = stamp();
    const proof =
      typeof make === "function" ? (await survey()).book?.proofs.find((it) => it.property === property) : undefined;
    if (typeof make === "function" && !proof) throw new Error("mend the errors in the text first");
    const made = typeof make === "function" ? proof && make(proof) : make;
    if (!made) return false;
    const { file, text } = await runJob(subject(), "change", { property, change: made });
    await open(file);
    if (asked !== stamp()) throw new Error("the text has changed meanwhile, so try again");
    dismiss();
    useSession.setState({ shown: file, target: null });
    replaceText(file, text);
    await survey();
    return true;
  };
  queue = queue.then(apply).catch((error: unknown) => {
    complain(error);
    return false;
  });
  return queue.finally(() => usePending.setState((count) => count - 1));
}

export function changeNode(
  property: string,
  name: string,
  edit: (node: NodeText) => Partial<NodeText>,
): Promise<boolean> {
  return change(property, ({ nodes }) => {
    const node = nodes.find((it) => it.name === name);
    return node ? { kind: "node", name, node: { ...node, ...edit(node) } } : null;
  });
}

export function setLemma(property: string, lemma: string, isUsed: boolean): Promise<boolean> {
  return change(property, ({ using }) => {
    if (using.includes(lemma) === isUsed) return null;
    return { kind: "lemmas", using: isUsed ? [...using, lemma] : using.filter((it) => it !== lemma) };
  });
}
