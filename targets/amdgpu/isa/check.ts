// What an instruction must satisfy before it can be encoded: each operand by itself, then the limits on all together.

import { constantCode, LITERAL, literalWord } from "./constants.js";
import type { Constant, Instruction, NumberInfo, Operand, Reference, Register, ValueInfo } from "./instruction.js";
import { ABS, NEG } from "./instruction.js";
import type { Isa } from "./isa.js";
import { SCALAR } from "./operands.js";
import { alignmentOf, completeCode, registerCode, registerName } from "./registers.js";

export interface Fault {
  readonly message: string;
  /** The half of a pair, or else the instruction itself, and its operand that is to blame. */
  readonly instruction: Instruction;
  readonly operand: string;
}

export function faultOf(isa: Isa, instruction: Instruction): Fault | undefined {
  const halves = instruction.second ? [instruction, instruction.second] : [instruction];
  for (const half of halves) {
    for (const info of half.opcode.form.operands) {
      const message =
        info.kind === "value" ? valueFault(isa, half, info) : numberFault(isa, info, half.operands[info.name]);
      if (message) return { message, instruction: half, operand: info.name };
    }
  }
  return (
    literalFault(isa, halves) ?? busFault(isa, halves) ?? pairFault(isa, instruction) ?? channelFault(isa, instruction)
  );
}

/** An operand's value, which for one of a tied pair may be stated by the other. */
export function operandOf({ operands }: Instruction, { name, tiedTo }: ValueInfo): Operand | undefined {
  return operands[name] ?? (tiedTo === undefined ? undefined : operands[tiedTo]);
}

export function isRegister(operand: Operand | undefined): operand is Register {
  return typeof operand === "object" && operand.kind === "register";
}

function isLiteral(isa: Isa, value: Operand | undefined, info: ValueInfo): value is Constant | Reference {
  if (typeof value !== "object" || value.kind === "register") return false;
  return value.kind === "reference" || constantCode(isa.family, value, info) === LITERAL;
}

const FILE_NAMES: Readonly<Record<string, string>> = { s: "scalar", v: "vector", a: "accumulation" };

/** What an operand may be, in words. */
export function expectation(info: ValueInfo): string {
  const holdsScalars = completeCode(info, SCALAR & info.mask) === SCALAR;
  const files = [...info.files].filter((file) => file !== "s" || holdsScalars).map((file) => FILE_NAMES[file]);
  const run = `${info.dwords * 32}-bit ${files.join(" or ")} register`;
  if (files.length === 0) return "a constant";
  if (!info.takesInline || !holdsScalars) return `a ${run}`;
  return `a ${run}, or ${info.takesLiteral ? "a constant" : "an inline constant"}`;
}

export function valueFault(isa: Isa, instruction: Instruction, info: ValueInfo): string | undefined {
  const value = operandOf(instruction, info);
  if (typeof value !== "object") return `expected ${expectation(info)}`;
  const modifiers = Number(instruction.operands[info.modifiersName] ?? 0) & ~(info.sourceModifiers?.mask ?? 0);
  if (modifiers) return `this operand takes no ${modifiers & ABS ? "|x|" : modifiers & NEG ? "negation" : "sext()"}`;
  if (value.kind === "register") return registerFault(isa, instruction, info, value);

  const code = value.kind === "constant" ? constantCode(isa.family, value, info) : LITERAL;
  const holdsConstants = info.files === "" || (info.takesInline && fits(info, code | SCALAR));
  if (!holdsConstants) return `expected ${expectation(info)}`;
  if (code !== LITERAL) return undefined;
  if (!info.takesLiteral) return `this operand takes no literal on ${isa.family.processor}, only an inline constant`;
  if (value.kind === "reference" || literalWord(value, info.type) !== undefined) return undefined;
  return info.type === "f64" ? "a literal holds only the high 32 bits of an f64" : "a literal holds only 32 bits";
}

function fits(info: ValueInfo, code: number): boolean {
  return completeCode(info, code & info.mask) === code;
}

const isLdsDirect = ({ file, index }: Register) => file === "s" && index === 254;

function takesLdsDirect({ opcode: { form, operation } }: Instruction, { name, dwords }: ValueInfo): boolean {
  const isPlain = !/sdwa|dpp/.test(form.variant) && !/(SUBB?|SH[LR])REV/.test(operation);
  return form.unit === "VALU" && name === "src0" && dwords === 1 && isPlain && form.special !== "lane write";
}

function registerFault(isa: Isa, instruction: Instruction, info: ValueInfo, run: Register): string | undefined {
  const name = registerName(isa, run);
  if (!name) return `${isa.family.processor} has no such register`;
  if (!info.files.includes(run.file) || run.dwords !== info.dwords) {
    return `expected ${expectation(info)}${info.type === "i1" ? `, for a lane mask in wave${isa.waveSize}` : ""}`;
  }
  if (isLdsDirect(run) && !takesLdsDirect(instruction, info)) {
    return `${name} can only be the first source, of at most 32 bits, of a plain vector instruction that doesn't reverse them`;
  }
  if (info.isOnlyNull && name !== "null") return "expected null";
  const isAsPair = isa.family.hasAgprs && instruction.opcode.name.startsWith("DS_GWS");
  const alignment = isAsPair ? 2 : alignmentOf(isa, run);
  if (run.index % alignment !== 0) return `${name} must start at a multiple of ${alignment}`;
  const partner = info.tiedTo && instruction.operands[info.tiedTo];
  if (partner && !(isRegister(partner) && partner.file === run.file && partner.index === run.index)) {
    return `${info.name} must be the same register as ${info.tiedTo}`;
  }
  if (!info.isWritten) return undefined;

  // A pair's second result stores no lowest bit, and pairFault sees to it.
  const code = registerCode(isa, run) & (run.file === "s" ? ~0 : ~1);
  const isReadOnly = run.file === "s" && run.index >= 128;
  if (run.file === "s" && (info.excluded.includes(run.index) || (isReadOnly && (info.isResult || !fits(info, code))))) {
    return `${name} cannot be this operand`;
  }
  if (!fits(info, code)) return `expected ${expectation(info)}`;
  if (run.high !== undefined && (!info.half || run.file !== "v")) return "this operand is not half a register";
  if (run.file === "v" && info.half === "top bit" && run.index >= 128) return "this form reaches only v0 to v127";
  if (run.high === false && typeof info.half === "object") {
    if ((Number(instruction.operands.op_sel ?? 0) >> info.half.opSelBit) & 1) return "op_sel picks the other half";
  }
  if (info.sharesFile) {
    const first = instruction.opcode.form.values.find((other) => other.sharesFile);
    const leader = first && operandOf(instruction, first);
    if (isRegister(leader) && leader.file !== run.file)
      return `expected a register in the ${FILE_NAMES[leader.file]} file`;
  }
  return undefined;
}

export function rangeOf({ mask, signed }: NumberInfo): [least: number, most: number] {
  return signed ? [-(mask + 1) / 2, (mask - 1) / 2] : [0, mask];
}

function isInRange({ mask, signed }: NumberInfo, value: number): boolean {
  return signed ? 2 * value >= -mask - 1 && 2 * value < mask : value >= 0 && value <= mask;
}

export function numberFault(isa: Isa, info: NumberInfo, given: Operand | undefined): string | undefined {
  const what = info.keyword || "this operand";
  const value = given ?? (info.required && info.syntax !== "flag" ? undefined : info.default);
  if (value === undefined) return `${info.name} is missing`;
  if (typeof value !== "number") {
    return info.syntax === "branch" && value.kind === "reference" ? undefined : `${what} must be a number`;
  }
  if (!Number.isInteger(value) || !isInRange(info, value)) return `${what} must be from ${rangeOf(info).join(" to ")}`;
  if (info.required && info.syntax === "flag" && value !== 1) return `${what} is missing`;
  if (info.syntax === "named" && !isa.names(info.group).texts.has(value) && (info.required || value !== info.default)) {
    return `${what} cannot be ${value} on ${isa.family.processor}`;
  }
  return undefined;
}

function channelFault({ family }: Isa, instruction: Instruction): Fault | undefined {
  const { opcode, operands } = instruction;
  if (!opcode.form.special || !opcode.form.numbers.some(({ syntax }) => syntax === "channels")) return undefined;
  const channels = Math.max(1, [1, 2, 4, 8].filter((bit) => Number(operands.dmask ?? 0) & bit).length);
  const { dwords } = opcode.form.values[0];
  if (dwords === (operands.d16 && family.hasPackedChannels ? Math.ceil(channels / 2) : channels)) return undefined;
  const message = `dmask picks ${channels} of the channels, and the data has ${dwords} registers`;
  return { message, instruction, operand: "dmask" };
}

/** The same for two literals just when one word serves both. */
function literalKey(value: Constant | Reference, { type }: ValueInfo): string | number | undefined {
  return value.kind === "reference" ? `${value.symbol}@${value.relocation}+${value.addend}` : literalWord(value, type);
}

function literalFault(isa: Isa, halves: readonly Instruction[]): Fault | undefined {
  let first: string | number | undefined;
  for (const instruction of halves) {
    for (const info of instruction.opcode.form.values) {
      const value = info.takesLiteral ? instruction.operands[info.name] : undefined;
      if (!isLiteral(isa, value, info)) continue;
      first ??= literalKey(value, info);
      if (literalKey(value, info) !== first) {
        return { message: "an instruction has room for one literal", instruction, operand: info.name };
      }
    }
  }
  return undefined;
}

const busKey = ({ index, dwords }: Register) => index + 256 * dwords;

/** A vector instruction reads scalar registers and literals over the constant bus. Reading one twice at one width counts once. */
function busFault(isa: Isa, halves: readonly Instruction[]): Fault | undefined {
  const { unit, constantBusLimit } = halves[0].opcode.form;
  if (unit !== "VALU") return undefined;
  const reads: number[] = [];
  let implicit: string | undefined;
  for (const { opcode } of halves) {
    for (const name of opcode.form.uses) {
      if (name === "exec" || name === implicit) continue;
      implicit = name;
      reads.push(busKey(isa.implicit(name)));
    }
  }
  for (const instruction of halves) {
    const { values, offTheBus } = instruction.opcode.form;
    for (const info of values) {
      const value = info.isResult ? undefined : instruction.operands[info.name];
      if (isRegister(value)) {
        if (value.file !== "s" || (isa.family.hasWave32 && value.index === isa.implicit("null").index)) continue;
        if (isLdsDirect(value)) continue;
        if (offTheBus.includes(value.index) && info === values.findLast((other) => other.isWritten)) continue;
      } else if (!isLiteral(isa, value, info)) continue;
      const key = isRegister(value) ? busKey(value) : -info.dwords;
      if (reads.includes(key) || reads.push(key) <= constantBusLimit) continue;
      const most = constantBusLimit === 1 ? "one scalar register or literal" : "two scalar registers or literals";
      const also = implicit ? `, and it reads ${implicit}` : "";
      const message = `the constant bus is full: on ${isa.family.processor} this instruction may read ${most}${also}`;
      return { message, instruction, operand: info.name };
    }
  }
  return undefined;
}

/** How many banks of VGPRs each operand of a pair has. The two halves must use different ones. */
const PAIR_BANKS = { vdst: 2, src0: 4, src1: 4, src2: 2 };

function pairFault({ family }: Isa, first: Instruction): Fault | undefined {
  const { second } = first;
  if (!second && first.opcode.form.variant !== "X" && first.opcode.form.variant !== "Y") return undefined;
  const isPair = first.opcode.form.variant === "X" && second?.opcode.form.variant === "Y";
  if (!isPair) {
    return { message: "a dual-issue pair is two v_dual instructions joined by ::", instruction: first, operand: "" };
  }
  // v_dual_fmamk reads its addend through the third source's port.
  const throughPort = (half: Instruction, port: string) => {
    const { values } = half.opcode.form;
    const addsSrc1 = values.at(-2)?.name === "imm";
    const name = !addsSrc1 ? port : port === "src2" ? "src1" : port === "src1" ? "" : port;
    const info = values.find((candidate) => candidate.name === name);
    const value = info && operandOf(half, info);
    return isRegister(value) && value.file === "v" ? { index: value.index, name } : undefined;
  };
  const areMoves = [first, second].every(({ opcode }) => opcode.operation === "V_DUAL_MOV_B32");
  for (const [port, banks] of Object.entries(PAIR_BANKS)) {
    if (port === "src0" && areMoves && family.hasFreeMovePairs) continue;
    const [x, y] = [throughPort(first, port), throughPort(second, port)];
    if (x && y && x.index % banks === y.index % banks) {
      const rule = banks === 2 ? "one must be even and the other odd" : "their numbers must differ modulo 4";
      return {
        message: `v${x.index} and v${y.index} are in the same bank: ${rule}`,
        instruction: second,
        operand: y.name,
      };
    }
  }
  return undefined;
}
