// The recipes whose arguments are their instruction's operands.

import { constant, isValue, unsignedValue } from "../../../ir/core/constants.js";
import { instructionsOf } from "../../../ir/core/intrinsics.js";
import type { Node } from "../../../ir/core/module.js";
import { likeness } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { type Recipe, STAND_INS } from "../../../ir/core/recipe-records.js";
import { i1, i32, i64, Kind, Space, voidType } from "../../../ir/core/types.js";
import { tabulate } from "../../../ir/support/lists.js";
import type { Opcode } from "../isa/instruction.js";
import { CPUS, isaOf } from "../isa/isa.js";
import { emitInstruction, type Request } from "./call.js";
import { lowerInlineAsm } from "./inline-asm.js";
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

const opcodeFor = (emit: WordEmitter, call: Node, recipe: Recipe) => opcodeAmong(emit, ...instructionsOf(recipe, call));

function operandsOf(emit: WordEmitter, { args }: Node, { record, operands, fixed }: Recipe, opcode: Opcode): Operands {
  const has = (name: string) => opcode.form.operands.some((operand) => name.startsWith(operand.name));
  const given: Operands = Object.fromEntries(Object.entries(fixed ?? {}).filter(([name]) => has(name)));
  const { numbers } = opcode.form;
  for (const [index, [stated, shift = 0]] of operands.entries()) {
    if (!record[4].includes(index)) {
      given[stated] = emit.split(args[index]);
      continue;
    }
    const field = numbers.find(({ name }) => name === stated) ?? numbers.find(({ name }) => name === STAND_INS[stated]);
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

export const plain: Manner = (emit, call, recipe) => {
  const opcode = opcodeFor(emit, call, recipe);
  const operands = operandsOf(emit, call, recipe, opcode);
  if (call.type !== i1) checkWidths(emit, call, opcode, operands);
  const words = emitInstruction(emit, requestFor(recipe, opcode, operands));
  return call.type === voidType || call.type === i1 ? words[0] : emit.join(words, call.type);
};

/** Once for each lane of a vector. */
export const byLanes: Manner = (emit, call, recipe) => {
  const { type, args } = call;
  if (type.kind !== Kind.Vector) return plain(emit, call, recipe);
  const lanes = tabulate(type.length, (lane) => {
    const own = args.map((arg) => emit.make(Op.ExtractElement, type.element, [arg, constant(i32, lane)]));
    return plain(emit, likeness(call, type.element, own), recipe) as Node;
  });
  return emit.struct(type, lanes);
};

export const scaling: Manner = (emit, call, recipe) => {
  const [src2, src1] = call.args.slice(0, 2).map((arg) => emit.split(arg));
  const operands = { src0: isValue(call.args[2], 0) ? src1 : src2, src1, src2 };
  const words = emitInstruction(emit, requestFor(recipe, opcodeFor(emit, call, recipe), operands));
  return emit.struct(call.type, [emit.join(words, call.args[0].type), words[words.length - 1]]);
};

export const assembly: Manner = (emit, call, recipe) => {
  const texts = instructionsOf(recipe, call);
  const lastOf = (text: string) => (/\w+(?=.*$)/.exec(text) as string[])[0].toUpperCase().replace(/^V_.*/, "$&_e64");
  const { name } = opcodeAmong(emit, ...texts.map(lastOf));
  const fixed: Record<string, string> = { m0: "{m0}", even: "v", vcc: emit.isa.waveSize === 32 ? "{vcc_lo}" : "{vcc}" };
  const constraints = [
    ...(recipe.result ? [`=${recipe.result}`] : []),
    ...recipe.operands.map(([code]) => fixed[code] ?? code),
  ];
  const text = texts.find((each) => lastOf(each) === name) as string;
  const template = name.startsWith("DS_GWS") ? `${text}\ns_waitcnt 0` : text;
  const args = call.args.map((arg, at) => {
    const [code] = recipe.operands[at];
    if (arg.type.kind !== Kind.Pointer) return code === "even" ? emit.resize(arg, i64) : arg;
    return arg.type.space === Space.Shared ? emit.split(arg)[0] : emit.refuse("needs a pointer to LDS");
  });
  return lowerInlineAsm(emit, { ...call, args, aux: { template, constraints: `${constraints}`, sideEffects: true } });
};

/** An instruction that changes both its registers. The constants say what inactive lanes give, and must be false. */
export const swap: Manner = (emit, call, recipe) => {
  const [first, second, ...options] = call.args;
  const { mnemonic } = opcodeFor(emit, call, recipe);
  if (!options.every((option) => isValue(option, 0))) emit.refuse("takes only false for fi and bound_ctrl");
  const aux = { template: `${mnemonic} $0, $1`, constraints: "=v,=v,0,1", sideEffects: true };
  return lowerInlineAsm(emit, { ...call, args: [first, second], aux });
};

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
  const opcode = opcodeFor(emit, call, recipe);
  const operands = operandsOf(emit, call, recipe, opcode);
  checkWidths(emit, call, opcode, operands);
  const addend = operands.src2 as Node[];
  // A result of halves keeps the other half of each register.
  const isZero = !("old" in operands || "op_sel" in operands) && addend.every((word) => isValue(word, 0));
  if (isZero) operands.src2 = [addend[0]];
  const tied = isZero || "old" in operands ? undefined : "src2";
  return emit.join(emitInstruction(emit, { ...requestFor(recipe, opcode, operands), tied }), call.type);
};
