// A trace as one self-contained page: IR, rules and machine code side by side. Rows of one choice light up together.

import { once } from "../../ir/support/memo.js";
import type { Trace, TraceInstruction, TraceLine } from "./format.js";
import { drawGraph } from "./graph.js";
import { Markup, markup } from "./markup.js";
import { ownersOf } from "./narrow.js";
import { SCRIPT, STYLE } from "./page.js";
import { answerLines, listed, lossesOf } from "./text.js";

/** The browser lays out only the groups that are in sight. */
const GROUP_ROWS = 100;

/** By function. */
type Column = Map<string, Markup[]>;

export function traceAsHtml({ ir, functions, cpu }: Trace): string {
  const choicesOfLine = ir.map((): number[] => []);
  const [source, rules, code]: Column[] = [new Map(), new Map(), new Map()];
  /** By choice. The page parses one only when its row is picked. */
  const details: Record<number, string> = {};
  for (const { name, blocks } of functions) {
    const [ruleRows, codeRows] = [rules, code].map((column) =>
      once(column, name, () => [row("function", [], `@${name}`)]),
    );
    for (const { name: label, instructions } of blocks) {
      for (const rows of [ruleRows, codeRows]) rows.push(row("block", [], `${label}:`));
      const lastOfChoice = new Map(instructions.map((instruction) => [instruction.choice, instruction]));
      for (const instruction of instructions) {
        const { choice, assembly, covers, rule, purpose, variant } = instruction;
        if (assembly !== "") codeRows.push(row("instruction", [choice], assembly));
        if (lastOfChoice.get(choice) !== instruction) continue;
        ruleRows.push(
          row("instruction", [choice], rule ? markup`${rule.name} ${quiet(variant)}` : quiet(`(${purpose})`)),
        );
        if (rule) details[choice] = describe(instruction).text;
        for (const line of covers) choicesOfLine[line].push(choice);
      }
    }
  }
  const owners = ownersOf(ir);
  for (const [index, line] of ir.entries())
    once(source, owners[index], () => []).push(row(line.kind, choicesOfLine[index], annotated(line)));
  const names = [...new Set([...source.keys(), ...code.keys()])];
  const numbers = new Map(names.map((name, number) => [name, number]));
  const [irRows, ruleRows, codeRows] = [source, rules, code].map((column) =>
    Array.from(column, ([name, rows]) =>
      groupsOf(rows).map((group) => markup`<div data-function="${numbers.get(name) ?? 0}">\n${group}</div>`),
    ),
  );
  const title = `${ir[0]?.location?.file ?? "Selection trace"} for ${cpu}`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
<style>${STYLE}</style>
<header><h1>${title}</h1>
<select aria-label="Function"><option value="">All functions</option>${names.map((name, number) => markup`<option value="${number}">@${name}</option>`)}</select>
<input type="search" aria-label="Search" placeholder="Search IR, rules and code"><output></output>
<span class="quiet">Click a line to see what it belongs with. Grey IR needed no instruction.</span></header>
<section id="ir"><h2>IR</h2>\n${irRows}</section>
<section id="rules"><h2>Rules</h2>\n${ruleRows}</section>
<section id="code"><h2>Machine code</h2>\n${codeRows}</section>
<script id="details" type="application/json">${new Markup(JSON.stringify(details).replace(/<(?=[/!s])/gi, "\\u003c"))}</script>
<script>${SCRIPT}</script>
</html>
`.text;
}

const quiet = (text: string) => markup`<span class="quiet">${text}</span>`;

const groupsOf = (rows: readonly Markup[]) =>
  Array.from({ length: Math.ceil(rows.length / GROUP_ROWS) }, (_, group) =>
    rows.slice(group * GROUP_ROWS, (group + 1) * GROUP_ROWS),
  );

function row(kind: string, choices: readonly number[], content: string | Markup): Markup {
  const link = choices.length > 0 ? markup` data-choices="${choices.join(" ")}"` : "";
  return markup`<div class="row ${kind}"${link}>${content}</div>\n`;
}

function annotated(line: TraceLine): Markup {
  const { text, source, rewrites = [] } = line;
  const notes = [
    ...rewrites.map(
      ({ name, file, line: at, pattern, result }) =>
        markup`<span class="note" title="${file}:${at}\n${pattern} => ${result}">rewritten by ${name}</span>`,
    ),
    ...answerLines(line, true).map((answer) => markup`<span class="note">${answer}</span>`),
  ];
  return markup`${text}${source ? markup` <span class="source">${source.file}:${source.line}</span>` : ""}${notes}`;
}

function describe(instruction: TraceInstruction): Markup {
  const { rule, registerClasses, reasons = [], rewrites = [], nodes } = instruction;
  return markup`${[
    markup`<p>${rule?.pattern ?? ""}</p>`,
    markup`<p class="quiet">${rule ? `${rule.file}:${rule.line}` : ""}\n${registerClasses.join(", ")}</p>`,
    reasons.map((reason) => markup`<p>${reason}</p>`),
    drawGraph(nodes),
    rewrites.map(({ name, file, line }) => markup`<p>after ${name}\n${quiet(`${file}:${line}`)}</p>`),
    lossesOf(instruction).map(([reason, names]) => markup`<p>${reason}\n${quiet(`so not ${listed(names)}`)}</p>`),
  ]}`;
}
