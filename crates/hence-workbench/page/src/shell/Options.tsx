// The flags of the command line.

import type { JSX } from "react";
import type { Flags } from "../api/types";
import { dialectOf } from "../source/languages";
import { setFlags, useSession } from "../state/session";
import { Dialog, Field, Menu } from "../widgets/forms";

export const ENGINES = [
  "auto",
  "explicit",
  "bdd",
  "zones",
  "bmc",
  "kind",
  "ic3",
  "symbolic",
  "imc",
  "ic3ia",
  "bmc-ia",
  "kind-ia",
  "accelerate",
  "invariants",
  "abstraction",
];

const FAIRNESS: [string, string][] = [
  ["", "none"],
  ["weak process", "weak, to processes"],
  ["strong process", "strong, to processes"],
  ["weak transition", "weak, to statements"],
  ["strong transition", "strong, to statements"],
];

/** As they would be typed. */
export function summary({ defines, includes, without, fairness, parameters, sources, ...single }: Flags): string {
  const lists = { "-D": defines, "-I": includes, "-P": parameters, "--source": sources, "--without": without };
  const words = Object.entries(lists).flatMap(([flag, values]) => (values ?? []).map((it) => `${flag} ${it}`));
  if (fairness) words.push(fairness.strength === "weak" ? "--fair" : "--strong-fair");
  if (fairness?.unit === "transition") words.push("--fair-unit transition");
  return words.concat(Object.entries(single).flatMap(([flag, value]) => (value ? `--${flag} ${value}` : []))).join(" ");
}

export function Options({ onClose }: { onClose: () => void }): JSX.Element {
  const { flags, model } = useSession();
  const [file, { fairness }] = [model ?? "", flags];
  const list = (
    key: "defines" | "includes" | "parameters" | "sources",
    label: string,
    placeholder: string,
  ): JSX.Element => (
    <Field
      label={label}
      placeholder={placeholder}
      value={flags[key]?.join(", ") ?? ""}
      onCommit={(text) =>
        setFlags({
          [key]: text
            .split(/,(?![^(]*\))/)
            .map((it) => it.trim())
            .filter(Boolean),
        })
      }
    />
  );
  const single = (key: "ltl" | "reach" | "reset" | "top", label: string, placeholder: string): JSX.Element => (
    <Field
      label={label}
      placeholder={placeholder}
      value={flags[key] ?? ""}
      onCommit={(text) => setFlags({ [key]: text.trim() || undefined })}
    />
  );
  const setFairness = (value: string): void => {
    const [strength, unit] = value.split(" ");
    setFlags({ fairness: strength && unit ? { strength, unit } : undefined });
  };
  return (
    <Dialog title="Options" onClose={onClose}>
      {list("defines", "Constants and macros", "N=3, DEBUG")}
      {list("includes", "Folders for includes", "lib")}
      {single("ltl", "One more formula", "as after --ltl")}
      {/\.tck$/i.test(file) && single("reach", "Labels that no state may have together", "cs1,cs2")}
      {/\.s?v$/i.test(file) && (
        <>
          {single("top", "Top module", "the one that has no instance")}
          {list("parameters", "Parameters", "WIDTH=8")}
          {list("sources", "More sources", "fifo.sv")}
        </>
      )}
      {/\.(s?v|hence)$/i.test(file) && single("reset", "Reset signal of a Verilog design", "rst")}
      <div className="row">
        {dialectOf(file) === "promela" && (
          <label className="field">
            <span>Fairness</span>
            <Menu
              label="Fairness"
              value={fairness ? `${fairness.strength} ${fairness.unit}` : ""}
              options={FAIRNESS}
              onChange={setFairness}
            />
          </label>
        )}
        <label className="field">
          <span>Engine</span>
          <Menu
            label="Engine"
            value={flags.engine ?? "auto"}
            options={ENGINES}
            onChange={(it) => setFlags({ engine: it === "auto" ? undefined : it })}
          />
        </label>
        <Field
          label="Seconds at most"
          placeholder="no limit"
          value={String(flags.timeout ?? "")}
          onCommit={(text) => setFlags({ timeout: Number(text) > 0 ? Number(text) : undefined })}
        />
      </div>
      <footer>
        <button className="button primary" onClick={onClose}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
