// Writes a module as text: all of it, or only some names' definitions and what those reach.
// Sections, comdats, visibility, personalities and debug information other than lines are left out, since no reader wants them.

import { quoted } from "../text/strings.js";
import { attributesAt } from "./attributes.js";
import { writeBody } from "./body.js";
import { Budget, itemOf, located, OUTSIDE_GLOBALS, wordOf } from "./faults.js";
import { groupOf, type Writers } from "./instructions.js";
import { Metadata } from "./metadata.js";
import { BitcodeModule, type Global, ModuleCode } from "./module.js";
import { type BitType, spaceText } from "./types.js";
import { Values } from "./values.js";
import { alignment, convention, LINKAGES } from "./words.js";

export interface Disassembly {
  readonly text: string;
  /** What a diagnostic calls the part that holds this offset. */
  within(offset: number): string;
}

const nameOf = (global: Global | undefined) => (global ? `'${global.text}'` : OUTSIDE_GLOBALS);

/** These bear on a module whether or not anything uses them. */
function alwaysCounts({ code, name }: Global): boolean {
  return code === ModuleCode.Variable ? name.startsWith("llvm.") : code !== ModuleCode.Function;
}

/** Reads the file's tables once, and returns what writes any part of it. */
export function disassembler(bytes: Uint8Array, file: string): (wanted?: ReadonlySet<string>) => Disassembly {
  const module = located(file, OUTSIDE_GLOBALS, () => new BitcodeModule(bytes));
  return (wanted) => located(file, OUTSIDE_GLOBALS, () => disassemble(module, file, wanted));
}

function disassemble(module: BitcodeModule, file: string, wanted?: ReadonlySet<string>): Disassembly {
  const budget = new Budget(module.bytes.length);
  const values = new Values(module, budget);
  const metadata = new Metadata(module, values, budget);
  const writers: Writers = { module, values, budget, groups: new Set() };
  const texts = new Map<Global, string>();
  const write = (global: Global, isNeeded: boolean) => {
    if (texts.has(global)) return;
    const writer =
      global.code === ModuleCode.Function
        ? writeFunction
        : global.code === ModuleCode.Variable
          ? writeVariable
          : writeAlias;
    texts.set(
      global,
      located(file, nameOf(global), () => writer(writers, global, metadata, isNeeded)),
    );
  };

  // The set grows as it is walked.
  for (const global of module.globals) if (wanted?.has(global.name) ?? true) values.mentioned.add(global);
  for (const global of values.mentioned) write(global, true);
  for (const global of module.globals) if (alwaysCounts(global)) write(global, true);
  const nodes = metadata.definitions();
  for (const global of values.mentioned) write(global, false);

  const head = [
    `target datalayout = ${quoted(module.layout)}`,
    `target triple = ${quoted(module.triple)}`,
    ...(module.asm ? [`module asm ${quoted(module.asm)}`] : []),
    ...module.types.definitions,
  ];
  const groups = [...writers.groups].map(({ id, text }) => `attributes #${id} = {${text} }`);
  const parts: [Global | undefined, string][] = [
    [undefined, head.join("\n")],
    ...module.inTextOrder.flatMap((global): [Global, string][] => {
      const text = texts.get(global);
      return text ? [[global, text]] : [];
    }),
    [undefined, [...groups, ...nodes].join("\n")],
  ];
  const starts: number[] = [];
  const text = parts.reduce((before, [, part]) => {
    starts.push(before.length);
    return `${before}${part}\n`;
  }, "");
  const names = parts.map(([global]) => nameOf(global));
  return { text, within: (offset) => names[starts.findLastIndex((start) => start <= offset)] };
}

/** They are numbered from 1. */
const sectionText = ({ sections }: BitcodeModule, number: number, before: string) =>
  number ? `${before}section ${quoted(itemOf(sections, number - 1, "section"))}` : "";

function writeVariable(
  { module, values, budget }: Writers,
  global: Global,
  metadata: Metadata,
  isNeeded: boolean,
): string {
  const [, bits, initializer, linkage, align, section, , isThreadLocal, , isInitializedOutside] = global.fields;
  const isDefined = isNeeded && initializer > 0;
  const stated = isNeeded ? wordOf(LINKAGES, linkage, "linkage") : "external";
  const words = [
    isDefined && stated === "external" ? "" : ` ${stated}`,
    isThreadLocal ? " thread_local" : "",
    spaceText(global.address.size),
    isInitializedOutside ? " externally_initialized" : "",
    bits & 1 ? " constant " : " global ",
    isDefined ? values.typed(initializer - 1) : global.valueType.text,
    sectionText(module, section, ", "),
    alignment(align),
    isNeeded ? metadata.attachmentsOf(global, ", ") : "",
  ];
  return budget.keep(`${global.text} =${words.join("")}`);
}

function writeAlias({ values, budget }: Writers, { code, text, fields, valueType }: Global): string {
  const [, , target, linkage, , , isThreadLocal] = fields;
  const keyword = code === ModuleCode.Ifunc ? "ifunc" : isThreadLocal ? "thread_local alias" : "alias";
  return budget.keep(
    `${text} = ${wordOf(LINKAGES, linkage, "linkage")} ${keyword} ${valueType.text}, ${values.typed(target)}`,
  );
}

function writeFunction(writers: Writers, global: Global, metadata: Metadata, isNeeded: boolean): string {
  const { module, values, budget } = writers;
  const [, cc, , linkage, listId, align, section, , , , prologue, , , prefix] = global.fields;
  const list = itemOf(module.attributeLists, listId, "list of attributes");
  const [result, ...params] = global.valueType.parts;
  const body = isNeeded && global.body ? writeBody(writers, metadata, global.body, params) : undefined;
  const param = (type: BitType, i: number) =>
    `${type.text}${attributesAt(list, i + 1, type)}${body ? ` ${body.paramNames[i]}` : ""}`;
  const dots = global.valueType.size ? (params.length > 0 ? ", ..." : "...") : "";
  const stated = isNeeded ? wordOf(LINKAGES, linkage, "linkage") : "external";
  const words = [
    body ? "define" : "declare",
    stated === "external" ? "" : ` ${stated}`,
    convention(cc),
    attributesAt(list, 0, result),
    ` ${result.text} ${global.text}(${budget.join(params, param)}${dots})`,
    spaceText(global.address.size),
    groupOf(writers, list),
    sectionText(module, section, " "),
    alignment(align).slice(1),
    prefix ? ` prefix ${values.typed(prefix - 1)}` : "",
    prologue ? ` prologue ${values.typed(prologue - 1)}` : "",
  ];
  return budget.keep(words.join("")) + (body?.text ?? "");
}
