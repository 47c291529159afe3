// The frame of the page: files, source, and one of the views.

import { Boxes, FolderOpen, GitFork, ListChecks, ListTree, type LucideIcon, StepForward, X } from "lucide-react";
import { Component, type JSX, type ReactNode, useEffect } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { explain } from "../api/client";
import { DiagramView } from "../diagram/DiagramView";
import { PartsView } from "../parts/PartsView";
import { ProofView } from "../proof/ProofView";
import { PropertiesView } from "../properties/PropertiesView";
import { RunView } from "../run/RunView";
import { SourcePane } from "../source/SourcePane";
import { dismiss, useNotice } from "../state/notices";
import { survey, type Tab, useSession, useStamp } from "../state/session";
import { Arrowheads } from "../widgets/Arrowheads";
import { Empty, IconButton, Prose } from "../widgets/basics";
import { Files } from "./Files";
import { TopBar } from "./TopBar";

/** After the last key, before the model is loaded again. */
const PAUSE_MS = 200;

const VIEWS: [Tab, string, LucideIcon, () => JSX.Element][] = [
  ["properties", "Properties", ListChecks, PropertiesView],
  ["run", "Run", StepForward, RunView],
  ["proof", "Proof", ListTree, ProofView],
  ["diagram", "Diagram", GitFork, DiagramView],
  ["parts", "Parts", Boxes, PartsView],
];

export function App(): JSX.Element {
  const [{ model, shown }, stamp, notice] = [useSession(), useStamp(), useNotice((it) => it.text)];
  useEffect(() => {
    if (model === null) return;
    const abandon = new AbortController();
    const timer = setTimeout(() => void survey(abandon.signal), useSession.getState().survey ? PAUSE_MS : 0);
    return () => {
      clearTimeout(timer);
      abandon.abort();
    };
  }, [model, stamp]);

  return (
    <>
      <TopBar />
      <Group className="panels">
        <Panel defaultSize={180} minSize={120} collapsible>
          <Files />
        </Panel>
        <Separator className="separator" />
        <Panel>
          {model === null && shown === null ? (
            <Empty icon={FolderOpen} title="Pick a model">
              The files of the folder are on the left.
            </Empty>
          ) : (
            <Group>
              <Panel defaultSize="40%" minSize={240} collapsible>
                {shown !== null && <SourcePane path={shown} />}
              </Panel>
              <Separator className="separator" />
              <Panel minSize={480}>{model !== null && <Views key={model} />}</Panel>
            </Group>
          )}
        </Panel>
      </Group>
      {notice !== null && (
        <div className="notice" role="alert">
          <span>
            <Prose text={notice} />
          </span>
          <IconButton icon={X} label="Dismiss" onClick={dismiss} />
        </div>
      )}
      <Arrowheads />
    </>
  );
}

function Views(): JSX.Element {
  const tab = useSession((it) => it.tab);
  return (
    <main className="pane">
      <header className="bar">
        <div className="tabs" role="tablist" aria-label="Views">
          {VIEWS.map(([own, name, Icon]) => (
            <button key={own} role="tab" aria-selected={own === tab} onClick={() => useSession.setState({ tab: own })}>
              <Icon />
              {name}
            </button>
          ))}
        </div>
      </header>
      {VIEWS.map(
        ([own, , , View]) =>
          own === tab && (
            <Fence key={own}>
              <View />
            </Fence>
          ),
      )}
    </main>
  );
}

/** A view that fails must not take the editor, and the edits that are not saved, with it. */
class Fence extends Component<{ children: ReactNode }, { error: string | null }> {
  override state = { error: null };

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: explain(error) };
  }

  override render(): ReactNode {
    const error: string | null = this.state.error;
    return error === null ? this.props.children : <Empty title="This view has failed">{error}</Empty>;
  }
}
