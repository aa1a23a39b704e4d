import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/setup.ts",
    // Tests share no state, and loading the compiler once a worker halves the run.
    isolate: false,
    testTimeout: 120_000,
  },
});
