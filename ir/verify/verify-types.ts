// Each op's rule for its operands and its result. It looks at one node alone, so it serves constant expressions too.

import { Ordering, orderingOf } from "../core/access.js";
import { isSmall, memberOf } from "../core/constants.js";
import { NO_FORMAT } from "../core/float-formats.js";
import { Property } from "../core/intrinsic-records.js";
import { Intrinsic, UNKNOWN } from "../core/intrinsics.js";
import { type CallInfo, Func, type InlineAsm, NO_ATTRIBUTES, type Node, type ParamAttributes } from "../core/module.js";
import {
  ANY_ARITY,
  ARITIES,
  OP_COUNT,
  OP_NAMES,
  Op,
  opsOfTyping,
  reductionArity,
  TYPINGS,
  Typing,
} from "../core/ops.js";
import { f32, i1, i8, i32, Kind, structType, Type, voidType } from "../core/types.js";
import { ATOMIC_JOINS, AtomicOp, VARIANT_NAMES, VoteMode } from "../core/variants.js";
import { mapList } from "../support/lists.js";
import { memoized } from "../support/memo.js";

/** What is wrong, as the words that follow the op's name. */
type Fault = string | undefined;
type Rule = (node: Node) => Fault;

const rules = new Array<Rule>(OP_COUNT).fill(() => "can't be an instruction");

function rule(ops: Op[], check: Rule): void {
  for (const op of ops) rules[op] = check;
}

/** A sentence that says what is wrong with the node, if anything is. */
export function faultOf(node: Node): string | undefined {
  const { op, args } = node;
  const arity = ARITIES[op];
  const fault =
    arity === ANY_ARITY || arity === args.length ? rules[op](node) : `takes ${arity} operands, not ${args.length}`;
  return fault === undefined ? undefined : `${subjectOf(node)} ${fault}`;
}

function subjectOf({ op, aux, args }: Node): string {
  if (aux instanceof Intrinsic) return `'@${aux.name}'`;
  if (op === Op.Call && args[0]?.aux instanceof Func) return `'@${args[0].aux.name}'`;
  return `'${op === Op.CondBr ? "br" : OP_NAMES[op]}'`;
}

const isInt = (type: Type) => type.scalar.kind === Kind.Int;
const isPointer = (type: Type) => type.scalar.kind === Kind.Pointer;
const lanesOf = (type: Type) => (type.kind === Kind.Vector ? type.length : 0);
const isFloat = (type: Type) => type.scalar.format !== NO_FORMAT;

const holdsOnlySized = memoized(
  (type: Type): boolean => (type.kind === Kind.Array ? isSized(type.element) : type.fields.every(isSized)),
  new WeakMap(),
);

/** An opaque struct, a label and their kin have no size, nor has anything that holds one. */
export function isSized(type: Type): boolean {
  if (!type.isAggregate) return type.bits > 0 || isPointer(type) || type.keyword.startsWith("target");
  return holdsOnlySized(type);
}

/** A sentence, if the attributes of a parameter or a result don't suit its type. */
export function attributeFault(attributes: ParamAttributes, type: Type): string | undefined {
  if (attributes === NO_ATTRIBUTES) return undefined;
  const { byval, align, extend, noalias, readonly } = attributes;
  if (extend && !isInt(type)) return `'${extend}' ${needs("an integer", type)}`;
  if (byval && !isSized(byval)) return `'byval' ${needs("a type with a size", byval)}`;
  const word = byval ? "byval" : noalias ? "noalias" : readonly ? "readonly" : align ? "align" : "";
  return word && (byval ? type : type.scalar).kind !== Kind.Pointer
    ? `'${word}' ${needs("a pointer", type)}`
    : undefined;
}

const needs = (what: string, type: Type) => `needs ${what}, not '${type}'`;
const gives = ({ type }: Node, expected: Type) =>
  type === expected ? undefined : `gives '${expected}', not '${type}'`;
const pointer = ({ type }: Node) => (type.kind === Kind.Pointer ? undefined : needs("a pointer as its address", type));
const integer = ({ type }: Node, what: string) =>
  type.kind === Kind.Int ? undefined : needs(`an integer ${what}`, type);
const vector = ({ type }: Node) => (type.kind === Kind.Vector ? undefined : needs("a vector", type));
const storable = (type: Type) => (isSized(type) ? undefined : needs("a type with a size", type));
const integers = (type: Type) => (isInt(type) ? undefined : needs("integers", type));
const floats = (type: Type) => (isFloat(type) ? undefined : needs("floats", type));

function allOfType(args: readonly Node[], type: Type, from = 0): Fault {
  for (let i = from; i < args.length; i++) {
    if (args[i].type !== type) return needs(`operands of type '${type}'`, args[i].type);
  }
  return undefined;
}

function signature(node: Node, result: Type, params: readonly Type[], first = 0): Fault {
  const count = node.args.length - first;
  if (count !== params.length) {
    return `takes ${params.length} argument${params.length === 1 ? "" : "s"}, but this call has ${count}`;
  }
  for (let i = 0; i < count; i++) {
    const { type } = node.args[first + i];
    if (type !== params[i]) return needs(`'${params[i]}' as its argument ${i + 1}`, type);
  }
  return node.type === result ? undefined : `returns '${result}', but this call expects '${node.type}'`;
}

// Arithmetic.

const onIntegers: Rule = ({ type, args }) => integers(type) ?? allOfType(args, type);
const onFloats: Rule = ({ type, args }) => floats(type) ?? allOfType(args, type);

rule(opsOfTyping(Typing.Integers), onIntegers);
rule([Op.BSwap], (node) => {
  return (
    onIntegers(node) ?? (node.type.scalar.bits % 16 === 0 ? undefined : needs("an even number of bytes", node.type))
  );
});
rule(opsOfTyping(Typing.Overflow), (node) => {
  const { type } = node.args[0];
  return integers(type) ?? allOfType(node.args, type) ?? gives(node, structType([type, type.withScalar(i1)]));
});
rule(opsOfTyping(Typing.ThreeWay), ({ type, args }) => {
  const fits = isInt(type) && type.scalar.bits > 1 && lanesOf(type) === lanesOf(args[0].type);
  return integers(args[0].type) ?? allOfType(args, args[0].type) ?? (fits ? undefined : `can't give '${type}'`);
});
rule([...opsOfTyping(Typing.Floats), Op.ArithmeticFence], onFloats);
rule([Op.IsFPClass], (node) => {
  const { type } = node.args[0];
  return floats(type) ?? gives(node, type.withScalar(i1)) ?? (node.imm >>> 10 ? "needs a mask of ten bits" : undefined);
});
rule(opsOfTyping(Typing.Approximation), (node) => signature(node, f32, [f32]));

// Conversions.

function cast(ops: Op[], what: string, holds: (from: Type, to: Type) => boolean): void {
  rule(ops, ({ type: to, args: [{ type: from }] }) => {
    if (lanesOf(from) !== lanesOf(to)) return `can't turn '${from}' into '${to}': it keeps the number of lanes`;
    return holds(from, to) ? undefined : `can't turn '${from}' into '${to}': it makes ${what}`;
  });
}

cast([Op.Trunc], "an integer narrower", (from, to) => isInt(from) && isInt(to) && to.bits < from.bits);
cast([Op.ZExt, Op.SExt], "an integer wider", (from, to) => isInt(from) && isInt(to) && to.bits > from.bits);
cast([Op.FPTrunc], "a float narrower", (from, to) => isFloat(from) && isFloat(to) && to.bits < from.bits);
cast([Op.FPExt], "a float wider", (from, to) => isFloat(from) && isFloat(to) && to.bits > from.bits);
cast(
  [Op.FPToSI, Op.FPToUI, Op.FPToSISat, Op.FPToUISat],
  "an integer of a float",
  (from, to) => isFloat(from) && isInt(to),
);
cast([Op.SIToFP, Op.UIToFP], "a float of an integer", (from, to) => isInt(from) && isFloat(to));
cast([Op.PtrToInt], "an integer of a pointer", (from, to) => isPointer(from) && isInt(to));
cast([Op.IntToPtr], "a pointer of an integer", (from, to) => isInt(from) && isPointer(to));
cast([Op.AddrSpaceCast], "a pointer into another space", (from, to) => isPointer(from) && isPointer(to) && from !== to);
rule([Op.BitCast], ({ type: to, args: [{ type: from }] }) => {
  const samePointers = isPointer(from) && from.scalar === to.scalar && (from.length || 1) === (to.length || 1);
  if (samePointers || (from.bits === to.bits && to.bits > 0)) return undefined;
  const advice = isPointer(from) && isPointer(to) ? "use 'addrspacecast'" : "use 'ptrtoint' or 'inttoptr'";
  const why = isPointer(from) || isPointer(to) ? advice : "it needs scalars or vectors of one size";
  return `can't turn '${from}' into '${to}': ${why}`;
});
rule([Op.Freeze], ({ type, args }) => allOfType(args, type));

// Choices.

function comparison(node: Node): Fault {
  const { type } = node.args[0];
  return allOfType(node.args, type) ?? gives(node, type.withScalar(i1));
}

rule([Op.ICmp], (node) => {
  const { type } = node.args[0];
  return isInt(type) || isPointer(type) ? comparison(node) : needs("integers or pointers", type);
});
rule([Op.FCmp], (node) => floats(node.args[0].type) ?? comparison(node));
rule([Op.Select], ({ type, args }) => {
  const condition = args[0].type;
  return condition === i1 || condition === type.withScalar(i1)
    ? allOfType(args, type, 1)
    : needs(`a condition of type '${type.withScalar(i1)}'`, condition);
});
rule([Op.Phi], ({ type, args }) => allOfType(args, type));

// Vectors and aggregates.

rule([Op.ExtractElement], (node) => {
  const [from, index] = node.args;
  return vector(from) ?? integer(index, "index") ?? gives(node, from.type.element);
});
rule([Op.InsertElement], (node) => {
  const [into, lane, index] = node.args;
  const { element } = into.type;
  const misfit = lane.type === element ? undefined : needs(`a lane of type '${element}'`, lane.type);
  return vector(into) ?? misfit ?? integer(index, "index") ?? gives(node, into.type);
});
rule([Op.ShuffleVector], (node) => {
  const { type } = node.args[0];
  const mask = node.aux as readonly number[];
  const fault = vector(node.args[0]) ?? allOfType(node.args, type);
  if (fault) return fault;
  if (mask.some((lane) => lane < -1 || lane >= type.length * 2))
    return `has only ${type.length * 2} lanes to pick from`;
  return node.type.scalar === type.element && lanesOf(node.type) === mask.length
    ? undefined
    : `can't give '${node.type}'`;
});
rule([Op.Reduce], (node) => {
  const { args, imm, type } = node;
  const arity = reductionArity(imm);
  if (args.length !== arity) return `takes ${arity} operands, not ${args.length}`;
  const lanes = args[arity - 1];
  const fault =
    vector(lanes) ??
    (TYPINGS[imm] === Typing.Floats ? floats : integers)(lanes.type) ??
    gives(node, lanes.type.element);
  return fault ?? (arity === 1 || args[0].type === type ? undefined : needs(`a start of type '${type}'`, args[0].type));
});

function memberAccess(node: Node): Fault {
  const [aggregate, member] = node.args;
  let { type } = aggregate;
  for (const index of node.aux as readonly number[]) {
    if (!type.isAggregate || !(index >= 0 && index < type.length)) return `finds no member ${index} in '${type}'`;
    type = type.member(index);
  }
  if (member === undefined) return gives(node, type);
  return member.type === type ? gives(node, aggregate.type) : needs(`a member of type '${type}'`, member.type);
}

rule([Op.ExtractValue], memberAccess);
rule([Op.InsertValue], memberAccess);

// Memory.

rule([Op.Alloca], (node) => {
  if (!(node.aux instanceof Type) || node.args.length > 1) return "takes a type and at most a count";
  return storable(node.aux) ?? pointer(node) ?? (node.args.length === 0 ? undefined : integer(node.args[0], "count"));
});

rule([Op.GEP], (node) => {
  const { args } = node;
  if (args.length === 0) return "needs a pointer";
  const base = args[0].type;
  if (!isPointer(base)) return needs("a pointer", base);
  let lanes = lanesOf(base);
  let type = node.aux as Type;
  if (args.length > 1 && !isSized(type)) return storable(type);
  for (let i = 1; i < args.length; i++) {
    let index = args[i];
    if (!isInt(index.type)) return needs("integer indices", index.type);
    if (index.type.kind === Kind.Vector) {
      if (lanes !== 0 && lanes !== index.type.length) return "needs vectors of one length";
      lanes = index.type.length;
      if (index.op === Op.Zero || (index.op === Op.Aggregate && index.args.every((lane) => isSame(lane, args[i])))) {
        index = memberOf(index, 0);
      }
    }
    if (i === 1) continue;
    if (type.kind === Kind.Struct) {
      if (!isSmall(index) || index.type !== i32) return `needs an i32 constant to pick a field of '${type}'`;
      if (index.imm < 0 || index.imm >= type.length) return `finds no field ${index.imm} in '${type}'`;
    } else if (type.element === type) return `has too many indices: '${type}' has no members`;
    type = type.member(index.imm);
  }
  return node.type.scalar === base.scalar && lanesOf(node.type) === lanes ? undefined : `can't give '${node.type}'`;
});

function isSame(lane: Node, { args: [first] }: Node): boolean {
  return isSmall(lane) && lane.imm === first.imm;
}

/** `refused` are the orderings that make no sense for the op. */
function atomicity(node: Node, type: Type, ...refused: Ordering[]): Fault {
  if (refused.includes(orderingOf(node.access))) return "can't have this ordering";
  const isWhole = isPointer(type) || (type.bits >= 8 && (type.bits & (type.bits - 1)) === 0);
  return isWhole ? undefined : needs("a value of 1, 2, 4, 8 or more bytes to be atomic", type);
}

const isAtomic = (node: Node) => orderingOf(node.access) !== Ordering.None;

rule([Op.Load], (node) => {
  return (
    storable(node.type) ??
    pointer(node.args[0]) ??
    (isAtomic(node) ? atomicity(node, node.type, Ordering.Release, Ordering.AcqRel) : undefined)
  );
});
rule([Op.Store], (node) => {
  const { type } = node.args[0];
  const fault = storable(type) ?? pointer(node.args[1]) ?? gives(node, voidType);
  return fault ?? (isAtomic(node) ? atomicity(node, type, Ordering.Acquire, Ordering.AcqRel) : undefined);
});
rule([Op.AtomicRMW], (node) => {
  const { imm, args } = node;
  const { type } = args[1];
  const isFloatOp = TYPINGS[ATOMIC_JOINS[imm] ?? Op.Add] === Typing.Floats;
  if (imm !== AtomicOp.Xchg && !(isFloatOp ? isFloat(type) : type.kind === Kind.Int)) {
    return needs(`${isFloatOp ? "a float" : "an integer"} for '${VARIANT_NAMES[Op.AtomicRMW]?.[imm]}'`, type);
  }
  return pointer(args[0]) ?? gives(node, type) ?? atomicity(node, type, Ordering.None, Ordering.Unordered);
});
rule([Op.CmpXchg], (node) => {
  const { args, imm } = node;
  const { type } = args[1];
  if (type.kind !== Kind.Int && type.kind !== Kind.Pointer) return needs("integers or pointers", type);
  if (![Ordering.Monotonic, Ordering.Acquire, Ordering.SeqCst].includes(imm))
    return "can't have this ordering on failure";
  const fault = pointer(args[0]) ?? allOfType(args, type, 1) ?? gives(node, structType([type, i1]));
  return fault ?? atomicity(node, type, Ordering.None, Ordering.Unordered);
});
rule([Op.Fence], ({ access }) =>
  orderingOf(access) >= Ordering.Acquire ? undefined : "must be acquire, release, acq_rel or seq_cst",
);
rule([Op.MemCpy, Op.MemMove], ({ args }) => pointer(args[0]) ?? pointer(args[1]) ?? integer(args[2], "length"));
rule([Op.MemSet], ({ args }) => {
  const misfit = args[1].type === i8 ? undefined : needs("an 'i8' to fill with", args[1].type);
  return pointer(args[0]) ?? misfit ?? integer(args[2], "length");
});

// The GPU's own, calls and terminators.

const OVERLOADS: Record<string, string> = {
  untyped: "a value",
  anyint: "integers",
  anyfloat: "floats",
  anyptr: "pointers",
};

rule(opsOfTyping(Typing.Place), (node) => gives(node, i32));
rule([Op.Barrier, Op.Trap, Op.Br, Op.Unreachable], (node) => gives(node, voidType));
rule([Op.WarpShuffle], (node) => signature(node, i32, [i32, i32, i32, i32]));
rule([Op.Vote], (node) => signature(node, node.imm === VoteMode.Ballot ? i32 : i1, [i32, i1]));
rule([Op.Intrinsic], (node) => {
  const intrinsic = node.aux as Intrinsic;
  if (intrinsic.id === UNKNOWN) return undefined;
  const { params, immediates } = intrinsic;
  const types = mapList(node.args, ({ type }) => type);
  const isCounted =
    types.length === params.length || (types.length > params.length && intrinsic.has(Property.Variadic));
  if (!isCounted) return signature(node, node.type, new Array(params.length));
  const overloads = intrinsic.overloadsIn(node.type, types);
  const misfit = intrinsic.misfit(overloads);
  if (misfit) return needs(OVERLOADS[misfit[1]], misfit[0]);
  const [result, fixed] = intrinsic.signatureFor(overloads);
  const variable = immediates.find((index) => node.args[index].op !== Op.Const);
  const fault = signature(node, result, types.length > fixed.length ? fixed.concat(types.slice(fixed.length)) : fixed);
  return fault ?? (variable === undefined ? undefined : `needs a constant as its argument ${variable + 1}`);
});
rule([Op.Unsupported, Op.Ret], () => undefined);
rule([Op.Asm], ({ aux, args, type }) => {
  const { constraints } = aux as InlineAsm;
  const operands = constraints ? constraints.split(",").filter((each) => !each.startsWith("~")) : [];
  const odd = operands.find((each) => !/^(?:=&?\*?|\*|%)?[\w{^]/.test(each));
  if (odd !== undefined) return `can't have the constraint '${odd}'`;
  // An indirect output is an address, and so an argument.
  const outputs = operands.filter((each) => /^=(?!&?\*)/.test(each)).length;
  const inputs = operands.length - outputs;
  if (inputs !== args.length) return `has constraints for ${inputs} inputs, but ${args.length} arguments`;
  const fits =
    type.kind === Kind.Struct ? outputs > 1 && outputs === type.length : outputs === (type === voidType ? 0 : 1);
  return fits ? undefined : `has constraints for ${outputs} outputs, but gives '${type}'`;
});
rule([Op.Call], (node) => {
  if (node.args.length === 0) return "needs a callee";
  const callee = node.args[0].aux;
  const info = node.aux as CallInfo;
  let misfit = attributeFault(info.result, node.type);
  for (let i = 1; i < node.args.length; i++)
    misfit ??= attributeFault(info.params[i - 1] ?? NO_ATTRIBUTES, node.args[i].type);
  misfit &&= `has a wrong attribute here: ${misfit}`;
  if ((info.fixedCount ?? 0) >= node.args.length) return `needs at least ${info.fixedCount} arguments`;
  if (!(callee instanceof Func) || info.mayBeMistyped) return pointer(node.args[0]) ?? misfit;
  const more = callee.isVariadic ? node.args.slice(1 + callee.params.length) : [];
  const params = [...callee.params, ...more].map(({ type }) => type);
  return signature(node, callee.result, params, 1) ?? misfit;
});
rule([Op.CondBr], ({ args: [{ type }] }) => (type === i1 ? undefined : needs("a condition of type 'i1'", type)));
rule([Op.Switch], ({ args }) => {
  if (args.length === 0) return "needs a value";
  const seen = new Set<unknown>();
  const fault = integer(args[0], "to choose by") ?? allOfType(args, args[0].type);
  for (let i = 1; fault === undefined && i < args.length; i++) {
    if (args[i].op !== Op.Const) return "needs plain integers as its cases";
    const value = args[i].aux ?? args[i].imm;
    if (seen.has(value)) return `has the case ${value} twice`;
    seen.add(value);
  }
  return fault;
});
