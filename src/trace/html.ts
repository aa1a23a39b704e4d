// A trace as one self-contained page: IR, rules and machine code side by side. Rows of one choice light up together.

import type { Trace, TraceInstruction } from "./format.js";
import { drawGraph } from "./graph.js";
import { type Markup, markup } from "./markup.js";
import { SCRIPT, STYLE } from "./page.js";
import { listed, lossesOf } from "./text.js";

export function traceAsHtml({ ir, functions, cpu }: Trace): string {
  const choicesOfLine = ir.map((): number[] => []);
  const rules: Markup[] = [];
  const code: Markup[] = [];
  for (const { name, blocks } of functions) {
    for (const column of [rules, code]) column.push(row("function", [], `@${name}`));
    for (const { name: label, instructions } of blocks) {
      for (const column of [rules, code]) column.push(row("block", [], `${label}:`));
      const lastOfChoice = new Map(instructions.map((instruction) => [instruction.choice, instruction]));
      for (const instruction of instructions) {
        const { choice, assembly, covers } = instruction;
        if (assembly !== "") code.push(row("instruction", [choice], assembly));
        if (lastOfChoice.get(choice) !== instruction) continue;
        rules.push(row("instruction", [choice], describe(instruction)));
        for (const line of covers) choicesOfLine[line].push(choice);
      }
    }
  }
  const source = ir.map(({ kind, text }, index) => row(kind, choicesOfLine[index], text));
  const title = `${ir[0]?.location?.file ?? "Selection trace"} for ${cpu}`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
<style>${STYLE}</style>
<header><h1>${title}</h1><span class="quiet">Click a line to see what it belongs with. Grey IR needed no instruction.</span></header>
<section id="ir"><h2>IR</h2>\n${source}</section>
<section id="rules"><h2>Rules</h2>\n${rules}</section>
<section id="code"><h2>Machine code</h2>\n${code}</section>
<script>${SCRIPT}</script>
</html>
`.text;
}

function row(kind: string, choices: readonly number[], content: string | Markup): Markup {
  const link = choices.length > 0 ? markup` data-choices="${choices.join(" ")}"` : "";
  return markup`<div class="row ${kind}"${link}>${content}</div>\n`;
}

function describe(instruction: TraceInstruction): Markup {
  const { rule, purpose, variant, registerClasses, reasons = [], rewrites = [], nodes } = instruction;
  if (!rule) return markup`<span class="quiet">(${purpose ?? ""})</span>`;
  const details = [
    markup`<p>${rule.pattern}</p>`,
    markup`<p class="quiet">${rule.file}:${rule.line}\n${registerClasses.join(", ")}</p>`,
    reasons.map((reason) => markup`<p>${reason}</p>`),
    drawGraph(nodes),
    rewrites.map(({ name, file, line }) => markup`<p>after ${name}\n<span class="quiet">${file}:${line}</span></p>`),
    lossesOf(instruction).map(
      ([reason, names]) => markup`<p>${reason}\n<span class="quiet">so not ${listed(names)}</span></p>`,
    ),
  ];
  return markup`${rule.name} <span class="quiet">${variant}</span><div class="details">${details}</div>`;
}
