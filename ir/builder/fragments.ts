// Matrices that a warp's lanes hold together, and their product on the tensor cores.
//
// They are written as NVVM's `wmma` intrinsics of 16 by 16 by 16. Those don't say which lane holds which element, and
// nothing here shows a register, so a target may lay the matrices out as its own instructions need.

import { constant, undef } from "../core/constants.js";
import { bundledIntrinsic, type Intrinsic } from "../core/intrinsics.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { bf16, f16, f32, type Type as IrType, i32, Kind, ptr, vectorType } from "../core/types.js";
import type { Body } from "./body.js";
import type { Type } from "./types.js";
import type { Operand, Value } from "./values.js";

declare const kind: unique symbol;

type Role = "a" | "b" | "accumulator";
type FactorLane = "f16" | "bf16";

/** A 16 by 16 matrix that is a variable of the whole warp. All 32 lanes must make each call, with the same arguments. */
export interface Fragment<R extends Role = Role, Lane extends string = string> {
  readonly [kind]: [R, Type<Lane>];
  fill(value: Operand<Lane>): void;
  /** `stride` is the distance in elements from one row to the next, or for the layout `col`, one column. */
  load(pointer: Value<"ptr">, stride: Operand<"i32">): void;
}

export interface Accumulator extends Fragment<"accumulator", "f32"> {
  /** Adds the product of `a` and `b`. */
  multiplyAccumulate<L extends string>(a: Fragment<"a", L>, b: Fragment<"b", NoInfer<L>>): void;
  /** Replaces each element by what `build` makes of it, and of those in the same place of the others. */
  map(build: (...elements: Value<"f32">[]) => Operand<"f32">, ...others: Accumulator[]): void;
  store(pointer: Value<"ptr">, stride: Operand<"i32">): void;
}

interface FragmentOptions {
  /** How the matrix lies in memory: row after row, which is the default, or column after column. */
  readonly layout?: "row" | "col";
}

export interface Fragments {
  /** It starts as zeros. */
  fragment<R extends "a" | "b", L extends FactorLane>(
    role: R,
    element: Type<L>,
    options?: FragmentOptions,
  ): Fragment<R, L>;
  fragment(role: "accumulator", element: Type<"f32">, options?: FragmentOptions): Accumulator;
}

const SIZE = 16;
/** Rows must start on such a boundary. */
const ROW_ALIGNMENT = 16;
const LAYOUTS = { row: "row", col: "col" };
const ROLES = {
  a: { letter: "a", elements: [f16, bf16] },
  b: { letter: "b", elements: [f16, bf16] },
  accumulator: { letter: "c", elements: [f32] },
};

interface State {
  readonly role: Role;
  readonly element: IrType;
  readonly layout: string;
  registers(): Node[];
}

const wmma = (...words: string[]) => bundledIntrinsic(["llvm.nvvm.wmma.m16n16k16", ...words].join(".")) as Intrinsic;

export function fragments(body: Body): Fragments {
  const states = new Map<unknown, State>();

  const call = (intrinsic: Intrinsic, args: Node[]) =>
    body.emit(Op.Intrinsic, intrinsic.signatureFor([args[0].type])[0], args, { imm: intrinsic.id, aux: intrinsic });

  function stateOf(given: unknown, role: Role): State {
    const state = states.get(given) ?? body.needs("a fragment of this function", given);
    return state.role === role ? state : body.fail(`needs a fragment with the role '${role}', not '${state.role}'`);
  }

  function pointerOf(given: unknown): Node {
    const node = body.value(given);
    return node.type.kind === Kind.Pointer ? node : body.needs("a pointer", given);
  }

  function strideOf(element: IrType, given: unknown): Node {
    const node = body.operand(i32, given);
    const unit = ROW_ALIGNMENT / (element.bits / 8);
    if (node.op === Op.Const && (node.imm < SIZE || node.imm % unit !== 0))
      body.needs(`a stride of at least ${SIZE} that is a multiple of ${unit}`, node.imm);
    return node;
  }

  /** A register with the value in every element. */
  function splat(register: IrType, value: Node): Node {
    if (register === value.type) return value;
    const type = vectorType(value.type, 2);
    const pair = [0, 1].reduce(
      (so, lane) => body.emit(Op.InsertElement, type, [so, value, constant(i32, lane)]),
      undef(type),
    );
    return register === type ? pair : body.emit(Op.BitCast, register, [pair]);
  }

  function fragment(role: Role, elementType: unknown, options?: FragmentOptions) {
    const { letter, elements } = body.choice(role, ROLES, "role");
    const element = body.type(elementType);
    if (!elements.includes(element))
      body.needs(`${elements.map((each) => `'${each}'`).join(" or ")} for the role '${role}'`, element);
    const layout = body.choice(body.options(options, "layout").layout ?? "row", LAYOUTS, "layout");
    const loading = wmma("load", letter, layout, "stride", element.format.name);
    const { fields } = loading.signatureFor([ptr])[0];
    const variables = fields.map((type) => body.addVariable(type, ""));
    const placed = { owner: body, block: body.block, description: "a fragment" };

    function registers(): Node[] {
      body.checkUse(placed);
      return variables.map((variable) => variable.read(body.block));
    }

    function set(values: readonly Node[]): void {
      body.checkUse(placed);
      for (const [index, variable] of variables.entries()) variable.write(body.block, values[index]);
    }

    const setFrom = (result: Node) =>
      set(fields.map((type, i) => body.emit(Op.ExtractValue, type, [result], { aux: [i] })));
    const fill = (value: unknown) => set(new Array(fields.length).fill(splat(fields[0], body.operand(element, value))));

    const common = {
      fill,
      load: (pointer: unknown, stride: unknown) =>
        setFrom(call(loading, [pointerOf(pointer), strideOf(element, stride)])),
    };
    const accumulating: Omit<Accumulator, keyof Fragment> = {
      multiplyAccumulate(left, right) {
        const [a, b] = [stateOf(left, "a"), stateOf(right, "b")];
        if (a.element !== b.element) body.fail(`can't multiply '${a.element}' by '${b.element}'`);
        const product = wmma("mma", a.layout, b.layout, a.element === f16 ? "f32.f32" : "bf16");
        setFrom(call(product, [...a.registers(), ...b.registers(), ...registers()]));
      },
      map(build, ...others) {
        const all = [registers(), ...others.map((other) => stateOf(other, "accumulator").registers())];
        const at = (index: number) => all.map((each) => body.result<"f32">(each[index]));
        set(fields.map((_, index) => body.operand(f32, body.run(build, ...at(index)))));
      },
      store(pointer, stride) {
        call(wmma("store.d", layout, "stride.f32"), [pointerOf(pointer), ...registers(), strideOf(element, stride)]);
      },
    };
    const methods: Record<string, (...args: never[]) => void> = {
      ...common,
      ...(role === "accumulator" && accumulating),
    };
    const made = Object.fromEntries(Object.entries(methods).map(([name, work]) => [name, body.method(name, work)]));
    states.set(made, { role, element, layout, registers });
    fill(0);
    return made;
  }

  return { fragment } as unknown as Fragments;
}
