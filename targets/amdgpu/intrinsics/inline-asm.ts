// Inline assembly, before legalization: its constraints become runs of registers, and its text pieces round them. No
// register is ever fixed. One that the text names is renamed to its operand's, or, if it is clobbered, to a spare one.

import { signedValue, undef } from "../../../ir/core/constants.js";
import { Property } from "../../../ir/core/intrinsic-records.js";
import type { InlineAsm, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i1, i32, Kind, type Type, voidType } from "../../../ir/core/types.js";
import { repeated } from "../../../ir/support/lists.js";
import { type InstrInfo, infoOf } from "../../../src/machine/info.js";
import { madeByHand } from "../../../src/machine/pseudos.js";
import { isVectorClass, scalarClass, vectorClass, WIDEST } from "../classes.js";
import { InstructionCall, type Run } from "./call.js";
import type { WordEmitter } from "./words.js";

/** Nothing passes the first. The second only computes, in vector registers. */
export const INLINE_ASM = madeByHand("INLINE_ASM", [], []);
export const PURE_ASM = madeByHand("PURE_ASM", [], []);
export const isAssembly = ({ id }: InstrInfo) => id === INLINE_ASM.id || id === PURE_ASM.id;

/** Text, or some words of an operand; with no count, all. */
export type Piece = string | { readonly operand: number; readonly first: number; readonly count?: number };

export class AsmCall extends InstructionCall {
  pieces: readonly Piece[] = [];
}

interface Span {
  readonly file: string;
  readonly first: number;
  readonly end: number;
}

interface Slot extends Run {
  readonly span?: Span;
  /** A register with a name of its own, which the operand is copied to or from. */
  readonly named?: string;
  readonly tiedTo?: number;
}

const REGISTER = /(?<![\w.$])([vsa])(?:(\d+)|\[(\d+)(?::(\d+))?\])(?![\w.$])/g;
const REFERENCE = /\$(?:(\d+)|\{(\d*)(?::(\w+))?\}|(\$))/g;
const COMMENT = /(;|\/\/).*/g;
/** An instruction of another unit, or one that may touch a register which is no operand. */
const IMPURE = /^[ \t]*(?!v_)\S|vcc|exec|m0|v_(cmp|movrel|div_fmas|cndmask|addc|subb|\w+_co_|(add|sub|subrev)_u32)/im;
/** Accumulation registers become VGPRs here. */
const ACCUMULATOR_MOVE = /\bv_accvgpr_(read|write|mov)(_b32)?\b/g;
const BLOCK_COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/g;
/** A scope, a guard, a declaration, or a mnemonic with a dot that is no label. No line of AMD's starts so. */
const PTX = /^[ \t]*(?:[{@]|\.reg\b|[a-z]\w*(?:\.\w+(?:::\w+)*)+(?:[ \t]*$|[ \t]+[^\s:=]))/m;
const IMMEDIATE = /^[^{]*[inIJABC]/;
const NAMED = /^\{(m0|(?:vcc|exec)(?:_lo|_hi)?)\}$/;

const DIFFERS =
  "inline assembly has a value that may differ between lanes under 'r'; use 'v', or 's' for the first lane's";

function spanIn(text: string): Span | undefined {
  const [found] = text.matchAll(REGISTER);
  if (!found) return undefined;
  const [, file, only, first = only, last = first] = found;
  return { file, first: Number(first), end: Number(last) + 1 };
}

const holds = (outer: Span | undefined, { file, first, end }: Span) =>
  outer?.file === file && outer.first <= first && end <= outer.end;

/**
 * `r` is an SGPR, as in LLVM. But with no text it only hides a value from the optimiser, and each lane must keep its own.
 * PTX's other classes of register may do the same, and so may `m`.
 */
function slotFor(emit: WordEmitter, code: string, type: Type, isEmpty: boolean): Slot {
  const [, named] = NAMED.exec(code) ?? [];
  const span = code.startsWith("{") ? spanIn(code) : undefined;
  const files = span?.file ?? (named ? "s" : code.startsWith("{") ? "" : code);
  // The instructions that take accumulation registers take VGPRs as well.
  const isVector = /[va]|VA/.test(files) || (isEmpty && /[rchlqfdm]/.test(files));
  if (!isVector && !/[sr]/.test(files)) {
    if (IMMEDIATE.test(code)) emit.refuse(`needs a constant for the constraint '${code}'`);
    emit.refuse(`can't have the constraint '${code}'; use v, s, a or, for a constant, i`);
  }
  if (type === i1 && !isVector) return { count: 1, registerClass: scalarClass(emit.isa.waveSize / 32), span, named };
  const count = emit.wordsIn(type);
  const room = named ? emit.isa.register(named).dwords : span ? span.end - span.first : count;
  if (count > WIDEST || room !== count) emit.refuse(`can't hold a ${type} in '${code}'`);
  const refusal = isVector || /s/.test(files) ? undefined : DIFFERS;
  return { count, registerClass: (isVector ? vectorClass : scalarClass)(count), span, named, ifDivergent: refusal };
}

/** The runs that hold the clobbered registers which the text names, each aligned as the widest operand may need. */
function spareRuns(emit: WordEmitter, named: readonly Span[], clobbered: readonly Span[]): Span[] {
  const runs: Span[] = [];
  for (const span of named.toSorted((a, b) => a.file.localeCompare(b.file) || a.first - b.first)) {
    const { file, end } = span;
    for (let at = span.first; at < end; at++) {
      if (!clobbered.some((each) => holds(each, { file, first: at, end: at + 1 })))
        emit.refuse(`names ${file}${at}, which is neither an operand nor clobbered; add ~{${file}${at}}`);
    }
    const width = end - span.first;
    let first = span.first & -(width === 1 ? 1 : width === 2 || file !== "s" ? 2 : 4);
    let last = end;
    while (runs.at(-1)?.file === file && (runs.at(-1) as Span).end > first) {
      const earlier = runs.pop() as Span;
      [first, last] = [Math.min(first, earlier.first) & -4, Math.max(last, earlier.end)];
    }
    if (last - first > WIDEST || width < 1)
      emit.refuse(`names a run of registers that is empty or longer than ${WIDEST}`);
    runs.push({ file, first, end: last });
  }
  return runs;
}

export function lowerInlineAsm(emit: WordEmitter, node: Node): Node | undefined {
  const { template, constraints, sideEffects } = node.aux as InlineAsm;
  const codes = constraints ? constraints.split(",") : [];
  const types = node.type.kind === Kind.Struct ? node.type.fields : node.type === voidType ? [] : [node.type];
  if (codes.some((code) => code.includes("*"))) emit.refuse("can't have an operand in memory; pass its address");
  const outputCodes = codes.filter((code) => code.startsWith("="));
  const text = template.replace(COMMENT, "").replace(ACCUMULATOR_MOVE, "v_mov_b32");
  if (PTX.test(text.replace(BLOCK_COMMENT, "")))
    emit.refuse("is PTX, which AMD's GPUs can't run; compile the source for AMDGPU, as HIP does");
  const isEmpty = text.trim() === "";
  const outputs = outputCodes.map((code, index) => slotFor(emit, code.replace(/^=&?/, ""), types[index], isEmpty));

  const inputs: Slot[] = [];
  const args: Node[] = [];
  /** What `$n` stands for: a constant, or one of the outputs and inputs. */
  const meanings: (bigint | Slot)[] = [...outputs];
  for (const [index, code] of codes.filter((each) => !/^[=~]/.test(each)).entries()) {
    const arg = node.args[index];
    if (arg.op === Op.Const && IMMEDIATE.test(code.replace("VA", ""))) {
      meanings.push(arg.type === i1 ? BigInt(arg.imm & 1) : signedValue(arg));
      continue;
    }
    const tiedTo = /^\d+$/.test(code) ? Number(code) : undefined;
    if (tiedTo !== undefined && (!types[tiedTo] || emit.wordsIn(types[tiedTo]) !== emit.wordsIn(arg.type)))
      emit.refuse(`ties a ${arg.type} to the operand ${tiedTo}, which is no output of that size`);
    const own = tiedTo === undefined ? slotFor(emit, code, arg.type, isEmpty) : outputs[tiedTo];
    // An input and an output that are fixed to one register are tied by that.
    const shared = outputs.findIndex(({ span }) => span && holds(own.span, span) && holds(span, own.span as Span));
    const slot = { ...own, tiedTo: tiedTo ?? (shared < 0 ? undefined : shared) };
    inputs.push(slot);
    meanings.push(slot);
    args.push(...(arg.type === i1 && !isVectorClass(slot.registerClass) ? [arg] : emit.split(arg)));
  }

  const fixed = [...outputs, ...inputs];
  const loose = [...text.matchAll(REGISTER)]
    .map(([name]) => spanIn(name) as Span)
    .filter((span) => !fixed.some((slot) => holds(slot.span, span)));
  const clobbered = codes.flatMap((code) => (code.startsWith("~") && spanIn(code)) || []);
  const spares = spareRuns(emit, loose, clobbered).map(
    (span): Slot => ({
      count: 0,
      registerClass: (span.file === "s" ? scalarClass : vectorClass)(span.end - span.first),
      span,
    }),
  );
  const slots = [...outputs, ...spares, ...inputs];

  const isPure =
    !sideEffects && !codes.includes("~{memory}") && !IMPURE.test(text) && !fixed.some(({ named }) => named);
  const base = isPure ? PURE_ASM : INLINE_ASM;
  const operands = slots.map(({ registerClass, tiedTo }) => ({
    name: "",
    registerClass,
    tiedTo,
    width: 1,
    printMethod: "",
    spellings: [],
  }));
  const copies = fixed.some(({ named }) => named);
  const earlyClobber =
    spares.length > 0 || copies || outputs.some(({ span }) => span) || outputCodes.some((code) => code[1] === "&");
  const info = infoOf({ ...base, operands, resultCount: outputs.length + spares.length, earlyClobber }, base.id);

  const isMask = (index: number) => types[index] === i1 && !isVectorClass(outputs[index].registerClass);
  const fields = outputs.flatMap(({ count }, index) => repeated(isMask(index) ? i1 : i32, count));
  const isUniform = !fields.includes(i1) && outputs.every(({ registerClass }) => !isVectorClass(registerClass));
  const touches = base === INLINE_ASM ? Property.Reads | Property.Writes : 0;
  const properties = touches | Property.Convergent | (isUniform ? Property.Uniform : 0);
  const call = new AsmCall("inline assembly", properties, fields, info, [...outputs, ...spares], inputs, (own) => own);

  const moves = (from: readonly Slot[], isInput: boolean) =>
    from.flatMap((slot): Piece[] => {
      if (!slot.named) return [];
      const [mnemonic, own] = [
        `\ns_mov_b${32 * emit.isa.register(slot.named).dwords} `,
        { operand: slots.indexOf(slot), first: 0 },
      ];
      return isInput ? [`${mnemonic}${slot.named}, `, own, "\n"] : [mnemonic, own, `, ${slot.named}`];
    });
  call.pieces = [...moves(inputs, true), ...piecesOf(emit, text, slots, meanings), ...moves(outputs, false)];
  // The family's LDS accesses are bounded by it.
  if (emit.isa.family.hasLdsBound && /\bm0\b/.test(text + constraints))
    call.pieces = [...call.pieces, "\ns_mov_b32 m0, -1"];

  const words = call.emit(emit, args);
  const values = outputs.map(({ count }, index) => {
    const own = words.splice(0, count);
    return isMask(index) ? own[0] : emit.join(own, types[index]);
  });
  return values.length > 1
    ? values.reduce((whole, value, at) => emit.withMember(whole, at, value), undef(node.type))
    : values[0];
}

function piecesOf(
  emit: WordEmitter,
  text: string,
  slots: readonly Slot[],
  meanings: readonly (bigint | Slot)[],
): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const found of text.matchAll(new RegExp(`${REFERENCE.source}|${REGISTER.source}`, "g"))) {
    const [whole, bare, braced = bare, modifier, dollar] = found;
    pieces.push(text.slice(end, found.index));
    end = found.index + whole.length;
    if (!whole.startsWith("$")) {
      const span = spanIn(whole) as Span;
      const operand = slots.findIndex((slot) => holds(slot.span, span));
      pieces.push({ operand, first: span.first - (slots[operand].span as Span).first, count: span.end - span.first });
    } else if (dollar) pieces.push("$");
    // Labels are the statement's own, so they need no number to tell them apart.
    else if (modifier === "uid") pieces.push("0");
    else {
      const meaning = (braced ? meanings[Number(braced)] : undefined) ?? emit.refuse(`has no operand ${whole}`);
      if (modifier && !/^[cnrLH]$/.test(modifier)) emit.refuse(`can't have the modifier of ${whole}`);
      if (typeof meaning === "bigint") pieces.push(String(modifier === "n" ? -meaning : meaning));
      else if (modifier === "L" || modifier === "H") {
        if (meaning.count !== 2 || meaning.named) emit.refuse(`has ${whole}, which needs an operand of two words`);
        pieces.push({ operand: slots.indexOf(meaning), first: Number(modifier === "H"), count: 1 });
      } else pieces.push(meaning.named ?? { operand: slots.indexOf(meaning), first: 0 });
    }
  }
  return [...pieces, text.slice(end)];
}
