import { defineConfig } from "vitest/config";

// The limits are only there to end a test that hangs.
export default defineConfig({
  test: {
    include: ["crates/hence-workbench/page/tests/*.test.ts", "editors/tests/*.test.ts"],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
