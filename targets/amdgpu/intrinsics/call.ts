// An instruction that is chosen before legalization travels as a call of an intrinsic, whose arguments are the words and
// numbers of its operands, and whose result is the words that it sets. Selection puts those into runs of registers.

import { makeAccess, withSpace } from "../../../ir/core/access.js";
import { constant } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import { Property } from "../../../ir/core/intrinsic-records.js";
import { declareIntrinsic, Intrinsic } from "../../../ir/core/intrinsics.js";
import { type Node, probe } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { typeName } from "../../../ir/core/type-names.js";
import { i1, i32, i64, Kind, Space, structType, type Type, voidType } from "../../../ir/core/types.js";
import { repeated } from "../../../ir/support/lists.js";
import { type InstrInfo, infoOf } from "../../../src/machine/info.js";
import type { Referent } from "../../../src/machine/machine.js";
import { EXTRACT, madeByHand, REG_SEQUENCE } from "../../../src/machine/pseudos.js";
import type { Selection } from "../../../src/select/selection.js";
import { isVectorClass, scalarClass, vectorClass } from "../classes.js";
import type { Opcode, ValueInfo } from "../isa/instruction.js";
import type { WordEmitter } from "./words.js";

/** Some neighbouring arguments or results, which are one operand. */
export interface Run {
  /** Why an input must be uniform, if the first lane's value won't do. */
  readonly ifDivergent?: string;
  readonly count: number;
  readonly registerClass: number;
  /** It says where memory is, and is scalar. Where lanes disagree on it, they take turns. */
  readonly isDescriptor?: boolean;
}

const ID = declareIntrinsic(["llvm.dagsel.instruction", [], [], 0, []]).id;

export class InstructionCall extends Intrinsic {
  constructor(
    name: string,
    properties: number,
    /** Of the results' words. */
    readonly fields: readonly Type[],
    readonly info: InstrInfo,
    readonly outputs: readonly Run[],
    readonly inputs: readonly Run[],
    /** The last operand, if the instruction has one more than these. */
    readonly note: ((call: Node) => Node) | undefined,
  ) {
    super(ID, [name, fields.map(typeName), [], properties | Property.Variadic, []]);
  }

  /** Gives the results' words. */
  emit(emit: WordEmitter, args: Node[]): Node[] {
    const { fields } = this;
    const call = emit.call(this, fields.length > 1 ? structType(fields) : (fields[0] ?? voidType), args);
    return fields.map((_, index) => (fields.length > 1 ? emit.extractValue(call, index) : call));
  }
}

export const isInstructionCall = (node: Node): node is Node & { aux: InstructionCall } =>
  node.op === Op.Intrinsic && node.imm === ID;

export interface Request {
  readonly name: string;
  readonly opcode: Opcode;
  readonly properties: number;
  /** By the operand's name: its words, or the number. A constant of one word serves an operand of any width. */
  readonly operands: Readonly<Record<string, Node[] | number>>;
  /** An input that the result replaces, though the opcode doesn't ask for that. */
  readonly tied?: string;
  readonly earlyClobber?: boolean;
  /** What it does to memory, for the scheduler and the memory model. */
  readonly access?: { readonly op: Op; readonly isVolatile: boolean };
}

/** Each has an InstrInfo, of which there must not be ever more. */
const calls = new Map<Opcode, Map<string, InstructionCall>>();

export function emitInstruction(emit: WordEmitter, request: Request): Node[] {
  const { name, opcode, properties, operands, tied, earlyClobber, access } = request;
  const counts = Object.entries(operands).map(
    ([each, given]) => [each, typeof given === "number" ? 1 : given.length] as const,
  );
  const known = calls.get(opcode) ?? new Map<string, InstructionCall>();
  const key = `${name} ${properties} ${counts} ${tied} ${earlyClobber} ${access?.op} ${access?.isVolatile}`;
  const call = known.get(key) ?? describe(request, counts);
  calls.set(opcode, known.set(key, call));
  return call.emit(
    emit,
    Object.values(operands).flatMap((given) => (typeof given === "number" ? constant(i32, given) : given)),
  );
}

function describe(request: Request, counts: readonly (readonly [string, number])[]): InstructionCall {
  const { name, opcode, properties, tied, earlyClobber, access } = request;
  const { values, unit } = opcode.form;
  const results = values.filter(({ isResult }) => isResult);
  const valueNamed = (wanted: string) => values.find((value) => value.name === wanted && !value.isResult);
  const plain = madeByHand(
    opcode.name,
    results.map((result) => result.name),
    [...counts.map(([each]) => each), ...(access ? ["access"] : [])],
  );
  const operands = plain.operands.map((operand) =>
    operand.name === tied || valueNamed(operand.name)?.tiedTo !== undefined ? { ...operand, tiedTo: 0 } : operand,
  );
  const runOf = (value: ValueInfo | undefined, count: number): Run => ({
    count,
    registerClass: (value?.takesSgpr === false ? vectorClass : scalarClass)(count),
    isDescriptor: (unit === "VMEM" || unit === "SMEM") && value?.takesSgpr,
  });
  // A lane mask is one value.
  const outputs = results.map((result) => ({
    ...runOf(result, result.dwords),
    ...(result.type === "i1" && { count: 1 }),
  }));
  return new InstructionCall(
    name,
    properties,
    results.flatMap((result) => (result.type === "i1" ? i1 : repeated(i32, result.dwords))),
    infoOf({ ...plain, operands, earlyClobber }),
    outputs,
    counts.map(([each, count]) => runOf(valueNamed(each), count)),
    access && (() => somewhere(access.op, access.isVolatile)),
  );
}

/** An access of global memory, of which nothing else is known. */
function somewhere(op: Op, isVolatile: boolean): Node {
  const node = probe(op, i32, op === Op.Store ? [i32, i64] : [i64]);
  node.access = withSpace(makeAccess(1), Space.Global);
  node.flags = isVolatile ? Flag.Volatile : 0;
  return node;
}

/** Each input's arguments. Once a descriptor's words have been gathered, it has one, which is a vector. */
export function inputsOf({ aux, args }: Node & { aux: InstructionCall }): Node[][] {
  let next = 0;
  return aux.inputs.map(({ count }) => {
    const first = next;
    next += args[first].type.kind === Kind.Vector ? 1 : count;
    return args.slice(first, next);
  });
}

export function selectInstructionCall(node: Node & { aux: InstructionCall }, selection: Selection): void {
  const { name, info, outputs, inputs, note } = node.aux;
  const { machine } = selection;
  const sources = inputsOf(node).map((words, index): Referent => {
    const { ifDivergent } = inputs[index];
    if (ifDivergent && words.some(({ flags }) => flags & Flag.Divergent)) selection.fail(ifDivergent);
    if (words.length === 1) return selection.operand(words[0]);
    const run = machine.newRegister(inputs[index].registerClass);
    selection.emit(REG_SEQUENCE, [run, ...words.map((word) => selection.operand(word))], name);
    return run;
  });
  const words = selection.results(node);
  const parts: Referent[][] = [];
  const results = outputs.map(({ count, registerClass }) => {
    const own = words.splice(0, count);
    const run = count === 1 ? own[0] : machine.newRegister(registerClass);
    // A run that nothing reads has no words at all.
    for (const [offset, word] of count > 1 ? own.entries() : []) {
      machine.setClass(word, isVectorClass(registerClass) ? vectorClass(1) : scalarClass(1));
      parts.push([word, run, constant(i32, offset)]);
    }
    machine.setClass(run, registerClass);
    return run;
  });
  selection.emit(info, [...results, ...sources, ...(note ? [note(node)] : [])], name);
  for (const part of parts) selection.emit(EXTRACT, part, name);
}
