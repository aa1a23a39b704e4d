// Calls of the intrinsics that are each one instruction, from the texts in patterns/nvptx/families.

import { constant, undef, unsignedValue } from "../../ir/core/constants.js";
import type { Form, Limit, Needs, Piece } from "../../ir/core/family-records.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import type { Func, InlineAsm, Node } from "../../ir/core/module.js";
import { Op, Trait } from "../../ir/core/ops.js";
import { typeName, typeNamed } from "../../ir/core/type-names.js";
import { i32, i64, Kind, structType, type Type, vectorType, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { repeated } from "../../ir/support/lists.js";
import { once } from "../../ir/support/memo.js";
import { type InstrInfo, infoOf } from "../../src/machine/info.js";
import type { Referent } from "../../src/machine/machine.js";
import type { Rewriter } from "../../src/rewrite/rewriter.js";
import type { OperandInfo } from "../../src/rules/rule.js";
import type { Selection } from "../../src/select/selection.js";
import { splitAddress } from "./hooks.js";
import type { Unit } from "./unit.js";

/** How an operand is written: as a register, as the constant that it is, or as an address in the space with that number. */
const REGISTER = -1;
const LITERAL = -2;

/** An intrinsic's instruction, with its choices made. It travels as inline assembly whose arguments are its operands. */
export class FamilyInstruction implements InlineAsm {
  readonly constraints = "";
  readonly sideEffects = true;

  constructor(
    /** The intrinsic's name, for dumps and traces. */
    readonly template: string,
    readonly info: InstrInfo,
    /** For each operand: which of the call's arguments, which part of that, and how it is written. */
    readonly sources: readonly (readonly [argument: number, part: number, manner: number])[],
  ) {}
}

/** By the intrinsic and its choices. */
const instructions = new Map<string, FamilyInstruction>();

/** A user's rule for the intrinsic comes first. */
export function lowerFamilyCalls(unit: Unit, fn: Func, rewriter: Rewriter): void {
  const isOurs = (call: Node) => (call.aux as Intrinsic).form && !rewriter.selects(call);
  if (!fn.nodesWith(Trait.Intrinsic).some(isOurs)) return;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => (isOurs(node) ? lowerCall(unit, emit, node) : node), Trait.Intrinsic);
}

function lowerCall(unit: Unit, emit: Emitter, call: Node): Node | undefined {
  const { name, form } = call.aux as Intrinsic & { form: Form };
  const results = call.type.kind === Kind.Struct ? call.type.fields : call.type === voidType ? [] : [call.type];
  const types = [...results, ...call.args.map(({ type }) => type)];
  const refuse = (message: string) => unit.fail(`'@${name}' ${message}`, call.at);
  meet(unit, form.needs, refuse);
  const choices = new Map<number, number>();
  for (const limit of form.limits) {
    const choice = check(unit, limit, types[limit.index], call.args, limit.index - results.length, refuse);
    if ("types" in limit || form.pieces.some((piece) => isChoiceBy(piece, limit.index)))
      choices.set(limit.index, choice);
  }
  const instruction = once(instructions, `${name} ${[...choices.values()]}`, () =>
    instructionFor(name, form, types, choices),
  );

  const parts = call.args.map((arg) => split(emit, arg));
  const operands = instruction.sources.map(([argument, part]) => parts[argument][part]);
  const held = results.flatMap(partTypesOf);
  const node = emit.append(Op.Asm, held.length > 1 ? structType(held) : (held[0] ?? voidType), operands);
  node.aux = instruction;
  node.name = call.name;
  if (node.type === call.type) return call.type === voidType ? undefined : node;
  if (held.length === 1) return emit.cast(Op.BitCast, node, call.type);
  return held.reduce(
    (whole, _, index) => emit.withMember(whole, index, emit.extractValue(node, index)),
    undef(call.type),
  );
}

const isChoiceBy = (piece: Piece, index: number) =>
  typeof piece === "object" && "choice" in piece && piece.choice === index;

function meet(unit: Unit, { sm, processors, version }: Needs, refuse: (message: string) => never): void {
  const { cpu } = unit;
  if (processors.length > 0 ? !processors.includes(cpu.name) : cpu.sm < sm)
    refuse(`needs ${processors.length > 0 ? oneOf(processors) : `sm_${sm} or later`}, and the cpu is ${cpu.name}`);
  unit.needVersion(version);
}

const oneOf = (words: readonly string[]) => words.join(", ").replace(/, (?!.*, )/, " or ");

/** Which of the values or types that the limit allows this is. */
function check(
  unit: Unit,
  limit: Limit,
  type: Type,
  args: readonly Node[],
  argument: number,
  refuse: (message: string) => never,
): number {
  if ("types" in limit) {
    const index = limit.types.indexOf(typeName(type));
    return index < 0 ? refuse(`is for ${oneOf(limit.types.map((each) => `${typeNamed(each)}`))}, not ${type}`) : index;
  }
  const { least, most, step, newer } = limit;
  const value = Number(unsignedValue(args[argument]));
  if (value < least || value > most || value % step !== 0) {
    const range = least === most ? least : `${step > 1 ? `a multiple of ${step} from ` : ""}${least} to ${most}`;
    refuse(`needs ${range} as its argument ${argument + 1}, not ${value}`);
  }
  if (newer && value >= newer[0])
    meet(unit, newer[1], (message) => refuse(`with ${value} as its argument ${argument + 1} ${message}`));
  return value - least;
}

/** The registers that hold a value. */
function partTypesOf(type: Type): Type[] {
  if (type.kind === Kind.Int && type.bits > 64) return [i64, i64];
  if (type.kind !== Kind.Vector) return [type];
  if (type.element.bits >= 32) return repeated(type.element, type.length);
  return [type.element.kind === Kind.Int ? i32 : type];
}

function split(emit: Emitter, value: Node): Node[] {
  const types = partTypesOf(value.type);
  if (types.length === 1) return [emit.cast(Op.BitCast, value, types[0])];
  const vector = emit.cast(Op.BitCast, value, vectorType(types[0], types.length));
  return types.map((type, lane) => emit.make(Op.ExtractElement, type, [vector, constant(i32, lane)]));
}

function instructionFor(name: string, form: Form, types: readonly Type[], choices: ReadonlyMap<number, number>) {
  const argumentsStart = form.results.length;
  const resultStarts = [0];
  for (let i = 0; i < argumentsStart; i++) resultStarts.push(resultStarts[i] + partTypesOf(types[i]).length);
  const resultCount = resultStarts[argumentsStart];
  const sources: [number, number, number][] = [];
  const operandFor = (index: number, part: number, manner: number) =>
    index < argumentsStart
      ? resultStarts[index] + part
      : resultCount + sources.push([index - argumentsStart, part, manner]) - 1;
  const syntaxOf = (piece: Piece): (string | number)[] => {
    if (typeof piece === "string") return [piece];
    if ("choice" in piece) return piece.among[choices.get(piece.choice) as number].flatMap(syntaxOf);
    if ("address" in piece) return [operandFor(piece.address, 0, types[piece.address].space)];
    const { first, count } = piece;
    const manner = form.immediates.includes(first - argumentsStart) ? LITERAL : REGISTER;
    return types
      .slice(first, first + count)
      .flatMap((type, i) => partTypesOf(type).flatMap((_, part) => [", ", operandFor(first + i, part, manner)]))
      .slice(1);
  };
  const syntax = form.pieces.flatMap(syntaxOf);
  const manners = [...repeated(REGISTER, resultCount), ...sources.map(([, , manner]) => manner)];
  const info = infoOf({ name, operands: manners.map(operandInfo), resultCount, syntax, variant: "", targetFlags: 0 });
  return new FamilyInstruction(name, info, sources);
}

function operandInfo(manner: number): OperandInfo {
  const printMethod = manner === REGISTER ? "" : manner === LITERAL ? "unsigned" : "address";
  return { name: "", registerClass: -1, width: manner >= 0 ? 2 : 1, printMethod, spellings: [] };
}

export function selectFamilyInstruction(node: Node, selection: Selection): void {
  const { template, info, sources } = node.aux as FamilyInstruction;
  const operands: Referent[] = selection.results(node);
  node.args.forEach((arg, index) => {
    const [, , manner] = sources[index];
    if (manner < 0) operands.push(manner === LITERAL ? arg : selection.register(arg));
    else {
      const [base, offset] = splitAddress(arg, manner);
      operands.push("itself" in base ? base.itself : selection.register(base), constant(i32, offset));
    }
  });
  selection.emit(info, operands, template);
}
