// The text of a module: each kernel's code and descriptor, the variables, and the metadata.

import { codeObjectVersionOf } from "../../../ir/code-object.js";
import type { Func, Module } from "../../../ir/module.js";
import { TextWriter } from "../../../src/machine/text.js";
import { Names } from "../../../src/names.js";
import type { Kernel } from "../../../src/target.js";
import type { KernelAbi } from "../abi/kernel.js";
import type { Isa } from "../isa/isa.js";
import { symbolText, writeInstruction } from "../isa/print.js";
import type { CodeBlock } from "../late/code.js";
import type { Settings } from "../object/descriptor.js";
import { kernelMetadata, moduleMetadata, type Resources } from "./metadata.js";
import { linkageLines, printVariables } from "./variables.js";

/** A label starts with a dot, a descriptor's symbol ends with `.kd`, and two names are the linker's. */
const isSymbol = (name: string) =>
  /^[A-Za-z_][\w$.]*$/.test(name) && !/\.kd$|^_GLOBAL_OFFSET_TABLE_$|^_DYNAMIC$/.test(name);

export class ModuleText {
  readonly names: Names;
  readonly kernels: Kernel[] = [];
  private readonly out = new TextWriter();
  private readonly texts: string[] = [];
  private readonly metadata: string[] = [];

  /** Make it once the module has all its globals. */
  constructor(
    private readonly module: Module,
    private readonly isa: Isa,
  ) {
    this.names = new Names(module, isSymbol);
  }

  addKernel(fn: Func, abi: KernelAbi, blocks: readonly CodeBlock[], settings: Settings, used: Resources): void {
    const name = this.names.of(fn);
    const symbol = symbolText(name);
    const end = `.Lend${this.kernels.length}`;
    // The host launches a kernel by its symbol, whatever its linkage.
    const linkage = linkageLines(
      fn.linkage === "weak" || fn.linkage === "discardable" ? fn.linkage : "external",
      symbol,
    );
    const lines = ["\t.text", ...linkage, "\t.p2align 8", `\t.type ${symbol},@function`, `${symbol}:`];
    lines.push(
      `${this.codeText(blocks)}${end}:`,
      `\t.size ${symbol}, ${end}-${symbol}`,
      "\t.section .rodata",
      "\t.p2align 6",
      `\t.amdhsa_kernel ${symbol}`,
    );
    for (const setting in settings) lines.push(`\t\t.amdhsa_${setting} ${settings[setting]}`);
    lines.push("\t.end_amdhsa_kernel\n");
    this.texts.push(lines.join("\n"));
    this.metadata.push(kernelMetadata(name, fn, abi, used));
    const params = abi.args.explicit.map(({ name, type, size, align, offset }) => ({
      name,
      type,
      size,
      align,
      offset,
    }));
    this.kernels.push({ name: fn.name, symbol: name, params, sharedBytes: abi.lds.bytes });
  }

  private codeText(blocks: readonly CodeBlock[]): string {
    const { out, isa } = this;
    const targets = new Set<string>();
    for (const { instructions } of blocks) {
      for (const { opcode, operands } of instructions) {
        const target = opcode.form.unit === "SALU" ? (operands.simm16 ?? operands.src1) : undefined;
        if (typeof target === "object" && target.kind === "reference") targets.add(target.symbol);
      }
    }
    out.length = 0;
    for (const { label, instructions } of blocks) {
      if (targets.has(label)) {
        out.add(`${label}:`);
        out.endLine();
      }
      for (const instruction of instructions) {
        out.indent();
        writeInstruction(out, isa, instruction);
        out.endLine();
      }
    }
    return out.since(0);
  }

  finish(): string {
    const { processor, padding } = this.isa.family;
    const target = `amdgcn-amd-amdhsa--${processor}`;
    const version = codeObjectVersionOf(this.module);
    const [alignment, words, word] = padding;
    const filler = `0x${word?.toString(16)}`;
    return [
      `\t.amdgcn_target "${target}"\n\t.amdhsa_code_object_version ${version}\n`,
      ...this.texts,
      ...(words ? [`\t.text\n\t.p2alignl ${alignment}, ${filler}\n\t.fill ${words}, 4, ${filler}\n`] : []),
      ...printVariables(this.module, this.names),
      moduleMetadata(target, version, this.metadata),
    ].join("\n");
  }
}
