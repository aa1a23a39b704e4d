// Links a library into a module, as a static linker would: only what is used comes along, and it comes as internal.

import type { DataLayout } from "../core/layout.js";
import {
  type Alias,
  Func,
  type GlobalValue,
  isDefined,
  type Module,
  NO_ALIASES,
  type Node,
  type ParamAttributes,
} from "../core/module.js";
import { Op } from "../core/ops.js";
import { Kind, type Type } from "../core/types.js";
import { Copier, declareLike } from "../edit/clone.js";
import { globalsReachedFrom } from "../passes/dead-globals.js";
import { once } from "../support/memo.js";

/** A module, or what makes one that has all its definitions of some names. */
export type Library = Module | ((wanted: ReadonlySet<string>) => Module);

/**
 * Defines what `into` uses and only declares, and all that those definitions use in turn. Both modules must be verified.
 * The library is left unchanged, and its code takes on the layout and the flags of `into`.
 */
export function linkModule(into: Module, library: Library): void {
  const reached = globalsReachedFrom(globalsOf(into).filter(isDefined));
  const used = new Set([...reached].flatMap((global) => (isDefined(global) ? [] : global.name)));
  new Linker(into, typeof library === "function" ? library(used) : library).link(used);
}

/** The libraries may use each other, in any order. */
export function linkModules(into: Module, libraries: readonly Library[]): void {
  const defined = () => globalsOf(into).filter(isDefined).length;
  for (let before = -1; libraries.length > 0 && before !== defined(); ) {
    before = defined();
    for (const library of libraries) linkModule(into, library);
  }
}

const globalsOf = (module: Module): GlobalValue[] => [...module.variables, ...module.functions];

/** The library mustn't have a say in which GPU the module is for. */
const TARGET_ATTRIBUTES = ["target-cpu", "target-features"];

class Linker {
  private readonly byName: Map<string, GlobalValue>;
  private readonly byAlias = new Map<string, GlobalValue>();
  private readonly counterparts = new Map<GlobalValue, GlobalValue>();
  /** Each of the library's globals that is copied, with its copy. It grows while it is worked through. */
  private readonly imports: [from: GlobalValue, to: GlobalValue][] = [];
  private readonly copier: Copier;
  private readonly agreed = new Set<Type>();
  private renamed = 0;

  constructor(
    private readonly into: Module,
    private readonly library: Module,
  ) {
    this.byName = new Map(globalsOf(into).map((global) => [global.name, global]));
    for (const global of globalsOf(into)) {
      for (const { name, offset } of global.aliases) if (offset === 0) this.byAlias.set(name, global);
    }
    this.copier = new Copier((global) => this.counterpart(global), into.sources.addAll(library.sources));
  }

  link(used: ReadonlySet<string>): void {
    for (const global of globalsOf(this.library)) {
      for (const alias of global.aliases) if (used.has(alias.name)) this.bindAlias(global, alias);
      if (!used.has(global.name) || global.linkage === "internal" || !isDefined(global)) continue;
      this.counterpart(global);
    }
    for (const [from, to] of this.imports) this.copy(from, to);
  }

  /** A function is copied once for each of its names. A variable can't be. */
  private bindAlias(theirs: GlobalValue, { name, offset }: Alias): void {
    const ours = this.byName.get(name) as GlobalValue;
    this.checkFit(ours, theirs);
    if (!(theirs instanceof Func)) {
      if (offset !== 0 || this.counterparts.has(theirs) || this.byName.has(theirs.name)) {
        const cause = `'@${name}' is an alias of '@${theirs.name}' in the library, and can't be linked apart from it`;
        this.into.sources.fail(`${cause}; use '@${theirs.name}' alone`, ours.at);
      }
      this.counterparts.set(theirs, ours);
    }
    this.imports.push([theirs, ours]);
  }

  private counterpart(theirs: GlobalValue): GlobalValue {
    return once(this.counterparts, theirs, () => this.bind(theirs));
  }

  private bind(theirs: GlobalValue): GlobalValue {
    const aliased = theirs.linkage !== "internal" && this.byAlias.get(theirs.name);
    if (aliased) {
      this.checkFit(aliased, theirs);
      return aliased;
    }
    const namesake = this.byName.get(theirs.name);
    if (namesake && namesake.linkage !== "internal" && theirs.linkage !== "internal") {
      this.checkFit(namesake, theirs);
      if (!isDefined(namesake) && isDefined(theirs)) this.imports.push([theirs, namesake]);
      // What the library needs may not be missing, though the module could do without it.
      else if (!isDefined(namesake) && theirs.linkage === "external") namesake.linkage = "external";
      return namesake;
    }
    const ours = declareLike(theirs, this.into);
    ours.linkage = isDefined(theirs) ? "internal" : theirs.linkage;
    // A declaration is nothing but its name, so there the internal one gives way.
    if (namesake) this.rename(isDefined(theirs) ? ours : namesake);
    this.byName.set(ours.name, ours);
    this.imports.push([theirs, ours]);
    return ours;
  }

  private rename(global: GlobalValue): void {
    const { name } = global;
    while (this.byName.has(global.name)) global.name = `${name}.${++this.renamed}`;
    this.byName.set(global.name, global);
  }

  private copy(from: GlobalValue, to: GlobalValue): void {
    const { kept } = to;
    const declared = to instanceof Func && to.params.length === (from as Func).params.length ? { ...to } : undefined;
    if (from instanceof Func) from.readBody?.();
    this.copier.fill(from, to);
    to.kept = kept;
    to.aliases = NO_ALIASES;
    if (!isDefined(from)) return;
    to.linkage = "internal";
    if (this.library.layout.text !== this.into.layout.text) this.checkLayout(to);
    if (!(to instanceof Func)) {
      to.align ||= Math.max(this.library.layout.alignOf(to.type), this.into.layout.alignOf(to.type));
      return;
    }
    to.attributes = new Map([...to.attributes].filter(([key]) => !TARGET_ATTRIBUTES.includes(key)));
    if (declared) reconcileExtensions(to, declared);
  }

  private checkFit(ours: GlobalValue, theirs: GlobalValue): void {
    const bothFunctions = ours instanceof Func && theirs instanceof Func;
    if (bothFunctions ? sameSignature(ours, theirs) : describe(ours) === describe(theirs)) return;
    const location = this.library.sources.locate(theirs.at);
    const message = `'@${ours.name}' is ${describe(ours)} here, but ${describe(theirs)} in the library`;
    this.into.sources.fail(message, ours.at, [{ message: "the library has it here", ...(location && { location }) }]);
  }

  /** The library may have offsets and sizes worked out as numbers, so what it keeps in memory must lie alike in both. */
  private checkLayout(global: GlobalValue): void {
    if (!(global instanceof Func)) {
      this.checkType(global.type, global.at);
      return;
    }
    for (const param of global.params) this.checkType(byvalOf(param), param.at);
    for (const { nodes } of global.blocks) for (const node of nodes) this.checkType(typeInMemory(node), node.at);
  }

  private checkType(type: Type | undefined, at: number): void {
    if (type === undefined || this.agreed.has(type)) return;
    for (const part of type.kind === Kind.Array ? [type.element] : type.fields) this.checkType(part, at);
    if (placement(type, this.library.layout) !== placement(type, this.into.layout)) {
      const advice = "give both the same 'target datalayout'";
      this.into.sources.fail(`the library and the module lay out '${type}' differently; ${advice}`, at);
    }
    this.agreed.add(type);
  }
}

const byvalOf = (param: Node) => (param.aux as ParamAttributes).byval;

function sameSignature(a: Func, b: Func): boolean {
  if (a.result !== b.result || a.isVariadic !== b.isVariadic || a.params.length !== b.params.length) return false;
  return a.params.every((param, i) => param.type === b.params[i].type && byvalOf(param) === byvalOf(b.params[i]));
}

/** A variable's type is left out, since a declaration needn't know it. */
function describe(global: GlobalValue): string {
  if (!(global instanceof Func)) return `a variable in address space ${global.space}`;
  const params = global.params.map((param) => `${param.type}${byvalOf(param) ? ` byval(${byvalOf(param)})` : ""}`);
  return `a function of type '${global.result} (${[...params, ...(global.isVariadic ? ["..."] : [])].join(", ")})'`;
}

/** The module's calls follow the declaration, so the body may count only on the extensions that both promise. */
function reconcileExtensions(fn: Func, declared: Pick<Func, "params" | "resultAttributes">): void {
  for (const param of fn.params) {
    const own = param.aux as ParamAttributes;
    if (own.extend !== (declared.params[param.imm].aux as ParamAttributes).extend) {
      param.aux = { ...own, extend: undefined };
    }
  }
  const { extend } = declared.resultAttributes;
  if (extend) fn.resultAttributes = { ...fn.resultAttributes, extend };
}

function typeInMemory({ op, type, args, aux }: Node): Type | undefined {
  if (op === Op.GEP || op === Op.Alloca) return aux as Type;
  if (op === Op.AtomicRMW || op === Op.CmpXchg) return args[1].type;
  return op === Op.Load ? type : op === Op.Store ? args[0].type : undefined;
}

function placement(type: Type, layout: DataLayout): string {
  return `${layout.sizeOf(type)} ${type.fields.map((_, index) => layout.offsetOf(type, index))}`;
}
