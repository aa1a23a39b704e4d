// Calls: of functions, of printf, of intrinsics, and of inline assembly.

import { constant } from "../core/constants.js";
import { Block, Func, NO_ATTRIBUTES, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { type Type as IrType, i1, i32, i64, voidType } from "../core/types.js";
import { type Body, isPlain } from "./body.js";
import { callIntrinsic } from "./intrinsics.js";
import { printfArguments } from "./printf.js";
import type { Type } from "./types.js";
import { Handle, type Operand, type Value } from "./values.js";

export interface Callee<Result extends string = string> {
  readonly result: Type<Result>;
  readonly address: Value<"ptr">;
}

export interface Calls {
  call<Result extends string>(callee: Callee<Result>, args: readonly Operand[]): Value<Result>;
  callIndirect<Result extends string>(
    result: Type<Result>,
    pointer: Value<"ptr">,
    args: readonly Value[],
  ): Value<Result>;
  /** As in C. A string may stand for a `%s`. */
  printf(format: string, ...args: (Operand | string)[]): void;
  /** LLVM's, a vendor's or your own, by its name. `result` is for where neither that nor the arguments tell the type. */
  intrinsic<Result extends string = string>(
    name: string,
    args: readonly Operand[],
    result?: Type<Result>,
  ): Value<Result>;
  /** Inline assembly, with LLVM's template and constraints. Unless it is `pure`, it has side effects. */
  asm<Result extends string>(
    result: Type<Result>,
    template: string,
    constraints: string,
    args: readonly Value[],
    options?: { readonly pure?: boolean },
  ): Value<Result>;
  /** Stops the kernel with a fault. Control goes no further. */
  trap(): void;
  /** Stops the kernel unless the condition holds, with the message and the place in the source. */
  assert(condition: Operand<"i1">, message?: string): void;
}

export function calls(body: Body): Calls {
  const values = (given: readonly unknown[]) => Array.from(body.list(given, "arguments"), (each) => body.value(each));

  /** The check of the node tells of a wrong count or type. */
  function fitted(given: readonly unknown[], params: readonly IrType[]): Node[] {
    return Array.from(body.list(given, "arguments"), (each, index) =>
      index >= params.length && isPlain(each) ? body.valueOr(i32, 0) : body.valueOr(params[index], each),
    );
  }

  function call(result: IrType, callee: Node, args: Node[]): Node {
    if (callee.aux instanceof Func && callee.aux.isKernel) body.fail(`can't call the kernel '${callee.aux.name}'`);
    const aux = { params: args.map(() => NO_ATTRIBUTES), result: NO_ATTRIBUTES };
    return body.emit(Op.Call, result, [callee, ...args], { aux });
  }

  function trap(): void {
    body.emit(Op.Trap, voidType, []);
    body.terminate(Op.Unreachable, []);
  }

  return {
    call(callee, args) {
      const fn = callee?.address instanceof Handle ? callee.address.node.aux : undefined;
      if (!(fn instanceof Func)) return body.needs("a function of the module", callee);
      const params = fn.params.map(({ type }) => type);
      return body.result(call(fn.result, body.value(callee.address), fitted(args, params)));
    },

    callIndirect: (result, pointer, args) =>
      body.result(call(body.resultType(result), body.value(pointer), values(args))),

    printf(format, ...args) {
      const passed = printfArguments(body, format, args);
      call(i32, body.globals.printf.address, passed);
    },

    intrinsic: (name, args, result) => body.result(callIntrinsic(body, name, args, result)),

    asm(result, template, constraints, args, options) {
      const type = body.resultType(result);
      const aux = {
        template: body.text(template, "its template"),
        constraints: body.text(constraints, "its constraints"),
        sideEffects: !body.options(options, "pure").pure,
      };
      const inputs = values(args);
      const parts = constraints.split(",").filter((part) => part !== "" && !part.startsWith("~"));
      const outputs = parts.filter((part) => part.startsWith("=")).length;
      const results = type === voidType ? 0 : type.isAggregate ? type.length : 1;
      if (outputs !== results || parts.length - outputs !== inputs.length) {
        const counts = (out: number, into: number) => `${out} out and ${into} in`;
        body.fail(
          `has constraints for ${counts(outputs, parts.length - outputs)}, not ${counts(results, inputs.length)}`,
        );
      }
      return body.make(Op.Asm, type, inputs, { aux });
    },

    trap,

    assert(condition, message = "") {
      const { globals, location, fn } = body;
      const [holds, fails] = ["holds", "fails"].map((name) => new Block(-1, name));
      const [what, file, caller] = [body.text(message, "its message"), location?.file ?? "?", fn.name].map((text) =>
        globals.string(text),
      );
      body.terminate(Op.CondBr, [body.operand(i1, condition)], [holds, fails]);
      body.begin(fails);
      call(voidType, globals.assertFail.address, [
        what,
        file,
        constant(i32, location?.line ?? 0),
        caller,
        constant(i64, 1),
      ]);
      trap();
      body.begin(holds);
    },
  };
}
