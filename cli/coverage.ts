// `dagsel rules --coverage`: the rules that some inputs never reach, by file and by the line that makes each family.

import { printable } from "../ir/support/diagnostics.js";
import { once } from "../ir/support/memo.js";
import { placesOf } from "../src/rules/describe.js";
import type { Matching } from "../src/rules/rule.js";
import type { Target } from "../src/target.js";
import { distinctNames } from "../src/trace/distinct-names.js";
import type { Narrowing } from "../src/trace/narrow.js";
import { ruleCoverage } from "../src/trace/testing.js";
import { readModule } from "./modules.js";
import { showProgress } from "./progress.js";

const NAMES_SHOWN = 4;

/** Gives a test of whether the inputs select or apply a rule. */
export async function coverageOf(files: readonly string[], target: Target, narrowing: Narrowing) {
  const selected = new Set<string>();
  for (const [index, file] of files.entries()) {
    showProgress(`${index + 1}/${files.length}`);
    const counts = ruleCoverage([await readModule(file)], target, { ...narrowing, rewrites: true }).selected;
    for (const name of Object.keys(counts)) selected.add(name);
  }
  showProgress("");
  const names = new Map<Matching, string>(
    target.table.rules().map((rule, index) => [rule, distinctNames(target.table)[index]]),
  );
  const nameOf = (rule: Matching) => names.get(rule) ?? rule.name;
  return { nameOf, isSelected: (rule: Matching) => selected.has(nameOf(rule)) };
}

type Coverage = Awaited<ReturnType<typeof coverageOf>>;

/** A family is what one `def` or outermost `defm` makes. */
export function familiesOf(rules: readonly Matching[], { nameOf, isSelected }: Coverage) {
  const families = new Map<string, { file: string; line: number; selected: Set<string>; missed: Set<string> }>();
  for (const rule of rules) {
    const [{ file, line }] = placesOf(rule);
    const family = once(families, `${file}:${line}`, () => ({
      file,
      line,
      selected: new Set<string>(),
      missed: new Set<string>(),
    }));
    family[isSelected(rule) ? "selected" : "missed"].add(nameOf(rule));
  }
  return [...families.values()]
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map((family) => ({ ...family, selected: [...family.selected].sort(), missed: [...family.missed].sort() }));
}

export function formatCoverage(families: ReturnType<typeof familiesOf>): string {
  const tally = (some: typeof families) => {
    const count = (field: "selected" | "missed") => some.reduce((sum, family) => sum + family[field].length, 0);
    return `${count("missed")} of ${count("missed") + count("selected")} never selected`;
  };
  const lines = [...new Set(families.map(({ file }) => file))].flatMap((file) => {
    const own = families.filter((family) => family.file === file);
    const rows = own
      .filter(({ missed }) => missed.length > 0)
      .map(({ line, selected, missed }) => {
        const rest = missed.length > NAMES_SHOWN ? ` and ${missed.length - NAMES_SHOWN} more` : "";
        const share = selected.length > 0 ? ` (${selected.length} of the family selected)` : "";
        return `  line ${line}: ${missed.slice(0, NAMES_SHOWN).join(", ")}${rest}${share}`;
      });
    return [`${file}: ${tally(own)}`, ...rows];
  });
  return printable(`${[...lines, `In all, ${tally(families)}`].join("\n")}\n`);
}
