// Operations that no rule covers, as calls of the functions that `Libcall` records name.

import { alignmentOf } from "../../ir/core/access.js";
import { isSmall } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { Func, type GlobalValue, NO_ATTRIBUTES, type Node } from "../../ir/core/module.js";
import { hasTrait, Op, opSet, Trait } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { bf16, FLOATS, f32, i32, Kind, type Type, voidType } from "../../ir/core/types.js";
import { FloatCondition } from "../../ir/core/variants.js";
import { claimOfNode } from "../legalize/claims.js";
import type { Claim, Library } from "../legalize/legality.js";
import type { Lowering } from "../legalize/lowering.js";
import { defField, failAt, stringField } from "../rules/fields.js";
import { findOperator } from "../rules/operators.js";
import type { Def, Records } from "../tablegen/records.js";

/** Up to this many accesses, a transfer stays in line. */
const MAX_INLINE = 8;
const TRANSFERS = opSet(Op.MemCpy, Op.MemMove, Op.MemSet);
const SHIFTS = opSet(Op.Shl, Op.LShr, Op.AShr);
const NEGATION = FloatCondition.True;

interface Libcall {
  readonly callee: Func;
  /** For a comparison: its condition, and how the function's result then compares with 0. */
  readonly condition: number | undefined;
  readonly test: number | undefined;
}

/** Makes the call of a draft. */
type Caller = (call: Node) => Node | undefined;

const keyOf = ({ op, type, from }: Claim) => (TRANSFERS[op] ? `${op}` : `${op} ${type.id} ${from?.id}`);

const typeOf = ({ name }: Def) => FLOATS.find(({ format }) => format.name === name) ?? typeNamed(name);

function operatorIn(def: Def, field: string) {
  const name = stringField(defField(def, field), "Opcode");
  return findOperator(name) ?? failAt(def, `the IR has no operation "${name}"`);
}

export class Libcalls implements Library {
  /** A later record hides an earlier one. */
  private readonly calls = new Map<string, Libcall[]>();
  private readonly types = new Set<Type>();
  private readonly callees = new Set<GlobalValue>();
  readonly symbols = new Set<string>();

  constructor(
    records: Records,
    private readonly word: Type,
  ) {
    for (const def of records.derivedFrom("Libcall")) {
      const { op, detail } = operatorIn(def, "Operation");
      const compares = def.isA("ComparingLibcall");
      if (compares ? op !== Op.FCmp : !hasTrait(op, Trait.Numeric) && !TRANSFERS[op])
        failAt(def, "a Libcall is for arithmetic, a conversion or a transfer, and a ComparingLibcall for an fcmp");
      const typeIn = (field: string) => (TRANSFERS[op] ? voidType : typeOf(defField(def, field)));
      const claim = { op, type: typeIn("Type"), from: hasTrait(op, Trait.Conversion) ? typeIn("From") : undefined };
      const callee = new Func(stringField(def, "Symbol"), compares ? word : claim.type);
      const call = { callee, condition: detail, test: compares ? operatorIn(def, "Test").detail : undefined };
      this.calls.set(keyOf(claim), [call, ...(this.calls.get(keyOf(claim)) ?? [])]);
      this.types.add(claim.type).add(claim.from ?? claim.type);
      this.callees.add(callee);
      this.symbols.add(callee.name);
    }
  }

  has(claim: Claim): boolean {
    return this.calls.has(keyOf(claim));
  }

  computes(float: Type): boolean {
    return this.types.has(float === bf16 ? f32 : float);
  }

  owns(global: GlobalValue): boolean {
    return this.callees.has(global);
  }

  /** The node's value, or the node itself if it has none; undefined if it is not to be a call. */
  replace(emit: Lowering, node: Node, caller: Caller): Node | undefined {
    const { op, type, args } = node;
    const { word } = this;
    const claim = TRANSFERS[op] ? { op, type } : claimOfNode(node);
    const calls = claim && this.calls.get(keyOf(claim));
    if (!calls) return this.through32(emit, node);
    const call = ({ callee }: Libcall, values: readonly Node[]) => {
      const info = { params: values.map(() => NO_ATTRIBUTES), result: NO_ATTRIBUTES };
      return caller(emit.draft(Op.Call, callee.result, [callee.address, ...values], info)) ?? node;
    };
    if (op === Op.FCmp) return compare(emit, node, calls, (each) => call(each, args));
    if (TRANSFERS[op]) {
      if (this.staysInLine(node)) return undefined;
      return call(calls[0], [
        args[0],
        op === Op.MemSet ? emit.resize(args[1], word) : args[1],
        emit.resize(args[2], word),
      ]);
    }
    if (!SHIFTS[op]) return call(calls[0], args);
    // Words that move by a constant only change places.
    if (args[1].op === Op.Const && !emit.target.isRegister(type)) return undefined;
    return call(calls[0], [args[0], emit.resize(args[1], word)]);
  }

  /** The conversions of a narrow integer that the function for an i32 serves. */
  private through32(emit: Lowering, { op, type, args: [value] }: Node): Node | undefined {
    const isNarrow = ({ kind, bits }: Type) => kind === Kind.Int && bits < 32;
    if ((op === Op.SIToFP || op === Op.UIToFP) && isNarrow(value.type) && this.has({ op, type, from: i32 }))
      return emit.cast(op, emit.resize(value, i32, op === Op.SIToFP ? Op.SExt : Op.ZExt), type);
    if ((op === Op.FPToSI || op === Op.FPToUI) && isNarrow(type) && this.has({ op, type: i32, from: value.type }))
      return emit.resize(emit.cast(op, value, i32), type);
    return undefined;
  }

  private staysInLine({ op, args: [, , length], access, imm, flags }: Node): boolean {
    if (flags & Flag.Volatile) return true;
    if (!isSmall(length) || length.imm < 0) return false;
    const unit = Math.min(alignmentOf(access), op === Op.MemSet ? Infinity : imm || 1, this.word.bits / 8);
    return Math.ceil(length.imm / unit) * (op === Op.MemSet ? 1 : 2) <= MAX_INLINE;
  }
}

function compare(emit: Lowering, node: Node, calls: readonly Libcall[], call: (libcall: Libcall) => Node) {
  const { imm, args } = node;
  const found = calls.find(({ condition }) => condition === imm || condition === (imm ^ NEGATION));
  if (found) return emit.icmp((found.test as number) ^ Number(found.condition !== imm), call(found), 0);
  const { One, Ueq, Uno, Oeq } = FloatCondition;
  if (imm !== One && imm !== Ueq) return undefined;
  const either = emit.binary(Op.Or, emit.fcmp(Uno, args[0], args[1]), emit.fcmp(Oeq, args[0], args[1]));
  return imm === Ueq ? either : emit.not(either);
}
