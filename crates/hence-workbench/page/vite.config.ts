import { defineConfig } from "vite";

// The bundle is committed and embedded in the program, so its files keep their names from build to build.
export default defineConfig({
  base: "./",
  build: {
    target: ["chrome123", "firefox120", "safari17.5"],
    license: { fileName: "licences.md" },
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      // Libraries carry directives for React servers, which mean nothing here.
      onLog: (level, log, usual) => log.code !== "MODULE_LEVEL_DIRECTIVE" && usual(level, log),
      output: {
        entryFileNames: "[name].js",
        chunkFileNames: "[name].js",
        assetFileNames: "[name][extname]",
        // So that a change to the page rewrites only a small file.
        codeSplitting: { groups: [{ name: "libraries", test: /node_modules/ }] },
      },
    },
  },
});
