import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formula, PATTERNS, withProperty } from "../src/properties/patterns";
import { bench, example } from "./bench";

test("errors show as one types, and a verdict lasts only as long as its text", async () => {
  const files = {
    "main.hence": 'import "base.hence";\nextend S { invariant small: n < 3; }\n',
    "base.hence": "system S { var n: nat = 0; action stay { skip; } }",
  };
  const { page, path, click, status, type } = await bench(files);
  await click("Check all");
  await status("small", "holds");
  writeFileSync(path("base.hence"), "system S { var n: nat = 7; action stay { skip; } }");
  await status("small", "outdated");
  await click("Check all");
  await status("small", "violated");
  await type("extend S { invariant other: m; }");
  await status("small", "outdated");
  await page.getByRole("list", { name: "Problems" }).getByText("main.hence:3").waitFor();
  expect(await page.locator(".cm-lintRange-error").textContent()).toBe("m");
});

test("edits are not saved over a file that has changed on disk", async () => {
  const { page, path, click, type } = await bench({ "m.pml": "init { skip }\n" });
  await type("/* mine */");
  writeFileSync(path("m.pml"), "init { false }\n");
  await click("Save");
  await page.getByRole("alert").getByText("it has changed on disk").waitFor();
  expect(readFileSync(path("m.pml"), "utf8")).toBe("init { false }\n");
  await click("Load it");
  await page.getByLabel("Source").getByText("false").waitFor();
  await click("Undo");
  await page.getByLabel("Source").getByText("mine").waitFor();
});

test("a file that appears or is hidden is watched, and saving brings back none that is gone", async () => {
  const { page, path, click, status, type, save } = await bench({
    "m.pml": '#include "n.h"\ninit { assert(N == 1) }\n',
    ".hidden.h": "#define N 1\n",
  });
  await page.getByText("The model cannot be loaded").waitFor();
  writeFileSync(path("n.h"), '#include ".hidden.h"\n');
  await click("Check assertions");
  await status("assertions", "holds");
  writeFileSync(path(".hidden.h"), "#define N 22\n");
  await status("assertions", "outdated");
  renameSync(path("n.h"), path("moved.h"));
  await page.getByText("The model cannot be loaded").waitFor();
  await type("/* mine */");
  await save();
  expect(existsSync(path("n.h"))).toBe(false);
});

test("a new SMV property stays out of comments", () => {
  const main = "MODULE main\n/-- old:\nMODULE old\n--/";
  expect(withProperty(`${main}\nMODULE m\n`, "smv", "p", "G a")).toBe(`${main}\nLTLSPEC NAME p := G a\nMODULE m\n`);
});

test("lemmas, axioms and generated invariants are switched on and off", async () => {
  const model =
    "const k: int;\naxiom positive: k > 0;\nsystem S {\n  var a, b: int = 0;\n  action go { (a, b) := (a + k, b + a); }\n  invariant up: b >= 0;\n  proof up by invariance;\n}\n";
  const { page, path, click, status, save } = await bench({ "m.hence": model });
  const recheck = async (verdict: string) => {
    await click("Check up");
    await status("up", verdict);
  };
  await recheck("unknown");
  await click("Generate invariants");
  const generated = page
    .getByRole("region", { name: "Generated invariants" })
    .getByRole("switch", { name: /a >= 0|0 <= a/ });
  await generated.click();
  await page.getByRole("region", { name: "Lemmas" }).waitFor();
  await recheck("holds");
  for (const name of [/Use positive/, /Use found_/]) {
    await page.getByRole("switch", { name }).click();
    await recheck("unknown");
    await page.getByRole("switch", { name }).click();
  }
  await generated.click();
  await page.getByRole("listitem", { name: /found_/ }).waitFor({ state: "detached" });
  await click("New property");
  await click("Recurrence");
  await page.getByLabel("p", { exact: true }).fill("a > 0");
  await click("Add");
  await status("recurrence", "unchecked");
  await save();
  expect(readFileSync(path("m.hence"), "utf8")).toBe(
    model.replace(/}\n$/, "  property recurrence: always eventually (a > 0);\n}\n"),
  );
});

test("each pattern means the same in each language", async () => {
  const [operands, names] = [["n < 2", "n > 0", "n > 2"], PATTERNS.map((_, at) => `p${at}`)];
  const add = (dialect: "promela" | "smv", text: string) =>
    PATTERNS.reduce((all, it, at) => withProperty(all, dialect, names[at], formula(it, dialect, operands)), text);
  const { page, click, status } = await bench({
    "m.hence": `synchronous system S { var n: 0..3 = 0; action go { n := if n < 3 then n + 1 else n; }\n${PATTERNS.map((it, at) => `property p${at}: ${formula(it, "hence", operands)};`).join("\n")} }`,
    "m.pml": add("promela", "byte n; active proctype P() { n++; n++; n++ }"),
    "m.smv": add("smv", "MODULE main\nVAR n : 0..3;\nASSIGN init(n) := 0; next(n) := min(n + 1, 3);\nMODULE unused\n"),
  });
  const holding = ["Existence", "Response"];
  for (const [file, prefix] of [
    ["m.hence", "p"],
    ["m.pml", "p"],
    ["m.smv", "spec"],
  ]) {
    await page.getByRole("navigation").getByRole("button", { name: file }).click();
    await status(`${prefix}0`, "unchecked");
    await click("Check all");
    for (const [at, { name }] of PATTERNS.entries())
      await status(`${prefix}${at}`, holding.includes(name) ? "holds" : "violated");
  }
});

test("the text of a model stays text", async () => {
  const evil = "<img src=x onerror=alert(1)>";
  const model =
    example("bakery.hence").replace("served: critical", `served: \`${evil}\`: critical`) +
    `extend Bakery { var \`${evil} v\`: bool = false; invariant \`${evil}\`: \`${evil} v\`;\nproof \`${evil}\` by diagram { node \`${evil}\`; node constructor: false; } }`;
  const { page, click, tab, status, type } = await bench({ [`${evil}.hence`]: model });
  const isText = async () => {
    await page.getByRole("main").getByText(evil).filter({ visible: true }).first().waitFor();
    expect(await page.locator("img[onerror]").count()).toBe(0);
  };
  await click(`Check ${evil}`);
  await status(evil, "unknown");
  await isText();
  for (const view of ["Proof", "Diagram"]) await tab(view).then(isText);
  await tab("Run");
  await click("Simulate");
  for (const picture of ["Steps", "Sequence", "Waves", "Plot", "Automata"]) await tab(picture).then(isText);
  await type(`\`${evil}\``);
  await page.getByRole("list", { name: "Problems" }).getByText(evil).first().waitFor();
  expect(await page.locator("img[onerror]").count()).toBe(0);
});
