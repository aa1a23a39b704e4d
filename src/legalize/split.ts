// Integer ops done a word at a time: on the words of a wide integer, or the halves of a register that lacks the op.

import { constant, isValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32, intType } from "../../ir/core/types.js";
import { IntCondition, isSignedCondition } from "../../ir/core/variants.js";
import { repeated } from "../../ir/support/lists.js";
import type { Expansion, Lowering } from "./lowering.js";
import { fromWords, wordsOf } from "./widths.js";

const zeros = (like: Node, count: number) => repeated(constant(like.type, 0), count);

/** An expansion from the operands' words to the result's. */
function onWords(compute: (emit: Lowering, op: Op, a: Node[], b: Node[]) => Node[]): Expansion {
  return (emit, { op, type, args }) => {
    const [a, b] = args.map((arg) => wordsOf(emit, arg));
    return fromWords(emit, type, compute(emit, op, a, b));
  };
}

function addWords(emit: Lowering, op: Op, a: Node[], b: Node[]): Node[] {
  const last = a.length - 1;
  // No carry comes out of low words that add nothing.
  let first = 0;
  while (first < last && (isValue(b[first], 0) || (op === Op.Add && isValue(a[first], 0)))) first++;
  const words = a.slice(0, first).map((word, index) => emit.binary(op, word, b[index]));
  const chain = op === Op.Add ? Op.AddParts : Op.SubParts;
  const tuple = emit.target.tuple(chain, a[0].type, a.length - first);
  if (tuple)
    return [...words, ...fieldsOf(emit, emit.keep(emit.draft(chain, tuple, [...a.slice(first), ...b.slice(first)])))];
  const isBelow = (x: Node, y: Node) => emit.icmp(IntCondition.Ult, x, y);
  let carry = constant(a[0].type, 0);
  for (let index = first; index <= last; index++) {
    const partial = emit.binary(op, a[index], b[index]);
    const word = emit.binary(op, partial, carry);
    words.push(word);
    if (index === last) break;
    const own = op === Op.Add ? isBelow(partial, b[index]) : isBelow(a[index], b[index]);
    // No test reads the carry, so that it can stay a flag.
    const handedOn = () => (op === Op.Add ? isBelow(word, partial) : isBelow(partial, word));
    carry = emit.cast(Op.ZExt, index === first ? own : emit.binary(Op.Or, own, handedOn()), word.type);
  }
  return words;
}

/** The values of a legal node that has several. */
export function fieldsOf(emit: Lowering, tuple: Node): Node[] {
  return tuple.type.fields.map((type, index) => emit.place(emit.draft(Op.ExtractValue, type, [tuple], [index])));
}

/** Two words, of which the second only repeats the first one's sign. */
function isSignExtended([low, high, more]: Node[]): boolean {
  return !more && high.op === Op.AShr && high.args[0] === low && isValue(high.args[1], low.type.bits - 1);
}

/** Long multiplication, to as many words as the operands have. */
function multiplyWords(emit: Lowering, a: Node[], b: Node[]): Node[] {
  if (isSignExtended(a) && isSignExtended(b)) return [Op.Mul, Op.MulHiS].map((op) => emit.binary(op, a[0], b[0]));
  let sum = zeros(a[0], a.length);
  for (const [row, word] of a.entries()) {
    const others = b.slice(0, a.length - row);
    // The last one's high word is past the end.
    const products = others.map((other, index) =>
      index + 1 < others.length ? wholeProduct(emit, word, other) : [emit.binary(Op.Mul, word, other)],
    );
    const [lows, highs] = [0, 1].map((half) => products.flatMap((product) => product[half] ?? []));
    sum = addWords(emit, Op.Add, sum, [...zeros(word, row), ...lows]);
    sum = addWords(emit, Op.Add, sum, [...zeros(word, row + 1), ...highs]);
  }
  return sum;
}

/** Both words of a product. Where the high one would be made from the products of halves, the low one shares those. */
function wholeProduct(emit: Lowering, a: Node, b: Node): Node[] {
  const { type } = a;
  const bits = type.bits / 2;
  const { target } = emit;
  if (target.has(Op.MulHiU, type) || !target.has(Op.Mul, type) || !target.isRegister(intType(bits)) || bits < 32)
    return [Op.Mul, Op.MulHiU].map((op) => emit.binary(op, a, b));
  const low = (word: Node) => emit.resize(emit.resize(word, intType(bits)), type);
  const high = (word: Node) => low(emit.binary(Op.LShr, word, bits));
  // No sum here can carry.
  const plusProduct = (sum: Node, x: Node, y: Node) => emit.binary(Op.Add, emit.binary(Op.Mul, x, y), sum);
  const lowest = emit.binary(Op.Mul, low(a), low(b));
  const first = plusProduct(high(lowest), high(a), low(b));
  const second = plusProduct(low(first), low(a), high(b));
  return [
    emit.binary(Op.Or, low(lowest), emit.binary(Op.Shl, low(second), bits)),
    emit.binary(Op.Add, plusProduct(high(first), high(a), high(b)), high(second)),
  ];
}

/** Moves whole words, by one choice for each bit of their number, and then moves the rest of the bits between neighbours. */
const shift: Expansion = (emit, { op, type, args: [value, by] }) => {
  let words = wordsOf(emit, value);
  const word = words[0].type;
  const fill = op === Op.AShr ? emit.binary(op, words[words.length - 1], word.bits - 1) : constant(word, 0);
  const amount = emit.resize(by, i32);
  const toward = op === Op.Shl ? -1 : 1;
  for (let step = 1; step < words.length; step *= 2) {
    const moves = emit.icmp(IntCondition.Ne, emit.binary(Op.And, amount, step * word.bits), 0);
    words = words.map((stays, index, all) => emit.select(moves, all[index + toward * step] ?? fill, stays));
  }
  const bits = emit.resize(emit.binary(Op.And, amount, word.bits - 1), word);
  const shifted = words.map((own, index) => {
    const next: Node | undefined = words[index + toward];
    if (!next) return emit.binary(op, own, bits);
    return op === Op.Shl ? emit.make(Op.FShl, word, [own, next, bits]) : emit.make(Op.FShr, word, [next, own, bits]);
  });
  return fromWords(emit, type, shifted);
};

const compare: Expansion = (emit, { args, imm }) => {
  const [a, b] = args.map((arg) => wordsOf(emit, arg));
  const top = a.length - 1;
  if (imm === IntCondition.Eq || imm === IntCondition.Ne) {
    const differences = a.map((word, index) => emit.binary(Op.Xor, word, b[index]));
    return emit.icmp(
      imm,
      differences.reduce((all, word) => emit.binary(Op.Or, all, word)),
      0,
    );
  }
  const unsigned = isSignedCondition(imm) ? imm + IntCondition.Ult - IntCondition.Slt : imm;
  const isBelow = (unsigned & ~1) === IntCondition.Ult;
  // No low word is below zero or above all ones, so against those the top word decides.
  if (b.slice(0, top).every((word) => isValue(word, isBelow ? 0 : -1))) return emit.icmp(imm, a[top], b[top]);
  let holds = emit.icmp(unsigned & ~1, a[0], b[0]);
  for (let index = 1; index <= top; index++) {
    const tied = emit.binary(Op.And, emit.icmp(IntCondition.Eq, a[index], b[index]), holds);
    holds = emit.binary(Op.Or, emit.icmp((index === top ? imm : unsigned) & ~1, a[index], b[index]), tied);
  }
  return imm & 1 ? emit.not(holds) : holds;
};

const countZeros: Expansion = (emit, { op, type, args }) => {
  const words = wordsOf(emit, args[0]);
  // The word that is counted first comes last, so that its choice wins.
  const counts = (op === Op.Ctlz ? words : words.toReversed()).map((word, index) => ({
    word,
    count: emit.binary(Op.Add, emit.resize(emit.unary(op, word), i32), (words.length - 1 - index) * word.type.bits),
  }));
  const total = counts
    .slice(1)
    .reduce((rest, { word, count }) => emit.select(emit.icmp(IntCondition.Eq, word, 0), rest, count), counts[0].count);
  return emit.resize(total, type);
};

const bitwise = onWords((emit, op, a, b) => a.map((word, index) => emit.binary(op, word, b[index])));
const reverse = onWords((emit, op, a) => a.map((word) => emit.unary(op, word)).reverse());

export const SPLITS: Partial<Record<Op, Expansion>> = {
  [Op.Add]: onWords(addWords),
  [Op.Sub]: onWords(addWords),
  [Op.Mul]: onWords((emit, _, a, b) => multiplyWords(emit, a, b)),
  [Op.MulHiU]: onWords((emit, _, a, b) => {
    const padding = zeros(a[0], a.length);
    return multiplyWords(emit, [...a, ...padding], [...b, ...padding]).slice(a.length);
  }),
  [Op.And]: bitwise,
  [Op.Or]: bitwise,
  [Op.Xor]: bitwise,
  [Op.Shl]: shift,
  [Op.LShr]: shift,
  [Op.AShr]: shift,
  [Op.ICmp]: compare,
  [Op.Ctlz]: countZeros,
  [Op.Cttz]: countZeros,
  [Op.BSwap]: reverse,
  [Op.BitReverse]: reverse,
  [Op.Ctpop]: (emit, { op, type, args }) => {
    const counts = wordsOf(emit, args[0]).map((word) => emit.resize(emit.unary(op, word), i32));
    return emit.resize(
      counts.reduce((sum, count) => emit.binary(Op.Add, sum, count)),
      type,
    );
  },
  [Op.Select]: (emit, { type, args: [condition, whenTrue, whenFalse] }) => {
    const b = wordsOf(emit, whenFalse);
    const words = wordsOf(emit, whenTrue).map((word, index) => emit.select(condition, word, b[index]));
    return fromWords(emit, type, words);
  },
};
