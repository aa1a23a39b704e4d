// When a machine's result agrees with the interpreter's.

import { typeNamed } from "../../ir/core/type-names.js";
import { describePattern } from "../../src/rules/describe.js";
import { isFloat, numberOf } from "./corners.js";
import { type Generated, nodesOf, type Output } from "./generate.js";
import { UNPREDICTABLE } from "./spellings.js";

/** These move bits, so even a NaN's payload must survive them. */
const MOVES = /^(const|load|store|select|bitcast|aggregate|extractelement)$/;

/** The ISA's bounds, by what the pattern says: relative, then absolute. */
const BOUNDS: [RegExp, number, number][] = [
  [/(sin|cos)\.approx|amdgcn\.(sin|cos)/, 0, 2 ** -14],
  [/(log|lg)2\.approx/, 2 ** -22, 2 ** -22],
  [/tanh/, 2 ** -11, 0],
  [/approx\.(v2)?f16/, 2 ** -9.9, 0],
  [/approx\.ftz\.d/, 2 ** -19, 0],
  [/approx|div\.full|Approximate|Loose/, 2 ** -22, 2 ** -148],
];

/** `inputs` are the trial's float operands, be they constants or not. */
export function judgeFor({ rule }: Generated, calls) {
  const nodes = nodesOf(rule.pattern);
  const hooks = nodes.flatMap(({ tests }) => tests.map((test) => calls.nodeTests[test].hook));
  const words = [...nodes.map(({ operator }) => operator), ...hooks].join(" ");
  const isMove = nodes.every(({ operator }) => MOVES.test(operator));
  const [, relative, absolute] = BOUNDS.find(([names]) => names.test(words)) ?? [];
  const isFastDivision = /div\.approx|fdiv.*Approximate/.test(words);

  function agrees(
    { type, bits }: Output,
    got: bigint,
    want: bigint,
    inputs: { type: string; bits: bigint }[],
  ): boolean {
    if (BigInt.asUintN(bits, got ^ want) === 0n || UNPREDICTABLE.test(words)) return true;
    // The generated atomics have `!amdgpu.ignore.denormal.mode`, which lets a sum flush.
    const isFlushed = ({ type, bits }) => type === "f32" && Math.abs(numberOf(type, bits)) <= 2 ** -125;
    if (words.startsWith("atomicrmw fadd") && [got, want].every((bits) => isFlushed({ type, bits }))) return true;
    const lane = /f2h/.test(words) ? "f16" : type.replace(/^v\d+/, "");
    if (isMove || !isFloat(lane)) return false;
    const [first, last] = [inputs[0], inputs.at(-1)].map((input) => input && lanesOf(input.type, input.bits)[0]);
    if (/(sin|cos)\.approx/.test(words) && Math.abs(first) > 100 * Math.PI) return true;
    if (isFastDivision && [first, last].some((value) => Math.abs(value) > 2 ** 126)) return true;
    // The same limit, where the pattern computes the divisor.
    if (isFastDivision && /^V_RCP/.test(rule.name) && Math.abs(numberOf(lane, want)) < 2 ** -126) return true;
    // AMD's reciprocal reads a denormal as zero, as docs/amdgpu.md says.
    if (isFastDivision && /^V_/.test(rule.name) && [first, last].some((value) => Math.abs(value) < 2 ** -126))
      return true;
    const wanted = lanesOf(isFloat(type) ? type : lane, want);
    return lanesOf(isFloat(type) ? type : lane, got).every((x, index) => {
      const y = wanted[index];
      return (
        Object.is(x, y) || (relative !== undefined && Math.abs(x - y) <= Math.max(relative * Math.abs(y), absolute))
      );
    });
  }
  return { agrees, title: `${rule.name} ${describePattern(rule.pattern, calls)}` };
}

function lanesOf(type: string, bits: bigint): number[] {
  if (!isFloat(type)) return [];
  const { length, scalar } = typeNamed(type);
  return Array.from({ length: length || 1 }, (_, lane) =>
    numberOf(scalar.format.name, bits >> BigInt(lane * scalar.bits)),
  );
}
