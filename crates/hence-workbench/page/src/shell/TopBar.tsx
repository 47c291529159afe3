// What is being checked, and how far that has got.

import { Play, SlidersHorizontal, Square, SunMoon } from "lucide-react";
import { type JSX, useState } from "react";
import { cancel, checkAll, useChecks } from "../state/checks";
import { setFlags, useIsLoaded, useSession } from "../state/session";
import { count, IconButton, StatusIcon } from "../widgets/basics";
import { Menu } from "../widgets/forms";
import { Options, summary } from "./Options";

function flipTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

export function TopBar(): JSX.Element {
  const [{ model, survey, flags }, work, isLoaded] = [useSession(), useChecks((it) => it.work), useIsLoaded()];
  const [hasOptions, setHasOptions] = useState(false);
  const [book, progress] = [survey?.book, work?.progress];
  const figures =
    progress && progress.states > 0
      ? [count(progress.states, "state"), `${Math.round(progress.memory / 2 ** 20).toLocaleString("en")} MiB`]
      : [];
  return (
    <header className="top">
      <img src="icon.svg" alt="" />
      <b>Hence</b>
      {model !== null && <span className="faint ellipsis">{model}</span>}
      {book && book.systems.length > 1 && (
        <Menu
          label="System"
          value={flags.top ?? book.top}
          options={book.systems}
          onChange={(top) => setFlags({ top, without: [] })}
        />
      )}
      <span className="spacer" />
      {work ? (
        <span className="progress" role="status" aria-label="Progress">
          <StatusIcon status="checking" />
          <span className="ellipsis">{progress?.subject}</span>
          <span className="faint">{[...figures, `${work.seconds.toFixed(0)} s`].join(" · ")}</span>
        </span>
      ) : (
        <code className="faint ellipsis">{summary(flags)}</code>
      )}
      <IconButton icon={SunMoon} label="Light or dark" onClick={flipTheme} />
      <button className="button" disabled={model === null} onClick={() => setHasOptions(true)}>
        <SlidersHorizontal />
        Options
      </button>
      {work ? (
        <button className="button danger" disabled={work.cancel.signal.aborted} onClick={cancel}>
          <Square />
          Cancel
        </button>
      ) : (
        <button className="button primary" title="Ctrl+Enter" disabled={!isLoaded} onClick={checkAll}>
          <Play />
          Check all
        </button>
      )}
      {hasOptions && <Options onClose={() => setHasOptions(false)} />}
    </header>
  );
}
