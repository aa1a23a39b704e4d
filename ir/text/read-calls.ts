// Reads calls. One to an intrinsic becomes an op or an Op.Intrinsic; none stays a call.

import { fitsCall } from "../analysis/call-graph.js";
import { undef } from "../core/constants.js";
import { bundledIntrinsic, findBySuffixedName, refusalOf } from "../core/intrinsics.js";
import {
  type CallInfo,
  Func,
  type InlineAsm,
  type Module,
  NO_ATTRIBUTES,
  type Node,
  type ParamAttributes,
} from "../core/module.js";
import { Op } from "../core/ops.js";
import { i32, Kind, pointerType, ptr, type Type, voidType } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";
import { takeAll, withItem } from "../support/lists.js";
import { once } from "../support/memo.js";
import type { AttributeReader } from "./attributes.js";
import { withoutMemoryOperands } from "./empty-asm.js";
import { findRecipe, type Recipe } from "./intrinsics.js";
import { type Lexer, Token } from "./lexer.js";
import type { Locals } from "./locals.js";
import type { MetadataReader } from "./metadata.js";
import type { Name } from "./names.js";
import type { ConstantReader } from "./read-constants.js";
import type { Signature, TypeReader } from "./read-types.js";
import { CONSTRAINED, READ_REGISTER, UNSUPPORTED_PREFIX } from "./twins.js";

/** What the functions of one text share. */
export interface Readers {
  readonly module: Module;
  readonly lex: Lexer;
  readonly types: TypeReader;
  readonly constants: ConstantReader;
  readonly attributes: AttributeReader;
  readonly metadata: MetadataReader;
  readonly recipes: Map<Name, Recipe>;
  /** By spelling. Inlining leaves many copies of few, and a target works out what each means once. */
  readonly asms: Map<string, InlineAsm>;
  /** How many have been read so far. A number that needs a node of its own counts as half of one. */
  instructions: number;
}

const REFLECT = "__nvvm_reflect";
/** Lanes already converge as these ask, and nothing unwinds or deoptimises. */
const HINT_BUNDLES = new Set(["convergencectrl", "funclet", "deopt"]);

export function unsupported(emit: Emitter, type: Type, message: string): Node {
  const node = emit.append(Op.Unsupported, type, []);
  node.aux = message;
  return node;
}

/** Starts after the flags, and returns the call's value, if it has one. */
export function readCall(readers: Readers, locals: Locals, flags: number): Node | undefined {
  const { lex, types } = readers;
  const result = readers.attributes.result();
  const space = types.space(0);
  const type = types.resultOrFunction();
  const { signature } = types;
  const floatFlags = type.scalar.kind === Kind.Float ? flags : 0;
  if (lex.eatWord("asm")) return readAsm(readers, locals, type);
  if (lex.is(Token.Global) && lex.name.global === undefined) {
    const { key } = lex.name;
    if (key === REFLECT || key === "llvm.nvvm.reflect") lex.name.global = declareReflect(readers);
    else if (typeof key === "string" && key.startsWith("llvm."))
      return readIntrinsic(readers, locals, type, floatFlags);
  }
  // HIP's virtual tables hold functions as global pointers.
  const callee =
    space === 0 ? locals.second(ptr) : locals.make(Op.AddrSpaceCast, ptr, [locals.second(pointerType(space))]);
  return readPlainCall(readers, locals, callee, type, signature, result, floatFlags);
}

function readPlainCall(
  readers: Readers,
  locals: Locals,
  callee: Node,
  type: Type,
  signature: Signature | undefined,
  result: ParamAttributes,
  floatFlags: number,
): Node {
  locals.gathered.push(callee);
  const params = readArguments(readers, locals, signature);
  const args = takeAll(locals.gathered);
  const fn = callee.aux instanceof Func ? callee.aux : undefined;
  // LLVM allows other types than the callee's, and OpenMP's runtime has them. Where the call is sure to run, they are a slip.
  const mayBeMistyped = fn?.isVariadic === false && locals.block !== locals.fn.blocks[0];
  // ROCm's library has one. In a function that may be dropped, it is refused only if that is needed.
  if (
    fn?.isVariadic === false &&
    !mayBeMistyped &&
    fn.params.length !== params.length &&
    locals.fn.linkage !== "external"
  )
    return unsupported(
      locals,
      type,
      `'@${fn.name}' takes ${fn.params.length} arguments, but this call has ${params.length}`,
    );
  const node = locals.make(Op.Call, type, args, 0, floatFlags);
  const declared = (i: number) =>
    fn?.params[i]?.type === args[i + 1].type ? (fn.params[i].aux as ParamAttributes) : undefined;
  const info: CallInfo = {
    params: fn ? params.map((own, i) => inherit(own, declared(i))) : params,
    result: inherit(result, fn?.result === type ? fn.resultAttributes : undefined),
  };
  if (mayBeMistyped && !fitsCall(node, fn)) return Object.assign(node, { aux: { ...info, mayBeMistyped } });
  const fixed = fn ? fn.isVariadic && fn.params : signature?.isVariadic && signature.params;
  node.aux = fixed ? { ...info, fixedCount: fixed.length, isUnprototyped: fixed.length === 0 && !signature } : info;
  return node;
}

/** How a value is passed may be written at the callee alone. */
function inherit(own: ParamAttributes, callee = NO_ATTRIBUTES): ParamAttributes {
  if (callee.byval && !own.byval) return { ...own, byval: callee.byval, align: own.align ?? callee.align };
  return callee.extend && !own.extend ? { ...own, extend: callee.extend } : own;
}

function declareReflect({ lex, module }: Readers): Node {
  const name = lex.names.string(REFLECT);
  if (name.global === undefined) {
    const fn = new Func(REFLECT, i32);
    fn.at = lex.start;
    fn.addParam(ptr);
    module.functions.push(fn);
    name.global = fn.address;
  }
  return name.global;
}

/** Appends to `locals.gathered`, and returns each one's attributes. */
function readArguments(
  readers: Readers,
  locals: Locals,
  signature?: Signature,
  takes?: "metadata" | "pointees",
): ParamAttributes[] {
  const { lex, types, attributes } = readers;
  let params: ParamAttributes[] = [];
  attributes.isKernel = false;
  lex.expect(Token.OpenParen);
  for (let more = !lex.is(Token.CloseParen); more; more = lex.eat(Token.Comma)) {
    if (takes === "metadata" && lex.eatWord("metadata")) {
      while (!lex.is(Token.Comma) && !lex.is(Token.CloseParen)) lex.skip();
      continue;
    }
    const { start } = lex;
    types.pointee = undefined;
    const type = types.read();
    const pointee = takes === "pointees" ? types.pointee : undefined;
    const expected = signature?.params[params.length] ?? type;
    if (type !== expected) lex.fail(`this argument has type '${type}', but the call's type says '${expected}'`, start);
    const own = attributes.parameter();
    params = withItem(params, pointee && !own.pointee ? { ...own, pointee } : own);
    locals.gathered.push(locals.second(type));
  }
  if (signature && !signature.isVariadic && signature.params.length !== params.length && lex.is(Token.CloseParen)) {
    lex.fail(`the call's type has ${signature.params.length} parameters, but there are ${params.length} arguments`);
  }
  lex.expect(Token.CloseParen);
  skipSuffix(readers);
  return params;
}

/** Function attributes, which at a call are all hints, and operand bundles. */
function skipSuffix({ lex, attributes }: Readers, areHints = false): void {
  while (attributes.ofFunction(undefined));
  if (!lex.eat(Token.OpenBracket)) return;
  for (let more = !lex.is(Token.CloseBracket); more; more = lex.eat(Token.Comma)) {
    const { start, spelling } = lex;
    const tag = lex.string();
    if (!areHints && !HINT_BUNDLES.has(tag)) lex.refuse(`the operand bundle ${spelling} is not supported`, start);
    if (!lex.is(Token.OpenParen)) lex.expected("'('");
    lex.skip();
  }
  lex.expect(Token.CloseBracket);
}

function readAsm(readers: Readers, locals: Locals, type: Type): Node {
  const { lex } = readers;
  const { start } = lex;
  const sideEffects = lex.eatWord("sideeffect");
  for (const word of ["alignstack", "inteldialect", "unwind"]) lex.eatWord(word);
  const templateAt = lex.start;
  for (const token of [Token.String, Token.Comma, Token.String]) {
    if (!lex.eat(token)) lex.expected(token === Token.Comma ? "','" : "a quoted string");
  }
  const asm = once(readers.asms, lex.text.slice(start, lex.start), () =>
    lex.detour(templateAt, () => {
      const template = lex.string();
      lex.next();
      return { template, constraints: lex.string(), sideEffects };
    }),
  );
  // Before LLVM 14, a pointer's own type said what `elementtype` does.
  const params = readArguments(readers, locals, undefined, "pointees");
  const args = takeAll(locals.gathered);
  const [aux, operands] = withoutMemoryOperands(locals, readers.module.layout, asm, args, params) ?? [asm, args];
  return Object.assign(locals.append(Op.Asm, type, operands), { aux });
}

/** These types have no values here. */
const NO_VALUE = /^(metadata|token|label)$/;

function takesOnlyValues(lex: Lexer): boolean {
  return !lex.text
    .slice(lex.start, lex.groupEnd())
    .split(/[(,]\s*(\w+)\s/)
    .some((word) => NO_VALUE.test(word));
}

function readIntrinsic(readers: Readers, locals: Locals, type: Type, flags: number): Node | undefined {
  const { lex, recipes } = readers;
  const { name, start } = lex;
  const key = name.key as string;
  let recipe = recipes.get(name);
  if (recipe === undefined) {
    recipe = findRecipe(key);
    recipes.set(name, recipe);
  }
  lex.next();
  if (!lex.is(Token.OpenParen)) lex.expected("'('");
  const { least, most, read, isUnknown } = recipe;
  const isPrinted = isUnknown && key.startsWith(UNSUPPORTED_PREFIX);
  if (isUnknown && READ_REGISTER.test(key)) return readRegister(readers, locals, type, key);
  if (!read || isPrinted || (isUnknown && !takesOnlyValues(lex))) {
    lex.skip();
    skipSuffix(readers, true);
    if (read) return unsupported(locals, type, isPrinted ? key.slice(key.indexOf(" ") + 1) : refusalOf(key));
    return type === voidType ? undefined : undef(type);
  }
  const params = readArguments(readers, locals, undefined, key.startsWith(CONSTRAINED) ? "metadata" : undefined);
  const args = takeAll(locals.gathered);
  if (args.length < least || args.length > most) {
    lex.fail(`'@${key}' takes ${least} argument${least === 1 ? "" : "s"}, but this call has ${args.length}`, start);
  }
  const fail = (message: string) => lex.fail(`'@${key}' ${message}`, start);
  const node = read(locals, { type, args, params, flags, fail });
  return node.type === type ? node : fail(`returns '${node.type}', but this call expects '${type}'`);
}

/** Each register is an intrinsic of its own, such as `llvm.read_register.exec`, so that a record can give it a meaning. */
function readRegister(readers: Readers, locals: Locals, type: Type, key: string): Node {
  const { lex, metadata } = readers;
  lex.next();
  if (lex.word.text !== "metadata") lex.expected("metadata that names a register");
  const { start } = lex;
  const register = metadata.attachedStrings()[0] || lex.fail("this metadata names no register", start);
  lex.expect(Token.CloseParen);
  skipSuffix(readers);
  const name = key.replace(READ_REGISTER, (_, suffix) => `llvm.read_register.${register}${suffix}`);
  const found = findBySuffixedName(name, bundledIntrinsic);
  return found ? locals.call(found, type, [], 0) : unsupported(locals, type, refusalOf(name));
}
