// The hooks that users write. They see a small, stable view of a node, and never the IR's own.

import { spaceOf } from "../../ir/access.js";
import { constant, signedValue } from "../../ir/constants.js";
import { fail } from "../../ir/diagnostics.js";
import type { Node } from "../../ir/module.js";
import { hasTrait, Op, Trait } from "../../ir/ops.js";
import { checkOptionNames } from "../../ir/option-names.js";
import { typeName, typeNamed } from "../../ir/type-names.js";
import { i32, i64 } from "../../ir/types.js";
import { operatorName } from "../rules/operators.js";
import type { ComplexHook, Hooks } from "../select/hooks.js";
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

/** Each is named by records, as `"name"` or `"name(3)"`, and gets that number, or 0, as its last argument. */
export interface TargetHooks {
  /** For a Predicate. */
  readonly features?: Readonly<Record<string, (argument: number) => boolean>>;
  /** For a PatFrag or a leaf. */
  readonly nodeTests?: Readonly<Record<string, (node: PatternNode, argument: number) => boolean>>;
  /** For an SDNodeXForm: the immediate to emit. */
  readonly transforms?: Readonly<Record<string, (node: PatternNode, argument: number) => bigint | number>>;
  /** For a ComplexPattern: values for registers, immediates, and names of fixed registers; or undefined if it doesn't fit. */
  readonly complexPatterns?: Readonly<
    Record<
      string,
      (node: PatternNode, argument: number) => readonly (PatternNode | bigint | number | string)[] | undefined
    >
  >;
}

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
  const adapt = <A extends unknown[], R, To>(
    own: Readonly<Record<string, (...args: A) => R>> | undefined,
    wrap: (hook: (...args: A) => R, name: string) => To,
  ) =>
    Object.fromEntries(
      Object.entries(own ?? {}).map(([name, hook]) => {
        if (typeof hook !== "function") fail(`the hook ${name} must be a function`);
        return [name, wrap((...args) => callUser(`the hook ${name}`, () => hook(...args)), name)];
      }),
    );
  const features = adapt(user.features, (hook) => (_: S, argument: number) => Boolean(hook(argument)));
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
  const complexPatterns = adapt(user.complexPatterns, (hook, name): ComplexHook<S> => {
    const partsOf = (node: Node, argument: number) => {
      const parts = hook(new View(node), argument) || undefined;
      return !parts || Array.isArray(parts) ? parts : fail(`the hook ${name} must give an array, or undefined`);
    };
    return {
      fits: (node, argument) => partsOf(node, argument) !== undefined,
      addOperands(node, into, source, argument) {
        for (const part of partsOf(node, argument) ?? []) {
          if (part instanceof View) into.push(source.register(View.nodeOf(part)));
          else into.push(typeof part === "string" ? part : constant(i64, integerFrom(name, part)));
        }
      },
    };
  });
  return {
    features: { ...base.features, ...features },
    nodeTests: { ...base.nodeTests, ...nodeTests },
    transforms: { ...base.transforms, ...transforms },
    complexPatterns: { ...base.complexPatterns, ...complexPatterns },
  };
}
