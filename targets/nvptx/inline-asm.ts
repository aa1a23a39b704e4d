// Inline PTX: its constraints, the widths that they ask of the operands, and its template as an instruction.

import { constant } from "../../ir/core/constants.js";
import type { Func, InlineAsm, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32, i64, intType, Kind, structType, type Type, vectorType, voidType } from "../../ir/core/types.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import { tabulate } from "../../ir/support/lists.js";
import { memoized, once } from "../../ir/support/memo.js";
import { type InstrInfo, infoOf } from "../../src/machine/info.js";
import type { Referent } from "../../src/machine/machine.js";
import type { Selection } from "../../src/select/selection.js";
import type { Unit } from "./unit.js";
import { versionNeededBy } from "./versions.js";

/** The width of the register that each letter asks for. */
const WIDTHS: Readonly<Record<string, number | undefined>> = { b: 1, c: 16, h: 16, r: 32, f: 32, l: 64, N: 64, d: 64 };
const WORDS = vectorType(i64, 2);
/** The first with `.b128`. */
const WIDE_VERSION = 83;
const UID = "{:uid}";
const IMMEDIATE = /^[ni]$/;

interface Constraints {
  readonly outputs: readonly string[];
  /** A number ties an input to that output. */
  readonly inputs: readonly string[];
}

const readConstraints = memoized(({ constraints }: InlineAsm): Constraints => {
  const all = constraints.split(",").filter((item) => item !== "" && !item.startsWith("~"));
  return {
    outputs: all.filter((item) => item.startsWith("=")).map((item) => item.replace(/^=&?/, "")),
    inputs: all.filter((item) => !item.startsWith("=")),
  };
}, new WeakMap());

const versionOf = memoized(({ template }: InlineAsm) => versionNeededBy(template), new WeakMap());
const infos = new WeakMap<InlineAsm, InstrInfo>();

/** Gives each operand and result the integer type of its constraint. Returns the value that replaces the node. */
export function lowerInlineAsm(unit: Unit, emit: Emitter, node: Node): Node | undefined {
  const { layout } = unit.module;
  const { outputs, inputs } = readConstraints(node.aux as InlineAsm);
  const types = node.type === voidType ? [] : node.type.kind === Kind.Struct ? node.type.fields : [node.type];
  if (outputs.length !== types.length || inputs.length !== node.args.length) {
    unit.fail("the constraints of this inline assembly don't match its results and operands", node.at);
  }
  unit.needVersion(statedVersion(emit.fn) ?? versionOf(node.aux as InlineAsm));
  if (outputs.includes("q") || inputs.includes("q")) return lowerWide(unit, emit, node, types);
  // It only hid its operands from the optimiser, and that is done.
  if (outputs.length === 0 && inputs.length > 0 && (node.aux as InlineAsm).template.trim() === "") {
    const bare = emit.append(Op.Asm, voidType, []);
    bare.aux = { ...(node.aux as InlineAsm), constraints: "~{memory}" };
    return bare;
  }

  const holder = (letter: string, given: Type): Type => {
    const type = isLone(given) ? given.element : given;
    const width = WIDTHS[letter] ?? unit.fail(`the inline assembly constraint '${letter}' is not supported`, node.at);
    const resizes = type.kind === Kind.Int || type.kind === Kind.Pointer;
    if (type.isAggregate || (resizes ? type.bits > width : layout.bitsOf(type) !== width)) {
      unit.fail(`the constraint '${letter}' asks for ${width} bits, which cannot hold ${type}`, node.at);
    }
    return type.kind === Kind.Float ? type : intType(width);
  };
  const held = types.map((type, index) => holder(outputs[index], type));
  const args = node.args.map((arg, index) => {
    const letter = inputs[index];
    if (IMMEDIATE.test(letter)) return arg;
    const tied = /^\d+$/.test(letter) ? Number(letter) : -1;
    const type = holder(outputs[tied] ?? letter, arg.type);
    return emit.cast(Op.BitCast, convert(emit, arg, type), held[tied] ?? type);
  });
  const asm = emit.append(Op.Asm, node.type.kind === Kind.Struct ? structType(held) : (held[0] ?? voidType), args);
  asm.aux = node.aux;
  if (node.type.kind !== Kind.Struct) return types.length > 0 ? convert(emit, asm, node.type) : undefined;
  const members = types.map((type, index) => convert(emit, emit.extractValue(asm, index), type));
  return emit.struct(node.type, members);
}

const isLone = ({ kind, length }: Type) => kind === Kind.Vector && length === 1;

/** No value lives in a 128-bit register. Each goes in or out as two words, and a scope round the template has the register. */
function lowerWide(unit: Unit, emit: Emitter, node: Node, types: readonly Type[]): Node | undefined {
  const { template, sideEffects } = node.aux as InlineAsm;
  const { outputs, inputs } = readConstraints(node.aux as InlineAsm);
  if (unit.cpu.sm < 70) unit.fail("the inline assembly constraint 'q' needs sm_70 or later", node.at);
  unit.needVersion(WIDE_VERSION);
  let count = 0;
  const operands = [...outputs, ...inputs].map((letter, index) => {
    const owner = /^\d+$/.test(letter) ? Number(letter) : index;
    const isWide = (outputs[owner] ?? letter) === "q";
    const type = types[index] ?? node.args[index - types.length].type;
    if (isWide && type.bits !== 128)
      unit.fail(`the constraint 'q' asks for 128 bits, which ${type} doesn't have`, node.at);
    const first = count;
    count += isWide ? 2 : 1;
    return { letter, owner, isWide, type, first, register: `%q128_${owner}`, words: `{$${first}, $${first + 1}}` };
  });
  const [results, sources] = [operands.slice(0, types.length), operands.slice(types.length)];
  const body = template.replace(/\$(?:\$|(\d+)|\{(\d+)\})/g, (whole, plain, braced) => {
    if (whole === "$$") return whole;
    const operand =
      operands[plain ?? braced] ?? unit.fail(`'${whole}' is not an operand of this inline assembly`, node.at);
    return operand.isWide ? operand.register : `\${${operand.first}}`;
  });
  const lines = [
    `{ .reg .b128 %q128_<${operands.length}>;`,
    ...sources.filter(({ isWide }) => isWide).map(({ register, words }) => `mov.b128 ${register}, ${words};`),
    body,
    ...results.filter(({ isWide }) => isWide).map(({ register, words }) => `mov.b128 ${words}, ${register};`),
    "}",
  ];
  const constraints = [
    ...results.map(({ letter, isWide }) => (isWide ? "=l,=l" : `=${letter}`)),
    ...sources.map(({ letter, isWide, owner }) => (isWide ? "l,l" : (results[owner]?.first ?? letter))),
  ];
  const args = node.args.flatMap((arg, index) => {
    if (!sources[index].isWide) return [arg];
    const words = emit.cast(Op.BitCast, arg, WORDS);
    return [0, 1].map((lane) => emit.make(Op.ExtractElement, i64, [words, constant(i32, lane)]));
  });
  const fields = results.flatMap(({ isWide, type }) => (isWide ? [i64, i64] : [type]));
  const narrow = emit.fn.newNode(Op.Asm, fields.length > 1 ? structType(fields) : node.type, args, node.at);
  narrow.aux = { template: lines.join("\n"), constraints: constraints.join(","), sideEffects };
  const value = lowerInlineAsm(unit, emit, narrow);
  if (!value || fields.length < 2) return value;
  const members = results.map(({ isWide, type, first }) => {
    const field = (offset: number) => emit.extractValue(value, first + offset);
    return isWide ? emit.cast(Op.BitCast, emit.struct(WORDS, [field(0), field(1)]), type) : field(0);
  });
  return members.length > 1 ? emit.struct(node.type, members) : members[0];
}

function convert(emit: Emitter, value: Node, type: Type): Node {
  if (isLone(type)) return emit.struct(type, [convert(emit, value, type.element)]);
  if (isLone(value.type))
    return convert(emit, emit.make(Op.ExtractElement, value.type.element, [value, constant(i32, 0)]), type);
  if (value.type.kind === Kind.Pointer) return emit.cast(Op.PtrToInt, value, type);
  if (type.kind === Kind.Pointer) return emit.cast(Op.IntToPtr, value, type);
  return value.type.kind === Kind.Int && type.kind === Kind.Int
    ? emit.resize(value, type)
    : emit.cast(Op.BitCast, value, type);
}

function statedVersion({ attributes }: Func): number | undefined {
  const version = /\+ptx(\d\d)\b/.exec(attributes.get("target-features") ?? "");
  return version ? Number(version[1]) : undefined;
}

/** `copy` names the instruction that copies a value of a type. */
export function selectInlineAsm(node: Node, selection: Selection, copy: (type: Type) => string): void {
  const { inputs } = readConstraints(node.aux as InlineAsm);
  const operands: Referent[] = selection.results(node);
  const resultCount = operands.length;
  node.args.forEach((arg, index) => {
    const letter = inputs[index];
    if (IMMEDIATE.test(letter)) {
      if (arg.op !== Op.Const && arg.op !== Op.Global) selection.fail(`the constraint '${letter}' needs a constant`);
      operands.push(arg);
    } else if (Object.hasOwn(WIDTHS, letter)) operands.push(selection.register(arg));
    else {
      const tied = operands[Number(letter)];
      selection.emit(copy(arg.type), [tied, selection.register(arg)], "tied operand");
      operands.push(tied);
    }
  });
  const asm = node.aux as InlineAsm;
  const describe = () => infoFor(readTemplate(node, operands.length, selection), operands.length, resultCount);
  selection.emit(asm.template.includes(UID) ? describe() : once(infos, asm, describe), operands, "inline assembly");
}

function infoFor(syntax: (string | number)[], count: number, resultCount: number): InstrInfo {
  const plain = { name: "", registerClass: -1, width: 1, printMethod: "", spellings: [] };
  const operands = tabulate(count, () => plain);
  return infoOf({ name: "INLINE_ASM", operands, resultCount, syntax, variant: "", targetFlags: 0, isOneOff: true });
}

function readTemplate(node: Node, count: number, selection: Selection): (string | number)[] {
  const pieces = (node.aux as InlineAsm).template.split(/\$(\$|\d+|\{[^}]*\}|)/);
  return pieces.map((piece, index) => {
    if (index % 2 === 0 || piece === "$") return piece;
    // Labels belong to their function, so a node's id is unique enough.
    if (piece === UID) return String(node.id);
    const operand = Number(/^\{?(\d+)(?:\}|$)/.exec(piece)?.[1]);
    return operand < count ? operand : selection.fail(`'$${piece}' is not an operand of this inline assembly`);
  });
}
