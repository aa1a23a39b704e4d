// Scalar arithmetic. An operation's name ends in its type, which says whether its sources are signed and how wide they are.

import { countOnes, joined, reverse } from "../../cpu/bits.js";
import { EXEC, SCC, type Site, type Value } from "../site.js";
import type { Run, Wave } from "../wave.js";
import { greater, lesser } from "./bits.js";

interface Inputs {
  readonly bits: number;
  readonly scc: bigint;
  /** What the result's register holds. */
  readonly old: bigint;
}

type Compute = (a: bigint, b: bigint, inputs: Inputs) => bigint;
/** What SCC becomes, given the result before it is cut to its width. */
type Flag = (result: bigint, a: bigint, b: bigint, signed: boolean) => boolean;

const position = (b: bigint, bits: number) => b & BigInt(bits - 1);
const bitLength = (a: bigint) => (a === 0n ? 0 : a.toString(2).length);
const lowestOne = (a: bigint) => BigInt(bitLength(a & -a) - 1);
const highWord = (a: bigint) => Number(BigInt.asIntN(32, a >> 32n));
const lowWord = (a: bigint) => Number(BigInt.asIntN(32, a));
const ones = (a: bigint) => BigInt(countOnes(lowWord(a)) + countOnes(highWord(a)));
const inverse = (a: bigint, bits: number) => BigInt.asUintN(bits, ~a);
const magnitude = (a: bigint) => (a < 0n ? -a : a);
const pack = (low: bigint, high: bigint) => (low & 0xffffn) | (high << 16n);

/** Each group of `from` bits becomes `to` bits, all set if any was. */
function regroup(a: bigint, from: bigint, to: bigint): bigint {
  let result = 0n;
  for (let at = 0n; a >> (at * from) !== 0n; at++)
    if ((a >> (at * from)) & ((1n << from) - 1n)) result |= ((1n << to) - 1n) << (at * to);
  return result;
}

const LOGIC: Readonly<Record<string, Compute>> = {
  AND: (a, b) => a & b,
  OR: (a, b) => a | b,
  XOR: (a, b) => a ^ b,
  NAND: (a, b) => ~(a & b),
  NOR: (a, b) => ~(a | b),
  XNOR: (a, b) => ~(a ^ b),
  ANDN1: (a, b) => ~a & b,
  ANDN2: (a, b) => a & ~b,
  ORN1: (a, b) => ~a | b,
  ORN2: (a, b) => a | ~b,
};

const KEEPING_SCC: Readonly<Record<string, Compute>> = {
  MOV: (a) => a,
  MOVRELS: (a) => a,
  MOVRELD: (a) => a,
  MOVK: (_, b) => b,
  CMOV: (a, _, { scc, old }) => (scc ? a : old),
  CMOVK: (a, b, { scc }) => (scc ? b : a),
  CSELECT: (a, b, { scc }) => (scc ? a : b),
  MUL: (a, b) => a * b,
  MULK: (a, b) => a * b,
  MUL_HI: (a, b) => (a * b) >> 32n,
  SEXT_I32: (a, _, { bits }) => BigInt.asIntN(bits, a),
  BREV: (a, _, { bits }) =>
    ((BigInt(reverse(lowWord(a))) << 32n) | BigInt(reverse(highWord(a)) >>> 0)) >> BigInt(64 - bits),
  FF0_I32: (a, _, { bits }) => lowestOne(inverse(a, bits)),
  FF1_I32: lowestOne,
  FLBIT: leadingSignBits,
  FLBIT_I32: leadingSignBits,
  BITREPLICATE_B64: (a) => regroup(a, 1n, 2n),
  BITSET0: (a, _, { bits, old }) => old & ~(1n << position(a, bits)),
  BITSET1: (a, _, { bits, old }) => old | (1n << position(a, bits)),
  BFM: (a, b, { bits }) => ((1n << position(a, bits)) - 1n) << position(b, bits),
  PACK_LL_B32: (a, b) => pack(a, b),
  PACK_LH_B32: (a, b) => pack(a, b >> 16n),
  PACK_HL_B32: (a, b) => pack(a >> 16n, b),
  PACK_HH_B32: (a, b) => pack(a >> 16n, b >> 16n),
};

function leadingSignBits(a: bigint, _: bigint, { bits }: Inputs): bigint {
  const length = bitLength(a < 0n ? ~a : a);
  return BigInt(length === 0 ? -1 : bits - length);
}

/** SCC says that the result is not zero. */
const TESTING: Readonly<Record<string, Compute>> = {
  ...LOGIC,
  NOT: (a) => ~a,
  ABS: magnitude,
  ABSDIFF: (a, b) => magnitude(BigInt.asIntN(32, a - b)),
  WQM: (a) => regroup(a, 4n, 4n),
  QUADMASK: (a) => regroup(a, 4n, 1n),
  BCNT0_I32: (a, _, { bits }) => ones(inverse(a, bits)),
  BCNT1_I32: ones,
  LSHL: (a, b, { bits }) => a << position(b, bits),
  LSHR: (a, b, { bits }) => a >> position(b, bits),
  ASHR: (a, b, { bits }) => a >> position(b, bits),
};

/** SCC is the carry, or for a signed type the overflow. */
const CARRYING: Readonly<Record<string, Compute>> = {
  ADD: (a, b) => a + b,
  ADDK: (a, b) => a + b,
  SUB: (a, b) => a - b,
  ADDC: (a, b, { scc }) => a + b + scc,
  SUBB: (a, b, { scc }) => a - b - scc,
  ...Object.fromEntries([1n, 2n, 3n, 4n].map((by) => [`LSHL${by}_ADD`, (a: bigint, b: bigint) => (a << by) + b])),
};
const carries: Flag = (result, _a, _b, signed) => result !== (signed ? BigInt.asIntN : BigInt.asUintN)(32, result);

const COMPARISONS: Readonly<Record<string, (a: bigint, b: bigint, bits: number) => boolean>> = {
  EQ: (a, b) => a === b,
  LG: (a, b) => a !== b,
  LT: (a, b) => a < b,
  LE: (a, b) => a <= b,
  GT: (a, b) => a > b,
  GE: (a, b) => a >= b,
  BITCMP0: (a, b, bits) => ((a >> position(b, bits)) & 1n) === 0n,
  BITCMP1: (a, b, bits) => ((a >> position(b, bits)) & 1n) === 1n,
};

function meaningOf(stem: string, signed: boolean, bits: number, resultBits: number): [Compute, Flag?] | undefined {
  const isNotZero: Flag = (result) => BigInt.asUintN(resultBits, result) !== 0n;
  const comparison = COMPARISONS[stem.replace(/^CMPK?_/, "")];
  if (comparison) return [() => 0n, (_, a, b) => comparison(a, b, bits)];
  if (stem === "MIN") return [lesser, (_, a, b) => a < b];
  if (stem === "MAX") return [greater, (_, a, b) => a > b];
  if (stem === "BFE") {
    const extend = signed ? BigInt.asIntN : BigInt.asUintN;
    return [(a, b) => extend(Number((b >> 16n) & 127n), a >> position(b, bits)), isNotZero];
  }
  if (stem in CARRYING && bits === 64) return [CARRYING[stem]];
  if (stem in KEEPING_SCC) return [KEEPING_SCC[stem]];
  if (stem in TESTING) return [TESTING[stem], isNotZero];
  return stem in CARRYING ? [CARRYING[stem], carries] : undefined;
}

function readerOf(site: Site, name: string, signed: boolean): (wave: Wave) => bigint {
  const value = site.value(name);
  if (!value) return () => 0n;
  const dwords = site.instruction.opcode.form.values.find((info) => info.name === name)?.dwords;
  return (wave) => readScalar(wave, value, dwords === 2, signed);
}

/** A 64-bit operand's literal is extended as the operation's type says. */
function readScalar(wave: Wave, value: Value, isWide: boolean, signed: boolean): bigint {
  const low = wave.word(value);
  if (!isWide || (value.kind === "constant" && value.literal)) return joined(low, signed ? low >> 31 : 0, signed);
  return joined(low, wave.word(value, 1), signed);
}

export function scalarInstruction(site: Site): Run | undefined {
  const [, stem, letter, width] = /^S_(\w+)_([BIU])(\d+)$/.exec(site.name) ?? [];
  if (site.unit !== "SALU" || !stem) return undefined;
  const [signed, bits] = [letter === "I", Number(width)];
  const [, logic, execForm] = /^(\w+)_(SAVEEXEC|WREXEC)$/.exec(stem) ?? [];
  if (execForm) return execInstruction(site, LOGIC[logic], bits, execForm === "SAVEEXEC");

  const result = site.value("sdst") && site.register("sdst");
  const [compute, flag] = meaningOf(stem, signed, bits, 32 * (result?.dwords ?? 1)) ?? [];
  if (!compute) return undefined;
  const immediate = (signed ? BigInt.asIntN : BigInt.asUintN)(16, BigInt(site.number("simm16")));
  const readA = readerOf(site, "src0", signed);
  const readB = site.value("src1") ? readerOf(site, "src1", signed) : () => immediate;
  const readOld = readerOf(site, "old", false);
  return (wave) => {
    const [a, b] = [readA(wave), readB(wave)];
    const value = compute(a, b, { bits, scc: wave.scalars[SCC] ? 1n : 0n, old: readOld(wave) });
    if (result) wave.write(result, value);
    if (flag) wave.scalars[SCC] = Number(flag(value, a, b, signed));
  };
}

/** The result is EXEC as it was, or as it becomes. */
function execInstruction(site: Site, logic: Compute, bits: number, savesOld: boolean): Run {
  const exec = site.alsoWrites({ kind: "register", file: "s", index: EXEC, dwords: bits / 32 });
  const read = readerOf(site, "src0", false);
  const result = site.register("sdst");
  return (wave) => {
    const old = readScalar(wave, exec, bits === 64, false);
    const value = BigInt.asUintN(bits, logic(read(wave), old, { bits, scc: 0n, old }));
    wave.write(result, savesOld ? old : value);
    wave.write(exec, value);
    wave.scalars[SCC] = Number(value !== 0n);
  };
}
