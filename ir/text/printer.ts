// A module to text. LLVM accepts that text, and parsing and printing it again gives the same text.

import {
  Func,
  type GlobalValue,
  type Linkage,
  type Module,
  type Node,
  type ParamAttributes,
  type Variable,
} from "../core/module.js";
import { isAmdTriple } from "../core/triple.js";
import { Kind, Space, type Type } from "../core/types.js";
import { memoized, once } from "../support/memo.js";
import { KEPT_WORDS } from "./attributes.js";
import { attributesText, FunctionPrinter, type Surroundings, UniqueNames } from "./print-body.js";
import { braced, constantText } from "./print-constants.js";
import { LinePrinter } from "./print-lines.js";
import { quoted, spelled, unescapeText } from "./strings.js";
import { CONSTRAINED, UNSUPPORTED_PREFIX } from "./twins.js";

export { FunctionPrinter };

/** The module as LLVM IR. */
export function printModule(module: Module): string {
  return new ModulePrinter(module).print();
}

/** For people, between passes: a node that has been replaced is left out, and its users name what replaces it. */
export function printFunction(fn: Func, module: Module): string {
  return `${new ModulePrinter(module).function(fn).join("\n")}\n`;
}

const LINKAGE_WORDS: Readonly<Record<Linkage, string>> = {
  external: "",
  weak: "weak ",
  discardable: "linkonce_odr ",
  internal: "internal ",
};

/** A struct that is longer to write gets a name, or else nested ones could take exponential room. */
const LONGEST_STRUCT = 100;
/** LLVM's rule for a module flag that two modules both have. */
const OVERRIDE = 4;
/** Without this flag, LLVM drops all debug information. */
const DEBUG_VERSION = 'i32 2, !"Debug Info Version", i32 3';

const addressText = ({ name }: GlobalValue) => `@${spelled(name)}`;
const declaredLinkage = ({ linkage }: GlobalValue, otherwise: string) =>
  linkage === "weak" ? "extern_weak " : otherwise;

class ModulePrinter implements Surroundings {
  readonly isAmd: boolean;
  private readonly typeNames = new UniqueNames();
  private readonly typeLines: string[] = [];
  /** By name and result: what an intrinsic is called, and its declaration. */
  private readonly intrinsics = new Map<string, { name: string; line: string }>();
  private readonly nodes: string[] = [];

  constructor(private readonly module: Module) {
    this.isAmd = isAmdTriple(module.triple);
  }

  print(): string {
    const { layout, triple, variables, functions, sources } = this.module;
    const target = [
      `target datalayout = ${quoted(layout.text)}`,
      ...(triple ? [`target triple = ${quoted(triple)}`] : []),
    ];
    const globals = [...variables.map((variable) => this.variable(variable)), ...this.aliases(), ...this.keptList()];
    const lines = sources.hasLines ? new LinePrinter(sources, this.defineNode) : undefined;
    const bodies = functions.map((fn) => this.function(fn, lines));
    const declarations = [...this.intrinsics.values()].map(({ line }) => line);
    const sections = [target, this.typeLines, globals, ...bodies, declarations, this.metadata(lines?.unit)];
    return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join("\n")}\n` : [])).join("\n");
  }

  readonly typeText: (type: Type) => string = memoized((type) => this.spell(type));

  declare(wanted: string, result: Type, args: readonly Node[]): string {
    return once(this.intrinsics, `${wanted} ${result.id}`, () => {
      const name = wanted.replace(UNSUPPORTED_PREFIX, `$&${this.intrinsics.size}`);
      const promises = name.startsWith(CONSTRAINED) ? ["metadata", "metadata"] : [];
      const params = [...args.map(({ type }) => this.typeText(type)), ...promises].join(", ");
      return { name, line: `declare ${this.typeText(result)} @${spelled(name)}(${params})` };
    }).name;
  }

  private spell(type: Type): string {
    const { kind, keyword } = type;
    if (kind === Kind.Array) return `[${type.length} x ${this.typeText(type.element)}]`;
    if (kind === Kind.Struct) {
      const text = braced(type.fields.map(this.typeText), type.packed);
      return text.length > LONGEST_STRUCT ? this.defineType("struct", text) : text;
    }
    if (!keyword.startsWith("%")) return `${type}`;
    return this.defineType(unescapeText(keyword.replace(/^%"?|"$/g, "")), "opaque");
  }

  private defineType(wanted: string, body: string): string {
    const name = `%${spelled(this.typeNames.claim(wanted))}`;
    this.typeLines.push(`${name} = type ${body}`);
    return name;
  }

  private variable(variable: Variable): string {
    const { initializer, space, align, fixedAddress } = variable;
    const words = [
      `${addressText(variable)} = `,
      initializer ? LINKAGE_WORDS[variable.linkage] : declaredLinkage(variable, "external "),
      space !== Space.Generic && `addrspace(${space}) `,
      variable.externallyInitialized && "externally_initialized ",
      variable.isConstant ? "constant " : "global ",
      this.typeText(variable.type),
      initializer && ` ${constantText(initializer, this.typeText)}`,
      variable.section !== undefined && `, section ${quoted(variable.section)}`,
      align && `, align ${align}`,
      fixedAddress !== undefined && `, !absolute_symbol !{i32 ${fixedAddress}, i32 ${fixedAddress + 1}}`,
    ];
    return words.filter(Boolean).join("");
  }

  private aliases(): string[] {
    return [...this.module.variables, ...this.module.functions].flatMap((global) =>
      global.aliases.map(({ name, linkage, offset, size }) => {
        const { type } = global.address;
        const start = `${type} ${addressText(global)}`;
        const place = offset === 0 ? start : `getelementptr (i8, ${start}, i64 ${offset})`;
        return `@${spelled(name)} = ${LINKAGE_WORDS[linkage]}alias [${size} x i8], ${place}`;
      }),
    );
  }

  private keptList(): string[] {
    const kept = [...this.module.variables, ...this.module.functions].filter((global) => global.kept);
    const entries = kept.map((global) =>
      global instanceof Func || global.space === Space.Generic
        ? `ptr ${addressText(global)}`
        : `ptr addrspacecast (${global.address.type} ${addressText(global)} to ptr)`,
    );
    const list = `[${kept.length} x ptr] [${entries.join(", ")}]`;
    return kept.length > 0 ? [`@llvm.compiler.used = appending global ${list}, section "llvm.metadata"`] : [];
  }

  function(fn: Func, linePrinter?: LinePrinter): string[] {
    const { typeText } = this;
    const body = fn.blocks.length > 0 ? new FunctionPrinter(fn, this) : undefined;
    const isAmdKernel = fn.isKernel && this.isAmd;
    const params = fn.params.map((param) => {
      const attributes = attributesText(param.aux as ParamAttributes, typeText, isAmdKernel ? "byref" : "byval");
      return `${typeText(param.type)}${attributes}${body ? ` ${body.value(param)}` : ""}`;
    });
    if (fn.isVariadic) params.push("...");
    const start = body ? `define ${LINKAGE_WORDS[fn.linkage]}` : `declare ${declaredLinkage(fn, "")}`;
    const convention = isAmdKernel ? " amdgpu_kernel" : fn.isKernel ? " ptx_kernel" : "";
    let head = `${start.trimEnd()}${convention}${attributesText(fn.resultAttributes, typeText)} ${typeText(fn.result)}`;
    head += ` ${addressText(fn)}(${params.join(", ")})`;
    for (const [key, value] of fn.attributes) {
      head += KEPT_WORDS.has(key) ? ` ${key}` : ` ${quoted(key)}${value && `=${quoted(value)}`}`;
    }
    if (fn.section !== undefined) head += ` section ${quoted(fn.section)}`;
    if (fn.align) head += ` align ${fn.align}`;
    if (!body) return [head];
    const attachments = linePrinter?.attachments(fn);
    const lines = [`${head}${attachments?.head ?? ""} {`];
    for (const block of fn.blocks) {
      lines.push(`${block.id > 0 ? "\n" : ""}${body.nameOf(block)}:`);
      for (const node of block.nodes)
        if (!node.replacement) lines.push(`  ${body.instruction(node)}${attachments?.of(node) ?? ""}`);
    }
    lines.push("}");
    return lines;
  }

  private readonly defineNode = (text: string): string => `!${this.nodes.push(`!${this.nodes.length} = ${text}`) - 1}`;

  private metadata(unit: string | undefined): string[] {
    const { flags, variables } = this.module;
    const lists = {
      "llvm.module.flags": [...flags].map(([key, value]) => `i32 ${OVERRIDE}, !${quoted(key)}, i32 ${value}`),
      "nvvm.annotations": variables
        .filter(({ isManaged }) => isManaged)
        .map((variable) => `${variable.address.type} ${addressText(variable)}, !"managed", i32 1`),
    };
    if (unit) lists["llvm.module.flags"].push(DEBUG_VERSION);
    const heads = Object.entries(lists)
      .filter(([, items]) => items.length > 0)
      .map(([name, items]) => {
        const ids = items.map((item) => this.defineNode(`!{${item}}`));
        return `!${name} = !{${ids.join(", ")}}`;
      });
    return [...heads, ...(unit ? [`!llvm.dbg.cu = !{${unit}}`] : []), ...this.nodes];
  }
}
