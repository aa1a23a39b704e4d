// Compiles with a verifier after each pass, and names the first pass that leaves something wrong.
// @ts-nocheck: scripts/fuzz.ts, which has types, imports it.

import { resolve } from "../ir/analysis/uses.js";
import { verifyFunction, verifyModule } from "../ir/verify/verify.js";
import { type CompileOptions, loadModule } from "../src/compile.js";
import { MachineBlock, type MachineFunction, UNSET } from "../src/machine/machine.js";
import { passesOf, runPipeline } from "../src/pipeline.js";
import type { CompileResult, Target } from "../src/target.js";
import { parseInstruction } from "./amdgpu/parse.js";
import { checkLegal, checkSsa } from "./legalize/check-legal.js";

/** `spoil` changes what a pass has left, for the verifier's own tests. */
export function compileVerified(text: string, target: Target, options: CompileOptions = {}, spoil?): CompileResult {
  const passes = passesOf(target);
  const after = (pass, job) => {
    const { module, fn, machine, code } = job;
    spoil?.(pass, job);
    try {
      if (code) checkCode(code.isa, job.listing());
      else if (machine) checkMachine(machine, pass);
      else if (!fn) settled(module.functions, () => verifyModule(module));
      else if (passes.indexOf(pass) < passes.indexOf("lower-calls")) settled([fn], () => verifyFunction(fn, module));
      else if (pass === "legalize") checkLegal(fn, job.legality);
      else settled([fn], () => checkSsa(fn));
    } catch (error) {
      throw new Error(`the pass ${pass} broke ${fn ? `@${fn.name}` : "the module"}: ${error.message}`, {
        cause: error,
      });
    }
  };
  return runPipeline(loadModule(text, options), target, options, { after });
}

/** Checks them as if their replacements had been carried out, and then leaves those to the next pass, as a compile does. */
function settled(functions, check: () => void): void {
  const blocks = functions.flatMap((fn) => fn.blocks).map((block) => [block, block.nodes]);
  const users = blocks.flatMap(([, nodes]) => nodes).map((node) => [node, node.args]);
  for (const [block, nodes] of blocks) block.nodes = nodes.filter((node) => !node.replacement);
  for (const [node, args] of users) node.args = args.map(resolve);
  check();
  for (const [block, nodes] of blocks) block.nodes = nodes;
  for (const [node, args] of users) node.args = args;
}

function ensure(holds: unknown, fault: string): void {
  if (!holds) throw new Error(fault);
}

/** Whether registers hold the right values is for regalloc/checker.ts to say. */
function checkMachine(fn: MachineFunction, pass: string) {
  const { blocks, registerClasses, inputs } = fn;
  const read = (instr) => ({ info: fn.info(instr), operands: fn.referentsOf(instr) });
  const isAllocated = /^(re)?allocate(-sgprs|-registers)?$/.test(pass);
  const own = new Set(blocks);
  const defined = new Set(inputs.map(({ register }) => register));
  for (const { phis, body, exits } of blocks) {
    for (const { result } of phis) defined.add(result);
    for (const { info, operands } of [...body, ...exits].map(read)) {
      for (const result of operands.slice(0, info.resultCount)) defined.add(result);
    }
  }
  const checkOperand = (operand, user: string) => {
    ensure(operand !== undefined, `${user} lacks an operand`);
    if (operand instanceof MachineBlock) ensure(own.has(operand), `${user} names a block that isn't the function's`);
    if (typeof operand !== "number") return;
    ensure(registerClasses.length === 0 || registerClasses[fn.classOf(operand)], `%${operand} of ${user} has no class`);
    if (fn.placeOf(operand) !== UNSET) return;
    ensure(!isAllocated, `%${operand} of ${user} has no place`);
    ensure(defined.has(operand), `${user} reads %${operand}, which nothing sets`);
  };
  for (const [id, block] of blocks.entries()) {
    const { phis, body, exits, preds, succs } = block;
    ensure(block.id === id, `bb${id} is misnumbered`);
    const isLinked = (others, back) => others.every((other) => own.has(other) && other[back].includes(block));
    ensure(isLinked(succs, "preds") && isLinked(preds, "succs"), `the edges of bb${id} don't agree`);
    for (const { result, args } of phis) {
      ensure(!isAllocated && args.length === preds.length, `the phi %${result} doesn't fit bb${id}`);
      for (const operand of [result, ...args]) checkOperand(fn.referent(operand), "a phi");
    }
    for (const { info, operands } of [...body, ...exits].map(read)) {
      ensure(operands.length >= info.resultCount, `${info.name} lacks a result`);
      for (const operand of operands) checkOperand(operand, info.name);
    }
  }
}

/** By family, the lines that it is known to take. */
const assembledBy = new Map<unknown, Set<string>>();

/** The assembler takes each of AMDGPU's final instructions, and they branch only to the kernel's blocks. */
function checkCode(isa, lines: string[]) {
  const assembled = assembledBy.get(isa) ?? new Set();
  assembledBy.set(isa, assembled);
  const labels = lines.filter((line) => line.endsWith(":"));
  const known = new Set(labels);
  ensure(known.size === labels.length, "two blocks have one label");
  for (const line of lines) {
    if (known.has(line)) continue;
    const [, target] = /^ {2}s_c?branch\w* (.*)/.exec(line) ?? [];
    if (target) ensure(known.has(`${target}:`), `${line.trim()}: no such label`);
    else if (!assembled.has(line)) parseInstruction(isa, line);
    assembled.add(line);
  }
}
