import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/setup.ts",
    // Tests share no state, and loading the compiler once a worker halves the run.
    isolate: false,
    // Vitest would leave a core idle, which is half of a small machine.
    maxWorkers: "100%",
    testTimeout: 120_000,
  },
});
