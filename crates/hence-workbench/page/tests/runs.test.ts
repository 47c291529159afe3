import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bench, example, ROOT } from "./bench";

test("the Pathfinder deadlock is found and stepped through", async () => {
  const { page, click, tab, status } = await bench({ "pathfinder.pml": example("pathfinder.pml") });
  await click("Check all");
  await status("deadlock", "holds");
  await click("Options");
  await page.getByLabel("Constants and macros").fill("SPINS");
  await click("Done");
  await status("deadlock", "outdated");
  await click("Check deadlock");
  await click("Counterexample");

  const values = () => page.getByRole("region", { name: "Values" }).locator("li").allTextContents();
  expect(await values()).toEqual(["busasleep", "radioasleep", "weatherasleep", "lockedfalse"]);
  for (let step = 1; step <= 4; step++) {
    await click("Step forward");
    const statement =
      (await page.getByRole("option", { selected: true }).last().locator("[title]").getAttribute("title")) ?? "";
    expect(await page.locator(".cm-line.taken").textContent()).toContain(statement.split(";")[0]);
  }
  expect(await values()).toEqual(["buswaiting", "radioworking", "weatherworking", "lockedtrue"]);
  expect(await page.locator(".conclusion").textContent()).toContain("deadlock: no process can move");
  await tab("Automata");
  expect(await page.locator(".location.current").count()).toBe(4);
  await page.keyboard.press("ArrowLeft");
  expect(await values()).not.toEqual(["buswaiting", "radioworking", "weatherworking", "lockedtrue"]);
  await click("To the start");
  expect(await values()).toContain("lockedfalse");
});

const classic = join(ROOT, "../shared/corpus/promela/files/spin/Examples/pathfinder.pml");

test.runIf(existsSync(classic))("so is that of SPIN's own model", async () => {
  const { page, click } = await bench({ "pathfinder.pml": readFileSync(classic) });
  await click("Check all");
  await click("Counterexample");
  await click("To the end");
  expect(await page.getByRole("region", { name: "Values" }).textContent()).toMatch(/h_statewaiting.*mutexbusy/);
});

test("a long run is cancelled, and the next one works", async () => {
  const { page, click, status } = await bench({
    "endless.pml": readFileSync(join(ROOT, "crates/hence/tests/models/endless.pml")),
  });
  await click("Check assertions");
  await page
    .getByRole("status", { name: "Progress" })
    .getByText(/\d states/)
    .waitFor();
  await click("Cancel");
  await status("assertions", "unknown");
  await page.getByText("interrupted").waitFor();
  await click("Check stays_small");
  await status("stays_small", "violated");
});

test("a simulation is steered by hand, and then runs for 10,000 steps", async () => {
  const model =
    "chan c = [1] of { byte }; byte n;\nactive proctype a() { do :: c ! n :: n++ od }\nactive proctype b() { do :: c ? _ od }\nltl low { [] (n < 1) }";
  const { page, click, tab } = await bench({ "m.pml": model });
  await tab("Run");
  await click("Simulate");
  const truth = (name: string) =>
    page.getByRole("region", { name: "Subformulas" }).getByRole("img", { name, exact: true }).count();
  await page.getByText("0 of 0 steps").waitFor();
  expect([await truth("true"), await truth("not known here")]).toEqual([1, 1]);
  await page.getByRole("list", { name: "Choices" }).getByText("n++").click();
  await expect.poll(() => truth("false")).toBe(2);
  await click("Take back a move");
  await page.getByText("0 of 0 steps").waitFor();

  await page.getByLabel("Random moves").selectOption("10000");
  await click("Move at random");
  await page.getByText("10,000 of 10,000 steps").waitFor();
  // It scrolls smoothly because only what can be seen is in the page.
  for (const [picture, selector] of [
    ["Steps", ".steps"],
    ["Sequence", ".sequence"],
    ["Waves", ".waves"],
  ]) {
    await tab(picture);
    await expect.poll(() => page.locator(selector).textContent()).toContain("9999");
    await page.locator(selector).evaluate((it) => it.scrollTo(it.scrollWidth / 2, it.scrollHeight / 2));
    await expect.poll(() => page.locator(selector).textContent()).toContain("5003");
    expect(await page.locator(`${selector} *`).count()).toBeLessThan(800);
  }
  await tab("Plot");
  await page.getByRole("img", { name: "Plots" }).click({ position: { x: 100, y: 80 } });
  await page.getByText(/^1,\d{3} of 10,000 steps/).waitFor();
});
