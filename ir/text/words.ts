// The keywords, each with everything that it can mean, in a trie that the lexer walks as it scans.

import { ORDERING_NAMES, Ordering } from "../core/access.js";
import { FAST_MATH, FLAG_NAMES, Flag } from "../core/flags.js";
import type { Linkage } from "../core/module.js";
import { OP_NAMES, Op } from "../core/ops.js";
import { FLOATS, foreignType, intType, ptr, type Type, voidType } from "../core/types.js";
import { AtomicOp, VARIANT_NAMES } from "../core/variants.js";
import { HINTS, HONOURED, SHADER_CONVENTIONS } from "./attribute-words.js";

/** How an instruction is written. */
export enum Form {
  None,
  Binary,
  Cast,
  /** Its operands alone, each with its type. */
  Operands,
  Compare,
  /** Each of these has a syntax of its own. */
  Special,
  /** An instruction that is no op. */
  Other,
}

export class Word {
  form = Form.None;
  op = Op.Const;
  /** The flags that the instruction may have. */
  allowed = 0;
  /** Those that it may also have, and that change no result of it. */
  dropped = 0;
  /** The flags that the word sets. */
  flag = 0;
  type: Type | undefined = undefined;
  intCondition = -1;
  floatCondition = -1;
  atomicOp = -1;
  ordering = Ordering.None;
  linkage: Linkage | undefined = undefined;
  /** An attribute, a calling convention, or another word that may be skipped with its arguments. */
  isAttribute = false;

  constructor(public text: string) {}
}

/** Flags that are read and then dropped. They lie above those of Flag. */
const NUSW = 1 << 20;
const SAME_SIGN = 1 << 21;
export const KEPT_FLAGS = NUSW - 1;

const WRAP = Flag.Nuw | Flag.Nsw;

const INSTRUCTIONS: readonly (readonly [Form, number, ...Op[]])[] = [
  [Form.Binary, WRAP, Op.Add, Op.Sub, Op.Mul, Op.Shl],
  [Form.Binary, Flag.Exact, Op.UDiv, Op.SDiv, Op.LShr, Op.AShr],
  [Form.Binary, Flag.Disjoint, Op.Or],
  [Form.Binary, 0, Op.URem, Op.SRem, Op.And, Op.Xor],
  [Form.Binary, FAST_MATH, Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FRem],
  [Form.Cast, WRAP, Op.Trunc],
  [Form.Cast, Flag.NNeg, Op.ZExt, Op.UIToFP],
  [Form.Cast, FAST_MATH, Op.FPTrunc, Op.FPExt],
  [Form.Cast, 0, Op.SExt, Op.FPToSI, Op.FPToUI, Op.SIToFP, Op.PtrToInt, Op.IntToPtr, Op.BitCast, Op.AddrSpaceCast],
  [Form.Operands, FAST_MATH, Op.FNeg, Op.Select],
  [Form.Operands, 0, Op.Freeze, Op.ExtractElement, Op.InsertElement],
  [Form.Compare, SAME_SIGN, Op.ICmp],
  [Form.Compare, FAST_MATH, Op.FCmp],
  [Form.Special, FAST_MATH, Op.Phi, Op.Call],
  [Form.Special, Flag.InBounds | Flag.Nuw | NUSW, Op.GEP],
  [Form.Special, Flag.Volatile, Op.Load, Op.Store, Op.AtomicRMW, Op.CmpXchg],
  [Form.Special, 0, Op.ShuffleVector, Op.ExtractValue, Op.InsertValue, Op.Alloca, Op.Fence],
  [Form.Special, 0, Op.Br, Op.Switch, Op.Ret, Op.Unreachable],
];

const OTHER_INSTRUCTIONS = `tail musttail notail invoke landingpad resume va_arg indirectbr callbr catchswitch catchret
  catchpad cleanupret cleanuppad`;

const PLAIN = `define declare attributes target triple datalayout source_filename module asm type opaque comdat global
  constant alias ifunc thread_local externally_initialized section partition code_model gc personality prefix prologue
  addrspace to x vscale c true false null none undef poison zeroinitializer splat inrange distinct atomic syncscope
  elementwise sideeffect inteldialect unwind cleanup catch filter uselistorder uselistorder_bb`;

const LINKAGES: Readonly<Record<Linkage, string>> = {
  external: "external appending",
  weak: "weak weak_odr common extern_weak",
  discardable: "linkonce linkonce_odr available_externally",
  internal: "internal private",
};

const byText: Record<string, Word> = Object.create(null);

function word(text: string): Word {
  byText[text] ??= new Word(text);
  return byText[text];
}

const words = (list: string) => list.split(/\s+/).map(word);

/** The keyword of each op that is an instruction of LLVM's. */
export const INSTRUCTION_WORDS: (Word | undefined)[] = [];

for (const [form, allowed, ...ops] of INSTRUCTIONS) {
  for (const op of ops) INSTRUCTION_WORDS[op] = Object.assign(word(OP_NAMES[op]), { form, op, allowed });
}
Object.assign(word("ptrtoaddr"), { form: Form.Cast, op: Op.PtrToInt });
for (const entry of words(OTHER_INSTRUCTIONS)) entry.form = Form.Other;
for (const entry of words("sitofp uitofp")) entry.dropped = FAST_MATH;
for (const entry of words([HONOURED, HINTS, ...Object.keys(SHADER_CONVENTIONS)].join(" "))) entry.isAttribute = true;
words(PLAIN);
for (const [linkage, list] of Object.entries(LINKAGES)) {
  for (const entry of words(list)) entry.linkage = linkage as Linkage;
}
for (const [text, flag] of Object.entries({ ...FLAG_NAMES, fast: FAST_MATH, nusw: NUSW, samesign: SAME_SIGN })) {
  word(text).flag = flag;
}
for (const type of [voidType, ...FLOATS, ptr, ...[1, 8, 16, 32, 64, 128].map(intType)]) {
  word(type.keyword).type = type;
}
for (const entry of words("label metadata token")) entry.type = foreignType(entry.text);
for (const [index, text] of VARIANT_NAMES[Op.ICmp]?.entries() ?? []) word(text).intCondition = index;
for (const [index, text] of VARIANT_NAMES[Op.FCmp]?.entries() ?? []) word(text).floatCondition = index;
for (const [index, text] of VARIANT_NAMES[Op.AtomicRMW]?.entries() ?? []) word(text).atomicOp = index;
word("fmaximumnum").atomicOp = AtomicOp.FMax;
word("fminimumnum").atomicOp = AtomicOp.FMin;
for (const [index, text] of ORDERING_NAMES.entries()) if (text) word(text).ordering = index;

/** Stands for a token that is no keyword. */
export const NO_WORD = new Word("");

/** Each character's column in the trie: 0 if it ends a name, and 1 if no keyword has it. */
export const COLUMNS = new Uint8Array(256);
export const TRIE_WIDTH = 40;
for (const letter of "ABCDEFGHIJKLMNOPQRSTUVWXYZ-$.") COLUMNS[letter.charCodeAt(0)] = 1;
for (const [i, letter] of [..."abcdefghijklmnopqrstuvwxyz0123456789_"].entries()) COLUMNS[letter.charCodeAt(0)] = i + 2;

/** State 0 is the dead end, and the walk starts in state 1. */
export const TRIE = new Uint16Array((Object.keys(byText).join("").length + 2) * TRIE_WIDTH);
export const WORD_OF_STATE: Word[] = [NO_WORD, NO_WORD];

for (const text in byText) {
  const entry = byText[text];
  // A key compares with a literal by identity, which is quicker than by letters.
  entry.text = text;
  let state = 1;
  for (let i = 0; i < text.length; i++) {
    const cell = state * TRIE_WIDTH + COLUMNS[text.charCodeAt(i)];
    if (TRIE[cell] === 0) TRIE[cell] = WORD_OF_STATE.push(NO_WORD) - 1;
    state = TRIE[cell];
  }
  WORD_OF_STATE[state] = entry;
}
