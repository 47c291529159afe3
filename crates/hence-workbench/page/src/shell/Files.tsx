// The files of the served folder.

import { ChevronRight, FilePlus2 } from "lucide-react";
import { type JSX, useState } from "react";
import { explain, writeFile } from "../api/client";
import type { Listing } from "../api/types";
import { dialectOf } from "../source/languages";
import { isDirty, useDocuments } from "../state/documents";
import { complain } from "../state/notices";
import { refreshListing, selectModel, show, useSession } from "../state/session";
import { IconButton, Prose } from "../widgets/basics";
import { Dialog, Prompt } from "../widgets/forms";

const STARTERS = {
  hence:
    "system Main {\n  var n: 0..3 = 0;\n\n  just action count when n < 3 { n := n + 1; }\n\n  property finishes: eventually n == 3;\n}\n",
  promela: "byte n;\n\nactive proctype count() {\n  do\n  :: n < 3 -> n++\n  :: else -> break\n  od\n}\n",
  smv: "MODULE main\nVAR n : 0..3;\nASSIGN\n  init(n) := 0;\n  next(n) := min(n + 1, 3);\nLTLSPEC F n = 3\n",
  other: "",
};

export function Files(): JSX.Element {
  const listing = useSession((it) => it.listing);
  const [creating, setCreating] = useState<{ error: string } | null>(null);
  const create = async (name: string): Promise<boolean> => {
    const path = /\.\w+$/.test(name) ? name.trim() : `${name.trim()}.hence`;
    try {
      await writeFile(path, STARTERS[dialectOf(path)], null);
      await Promise.all([refreshListing(), selectModel(path)]);
      setCreating(null);
    } catch (error) {
      setCreating({ error: `\`${path}\` cannot be made: ${explain(error)}` });
    }
    return false;
  };
  return (
    <nav className="pane files" aria-label="Files">
      <header className="bar">
        <b className="ellipsis spacer">{listing?.name}</b>
        <IconButton icon={FilePlus2} label="New file" onClick={() => setCreating({ error: "" })} />
      </header>
      <div className="scrolls">
        {listing && <Folder files={listing.files} prefix="" />}
        {listing?.files.length === 0 && <p className="faint">There is no model here yet.</p>}
        {listing?.is_complete === false && (
          <p className="faint">There are too many files to list. Serve a smaller folder.</p>
        )}
      </div>
      {creating && (
        <Dialog title="New file" onClose={() => setCreating(null)}>
          <Prompt label="Name" action="Create" placeholder="model.hence" onSubmit={create} />
          <p className="violated">
            <Prose text={creating.error} />
          </p>
        </Dialog>
      )}
    </nav>
  );
}

function Folder({ files, prefix }: { files: Listing["files"]; prefix: string }): JSX.Element {
  const [model, open] = [useSession((it) => it.model), useDocuments((it) => it.open)];
  const [toggled, setToggled] = useState(new Map<string, boolean>());
  const isHere = ({ path }: { path: string }): boolean => !path.includes("/", prefix.length);
  const folders = new Set(
    files.filter((it) => !isHere(it)).map(({ path }) => path.slice(0, path.indexOf("/", prefix.length) + 1)),
  );
  return (
    <ul>
      {[...folders].map((folder) => {
        const isOpen = toggled.get(folder) ?? model?.startsWith(folder) ?? false;
        return (
          <li key={folder}>
            <button
              className="entry"
              aria-expanded={isOpen}
              onClick={() => setToggled(new Map(toggled).set(folder, !isOpen))}
            >
              <ChevronRight className="twist" />
              <span className="ellipsis">{folder.slice(prefix.length, -1)}</span>
            </button>
            {isOpen && <Folder files={files.filter((it) => it.path.startsWith(folder))} prefix={folder} />}
          </li>
        );
      })}
      {files.filter(isHere).map(({ path, is_model }) => (
        <li key={path}>
          <button
            className="entry"
            title={path}
            aria-current={path === model}
            onClick={() => {
              if (is_model) selectModel(path).catch(complain);
              else show(path);
            }}
          >
            <span className={is_model ? "ellipsis" : "ellipsis faint"}>{path.slice(prefix.length)}</span>
            {isDirty(open.get(path)) && <span className="unsaved" title="Not saved" />}
          </button>
        </li>
      ))}
    </ul>
  );
}
