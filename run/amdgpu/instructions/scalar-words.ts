// The commonest scalar operations again, on words in place of bigints, which are slow.

import { EXEC, SCC, type Site } from "../site.js";
import type { Run } from "../wave.js";

/** The sources are signed words. */
type Compute = (a: number, b: number, scc: number) => number;
type Flag = (result: number, a: number, b: number, scc: number) => boolean;

const isNotZero: Flag = (result) => result !== 0;

const LOGIC: Readonly<Record<string, Compute>> = {
  AND: (a, b) => a & b,
  OR: (a, b) => a | b,
  XOR: (a, b) => a ^ b,
  ANDN1: (a, b) => ~a & b,
  ANDN2: (a, b) => a & ~b,
};

const COMPARISONS: Readonly<Record<string, (a: number, b: number) => boolean>> = {
  EQ: (a, b) => a === b,
  LG: (a, b) => a !== b,
  LT: (a, b) => a < b,
  LE: (a, b) => a <= b,
  GT: (a, b) => a > b,
  GE: (a, b) => a >= b,
};

export const ON_WORDS = new Map<string, [Compute, Flag?]>([
  ["S_MOV_B32", [(a) => a]],
  ["S_CSELECT_B32", [(a, b, scc) => (scc ? a : b)]],
  ["S_MUL_I32", [Math.imul]],
  ["S_LSHL_B32", [(a, b) => a << b, isNotZero]],
  ["S_LSHR_B32", [(a, b) => a >>> b, isNotZero]],
  ["S_ASHR_I32", [(a, b) => a >> b, isNotZero]],
  ["S_ADD_I32", [(a, b) => a + b, (result, a, b) => result !== a + b]],
  ["S_SUB_I32", [(a, b) => a - b, (result, a, b) => result !== a - b]],
  ["S_ADD_U32", [(a, b) => a + b, (result, a) => result >>> 0 < a >>> 0]],
  ["S_ADDC_U32", [(a, b, scc) => a + b + scc, (_, a, b, scc) => (a >>> 0) + (b >>> 0) + scc > 0xffffffff]],
]);
for (const [stem, compute] of Object.entries(LOGIC)) {
  if (stem !== "ANDN1") ON_WORDS.set(`S_${stem}_B32`, [compute, isNotZero]);
  ON_WORDS.set(`S_${stem}_SAVEEXEC_B32`, [compute, isNotZero]);
}
for (const [stem, holds] of Object.entries(COMPARISONS)) {
  ON_WORDS.set(`S_CMP_${stem}_I32`, [() => 0, (_, a, b) => holds(a, b)]);
  ON_WORDS.set(`S_CMP_${stem}_U32`, [() => 0, (_, a, b) => holds(a >>> 0, b >>> 0)]);
}

export function scalarWordInstruction(site: Site): Run | undefined {
  const [compute, flag] = ON_WORDS.get(site.name) ?? [];
  const first = site.value("src0");
  if (!compute || !first) return undefined;
  const exec =
    site.name.includes("SAVEEXEC") && site.alsoWrites({ kind: "register", file: "s", index: EXEC, dwords: 1 });
  const second = exec || (site.value("src1") ?? first);
  const result = site.value("sdst") && site.register("sdst");
  return (wave) => {
    const [a, b, scc] = [wave.word(first), wave.word(second), wave.scalars[SCC] ? 1 : 0];
    const value = compute(a, b, scc) | 0;
    if (result) wave.writeWords(result, exec ? b : value);
    if (exec) wave.writeWords(exec, value);
    if (flag) wave.scalars[SCC] = flag(value, a, b, scc) ? 1 : 0;
  };
}
