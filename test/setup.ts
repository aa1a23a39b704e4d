// Builds the tables and the bundles before any test, so that tests of the package see today's sources.

import { execSync } from "node:child_process";

export default function setup() {
  if (!process.env.DAGSEL_BUILT) execSync("npm run --silent build", { stdio: "inherit" });
}
