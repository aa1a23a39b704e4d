// Simplified code means what it did, by the interpreter, which shares nothing with the optimiser.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { f16, f32, f64, intType, type Type } from "../../ir/core/types.js";
import { interpreter } from "../../run/interpreter/index.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { nvptxCases } from "../cases.js";
import { fuzz } from "../fuzz/check.js";
import { laneBits, laneLiteral } from "../fuzz/data.js";
import { Random } from "../fuzz/random.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { SIMPLIFIED, simplified } from "./simplified.js";

test.each(nvptxCases.filter(({ text }) => !/ call .* asm /.test(text)))("$name", async ({ text, launchPath }) => {
  const device = interpreter();
  const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
  expect(describeMismatches(await runLaunch(device, device.load(simplified(text)), launch))).toEqual([]);
});

test("random programs", async () => {
  for (let seed = 1000; seed < 1040; seed++) expect(await fuzz(seed, [SIMPLIFIED])).toBeUndefined();
});

/** Stores each instruction's result, before and after simplification. `%x` is in turn each of the inputs. */
async function expectSameResults(type: Type, instructions: string[], inputs = [0n], before = ""): Promise<void> {
  const lines = instructions.map(
    (instruction, i) => `%r${i} = ${instruction}
      %p${i} = getelementptr [${inputs.length} x i128], ptr %cell, i32 ${i}
      store ${type} %r${i}, ptr %p${i}`,
  );
  const text = `define ptx_kernel void @f(ptr %in, ptr %out) {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %at = getelementptr i64, ptr %in, i32 %t
    %wide = load i64, ptr %at
    ${type.keyword.startsWith("i") && type.bits < 64 ? `%x = trunc i64 %wide to ${type}` : "%x = freeze i64 %wide"}
    %cell = getelementptr i128, ptr %out, i32 %t
    ${before}
    ${lines.join("\n")}
    ret void
  }
  declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()`;
  const run = async (code) => {
    const args = [BigUint64Array.from(inputs), new BigUint64Array(2 * inputs.length * instructions.length)];
    return (await runKernel(interpreter(), code, args, { block: inputs.length }))[1];
  };
  const [want, got] = [await run(text), await run(simplified(text))];
  const wrong = instructions.filter((_, i) =>
    inputs.some((_, t) =>
      [0, 1].some((half) => {
        const at = 2 * (i * inputs.length + t) + half;
        return want[at] !== got[at];
      }),
    ),
  );
  expect(wrong).toEqual([]);
}

const samples = (random: Random, type: Type, length: number) => Array.from({ length }, () => laneBits(random, type));

test.each([32, 33, 64])("whether an i%i is a multiple of a constant", async (bits) => {
  const type = intType(bits);
  for (const divisor of [3n, 6n, 7n, 100n, 641n, 3n << 29n]) {
    const tops = [bits, bits - 1].map((width) => ((1n << BigInt(width)) / divisor) * divisor);
    const multiples = [0n, divisor, divisor / 2n, 1n << BigInt(bits - 1), ...tops];
    const inputs = multiples.flatMap((each) => [each, -each]).flatMap((each) => [each - 1n, each, each + divisor]);
    for (const op of ["urem", "srem"]) {
      for (const condition of ["eq", "ne"]) {
        const steps = `%left = ${op} ${type} %x, ${divisor}\n%is = icmp ${condition} ${type} %left, 0`;
        await expectSameResults(type, [`zext i1 %is to ${type}`], inputs, steps);
      }
    }
  }
});

test.each([8, 16, 31, 32, 33, 64])("i%i divided by constants", async (bits) => {
  const [random, type] = [new Random(bits), intType(bits)];
  const divisors = [3n, 5n, 6n, 7n, 10n, 14n, 641n, -3n, -7n, ...samples(random, type, 24)]
    .map((value) => BigInt.asIntN(bits, value))
    .filter((value) => value !== 0n && value !== -1n);
  // A wrong multiplier shows first beside the largest multiples.
  const tops = divisors.flatMap((d) => [bits, bits - 1].map((width) => ((1n << BigInt(width)) / d) * d));
  const inputs = [...samples(random, type, 32), ...tops.flatMap((top) => [top, top - 1n])];
  const divisions = ["udiv", "sdiv", "urem", "srem"].flatMap((op) => divisors.map((d) => `${op} ${type} %x, ${d}`));
  await expectSameResults(type, divisions, inputs);
});

const called = (name: string, type: Type, ...args: string[]) =>
  `call ${type} @llvm.${name}.${type.keyword.startsWith("i") ? "i" : "f"}${type.bits}(${args.map((arg) => `${type} ${arg}`).join(", ")})`;

test.each([1, 7, 16, 32, 33, 64, 128])("i%i constants fold", async (bits) => {
  const [random, type] = [new Random(bits), intType(bits)];
  const instructions = Array.from({ length: 30 }, () => {
    const [a, b, c] = samples(random, type, 3).map((value) => laneLiteral(type, value));
    const amount = laneLiteral(type, BigInt(random.below(bits)));
    const divides = bits > 1 && b !== "0" && b !== "-1";
    return [
      ...`add sub mul and or xor${divides ? " udiv sdiv urem srem" : ""}`
        .split(" ")
        .map((op) => `${op} ${type} ${a}, ${b}`),
      ...["shl", "lshr", "ashr"].map((op) => `${op} ${type} ${a}, ${amount}`),
      ..."smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split(" ").map((name) => called(name, type, a, b)),
      ...["sshl.sat", "ushl.sat"].map((name) => called(name, type, a, amount)),
      ...["fshl", "fshr"].map((name) => called(name, type, a, b, c)),
      ...["ctpop", "bitreverse"].map((name) => called(name, type, a)),
    ];
  });
  await expectSameResults(type, instructions.flat());
});

test.each([f16, f32, f64])("$keyword constants fold", async (type) => {
  const random = new Random(type.bits);
  const instructions = Array.from({ length: 60 }, () => {
    const [a, b] = samples(random, type, 2).map((value) => laneLiteral(type, value));
    const integer = laneLiteral(intType(64), laneBits(random, intType(64)));
    return [
      ...["fadd", "fsub", "fmul", "fdiv", "frem"].map((op) => `${op} ${type} ${a}, ${b}`),
      ..."fabs sqrt floor ceil trunc rint round".split(" ").map((name) => called(name, type, a)),
      ...["minimum", "maximum", "copysign"].map((name) => called(name, type, a, b)),
      ...["sitofp", "uitofp"].map((op) => `${op} i64 ${integer} to ${type}`),
    ];
  });
  await expectSameResults(type, instructions.flat());
});
