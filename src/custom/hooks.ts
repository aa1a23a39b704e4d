// The hooks that users write. They see a small, stable view of a node, and never the IR's own.

import { spaceOf } from "../../ir/core/access.js";
import { constant, signedValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { typeName, typeNamed } from "../../ir/core/type-names.js";
import { i32, i64 } from "../../ir/core/types.js";
import { fail } from "../../ir/support/diagnostics.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import { operatorName } from "../rules/operators.js";
import type { Hooks } from "../select/hooks.js";
import { callUser } from "./user-code.js";

/** A value of legal IR. */
export interface PatternNode {
  /** As an SDNode's opcode: `add`, `icmp slt`, `const`. */
  readonly operation: string;
  /** As patterns name it: `i32`, `f64`, `void`. */
  readonly type: string;
  readonly operands: readonly PatternNode[];
  readonly uses: number;
  /** A constant's bits, as a signed integer; for an alloca on a machine of one's own, its offset in the frame. */
  readonly value: bigint | undefined;
  /** The address space of a load, a store or an atomic. */
  readonly space: number | undefined;
}

export type TargetHooks = Partial<Hooks<never, PatternNode>>;

class View implements PatternNode {
  readonly #node: Node;

  constructor(node: Node) {
    this.#node = node;
  }

  static nodeOf(view: View): Node {
    return view.#node;
  }

  get operation(): string {
    return operatorName(this.#node);
  }

  get type(): string {
    return typeName(this.#node.type);
  }

  get operands(): PatternNode[] {
    return this.#node.args.map((arg) => new View(arg));
  }

  get uses(): number {
    return this.#node.uses;
  }

  get value(): bigint | undefined {
    const { op, imm } = this.#node;
    return op === Op.Const ? signedValue(this.#node) : op === Op.Alloca ? BigInt(imm) : undefined;
  }

  get space(): number | undefined {
    const { op, access } = this.#node;
    return hasTrait(op, Trait.Access) ? spaceOf(access) : undefined;
  }
}

function integerFrom(hook: string, value: unknown): bigint {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return BigInt(value as bigint | number);
  return fail(`the hook ${hook} gave ${String(value)}, where an integer is wanted`);
}

/** A user's hook hides one of the base's that has its name. `printsAsGiven` is as in Parts. */
export function withUserHooks<S>(base: Hooks<S>, user: TargetHooks = {}, printsAsGiven = false): Hooks<S> {
  checkOptionNames("hooks", user, Object.keys(base));
  const adapt = <R, To>(
    own: Readonly<Record<string, (...args: never[]) => R>> | undefined,
    wrap: (hook: (...args: (View | number)[]) => R, name: string) => To,
  ) =>
    Object.fromEntries(
      Object.entries(own ?? {}).map(([name, hook]) => {
        if (typeof hook !== "function") fail(`the hook ${name} must be a function`);
        return [name, wrap((...args) => callUser(`the hook ${name}`, () => hook(...(args as never[]))), name)];
      }),
    );
  const features = adapt(user.features, (hook) => (argument: number) => Boolean(hook(argument)));
  const nodeTests = adapt(
    user.nodeTests,
    (hook) => (node: Node, argument: number) => Boolean(hook(new View(node), argument)),
  );
  const transforms = adapt(user.transforms, (hook, name) => (node: Node, argument: number, _: S, type?: string) => {
    const value = integerFrom(name, hook(new View(node), argument));
    const types = type ? [typeNamed(type)] : [node.op === Op.Const ? node.type : i32, i64];
    const fitting = types.find(
      ({ bits }) => value === BigInt.asIntN(bits, value) || value === BigInt.asUintN(bits, value),
    );
    if (!fitting) fail(`the hook ${name} gave ${value}, which does not fit ${type ?? "i64"}`);
    return constant(printsAsGiven ? i64 : fitting, value);
  });
  const complexPatterns = adapt(user.complexPatterns, (hook, name) => (node: Node, argument: number) => {
    const parts = hook(new View(node), argument) || undefined;
    if (parts && !Array.isArray(parts)) fail(`the hook ${name} must give an array, or undefined`);
    return parts?.map((part) =>
      part instanceof View ? View.nodeOf(part) : typeof part === "string" ? part : integerFrom(name, part),
    );
  });
  return {
    features: { ...base.features, ...features },
    nodeTests: { ...base.nodeTests, ...nodeTests },
    transforms: { ...base.transforms, ...transforms },
    complexPatterns: { ...base.complexPatterns, ...complexPatterns },
  };
}
