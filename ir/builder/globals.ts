// The module being built: the names that are taken, and the globals that the builder adds on its own.

import { constantNode } from "../core/constants.js";
import { Func, type GlobalValue, Module, type Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { arrayType, i8, i32, i64, ptr, Space, type Type, voidType } from "../core/types.js";
import { once } from "../support/memo.js";
import type { Call } from "./call.js";

const PRINTF = "vprintf";
const ASSERT_FAIL = "__assertfail";

export class Globals {
  readonly module = new Module();
  /** The innermost of the bodies that are being defined. */
  building: object | undefined = undefined;
  private readonly names = new Set<string>();
  /** These get their names last, so that they never take one that the user wants. */
  private readonly unnamed: Variable[] = [];
  private readonly wishes = new Map<Variable, string>();
  private readonly strings = new Map<string, Node>();
  private readonly suppliedFunctions = new Map<string, Func>();

  /** Adds one of the user's. */
  add(call: Call, global: GlobalValue): void {
    const { name } = global;
    if (name === "") call.fail("needs a name that isn't empty");
    if (name.startsWith("llvm.") || name === PRINTF) call.fail(`can't use the name '${name}', which is reserved`);
    if (this.names.has(name)) call.fail(`can't use the name '${name}' again`);
    this.names.add(name);
    if (global instanceof Func) this.module.functions.push(global);
    else this.module.variables.push(global);
  }

  addUnnamed(stem: string, type: Type, space: Space): Variable {
    const variable = new Variable(stem, type, space);
    variable.linkage = "internal";
    this.unnamed.push(variable);
    this.module.variables.push(variable);
    return variable;
  }

  /** The first name that is asked for counts. If another global has it, it gets a number. */
  wish(variable: Variable, name: string): void {
    if (name !== "" && !this.wishes.has(variable)) this.wishes.set(variable, name.replace(/^llvm\./, "llvm_"));
  }

  /** The address of the text, in UTF-8 and ended by a NUL. */
  string(text: string): Node {
    const known = this.strings.get(text);
    if (known) return known;
    const bytes = new TextEncoder().encode(`${text}\0`);
    const variable = this.addUnnamed("string", arrayType(i8, bytes.length), Space.Global);
    variable.initializer = constantNode(Op.Data, variable.type, [], bytes);
    variable.isConstant = true;
    const address = genericAddress(variable);
    this.strings.set(text, address);
    return address;
  }

  get printf(): Func {
    return this.supplied(PRINTF, i32, [ptr, ptr]);
  }

  /** It takes the message, the file, the line, the function and the size of a character. */
  get assertFail(): Func {
    return this.supplied(ASSERT_FAIL, voidType, [ptr, ptr, i32, ptr, i64]);
  }

  /** A function of the driver's. A user may have declared the same. */
  private supplied(name: string, result: Type, params: readonly Type[]): Func {
    return once(this.suppliedFunctions, name, () => {
      const declared = this.module.functions.find((fn) => fn.name === name);
      if (declared) return declared;
      const fn = new Func(name, result);
      for (const type of params) fn.addParam(type);
      this.names.add(name);
      this.module.functions.push(fn);
      return fn;
    });
  }

  finish(): Module {
    let count = 0;
    this.names.add(PRINTF);
    for (const variable of this.unnamed.splice(0)) {
      const wish = this.wishes.get(variable);
      const stem = wish ?? variable.name;
      variable.name = wish ?? `${stem}_${count++}`;
      while (this.names.has(variable.name)) variable.name = `${stem}_${count++}`;
      this.names.add(variable.name);
    }
    return this.module;
  }
}

/** Users get one kind of pointer; the compiler finds the space again. */
export function genericAddress(variable: Variable): Node {
  return constantNode(Op.AddrSpaceCast, ptr, [variable.address]);
}
