// What the parts of the back end share while they compile one module.

import { type Func, type GlobalValue, type Module, Variable } from "../../ir/core/module.js";
import { exposesPrivateMemory } from "../../ir/passes/private-atomics.js";
import type { Diagnostic } from "../../ir/support/diagnostics.js";
import { once } from "../../ir/support/memo.js";
import { LineDirectives, LineFollower } from "../../src/machine/lines.js";
import { TextWriter } from "../../src/machine/text.js";
import { Names } from "../../src/names.js";
import type { Cpu } from "./cpus.js";
import { PARAM_SPACE } from "./legality.js";
import { isPtxName } from "./names.js";
import { keepObjectsOffNull } from "./null.js";
import { type Signature, signatureOf } from "./signature.js";
import type { Slot } from "./slots.js";

export class Unit {
  readonly names: Names;
  /** Each function's body is written here in turn. */
  readonly out = new TextWriter();
  /** Only if the module has source lines. */
  readonly lines: LineFollower | undefined;
  readonly directives = new LineDirectives();
  readonly warnings: Diagnostic[] = [];
  /** The globals that each function's code, or each variable's initialiser, names. */
  readonly references = new Map<GlobalValue, Set<GlobalValue>>();
  /** The lowest PTX version that serves so far. */
  version: number;
  /** Some generic pointer may lead to local memory. */
  readonly exposesLocals: boolean;
  private readonly padded: ReadonlySet<GlobalValue>;
  private readonly signatures = new Map<Func, Signature>();
  private readonly warned = new Set<GlobalValue>();

  constructor(
    readonly module: Module,
    readonly cpu: Cpu,
  ) {
    this.padded = keepObjectsOffNull(module);
    this.exposesLocals = module.functions.some(exposesPrivateMemory);
    this.names = new Names(module, isPtxName);
    this.lines = module.sources.hasLines ? new LineFollower(module.sources) : undefined;
    this.version = cpu.firstVersion;
  }

  /** It is kept, since lowering takes a function's parameters away. */
  signature(fn: Func): Signature {
    return once(this.signatures, fn, () => signatureOf(this.module, fn, this.names));
  }

  /** The variable in parameter space that a slot is. */
  paramVariable(symbol: string, { type, align }: Slot): Variable {
    const variable = new Variable(symbol, type, PARAM_SPACE);
    variable.align = align;
    return variable;
  }

  alignmentOf({ align, type }: Variable): number {
    return align || this.module.layout.alignOf(type);
  }

  /** How far past its symbol a global starts. */
  paddingOf(global: GlobalValue): number {
    return this.padded.has(global) ? this.alignmentOf(global as Variable) : 0;
  }

  storageOf(variable: Variable): number {
    return this.paddingOf(variable) + this.module.layout.sizeOf(variable.type);
  }

  needVersion(version: number): void {
    if (version > this.version) this.version = version;
  }

  /** Only the first warning about a global is kept. */
  warn(about: GlobalValue, message: string, at: number): void {
    if (this.warned.has(about)) return;
    this.warned.add(about);
    this.warnings.push(this.module.sources.warning(message, at));
  }

  fail(message: string, at: number): never {
    return this.module.sources.fail(message, at);
  }
}
