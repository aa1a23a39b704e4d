// Runs IR in the interpreter before and after legalization.

import { expect } from "vitest";
import { Op } from "../../ir/core/ops.js";
import { intType, Kind, type Type } from "../../ir/core/types.js";
import { Emitter } from "../../ir/edit/emitter.js";
import { parseModule } from "../../ir/text/parser.js";
import { probedInterpreter } from "../../run/interpreter/index.js";
import { codecOf } from "../../run/interpreter/values.js";
import type { Legality } from "../../src/legalize/legality.js";
import { legalize } from "../../src/legalize/legalize.js";
import { commonRewriter } from "../../src/rewrite/common.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { prepare } from "../passes/simplified.js";
import { checkLegal } from "./check-legal.js";
import { LEGALITIES } from "./legalities.js";

/** Stands in for a target's ABI: pointer parameters and results are integers. */
function lowerParameters(fn): void {
  const [entry] = fn.blocks;
  const { nodes } = entry;
  entry.nodes = [];
  const emit = new Emitter(fn);
  for (const old of fn.params.splice(0)) {
    if (old.type.kind !== Kind.Pointer) fn.params.push(old);
    else old.replacement = emit.cast(Op.IntToPtr, fn.addParam(intType(64)), old.type);
  }
  entry.nodes = entry.nodes.concat(nodes);
  if (fn.result.kind === Kind.Pointer) fn.result = intType(64);
}

export function legalized(text: string, legality: Legality = LEGALITIES.sm_90) {
  const module = parseModule(text, { file: "test.ll" });
  prepare(module, () => 0);
  for (const fn of module.functions.filter(({ blocks }) => blocks.length > 0)) {
    lowerParameters(fn);
    legalize(fn, module, legality, commonRewriter(fn, module, legality));
    checkLegal(fn, legality);
  }
  return module;
}

export function nodesOf(text: string, legality?: Legality) {
  return legalized(text, legality).functions.flatMap(({ blocks }) => blocks.flatMap(({ nodes }) => nodes));
}

export function seeded(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

function cornerInteger(bits: number, random): bigint {
  const power = () => 1n << BigInt(random(bits));
  const noise = () =>
    Array.from({ length: Math.ceil(bits / 16) }).reduce((all) => (all << 16n) | BigInt(random(65536)), 0n);
  const top = 1n << BigInt(bits - 1);
  const choices = [
    () => BigInt(random(5) - 2),
    () => top - BigInt(random(3) - 1),
    () => BigInt(random(bits)),
    () => power() - BigInt(random(2)),
    () => -power(),
    // Beside a tie of some float's rounding.
    () =>
      (((1n << BigInt([8, 11, 24, 53][random(4)])) + BigInt(1 + 2 * random(2))) << BigInt(random(bits))) +
      BigInt(random(3) - 1),
    () => noise() >> BigInt(random(bits)),
    noise,
  ];
  return BigInt.asUintN(bits, choices[random(choices.length)]());
}

function cornerFloat({ bits, format }: Type, random): bigint {
  const fraction = format.fractionBits;
  const top = 2 ** (bits - fraction - 1) - 1;
  const bias = top >> 1;
  const exponents = [
    0,
    1,
    top,
    top - 1,
    random(top),
    bias + random(5) - 2,
    bias + random(70),
    bias - random(27),
    bias + random(12),
  ];
  const exponent = Math.min(Math.max(exponents[random(exponents.length)], 0), top);
  const halfTie =
    bits === 64 && random(3) === 0
      ? (BigInt(2 * random(128) + 1) << (random(2) ? 41n : 44n)) + BigInt(random(3) - 1)
      : undefined;
  const digits = halfTie ?? (random(4) === 0 ? 0n : cornerInteger(fraction, random));
  return (BigInt(random(2)) << BigInt(bits - 1)) | (BigInt(exponent) << BigInt(fraction)) | digits;
}

export function cornerValue(type: Type, layout, random) {
  if (type.kind === Kind.Float) return cornerFloat(type, random);
  if (type.kind === Kind.Int || type.kind === Kind.Pointer) return cornerInteger(type.bits || 31, random);
  return Array.from({ length: type.length }, (_, index) => cornerValue(type.member(index), layout, random));
}

/** Every NaN reads the same. */
export function spelled(type: Type, value): string {
  if (typeof value !== "bigint") return `[${value.map((member, index) => spelled(type.member(index), member))}]`;
  const infinity = type.kind === Kind.Float && type.format.infinity;
  return infinity && BigInt.asUintN(type.bits - 1, value) > infinity ? "NaN" : value.toString(16);
}

export interface Options {
  rows?: number;
  legalities?: string[];
  /** Text before the kernel. */
  header?: string;
  /** The alignment that the operands' loads and the result's store state. */
  align?: number;
}

/**
 * `body` computes `%r` from `%a`, `%b` and so on, which take corner values. Rows that give poison aren't compared.
 */
export async function expectSame(
  result: string,
  operands: string[],
  body: string,
  options: Options = {},
): Promise<void> {
  const { rows = 32, legalities = ["sm_90", "poor", "narrow"], header = "", align = 16 } = options;
  const signature = parseModule(`${header}\ndeclare void @types(${[result, ...operands]})`);
  const { layout } = signature;
  const [resultType, ...types] = signature.functions.at(-1).params.map(({ type }) => type);
  const cell = 16 * Math.ceil(Math.max(1, ...[resultType, ...types].map((type) => layout.sizeOf(type))) / 16);
  const at = (name, buffer, column) =>
    `%${name}.at = getelementptr [${buffer === "in" ? types.length : 1} x [${cell} x i8]], ptr addrspace(1) %${buffer}, i32 %row, i32 ${column}`;
  const loads = operands.map((type, column) => {
    const name = "abcdef"[column];
    return `${at(name, "in", column)}\n%${name} = load ${type}, ptr addrspace(1) %${name}.at, align ${align}`;
  });
  const text = `${header}
    define ptx_kernel void @test(ptr addrspace(1) %in, ptr addrspace(1) %out) {
    entry:
      %row = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      ${loads.join("\n")}
      ${body}
      ${at("r", "out", 0)}
      store ${result} %r, ptr addrspace(1) %r.at, align ${align}
      ret void
    }`;
  const random = seeded([...body].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), rows));
  const input = new Uint8Array(Math.max(rows * types.length * cell, 16));
  const values = Array.from({ length: rows }, (_, row) => {
    const made = types.map((type) => cornerValue(type, layout, random));
    if (types[0] === types[1] && random(8) === 0) made[1] = made[0];
    for (const [column, type] of types.entries()) {
      codecOf(layout, type).write(new DataView(input.buffer), (row * types.length + column) * cell, made[column]);
    }
    return made.map((value, column) => spelled(types[column], value));
  });
  const poisoned = new Set<number>();
  const run = async (code, probes) => {
    const args = [input.slice(), new Uint8Array(rows * cell)];
    const [, out] = await runKernel(probedInterpreter(probes), code, args, { block: rows });
    const read = (row) => spelled(resultType, codecOf(layout, resultType).read(new DataView(out.buffer), row * cell));
    return values.flatMap((row, index) => (poisoned.has(index) ? [] : [`${row.join(" ")} gives ${read(index)}`]));
  };
  const wanted = await run(text, { onPoison: (thread) => poisoned.add(thread.id[0]) });
  expect(wanted.length, `rows without poison in ${body}`).toBeGreaterThan(0);
  for (const name of legalities) {
    const got = await run(legalized(text, LEGALITIES[name]), {}).catch((error) => [error.message]);
    const row = wanted.findIndex((each, index) => each !== got[index]);
    expect(got[row], `${name}: ${body}`).toBe(wanted[row]);
  }
}
