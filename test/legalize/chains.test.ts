// Random chains of ops over mixed widths, where one expansion's stale bits or shortcuts could mislead the next.

import { test } from "vitest";
import { expectSame, seeded } from "./harness.js";

const WIDTHS = [1, 3, 8, 8, 12, 16, 24, 32, 40, 64, 64, 72, 128, 128, 192];
const BINARY = "add sub mul and or xor".split(" ");
const SHIFTS = "shl lshr ashr".split(" ");
const DIVISIONS = "udiv urem sdiv srem".split(" ");
const INTRINSICS = "smin smax umin umax uadd.sat ssub.sat".split(" ");
const CONDITIONS = "eq ne slt sle sgt sge ult ule ugt uge".split(" ");

function chain(seed: number) {
  const random = seeded(Math.imul(seed, 0x9e3779b1));
  const pick = (list) => list[random(list.length)];
  const inputs = [..."abc"].map((name) => ({ name: `%${name}`, bits: pick(WIDTHS) }));
  const values = [...inputs];
  const lines: string[] = [];
  const define = (bits: number, text: string) => {
    const name = `%v${lines.length}`;
    lines.push(`${name} = ${text}`);
    values.push({ name, bits });
    return name;
  };
  const at = (bits: number) => {
    const { name, bits: from } = random(2) ? values.at(-1) : pick(values);
    return from === bits
      ? name
      : define(bits, `${from > bits ? "trunc" : pick(["zext", "sext"])} i${from} ${name} to i${bits}`);
  };
  const literal = (bits: number) =>
    BigInt.asIntN(bits, (BigInt(pick([1, -1, 255])) << BigInt(random(bits))) - BigInt(random(2)));
  const operand = (bits: number) => (random(3) ? at(bits) : literal(bits));
  for (let step = 0; step < 10; step++) {
    const bits = random(2) ? values.at(-1).bits : pick(WIDTHS);
    const t = `i${bits}`;
    const lanes = pick([1, 2, 3, 4, 8].filter((count) => bits % count === 0));
    const v = `<${lanes} x i${bits / lanes}>`;
    pick([
      () => define(bits, `${pick(BINARY)} ${t} ${operand(bits)}, ${operand(bits)}`),
      () => define(bits, `${pick(BINARY)} ${t} ${at(bits)}, ${literal(bits)}`),
      () => define(bits, `${pick(SHIFTS)} ${t} ${at(bits)}, ${bits > 1 && random(2) ? bits >> 1 : random(bits)}`),
      () => define(bits, `${pick(SHIFTS)} ${t} ${operand(bits)}, ${define(bits, `and ${t} ${at(bits)}, ${bits - 1}`)}`),
      () =>
        bits > 1 &&
        define(
          bits,
          `${pick(DIVISIONS)} ${t} ${operand(bits)}, ${random(2) ? 2 : define(bits, `or ${t} ${at(bits)}, 2`)}`,
        ),
      () => define(bits, `call ${t} @llvm.${pick(INTRINSICS)}(${t} ${operand(bits)}, ${t} ${operand(bits)})`),
      () => define(1, `icmp ${pick(CONDITIONS)} ${t} ${operand(bits)}, ${operand(bits)}`),
      () => define(bits, `select i1 ${at(1)}, ${t} ${operand(bits)}, ${t} ${operand(bits)}`),
      () => {
        const vector = `%w${step}`;
        const mask = Array.from({ length: lanes }, (_, lane) => `i32 ${random(2) ? lane : random(2 * lanes)}`);
        lines.push(`${vector} = bitcast ${t} ${at(bits)} to ${v}`);
        lines.push(`${vector}.s = shufflevector ${v} ${vector}, ${v} zeroinitializer, <${lanes} x i32> <${mask}>`);
        define(bits, `bitcast ${v} ${vector}.s to ${t}`);
      },
    ])();
  }
  const result = `{${values.map(({ bits }) => `i${bits}`)}}`;
  const inserts = values.map(
    ({ name, bits }, index) =>
      `%${index === values.length - 1 ? "r" : `r${index}`} = insertvalue ${result} ${index ? `%r${index - 1}` : "poison"}, i${bits} ${name}, ${index}`,
  );
  return { result, operands: inputs.map(({ bits }) => `i${bits}`), body: [...lines, ...inserts].join("\n") };
}

test("random chains keep their values", { timeout: 300_000 }, async () => {
  for (let seed = 1; seed <= (process.env.DAGSEL_THOROUGH ? 1500 : 40); seed++) {
    const { result, operands, body } = chain(seed);
    await expectSame(result, operands, body, { rows: 12 });
  }
});
