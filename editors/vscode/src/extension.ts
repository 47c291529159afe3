// Starts `hence lsp`, which does all the work.

import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const settings = workspace.getConfiguration("hence");
  const watcher = workspace.createFileSystemWatcher("**/*.{hence,pml,prom,prm,spin,promela,h,smv}");
  const client = new LanguageClient(
    "hence",
    "Hence",
    { command: settings.get("path", "hence"), args: ["lsp"] },
    {
      documentSelector: ["hence", "promela", "smv"].map((language) => ({ scheme: "file", language })),
      initializationOptions: settings,
      synchronize: { configurationSection: "hence", fileEvents: watcher },
    },
  );
  context.subscriptions.push(watcher, client);
  await client.start();
}
