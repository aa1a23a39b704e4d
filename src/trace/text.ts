// A trace as text: each instruction, then the IR that it covers with its rewrites, then the rules that lost.

import { printable } from "../../ir/support/diagnostics.js";
import type { Trace, TraceInstruction, TraceLine, TraceRewrite } from "./format.js";

const ASSEMBLY_WIDTH = 44;
const NAMES_SHOWN = 3;

/** Without `places`, nothing in the text depends on where a line stands in any file. */
export function traceAsText({ functions, ir }: Trace, places: boolean, withBundled = true): string {
  const lines: string[] = [];
  const untold = new Set(ir);
  const notesOn = (line: TraceLine) =>
    [...rewriteLines(line, places, withBundled), ...answerLines(line, places)].map((text) => `        ${text}`);
  const tell = (verb: string, line: TraceLine) => {
    const { text, location, source } = line;
    const where = [location, source].flatMap((place) => (places && place ? `${place.file}:${place.line}` : []));
    lines.push(`      ${verb} ${text}${where.length > 0 ? `  ; ${where.join(", from ")}` : ""}`);
    if (untold.delete(line)) lines.push(...notesOn(line));
  };
  for (const { name, blocks } of functions) {
    lines.push(`@${name}`);
    for (const block of blocks) {
      lines.push(`${block.name}:`);
      const lastOfChoice = new Map(block.instructions.map((instruction) => [instruction.choice, instruction]));
      for (const instruction of block.instructions) {
        lines.push(...assemblyLines(instruction, places));
        if (lastOfChoice.get(instruction.choice) !== instruction) continue;
        for (const index of instruction.covers) tell("covers", ir[index]);
        for (const [reason, names] of lossesOf(instruction)) lines.push(`      ${reason}, so not ${listed(names)}`);
      }
    }
    lines.push("");
  }
  const gone = [...untold].filter((line) => notesOn(line).length > 0);
  if (gone.length > 0) {
    lines.push("With no instruction of their own:");
    for (const line of gone) tell("was", line);
    lines.push("");
  }
  return printable(lines.join("\n"));
}

function rewriteLines({ rewrites = [], lost = [] }: TraceLine, places: boolean, withBundled: boolean): string[] {
  const isShown = ({ bundled }: TraceRewrite) => withBundled || !bundled;
  const applied = rewrites
    .filter(isShown)
    .map(({ name, file, line }) => `rewritten by ${name}${places ? `  ${file}:${line}` : ""}`);
  const losses = lossesOf({ lost: lost.filter(({ rule }) => isShown(rule)) });
  return [...applied, ...losses.map(([reason, names]) => `${reason}, so not rewritten by ${listed(names)}`)];
}

export function answerLines({ answers = [] }: TraceLine, places: boolean): string[] {
  const fired = answers.filter(({ reason }) => reason === undefined).map(({ rule }) => `${rule.name} fired`);
  const lost = answers.flatMap(({ rule, reason }) =>
    reason === undefined ? [] : { rule, reason: places ? reason : reason.replace(/ \(\S+:\d+\)/, "") },
  );
  return [...fired, ...lossesOf({ lost }).map(([reason, names]) => `${listed(names)} did not fire: ${reason}`)];
}

function assemblyLines(instruction: TraceInstruction, places: boolean) {
  const { assembly, rule, purpose, variant, registerClasses, reasons } = instruction;
  const [first, ...rest] = (assembly.trim() || "(no instruction)").split(/\s*\n\s*/);
  const facts = [
    rule?.name ?? `(${purpose})`,
    variant,
    registerClasses.join(","),
    reasons ? `[${reasons.join("; ")}]` : "",
    places && rule ? `${rule.file}:${rule.line}` : "",
  ];
  return [`  ${first.padEnd(ASSEMBLY_WIDTH)} ${facts.filter(Boolean).join("  ")}`, ...rest.map((line) => `  ${line}`)];
}

/** The names of the rules that lost, by reason. */
export function lossesOf({ lost = [] }: Pick<TraceInstruction, "lost">): [reason: string, names: string[]][] {
  const groups = new Map<string, string[]>();
  for (const { rule, reason } of lost) groups.set(reason, [...(groups.get(reason) ?? []), rule.name]);
  return [...groups];
}

/** The plainest rules come last, and say most. */
export function listed(names: readonly string[]): string {
  const others = names.length - NAMES_SHOWN;
  return others > 1 ? `${names.slice(others).reverse().join(", ")} or ${others} more` : names.toReversed().join(", ");
}
