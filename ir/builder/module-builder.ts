// The builder's entry: declares a module's kernels, functions and globals. What it finishes passes the verifier.

import { zero } from "../core/constants.js";
import { Func, type Module, Variable } from "../core/module.js";
import { Kind, Space } from "../core/types.js";
import type { Location } from "../support/diagnostics.js";
import { Call } from "./call.js";
import type { Callee } from "./calls.js";
import { defineBody, type FunctionBuilder } from "./function-builder.js";
import { Globals, genericAddress } from "./globals.js";
import { publicType, type Type, types } from "./types.js";
import { Handle, type Literal, literalNode, type Value } from "./values.js";

/** Names and types, in order. */
type Parameters = Readonly<Record<string, Type>>;
type Arguments<Params> = { readonly [Name in keyof Params]: Params[Name] extends Type<infer L> ? Value<L> : never };

export interface Declaration<Params extends Parameters = Parameters, Result extends string = string>
  extends Callee<Result> {
  /** Gives the function its body, once. */
  define(build: (b: FunctionBuilder, params: Arguments<Params>) => void): this;
}

interface DeclarationOptions<Params> {
  readonly location?: Location;
  /** Pointer parameters whose memory, if anything writes it, the function reaches through them alone. */
  readonly noalias?: readonly (keyof Params)[];
}

interface KernelOptions<Params> extends DeclarationOptions<Params> {
  /** The most threads that a block will have. */
  readonly maxThreads?: number;
}

interface FunctionOptions<Params> extends DeclarationOptions<Params> {
  /** Keeps it in the output, for other modules to call. */
  readonly export?: boolean;
  readonly inline?: "always" | "never";
}

interface GlobalOptions {
  readonly location?: Location;
  /** Zeros by default. */
  readonly initial?: Literal;
  /** Kernels can only read constant memory. The host can write either. */
  readonly space?: "global" | "constant";
  readonly align?: number;
}

const INLINING = { always: "alwaysinline", never: "noinline" };
const GLOBAL_SPACES = { global: Space.Global, constant: Space.Constant };
const MAX_THREADS = 1024;

export class ModuleBuilder {
  readonly #globals = new Globals();
  #isFinished = false;

  kernel<Params extends Parameters>(
    name: string,
    params: Params,
    options?: KernelOptions<NoInfer<Params>>,
  ): Declaration<Params, "void"> {
    const call = this.#call("kernel", options?.location);
    const { noalias, maxThreads } = call.options(options, "location", "noalias", "maxThreads");
    const fn = this.#newFunction(call, name, params, types.void, noalias);
    fn.isKernel = true;
    if (maxThreads !== undefined) {
      fn.attributes = new Map([["nvvm.maxntid", `${call.count(maxThreads, "maxThreads", 1, MAX_THREADS)}`]]);
    }
    return this.#declare(call, fn, true);
  }

  /** One that is never defined is another module's, or the runtime's. */
  function<Params extends Parameters, Result extends string>(
    name: string,
    params: Params,
    result: Type<Result>,
    options?: FunctionOptions<NoInfer<Params>>,
  ): Declaration<Params, Result> {
    const call = this.#call("function", options?.location);
    const { noalias, inline, export: isExported } = call.options(options, "location", "noalias", "export", "inline");
    const fn = this.#newFunction(call, name, params, result, noalias);
    if (inline !== undefined) fn.attributes = new Map([[call.choice(inline, INLINING, "inline mode"), ""]]);
    return this.#declare(call, fn, Boolean(isExported));
  }

  /** Gives the address of a variable that the host can reach by name. */
  global(name: string, type: Type, options?: GlobalOptions): Value<"ptr"> {
    const call = this.#call("global", options?.location);
    const { initial, space = "global", align } = call.options(options, "location", "initial", "space", "align");
    const globals = this.#globals;
    const held = call.type(type);
    const variable = new Variable(call.text(name, "the name"), held, call.choice(space, GLOBAL_SPACES, "space"));
    variable.initializer = initial === undefined ? zero(held) : literalNode(call, globals, held, initial);
    variable.align = call.alignment(align, 0);
    variable.externallyInitialized = true;
    variable.at = globals.module.sources.addLocation(call.location);
    globals.add(call, variable);
    return new Handle(genericAddress(variable), globals);
  }

  /** In bytes, padding included. */
  sizeOf(type: Type): number {
    return this.#globals.module.layout.sizeOf(new Call("sizeOf").type(type));
  }

  /** Nothing can be added afterwards. */
  finish(): Module {
    const { module, building } = this.#globals;
    if (building) new Call("finish").fail("can't be called while a function is being defined");
    const empty = module.functions.find((fn) => fn.isKernel && fn.blocks.length === 0);
    if (empty) module.sources.fail(`the kernel '${empty.name}' was never defined`, empty.at);
    this.#isFinished = true;
    return this.#globals.finish();
  }

  #call(name: string, location: Location | undefined): Call {
    const call = new Call(name, new Call(name).place(location));
    return this.#isFinished ? call.fail("can't add to a module that is finished") : call;
  }

  #newFunction(call: Call, name: string, params: Parameters, result: Type, noalias: readonly unknown[] = []): Func {
    const fn = new Func(call.text(name, "the name"), call.resultType(result));
    const { sources } = this.#globals.module;
    fn.at = sources.addLocation(call.location);
    if (typeof params !== "object" || params === null || Array.isArray(params)) {
      call.needs("its parameters as an object of names and types", params);
    }
    for (const [key, type] of Object.entries(params)) {
      // JavaScript puts such keys first, whatever order they were written in.
      if (/^\d*$/.test(key)) call.fail(`can't name a parameter '${key}'`);
      const param = fn.addParam(call.type(type));
      param.name = call.text(key, "a parameter's name");
      param.at = sources.addLocation(call.location);
    }
    const pointers = fn.params.filter(({ type }) => type.kind === Kind.Pointer);
    for (const key of call.list(noalias, "names for noalias")) {
      const byName = Object.fromEntries(pointers.map((param) => [param.name, param]));
      call.choice(key, byName, "pointer parameter").aux = { noalias: true };
    }
    return fn;
  }

  #declare<Params extends Parameters, Result extends string>(call: Call, fn: Func, isExported: boolean) {
    this.#globals.add(call, fn);
    const declaration: Declaration<Params, Result> = {
      result: publicType(fn.result),
      address: new Handle(fn.address, this.#globals),
      define: (build) => {
        const define = this.#call("define", call.location);
        if (fn.blocks.length > 0) define.fail(`can't give '${fn.name}' a second body`);
        defineBody(this.#globals, fn, build as (b: FunctionBuilder, params: object) => void);
        if (!isExported) fn.linkage = "internal";
        return declaration;
      },
    };
    return declaration;
  }
}
