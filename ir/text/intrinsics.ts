// How a call of an `llvm.*` name is read: as the op that it spells, as nothing if it is a hint, or as an Op.Intrinsic.
// A recipe needn't check types, since the verifier checks the node that it makes.

import { makeAccess } from "../core/access.js";
import { isSmall } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import { bundledIntrinsic, findBySuffixedName, type Intrinsic, UNKNOWN, unknownIntrinsic } from "../core/intrinsics.js";
import type { Node, ParamAttributes } from "../core/module.js";
import { OP_NAMES, Op } from "../core/ops.js";
import { i1, Kind, type Type, voidType } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";
import { MASKED_ACCESSES } from "../passes/masked-accesses.js";
import { Suffix, TWINS } from "./twins.js";

interface Call {
  readonly type: Type;
  readonly args: Node[];
  readonly params: readonly ParamAttributes[];
  readonly flags: number;
  /** The message goes after the intrinsic's name. */
  fail(message: string): never;
}

export interface Recipe {
  /** How many types its name may end in. */
  readonly overloads: number;
  /** How many arguments it takes. */
  readonly least: number;
  readonly most: number;
  /** Without it the call is a hint or a marker, which changes nothing that a program computes. */
  readonly read?: (emit: Emitter, call: Call) => Node;
  readonly isUnknown?: boolean;
}

/** These may take metadata, so no record could give their signatures. */
const HINTS =
  /^llvm\.(?:dbg|invariant|experimental\.(?:noalias|convergence)|assume|donothing|sideeffect|prefetch|var\.annotation|fake\.use|pseudoprobe)(?:\.|$)/;

const recipes = new Map<string, Recipe>();

export function findRecipe(name: string): Recipe {
  if (HINTS.test(name)) return { overloads: 0, least: 0, most: 0 };
  const found = findBySuffixedName<Recipe | Intrinsic>(name, (stem) => recipes.get(stem) ?? bundledIntrinsic(stem));
  return found && "least" in found ? found : asNode(found ?? unknownIntrinsic(name));
}

function asNode(intrinsic: Intrinsic): Recipe {
  const read: Recipe["read"] = (emit, { type, args, flags }) => emit.call(intrinsic, type, args, flags);
  return { overloads: intrinsic.overloads, least: 0, most: Infinity, read, isUnknown: intrinsic.id === UNKNOWN };
}

function define(name: string, overloads: number, [least, most = least]: number[], read: Recipe["read"]): void {
  recipes.set(`llvm.${name}`, { overloads, least, most, read });
}

function immediate(call: Call, index: number): number {
  if (!isSmall(call.args[index])) call.fail(`needs a constant as its argument ${index + 1}`);
  return call.args[index].imm;
}

for (const { name, op, arity, imm, suffix } of TWINS) {
  const overloads = suffix === Suffix.None ? 0 : suffix === Suffix.ResultAndArgument ? 2 : 1;
  const read: Recipe["read"] = (emit, { type, args, flags }) => emit.make(op, type, args, imm, flags);
  define(name, overloads, [arity], read);
  if (op === Op.Reduce)
    define(`experimental.${arity === 2 ? name.replace("reduce", "reduce.v2") : name}`, 2, [arity], read);
}
// The second argument says where the result is poison, and ours never is.
for (const op of [Op.Abs, Op.Ctlz, Op.Cttz])
  define(OP_NAMES[op], 1, [1, 2], (emit, { type, args }) => emit.make(op, type, [args[0]]));
define("is.fpclass", 1, [2], (emit, call) => emit.make(Op.IsFPClass, call.type, [call.args[0]], immediate(call, 1)));

// Before LLVM 22, the size came first.
for (const name of ["lifetime.start", "lifetime.end"]) {
  const marker = () => bundledIntrinsic(`llvm.${name}`) as Intrinsic;
  define(name, 1, [1, 2], (emit, { type, args }) => emit.call(marker(), type, args.slice(-1), 0));
}

for (const op of [Op.MemCpy, Op.MemMove, Op.MemSet]) {
  for (const name of [OP_NAMES[op], `${OP_NAMES[op]}.inline`]) {
    define(name, op === Op.MemSet ? 2 : 3, [4, 5], (emit, call) => {
      const { args, params } = call;
      // Before LLVM 7, the alignment was an argument.
      const stated = args.length === 5 ? immediate(call, 3) || 1 : 1;
      if (stated < 0 || (stated & (stated - 1)) !== 0) call.fail("needs an alignment that is a power of two");
      const sourceAlign = op === Op.MemSet ? 0 : Math.min(params[1].align ?? stated, 2 ** 30);
      const flags = immediate(call, args.length - 1) ? Flag.Volatile : 0;
      const node = emit.make(op, voidType, args.slice(0, 3), sourceAlign, flags);
      node.access = makeAccess(params[0].align ?? stated);
      return node;
    });
  }
}

for (const [name, { loads, lanes }] of MASKED_ACCESSES) {
  define(name.slice("llvm.".length), 2, lanes === "packed" ? [3] : [3, 4], (emit, call) => {
    const place = loads ? 0 : 1;
    // Before LLVM 22, the alignment followed the address.
    const isOld = call.args.length === 4;
    const args = isOld ? call.args.toSpliced(place + 1, 1) : call.args;
    const [address, mask, { type }] = loads ? args : [args[1], args[2], args[0]];
    const align = (isOld ? immediate(call, place + 1) : call.params[place]?.align) || 1;
    if (align < 0 || (align & (align - 1)) !== 0) call.fail("needs an alignment that is a power of two");
    if (type.kind !== Kind.Vector || type.element.bits % 8 !== 0)
      call.fail(`needs a vector of whole bytes, not '${type}'`);
    if (mask.type !== type.withScalar(i1)) call.fail(`needs a mask of type '${type.withScalar(i1)}'`);
    if (address.type.scalar.kind !== Kind.Pointer || address.type.length !== (lanes === "scattered" ? type.length : 0))
      call.fail(lanes === "scattered" ? "needs a pointer for each lane" : "needs one pointer");
    const node = emit.call(bundledIntrinsic(name) as Intrinsic, loads ? type : voidType, args);
    node.access = makeAccess(align);
    return node;
  });
}
