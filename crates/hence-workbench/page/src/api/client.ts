// Requests to the server. Their addresses are relative, and so carry the token.

import type { Contents, Flags, Jobs, Listing, Problem, Progress, Sight } from "./types";

export class Refusal extends Error {
  constructor(
    message: string,
    readonly help: string | null = null,
    readonly status = 0,
  ) {
    super(message);
  }
}

export function explain(error: unknown): string {
  const help = error instanceof Refusal && error.help ? `\n${error.help}` : "";
  return (error instanceof Error ? error.message : String(error)) + help;
}

async function request(address: string, init: RequestInit = {}, body?: object): Promise<Response> {
  const sent = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`api/${address}`, { ...init, ...sent }).catch(() => {
    throw new Refusal("the server does not answer", "is `hence serve` still running?");
  });
  if (!response.ok) throw new Refusal(await response.text(), null, response.status);
  return response;
}

export async function listFiles(): Promise<Listing> {
  return (await (await request("files")).json()) as Listing;
}

export async function look(paths: string[]): Promise<Sight[]> {
  return (await (await request("looks", { method: "POST" }, paths)).json()) as Sight[];
}

/** The text is left out if the file still has this version. */
export async function readFile(path: string, version = ""): Promise<Contents> {
  return (await (await request(`file?${new URLSearchParams({ path, version })}`)).json()) as Contents;
}

/** Returns the new version. With no old one, the file must be new. */
export async function writeFile(path: string, text: string, version: string | null): Promise<string> {
  const response = await request(`file?${new URLSearchParams({ path })}`, { method: "PUT" }, { text, version });
  return ((await response.json()) as Contents).version;
}

export interface Subject {
  file: string;
  drafts: Record<string, string>;
  flags: Flags;
}

export interface Control {
  /** Ends the job, and nobody waits for it. */
  abandon?: AbortSignal;
  /** Ends the job, which still answers with what it has found. */
  cancel?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

interface Event<T> {
  progress?: Progress;
  done?: T;
  failed?: Problem;
}

export async function runJob<K extends keyof Jobs>(
  subject: Subject,
  kind: K,
  job: Jobs[K][0],
  control: Control = {},
): Promise<Jobs[K][1]> {
  const address = `jobs/${crypto.randomUUID()}`;
  const response = await request(
    address,
    { method: "POST", signal: control.abandon },
    { ...subject, job: { kind, ...job } },
  );
  const cancel = (): void => void request(address, { method: "DELETE" }).catch(() => undefined);
  if (control.cancel?.aborted) cancel();
  control.cancel?.addEventListener("abort", cancel);
  for await (const line of lines(response)) {
    const { progress, done, failed } = JSON.parse(line, exactly) as Event<Jobs[K][1]>;
    if (failed) throw new Refusal(failed.message, failed.help);
    if (progress) control.onProgress?.(progress);
    else return done as Jobs[K][1];
  }
  throw new Refusal("the server has stopped");
}

/** An integer that a double would round keeps its digits, as text. */
function exactly(_key: string, value: unknown, context?: { source?: string }): unknown {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}

async function* lines(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const [first = "", ...later] = chunk.value.split("\n");
    pending += first;
    for (const piece of later) {
      yield pending;
      pending = piece;
    }
  }
}
