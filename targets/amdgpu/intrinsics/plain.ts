// The recipes whose arguments are their instruction's operands.

import { isValue, unsignedValue } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import type { Recipe } from "../../../ir/core/recipe-records.js";
import { voidType } from "../../../ir/core/types.js";
import type { Opcode } from "../isa/instruction.js";
import { CPUS, isaOf } from "../isa/isa.js";
import { emitInstruction, type Request } from "./call.js";
import type { WordEmitter } from "./words.js";

export type Manner = (emit: WordEmitter, call: Node, recipe: Recipe) => Node | undefined;

/** The first of them that the processor has. */
export function opcodeAmong(emit: WordEmitter, ...names: string[]): Opcode {
  const { isa } = emit;
  const found = names.find((name) => isa.find(name));
  if (found) return isa.opcode(found);
  const others = CPUS.filter((cpu) => names.some((name) => isaOf(cpu).find(name)));
  const needed = new Intl.ListFormat("en", { type: "disjunction" }).format(others);
  return emit.refuse(
    others.length > 0 ? `needs ${needed}, and the cpu is ${isa.family.processor}` : "has no instruction at this type",
  );
}

type Operands = Record<string, Node[] | number>;

function operandsOf(emit: WordEmitter, { args }: Node, { record, operands, fixed }: Recipe, opcode: Opcode): Operands {
  const given: Operands = { ...fixed };
  const { numbers } = opcode.form;
  for (const [index, [stated, shift = 0]] of operands.entries()) {
    if (!record[4].includes(index)) {
      given[stated] = emit.split(args[index]);
      continue;
    }
    // Where a product of doubles has no lane groups to choose, the same bits negate its sources.
    const field = numbers.find(({ name }) => name === stated) ?? numbers.find(({ name }) => name === "neg");
    const value = Number(unsignedValue(args[index])) * 2 ** shift;
    const isNamed = field?.syntax !== "named" || !field.required || emit.isa.names(field.group).texts.has(value);
    if (value > (field?.mask ?? 0) || !isNamed)
      emit.refuse(
        `can't have ${unsignedValue(args[index])} as its argument ${index + 1} on ${emit.isa.family.processor}`,
      );
    if (field) given[field.name] = Number(given[field.name] ?? 0) | value;
  }
  return given;
}

function requestFor({ record, earlyClobber }: Recipe, opcode: Opcode, operands: Operands): Request {
  return { name: record[0], opcode, properties: record[3], operands, earlyClobber };
}

/** An overloaded type must be as wide as its operand. */
function checkWidths(emit: WordEmitter, { type }: Node, { form }: Opcode, operands: Operands): void {
  for (const { name, isResult, dwords } of form.values) {
    const given = operands[name];
    const count = isResult ? emit.wordsIn(type) : typeof given === "object" ? given.length : dwords;
    if (count !== dwords)
      emit.refuse(
        `needs ${32 * dwords} bits for ${isResult ? "its result" : name} on ${emit.isa.family.processor}, not ${32 * count}`,
      );
  }
}

function withOpcode(emit: WordEmitter, call: Node, recipe: Recipe, name: string): Node | undefined {
  const opcode = opcodeAmong(emit, name);
  const operands = operandsOf(emit, call, recipe, opcode);
  checkWidths(emit, call, opcode, operands);
  const words = emitInstruction(emit, requestFor(recipe, opcode, operands));
  return call.type === voidType ? undefined : emit.join(words, call.type);
}

export const plain: Manner = (emit, call, recipe) => withOpcode(emit, call, recipe, recipe.instruction);

/** The name ends in the result's width. */
export const sized: Manner = (emit, call, recipe) =>
  withOpcode(emit, call, recipe, recipe.instruction + call.type.bits);

/** Once for each word of the arguments that have the result's type. */
export const byWords: Manner = (emit, call, recipe) => {
  const opcode = opcodeAmong(emit, recipe.instruction);
  if (opcode.name === "V_PERMLANE64_B32" && emit.isa.waveSize === 32) return call.args[0];
  const { old, src0, ...rest } = operandsOf(emit, call, recipe, opcode) as Operands & Record<"old" | "src0", Node[]>;
  const writesAll = "dpp8" in rest || (rest.bound_ctrl === 1 && rest.row_mask === 15 && rest.bank_mask === 15);
  const hasOld = opcode.form.values.some(({ name }) => name === "old");
  const words = src0.flatMap((word, index) => {
    const kept = old?.[index] ?? word;
    const isKept = hasOld && !writesAll && kept.op !== Op.Undef;
    return emitInstruction(emit, requestFor(recipe, opcode, { ...(isKept && { old: [kept] }), src0: [word], ...rest }));
  });
  return emit.join(words, call.type);
};

export const matrix: Manner = (emit, call, recipe) => {
  const opcode = opcodeAmong(emit, recipe.instruction);
  const operands = operandsOf(emit, call, recipe, opcode);
  checkWidths(emit, call, opcode, operands);
  const addend = operands.src2 as Node[];
  // A result of halves keeps the other half of each register.
  const isZero = !("old" in operands || "op_sel" in operands) && addend.every((word) => isValue(word, 0));
  if (isZero) operands.src2 = [addend[0]];
  const tied = isZero || "old" in operands ? undefined : "src2";
  return emit.join(emitInstruction(emit, { ...requestFor(recipe, opcode, operands), tied }), call.type);
};
