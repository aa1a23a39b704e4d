// Compiles the kernels of some rules as one module, and runs each on a machine and in the interpreter.

import { Op } from "../../ir/core/ops.js";
import { parseModule } from "../../ir/text/parser.js";
import { probedInterpreter } from "../../run/interpreter/index.js";
import { runPipeline } from "../../src/pipeline.js";
import { expecting } from "../warnings.js";
import { judgeFor } from "./compare.js";
import { type Generated, nodesOf, PRELUDE, SLOT_BYTES } from "./generate.js";

/** All the threads of a rule for memory use one variable, and 0 is among the divisors. */
export const ON_PURPOSE = expecting("data race", "division by zero");

const WORDS = SLOT_BYTES / 8;

function linesOf(kernels: Generated[]) {
  const prelude = PRELUDE.trimEnd().split("\n");
  return [...prelude.map((text) => ({ text, trial: -1 })), ...kernels.flatMap(({ lines }) => lines)];
}

const textOf = (kernels: Generated[]) =>
  linesOf(kernels)
    .map(({ text }) => `${text}\n`)
    .join("");

/** With simplification off. `selected` has the names of the rules that were chosen. */
export function compileBatch(kernels: Generated[], target) {
  const module = parseModule(textOf(kernels));
  for (const node of module.functions.flatMap(({ blocks }) => blocks.flatMap(({ nodes }) => nodes))) {
    if (String(node.name).startsWith("any")) node.op = Op.AnyExt;
  }
  const selected = new Set<string>();
  const chose = (index: number) => {
    selected.add(target.table.rule(index).name);
    return [];
  };
  const result = runPipeline(module, target, { optimize: false }, { watcher: { chose } });
  return { ...result, selected };
}

async function launch(device, module, { name, rows, outputs, shape }: Generated): Promise<bigint[] | "trap"> {
  const words = rows.flat().flatMap((value) => Array.from({ length: WORDS }, (_, word) => value >> BigInt(64 * word)));
  const buffers = [BigUint64Array.from([...words, 0n]), new BigUint64Array(rows.length * outputs.length * WORDS + 1)];
  const [input, output] = buffers.map((data) => device.buffer(data));
  module.launch(name, shape, [input, output]);
  try {
    const data = await output.read();
    return Array.from({ length: rows.length * outputs.length }, (_, slot) => {
      const used = data.subarray(slot * WORDS, slot * WORDS + Math.ceil(outputs[slot % outputs.length].bits / 64));
      return used.reduceRight((value, word) => (value << 64n) | word, 0n);
    });
  } catch (error) {
    if (/\btrap/.test(error.message.split("\n")[0])) return "trap";
    throw error;
  } finally {
    input.free();
    output.free();
  }
}

/** The faults found, in words. Results that are poison are skipped, and a rule with no other results is a fault. */
export async function runBatch(kernels: Generated[], device, code, calls): Promise<string[]> {
  const lines = linesOf(kernels);
  const ir = parseModule(textOf(kernels));
  const poisoned = new Set<string>();
  let blockSize = 0;
  const onPoison = (thread) =>
    poisoned.add(`${thread.block.id[0] * blockSize + thread.id[0]} ${lines[thread.site().location.line - 1].trial}`);
  const references = [false, true].map((fuse) => probedInterpreter({ onPoison, fuse }, ON_PURPOSE));
  const loaded = references.map((reference) => reference.load(ir));
  const compiled = device.load(code);
  const faults: string[] = [];
  const compared = new Set<string>();
  for (const kernel of kernels) {
    const { rule, rows, outputs, inputTypes, constants } = kernel;
    const { agrees, title } = judgeFor(kernel, calls);
    poisoned.clear();
    blockSize = kernel.shape.block;
    const mayFuse = nodesOf(rule.pattern).some(({ operator }) => operator === "fmul");
    const wanted = [await launch(references[0], loaded[0], kernel)];
    if (mayFuse) wanted.push(await launch(references[1], loaded[1], kernel));
    const got = await launch(device, compiled, kernel);
    if (got === "trap" || wanted[0] === "trap" || outputs.length === 0) {
      if ((got === "trap") !== (wanted[0] === "trap")) faults.push(`${title}: only one of the two traps`);
      compared.add(rule.name);
      continue;
    }
    for (const [slot, value] of got.entries()) {
      const row = Math.floor(slot / outputs.length);
      const output = outputs[slot % outputs.length];
      if (poisoned.has(`${row} ${output.trial}`)) continue;
      compared.add(rule.name);
      if (value === wanted[0][slot]) continue;
      const inputs = [
        ...rows[row].map((bits, index) => ({ type: inputTypes[index], bits })),
        ...constants[output.trial],
      ];
      if (wanted.some((results) => agrees(output, value, results[slot] as bigint, inputs))) continue;
      const hex = (bits) => `0x${bits.toString(16)}`;
      faults.push(`${title}: ${inputs.map(({ bits }) => hex(bits))} gives ${hex(value)}, not ${hex(wanted[0][slot])}`);
      break;
    }
  }
  for (const each of [...references, device]) each.close();
  const idle = kernels.filter(({ rule }) => !compared.has(rule.name));
  return [...faults, ...idle.map(({ rule }) => `${rule.name}: every result is poison`)];
}
