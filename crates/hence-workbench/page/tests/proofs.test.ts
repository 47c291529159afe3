import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { bench, example, HENCE } from "./bench";

const check = (file: string, property: string) => spawnSync(HENCE, ["check", file, "--property", property]).status;

async function standings(page: Page) {
  await page.locator('.diagram[aria-busy="false"]').waitFor();
  const nodes = page.locator('[data-node]:not([data-node="goal"])');
  return nodes.evaluateAll((all) => all.map(({ dataset }) => `${dataset.node} ${dataset.standing}`).join(", "));
}

test("a bakery diagram is repaired with the mouse", async () => {
  const whole = Buffer.from(`// caf\xe9\n${example("bakery_proved.hence")}`.replaceAll("\n", "\r\n"), "latin1");
  const broken = Buffer.from(
    whole
      .toString("latin1")
      .replace(", to leaving", "")
      .replace("to first", "to goal")
      .replace("queue, to goal", "queue"),
    "latin1",
  );
  const { page, path, click, tab, save } = await bench({
    "proof.hence": broken,
    "bakery.hence": example("bakery.hence"),
  });
  expect(check(path("proof.hence"), "access")).toBe(3);
  await tab("Diagram");
  await expect.poll(() => standings(page)).toBe("behind met, inside broken, leaving broken, first broken");

  const draw = async (source: string, target: string) => {
    await page.locator(`[data-node="${source}"] .source`).hover();
    await page.mouse.down();
    const { x = 0, y = 0, width = 0 } = (await page.locator(`[data-node="${target}"]`).boundingBox()) ?? {};
    await page.mouse.move(x + width / 3, y + 15, { steps: 5 });
    await page.mouse.up();
  };
  const clickEdge = async (name: string) => {
    const middle = await page
      .getByLabel(name, { exact: true })
      .locator("path")
      .first()
      .evaluate((it: SVGPathElement) => {
        const { x, y } = it.getPointAtLength(it.getTotalLength() / 2).matrixTransform(it.getScreenCTM() ?? undefined);
        return { x, y };
      });
    await page.mouse.click(middle.x, middle.y);
  };
  await page.locator('[data-node="inside"]').click();
  expect(await page.getByRole("table", { name: "Breaking state" }).first().textContent()).toContain("servedleave");
  await draw("inside", "leaving");
  await expect.poll(() => standings(page)).toBe("behind met, inside met, leaving broken, first broken");
  await page.getByText(/\d+ unchanged, and not asked again/).waitFor();

  await clickEdge("Edge from leaving to goal");
  await click("Remove the edge");
  await page.getByLabel("Edge from leaving to goal", { exact: true }).waitFor({ state: "detached" });
  await standings(page);
  await clickEdge("Missing edge from leaving to first");
  await click("Add this edge");
  await expect.poll(() => standings(page)).toBe("behind met, inside met, leaving met, first broken");
  await draw("first", "goal");
  await expect.poll(() => standings(page)).toBe("behind met, inside met, leaving met, first met");
  await click("Check with its lemmas");
  await page.locator(".banner .badge", { hasText: "holds" }).waitFor();

  await save();
  expect(readFileSync(path("proof.hence")).toString("latin1")).toBe(whole.toString("latin1"));
  expect(check(path("proof.hence"), "access")).toBe(0);
});

test("a diagram is drawn from nothing, split, and undone", async () => {
  const model =
    "system S {\n  var n: nat;\n  just action down when n > 0 { n := n - 1; }\n  property ends: eventually n == 0;\n}\n";
  const { page, path, click, tab, save } = await bench({ "m.hence": model });
  await tab("Diagram");
  await click("Start a diagram");
  await click("Add node");
  for (const [label, text] of [
    ["Assertion", "n > 0"],
    ["Helpful step", "down"],
    ["Rank", "n"],
  ]) {
    await page.getByLabel(label, { exact: true }).fill(text);
  }
  await page.getByLabel("Split by").fill("n > 1");
  await click("Split");
  await page.locator('[data-node="n1_2"]').waitFor();
  await save();
  expect(readFileSync(path("m.hence"), "utf8")).toContain(
    "    node n1: n > 0 && n > 1, helpful down, rank n, to n1_2;\n    node n1_2: n > 0 && !(n > 1), rank n, helpful down;\n",
  );
  await click("Undo");
  await page.locator('[data-node="n1_2"]').waitFor({ state: "detached" });
});

test("a rule and sequent steps prove what the solver cannot", async () => {
  const model = example("theories/data.hence").replace(/ {2}proof unit by[^]*?\n {2}}\n/, "");
  const { page, path, click, tab, save } = await bench({ "m.hence": model });
  await tab("Proof");
  await page.getByRole("list", { name: "Goals and conditions" }).getByText("unit").click();
  await page.getByLabel("Rule", { exact: true }).selectOption("validity");
  await page.getByRole("button", { name: "undecided implication" }).click();
  await page.getByText("goal 1 of 1").waitFor();
  const apply = async () => {
    await page.getByLabel("Command").fill("induct stack");
    await click("Apply");
    await page.getByText("goal 1 of 2").waitFor();
  };
  await apply();
  await click("Undo the last step");
  await page.getByText("goal 1 of 1").waitFor();
  await apply();
  await click("decide all");
  await click("Write the script into the proof");
  await page.locator(".detail .badge", { hasText: "met" }).waitFor();
  await save();
  expect(readFileSync(path("m.hence"), "utf8")).toBe(example("theories/data.hence"));
});

test("a part shows the contract that fails", async () => {
  const { page, click, tab } = await bench({
    "m.hence": example("components/wheel_brake.hence").replace("BUG = false", "BUG = true"),
  });
  await click("Check refinement");
  await tab("Parts");
  await page.locator(".part.violated").waitFor();
  expect(await page.locator(".part.violated").getAttribute("aria-label")).toBe("hydraulics");
  expect(await page.getByRole("region", { name: "control" }).getAttribute("class")).toContain("holds");
});
