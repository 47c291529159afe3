import { createRoot } from "react-dom/client";
import { App } from "./shell/App";
import { isDirty, poll, saveAll, useDocuments } from "./state/documents";
import { checkAll } from "./state/checks";
import { complain } from "./state/notices";
import { lookAgain, refreshListing, selectModel } from "./state/session";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/source.css";
import "./styles/properties.css";
import "./styles/run.css";
import "./styles/proof.css";
import "./styles/diagram.css";

const POLL_MS = 1500;

async function watchDisk(): Promise<void> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden) await Promise.allSettled([poll(), lookAgain()]);
  }
}

addEventListener("keydown", (event) => {
  const action = { s: saveAll, Enter: checkAll }[event.key];
  if (!action || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  void action();
});
addEventListener("beforeunload", (event) => {
  if ([...useDocuments.getState().open.values()].some(isDirty)) event.preventDefault();
});
addEventListener("focus", () => void refreshListing().catch(complain));

const [root, first] = [document.getElementById("root"), new URLSearchParams(location.search).get("file")];
if (root) createRoot(root).render(<App />);
refreshListing().catch(complain);
if (first) selectModel(first).catch(complain);
void watchDisk();
