// The kernels under test/cases, each with its launch file.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const cases = ["kernels", "regressions", "frontends", "features"].flatMap((group) => {
  const folder = join(import.meta.dirname, "cases", group);
  return readdirSync(folder)
    .filter((name) => name.endsWith(".ll"))
    .map((name) => ({
      name,
      path: join(folder, name),
      text: readFileSync(join(folder, name), "utf8"),
      launchPath: join(folder, `${name.split(".")[0]}.launch.json`),
    }));
});

export const nvptxCases = cases.filter(({ name }) => !name.endsWith(".amdgcn.ll"));
