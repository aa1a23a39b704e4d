// Text to a verified module: outline the file, read every global's header, then the initializers and the bodies.
// Whatever is wrong with the text ends in one located DagselError.

import type { DataLayout } from "../core/layout.js";
import {
  type Alias,
  Func,
  type GlobalValue,
  isDefined,
  type Linkage,
  Module,
  type Node,
  Variable,
} from "../core/module.js";
import { Op } from "../core/ops.js";
import { Kind, Space, type Type } from "../core/types.js";
import { exportAlias } from "../link/symbol-aliases.js";
import { constantPlace } from "../passes/constant-memory.js";
import type { SourceText } from "../support/sources.js";
import { verifyFunction, verifyGlobals } from "../verify/verify.js";
import { AttributeReader, readAlignment } from "./attributes.js";
import { Lexer, Token } from "./lexer.js";
import { MetadataReader } from "./metadata.js";
import type { Name } from "./names.js";
import { expectEntity, readOutline } from "./outline.js";
import { BodyReader } from "./read-body.js";
import type { Readers } from "./read-calls.js";
import { ConstantReader } from "./read-constants.js";
import { readLayout, startText } from "./read-layout.js";
import { TypeReader } from "./read-types.js";

export interface ParseOptions {
  /** The name that diagnostics give the text. */
  readonly file?: string;
}

/** Reads LLVM IR and verifies it. Throws a DagselError that says where the text is wrong. */
export function parseModule(text: string, options: ParseOptions = {}): Module {
  return parseText({ file: options.file ?? "<input>", text }, false);
}

/** In a library, each function's body is read only when it is linked. */
export function parseText({ file, text, within }: SourceText, isLibrary: boolean): Module {
  const module = new Module();
  module.sources.addText(file, text, within);
  const lex = new Lexer(text, module.sources);
  startText(lex);
  const outline = readOutline(lex);
  module.triple = outline.triple;
  module.layout = readLayout(lex, outline.layout, outline.triple);
  module.layoutAt = outline.layout;

  const types = new TypeReader(lex, outline.types, module.layout);
  const constants = new ConstantReader(lex, types);
  const attributes = new AttributeReader(lex, types, outline.attributeGroups);
  const metadata = new MetadataReader(lex, constants, outline);
  const readers: Readers = {
    module,
    lex,
    types,
    constants,
    attributes,
    metadata,
    recipes: new Map(),
    asms: new Map(),
    instructions: 0,
  };
  types.readDefinitions();
  const exports: Export[] = [];
  const rests = outline.globals.map((position) => {
    lex.seek(position);
    return lex.is(Token.Global) ? readVariable(readers, exports) : readFunction(readers, isLibrary);
  });
  for (const name of constants.aliases.keys()) {
    const read = () => constants.alias(name);
    name.global ??= constants.threadLocals.has(name) ? constants.mentioning(read) : read();
  }
  for (const readRest of rests) readRest?.();
  metadata.applyAnnotations();
  for (const each of exports) readExport(readers, each);
  module.flags = metadata.moduleFlags();
  verifyGlobals(module);
  return module;
}

/** Reads what has to wait until every global is known. */
type Rest = (() => void) | undefined;

/** An alias that other modules can see. */
interface Export extends Pick<Alias, "linkage" | "at"> {
  readonly name: Name;
  readonly typeAt: number;
}

function readExport({ lex, types, module }: Readers, { name, typeAt, linkage, at }: Export): void {
  const { base, offset } = constantPlace(module.layout, name.global as Node);
  if (base.op !== Op.Global) lex.fail("an exported alias must be a few casts or constant offsets from a global", at);
  const global = base.aux as GlobalValue;
  if (!isDefined(global)) return;
  const size = module.layout.sizeOf(lex.detour(typeAt, () => types.resultOrFunction()));
  exportAlias(module, global, { name: symbolOf(lex, name), linkage, offset, size, at });
}

function readLinkage(lex: Lexer): Linkage {
  const { linkage } = lex.word;
  if (linkage) lex.next();
  return linkage ?? "external";
}

/** Takes the name that is the current token. */
function readNewName({ lex, constants }: Readers): Name {
  const { name } = lex;
  if (!lex.is(Token.Global)) lex.expected("a global name, such as '@main'");
  if (name.global || constants.aliases.has(name)) lex.fail(`'${lex.spelling}' is defined twice`);
  lex.next();
  return name;
}

function symbolOf(lex: Lexer, { key }: Name): string {
  if (typeof key === "string") return key;
  // The outline has met every global's name by now.
  let symbol = `__unnamed_${key}`;
  while (lex.names.has(symbol)) symbol += "_";
  return symbol;
}

function readVariable(readers: Readers, exports: Export[]): Rest {
  const { lex, types, constants, module } = readers;
  const { start } = lex;
  const name = readNewName(readers);
  lex.expect(Token.Equals);
  const isDeclared = lex.word.text === "external" || lex.word.text === "extern_weak";
  const linkage = readLinkage(lex);
  while (lex.word.isAttribute) lex.next();
  const isThreadLocal = lex.eatWord("thread_local");
  if (isThreadLocal) {
    constants.threadLocals.add(name);
    if (lex.is(Token.OpenParen)) lex.skip();
    while (lex.word.isAttribute) lex.next();
  }
  if (lex.word.text === "ifunc") lex.fail("'ifunc' is not supported");
  const space = types.space(0);
  const externallyInitialized = lex.eatWord("externally_initialized");
  if (lex.eatWord("alias")) {
    constants.aliases.set(name, lex.start);
    const isExported = (linkage === "external" || linkage === "weak") && !isThreadLocal;
    if (isExported) exports.push({ name, typeAt: lex.start, linkage, at: start });
    return undefined;
  }
  const isConstant = lex.eatWord("constant");
  if (!isConstant && !lex.eatWord("global")) lex.expected("'global' or 'constant'");
  const variable = new Variable(symbolOf(lex, name), types.read(), space);
  Object.assign(variable, { linkage, isConstant, externallyInitialized, at: start });
  const isDirective = /^llvm\.(?!amdgcn\.)/.test(variable.name) && space !== Space.Shared;
  if (!isDirective) {
    name.global = variable.address;
    if (!isThreadLocal) module.variables.push(variable);
  }
  const position = lex.start;
  return () => {
    lex.seek(position);
    const read = () => constants.read(variable.type);
    if (!isDeclared) variable.initializer = isDirective || isThreadLocal ? constants.mentioning(read) : read();
    while (lex.eat(Token.Comma)) {
      if (lex.eatWord("align")) variable.align = readAlignment(lex);
      else if (space === Space.Shared && lex.spelling === "!absolute_symbol")
        variable.fixedAddress = readers.metadata.absoluteAddress();
      else if (!skipPlacement(readers, variable) && !lex.eat(Token.Word)) lex.expected("a property, such as 'align 4'");
    }
    while (readers.attributes.ofFunction(undefined));
    if (variable.initializer) variable.align ||= preferredAlignment(module.layout, variable.type);
    expectEntity(lex);
    if (isDirective) obey(lex, variable);
  };
}

/** What LLVM's optimiser counts on for a defined variable that states none, or 0 if that is the type's own. */
function preferredAlignment(layout: DataLayout, type: Type): number {
  let inner = type;
  while (inner.kind === Kind.Array) inner = inner.element;
  const preferred = layout.sizeOf(type) > 16 ? 16 : inner.kind === Kind.Struct ? 8 : 0;
  return preferred > layout.alignOf(type) ? preferred : 0;
}

/** What says where an object file would put a global, and its metadata. Only the section is kept. */
function skipPlacement({ lex, metadata }: Readers, global: GlobalValue): boolean {
  if (lex.eatWord("section")) global.section = lex.string();
  else if (lex.eatWord("partition") || lex.eatWord("code_model") || lex.eatWord("gc")) lex.string();
  else if (lex.eatWord("comdat")) {
    if (lex.is(Token.OpenParen)) lex.skip();
  } else if (lex.is(Token.MetadataName) && lex.peek() !== Token.Equals)
    metadata.attachment(global instanceof Func ? global.at : undefined);
  else return false;
  return true;
}

/** A variable named `llvm.*` speaks to the compiler. */
function obey(lex: Lexer, { name, initializer, type, at }: Variable): void {
  if (name === "llvm.used" || name === "llvm.compiler.used") {
    for (const entry of initializer?.args ?? []) {
      let address: Node = entry;
      while (address.args.length > 0) address = address.args[0];
      if (address.op === Op.Global) (address.aux as GlobalValue).kept = true;
    }
  } else if ((name === "llvm.global_ctors" || name === "llvm.global_dtors") && type.length > 0) {
    lex.fail(`'@${name}' is not supported: initialize globals with constants, or from a kernel`, at);
  }
}

function readFunction(readers: Readers, isLazy: boolean): Rest {
  const { lex, types, attributes, module } = readers;
  const { start } = lex;
  const hasBody = lex.word.text === "define";
  lex.next();
  while (lex.is(Token.MetadataName)) readers.metadata.attachment();
  const linkage = readLinkage(lex);
  const resultAttributes = attributes.result();
  const result = types.resultOrFunction();
  if (types.signature) lex.fail("a function's name comes between its result and its parameters", start);
  const nameStart = lex.start;
  const name = readNewName(readers);
  const fn = new Func(symbolOf(lex, name), result);
  Object.assign(fn, { linkage, resultAttributes, isKernel: attributes.isKernel, at: start });
  const paramNames = readParameters(readers, fn);
  const isIntrinsic = fn.name.startsWith("llvm.");
  fn.attributes = readFunctionSuffix(readers, fn, !isIntrinsic) ?? fn.attributes;
  if (isIntrinsic && hasBody) lex.fail("a name that starts with 'llvm.' is an intrinsic, and has no body", nameStart);
  if (!isIntrinsic) {
    name.global = fn.address;
    module.functions.push(fn);
  }
  if (!hasBody) {
    expectEntity(lex);
    return undefined;
  }
  const position = lex.start;
  const readBody = () => {
    fn.readBody = undefined;
    lex.seek(position);
    if (lex.eatWord("personality")) readers.constants.typed();
    while (skipPlacement(readers, fn));
    readers.metadata.shareLine(fn);
    new BodyReader(readers, fn).read(paramNames);
    // It is in the processor's cache now, and would not be later.
    verifyFunction(fn, module);
  };
  fn.readBody = readBody;
  return isLazy ? undefined : readBody;
}

function readParameters({ lex, types, attributes }: Readers, fn: Func): (Name | undefined)[] {
  const names: (Name | undefined)[] = [];
  lex.expect(Token.OpenParen);
  for (let more = !lex.is(Token.CloseParen); more; more = lex.eat(Token.Comma)) {
    fn.isVariadic = lex.eat(Token.Dots);
    if (fn.isVariadic) break;
    const { start } = lex;
    types.pointee = undefined;
    fn.addParam(types.read(), attributes.parameter()).at = start;
    names.push(lex.is(Token.Local) ? lex.name : undefined);
    lex.eat(Token.Local);
  }
  lex.expect(Token.CloseParen);
  return names;
}

/** The numbers that are kept as an attribute. The first is OpenCL's spelling of a launch bound. */
const NUMBER_LISTS = new Map([
  ["!reqd_work_group_size", "nvvm.reqntid"],
  ["!llvm.amdgcn.lds.kernel.id", "amdgpu-lds-kernel-id"],
]);

function readNumbers({ lex, metadata }: Readers, into: Map<string, string> | undefined): boolean {
  const attribute = lex.is(Token.MetadataName) && NUMBER_LISTS.get(lex.spelling);
  if (!attribute) return false;
  const numbers = metadata.attachedNumbers();
  into?.set(attribute, numbers.join(","));
  return true;
}

/** An image, a sampler, a queue or a pipe is a plain pointer in the IR, but not to a runtime. These words say which. */
const OPENCL_LISTS = new Map<string, readonly [attribute: string, words: RegExp]>([
  ["!kernel_arg_base_type", ["amdgpu-opencl-types", /^(?:image[123]d\w*|sampler|queue)_t$/]],
  ["!kernel_arg_type_qual", ["amdgpu-opencl-pipes", /^pipe$/]],
  ["!kernel_arg_access_qual", ["amdgpu-opencl-access", /^(?:read_only|write_only|read_write)$/]],
]);

/** The attribute has a word for each parameter, or nothing, between commas. */
function readArgumentTypes({ lex, metadata }: Readers, into: Map<string, string> | undefined): boolean {
  const [attribute, wanted] = (lex.is(Token.MetadataName) && OPENCL_LISTS.get(lex.spelling)) || [];
  if (!attribute || !wanted) return false;
  const words = metadata.attachedStrings().map((word) => (wanted.test(word) ? word : ""));
  if (words.some(Boolean)) into?.set(attribute, words.join(","));
  return true;
}

function readFunctionSuffix(readers: Readers, fn: Func, keep: boolean): Map<string, string> | undefined {
  const { lex, types, attributes } = readers;
  const kept = keep ? new Map<string, string>() : undefined;
  do {
    const { start } = lex;
    if (types.space(0) !== 0) lex.fail("a function must be in address space 0", start);
    if (lex.eatWord("align")) fn.align = readAlignment(lex);
  } while (
    attributes.ofFunction(kept) ||
    readNumbers(readers, kept) ||
    readArgumentTypes(readers, kept) ||
    skipPlacement(readers, fn)
  );
  if (lex.word.text === "prefix" || lex.word.text === "prologue") lex.fail(`'${lex.spelling}' data is not supported`);
  return kept;
}
