// Arrays, addresses, loads, stores and atomics.

import { makeAccess, Ordering, Scope } from "../core/access.js";
import { constant, isSmall, undef } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import {
  arrayType,
  type Type as IrType,
  i1,
  i8,
  i32,
  i64,
  Kind,
  ptr,
  Space,
  structType,
  voidType,
} from "../core/types.js";
import { VARIANT_NAMES } from "../core/variants.js";
import { type Body, type Details, isPlain } from "./body.js";
import { numbered } from "./call.js";
import { genericAddress } from "./globals.js";
import { type IntegerLane, MAX_ARRAY_LENGTH, type Type } from "./types.js";
import { Handle, type Operand, type Value } from "./values.js";

type Pointer = Value<"ptr">;
type Index = Operand<IntegerLane>;

interface Aligned {
  /** In bytes. */
  readonly align?: number;
}

interface Synchronized {
  readonly ordering?: "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst";
  /** The threads that the ordering concerns; the device's by default. */
  readonly scope?: "block" | "device" | "system";
}

interface AccessOptions extends Aligned, Synchronized {
  readonly volatile?: boolean;
}

type AtomicOperation =
  | ("xchg" | "add" | "sub" | "and" | "nand" | "or" | "xor" | "max" | "min" | "umax" | "umin")
  | ("fadd" | "fsub" | "fmax" | "fmin" | "fmaximum" | "fminimum")
  | ("uinc_wrap" | "udec_wrap" | "usub_cond" | "usub_sat");

export interface Memory {
  /** An array that each thread has to itself until the function returns. */
  local(element: Type, length: number, options?: Aligned): Pointer;
  /** An array that the threads of a block share. A dynamic one gets its size from the launch. */
  shared(element: Type, length: number | "dynamic", options?: Aligned): Pointer;
  /** The address `index` elements on. Further indices, or the names of fields, pick members of that element. */
  gep(element: Type, pointer: Pointer, index: Index | readonly (Index | string)[], ...flags: "inbounds"[]): Pointer;
  load<L extends string>(type: Type<L>, pointer: Pointer, options?: AccessOptions): Value<L>;
  store(value: Value, pointer: Pointer, options?: AccessOptions): void;
  /** Gives the old value. */
  atomicrmw<L extends string>(
    operation: AtomicOperation,
    pointer: Pointer,
    value: Value<L>,
    options?: AccessOptions,
  ): Value<L>;
  cmpxchg<L extends IntegerLane | "ptr">(
    pointer: Pointer,
    expected: Operand<L>,
    replacement: Operand<NoInfer<L>>,
    options?: AccessOptions,
  ): [old: Value<L>, replaced: Value<"i1">];
  fence(options?: Synchronized): void;
  memcpy(to: Pointer, from: Pointer, bytes: Index, options?: Aligned): void;
  memmove(to: Pointer, from: Pointer, bytes: Index, options?: Aligned): void;
  memset(to: Pointer, byte: Operand<"i8">, bytes: Index, options?: Aligned): void;
}

const ORDERINGS = {
  monotonic: Ordering.Monotonic,
  acquire: Ordering.Acquire,
  release: Ordering.Release,
  acq_rel: Ordering.AcqRel,
  seq_cst: Ordering.SeqCst,
};
const SCOPES = { block: Scope.Block, device: Scope.Device, system: Scope.System };
const ATOMIC_OPERATIONS = numbered(VARIANT_NAMES[Op.AtomicRMW]);

/** A failed exchange only reads. */
const ON_FAILURE: Partial<Record<Ordering, Ordering>> = {
  [Ordering.Release]: Ordering.Monotonic,
  [Ordering.AcqRel]: Ordering.Acquire,
};

/** Enough for every type, since all dynamic arrays start at one address. */
const DYNAMIC_ALIGNMENT = 16;

export function memory(body: Body): Memory {
  const { layout, globals } = body;
  const alignmentIn = (options: Aligned | undefined, natural: number) =>
    body.alignment(body.options(options, "align").align, natural);

  function accessOf(type: IrType, options: AccessOptions | undefined, usual = Ordering.None) {
    const given = body.options(options, "align", "volatile", "ordering", "scope");
    const ordering = given.ordering === undefined ? usual : body.choice(given.ordering, ORDERINGS, "ordering");
    const isAtomic = ordering !== Ordering.None;
    if (given.scope !== undefined && !isAtomic) body.fail("can have a scope only with an ordering");
    const scope = isAtomic ? body.choice(given.scope ?? "device", SCOPES, "scope") : Scope.System;
    const access = makeAccess(body.alignment(given.align, layout.alignOf(type)), ordering, scope);
    return { access, flags: given.volatile ? Flag.Volatile : 0, ordering };
  }

  /** LLVM wants an i32 to pick a field, and any other plain index may be large. */
  function indicesInto(element: IrType, given: readonly unknown[]): Node[] {
    let type = arrayType(element, 0);
    return given.map((each) => {
      const isField = type.kind === Kind.Struct;
      const index = body.valueOr(isField ? i32 : i64, isField ? body.field(type, each) : each);
      if (isField && !isSmall(index)) body.fail(`needs a constant to pick a field of '${type}'`);
      type = type.member(index.imm) ?? body.fail(`finds no field ${index.imm} in '${type}'`);
      return isField ? constant(i32, index.imm) : index;
    });
  }

  function bulk(op: Op, to: Pointer, from: Node, bytes: Index, options: Aligned | undefined): void {
    const align = alignmentIn(options, 1);
    const details: Details = { access: makeAccess(align), imm: op === Op.MemSet ? 0 : align };
    if (isPlain(bytes)) body.count(Number(bytes), "a length", 0, Number.MAX_SAFE_INTEGER);
    body.emit(op, voidType, [body.value(to), from, body.valueOr(i64, bytes)], details);
  }

  return {
    local(element, length, options) {
      const type = body.type(element);
      const access = makeAccess(alignmentIn(options, layout.alignOf(type)));
      const aux = arrayType(type, body.count(length, "a length", 0, MAX_ARRAY_LENGTH));
      return new Handle(body.emitInEntry(Op.Alloca, ptr, { access, aux }), body);
    },

    shared(element, length, options) {
      const isDynamic = length === "dynamic";
      const count = isDynamic ? 0 : body.count(length, '"dynamic", or a length', 1, MAX_ARRAY_LENGTH);
      const type = arrayType(body.type(element), count);
      const align = alignmentIn(options, Math.max(layout.alignOf(type), isDynamic ? DYNAMIC_ALIGNMENT : 1));
      const variable = globals.addUnnamed("shared", type, Space.Shared);
      variable.align = align;
      variable.at = body.position();
      if (isDynamic) variable.linkage = "external";
      else variable.initializer = undef(type);
      return new Handle(genericAddress(variable), globals, undefined, (name) => globals.wish(variable, name));
    },

    gep(element, pointer, index, ...flags) {
      const aux = body.type(element);
      const base = body.value(pointer);
      const args = [base, ...indicesInto(aux, [index].flat())];
      const type = args.find((arg) => arg.type.kind === Kind.Vector)?.type.withScalar(base.type.scalar) ?? base.type;
      for (const flag of flags) body.choice(flag, { inbounds: true }, "flag");
      return body.make(Op.GEP, type, args, { aux, flags: flags.length > 0 ? Flag.InBounds : 0 });
    },

    load(type, pointer, options) {
      const loaded = body.type(type);
      return body.make(Op.Load, loaded, [body.value(pointer)], accessOf(loaded, options));
    },

    store(value, pointer, options) {
      const stored = body.value(value);
      body.emit(Op.Store, voidType, [stored, body.value(pointer)], accessOf(stored.type, options));
    },

    atomicrmw(operation, pointer, value, options) {
      const imm = body.choice(operation, ATOMIC_OPERATIONS, "operation");
      const args = [body.value(pointer), body.value(value)];
      const { type } = args[1];
      return body.make(Op.AtomicRMW, type, args, { ...accessOf(type, options, Ordering.Monotonic), imm });
    },

    cmpxchg(pointer, expected, replacement, options) {
      const args = [body.value(pointer), ...body.alike([expected, replacement])];
      const { type } = args[1];
      const details = accessOf(type, options, Ordering.Monotonic);
      const imm = ON_FAILURE[details.ordering] ?? details.ordering;
      const pair = body.emit(Op.CmpXchg, structType([type, i1]), args, { ...details, imm });
      return [
        body.make(Op.ExtractValue, type, [pair], { aux: [0] }),
        body.make(Op.ExtractValue, i1, [pair], { aux: [1] }),
      ];
    },

    fence(options) {
      body.emit(Op.Fence, voidType, [], accessOf(i8, body.options(options, "ordering", "scope"), Ordering.SeqCst));
    },

    memcpy: (to, from, bytes, options) => bulk(Op.MemCpy, to, body.value(from), bytes, options),
    memmove: (to, from, bytes, options) => bulk(Op.MemMove, to, body.value(from), bytes, options),
    memset: (to, byte, bytes, options) => bulk(Op.MemSet, to, body.operand(i8, byte), bytes, options),
  };
}
