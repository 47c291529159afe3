// A served folder, and a page on it in headless Chromium. `HENCE` and `CHROMIUM` may name the programs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const HENCE = resolve(process.env.HENCE ?? join(ROOT, "target/debug/hence"));

let browser: Browser;
beforeAll(async () => {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser.close());

export function example(name: string) {
  return readFileSync(join(ROOT, "examples", name), "utf8");
}

/** The first of `files` is open. No test may make the page log an error, or ask another server for anything. */
export async function bench(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), "hence bench "));
  const path = (name: string) => join(folder, name);
  for (const [name, text] of Object.entries(files)) writeFileSync(path(name), text);
  const server = spawn(HENCE, ["serve", path(Object.keys(files)[0])], { stdio: ["ignore", "pipe", "ignore"] });
  const address = new URL(String((await once(server.stdout, "data"))[0]));
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (it) => it.type() === "error" && !it.text().includes("status of 4") && faults.push(it.text()));
  page.on(
    "request",
    (it) => new URL(it.url()).origin !== address.origin && !it.url().startsWith("data:") && faults.push(it.url()),
  );
  onTestFinished(async () => {
    await page.close();
    server.kill();
    rmSync(folder, { recursive: true });
    expect(faults).toEqual([]);
  });
  await page.goto(address.href);
  return {
    page,
    path,
    click: (name: string) => page.getByRole("button", { name, exact: true }).click(),
    tab: (name: string) => page.getByRole("tab", { name, exact: true }).click(),
    /** Waits until the property has it. */
    status: (name: string, status: string) =>
      page
        .getByRole("listitem", { name, exact: true })
        .locator(".badge", { hasText: new RegExp(`^${status}$`) })
        .waitFor(),
    async type(text: string) {
      await page.getByLabel("Source").click();
      await page.keyboard.press("Control+End");
      await page.keyboard.insertText(text);
    },
    async save() {
      await page.getByRole("button", { name: "Save", exact: true }).click();
      await page.locator(".tabs .unsaved").waitFor({ state: "detached" });
    },
  };
}
