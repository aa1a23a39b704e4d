// What a compile leaves of a module: each function's code, the kernels' descriptors, the variables, and the metadata. It holds nothing
// of the module or its text. text.ts prints it, and object.ts makes a code object of it.

import { codeObjectVersionOf } from "../../../ir/core/code-object.js";
import type { Func, Linkage, Module } from "../../../ir/core/module.js";
import { detached } from "../../../ir/support/sources.js";
import { LineFollower } from "../../../src/machine/lines.js";
import { Names } from "../../../src/names.js";
import type { Kernel } from "../../../src/target.js";
import type { KernelAbi } from "../abi/kernel.js";
import type { Isa } from "../isa/isa.js";
import type { Naming } from "../isa/print.js";
import type { Code } from "../late/code.js";
import type { Settings } from "../object/descriptor.js";
import { Instructions, type KernelCode, namingOf } from "./instructions.js";
import {
  type KernelMetadata,
  kernelMetadata,
  type ModuleMetadata,
  moduleMetadata,
  type Resources,
} from "./metadata.js";
import type { Usage } from "./usage.js";
import { type Datum, dataOf } from "./variables.js";

export interface CompiledFunction {
  readonly symbol: string;
  readonly linkage: Linkage;
  readonly code: KernelCode;
  /** Only a kernel has a descriptor. */
  settings?: Settings;
}

export interface CompiledModule {
  readonly isa: Isa;
  /** Of the code object. */
  readonly version: number;
  readonly instructions: Instructions;
  readonly functions: readonly CompiledFunction[];
  readonly data: readonly Datum[];
  readonly metadata: ModuleMetadata;
}

/** A label starts with a dot, a descriptor's symbol ends with `.kd`, and two names are the linker's. */
const isSymbol = (name: string) =>
  /^[A-Za-z_][\w$.]*$/.test(name) && !/\.kd$|^_GLOBAL_OFFSET_TABLE_$|^_DYNAMIC$/.test(name);

export class ModuleOutput {
  readonly names: Names;
  readonly kernels: Kernel[] = [];
  private readonly instructions: Instructions;
  private readonly lines: LineFollower | undefined;
  private readonly compiled: CompiledFunction[] = [];
  private readonly metadata: KernelMetadata[] = [];
  /** What each function with a stack needs for itself. */
  readonly usage = new Map<Func, Usage>();
  private readonly postponed: (() => void)[] = [];

  /** Make it once the module has all its globals. */
  constructor(
    private readonly module: Module,
    private readonly isa: Isa,
    hasUsersRules: boolean,
  ) {
    this.names = new Names(module, isSymbol);
    this.instructions = new Instructions(isa, hasUsersRules);
    this.lines = module.sources.hasLines ? new LineFollower(module.sources) : undefined;
  }

  /** For the next function. */
  namingOf(code: Code): Naming {
    return namingOf(code, `.L${this.compiled.length}_`);
  }

  addFunction(fn: Func, code: Code): CompiledFunction {
    const symbol = detached(this.names.of(fn));
    // The host launches a kernel by its symbol, whatever its linkage.
    const linkage = fn.isKernel && fn.linkage === "internal" ? "external" : fn.linkage;
    const compiled = { symbol, linkage, code: this.instructions.add(code, this.namingOf(code), this.lines, fn.at) };
    this.compiled.push(compiled);
    return compiled;
  }

  /** A kernel that calls is described only once its callees have been compiled. */
  addKernel(fn: Func, abi: KernelAbi, code: Code, describe: () => [Settings, Resources]): void {
    const compiled = this.addFunction(fn, code);
    const { symbol } = compiled;
    const index =
      this.kernels.push({ name: fn.name, symbol, params: abi.args.explicit, sharedBytes: abi.lds.bytes }) - 1;
    const complete = () => {
      const [settings, used] = describe();
      compiled.settings = settings;
      this.metadata[index] = kernelMetadata(symbol, fn, abi, used);
    };
    if (abi.linkage.makesCalls) this.postponed.push(complete);
    else complete();
  }

  finish(): CompiledModule {
    for (const complete of this.postponed) complete();
    const { module, isa, instructions } = this;
    const version = codeObjectVersionOf(module);
    const metadata = moduleMetadata(`amdgcn-amd-amdhsa--${isa.family.processor}`, version, this.metadata);
    return { isa, version, instructions, functions: this.compiled, data: dataOf(module, this.names), metadata };
  }
}
