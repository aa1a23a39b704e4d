// `dagsel rules`: the rules of the bundled target, or those of a .td file that uses its hooks.

import { printable } from "../ir/diagnostics.js";
import { tableFromRecords } from "../src/automaton/from-records.js";
import { Table } from "../src/automaton/table.js";
import { describeRule } from "../src/rules/describe.js";
import { hooks } from "../targets/nvptx/hooks.js";
import { type TargetFlags, targetOf } from "./compiling.js";
import { writeOutput } from "./files.js";
import { type IncludeFlags, loadRecords } from "./includes.js";

export async function rules(
  file: string | undefined,
  flags: TargetFlags & IncludeFlags & { json?: boolean },
): Promise<void> {
  const target = await targetOf(flags);
  const table = file === undefined ? target.table : new Table(tableFromRecords(loadRecords(file, flags), hooks));
  const described = table.rules().map((rule) => describeRule(rule, table.calls, (index) => table.instruction(index)));
  const automaton = { words: table.automaton.code.length, slots: table.automaton.children.length / 2 };
  if (flags.json) {
    writeOutput(undefined, `${JSON.stringify({ rules: described, automaton }, undefined, 2)}\n`);
    return;
  }
  const lines = described.map(({ name, pattern, output, requires, complexity, commuted, file: source, line }) => {
    const facts = [
      `complexity ${complexity}`,
      ...requires.map((need) => `needs ${need}`),
      ...(commuted ? ["commuted"] : []),
    ];
    return `${name}  ${source}:${line}  ${facts.join(", ")}\n  ${pattern} => ${output}\n`;
  });
  const summary = `${described.length} rules, in an automaton of ${automaton.words} words and ${automaton.slots} slots\n`;
  writeOutput(undefined, printable(lines.join("") + summary));
}
