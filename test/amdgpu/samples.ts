// Instructions made from the records alone: for a form, enough to show each operand in each of its kinds.

import { faultOf, rangeOf } from "../../targets/amdgpu/isa/check.js";
import { inlineConstant } from "../../targets/amdgpu/isa/constants.js";
import { packCounts } from "../../targets/amdgpu/isa/counters.js";
import type { Instruction, NumberInfo, Opcode, ValueInfo } from "../../targets/amdgpu/isa/instruction.js";
import { ABS, constant, NEG, register, SEXT } from "../../targets/amdgpu/isa/instruction.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";

type Change = Instruction["operands"];

/** 37, -9 and -2.0. */
const INLINE_CODES = [165, 201, 245];

function valueChanges(isa: Isa, info: ValueInfo, place: number): Change[] {
  const { dwords, type } = info;
  const literal = type === "f64" ? constant(0, 0x40490000) : constant(type.endsWith("16") ? 0x4321 : 0x12345678);
  const values = [
    register("s", 16 + 16 * place, dwords),
    literal,
    ...INLINE_CODES.map((code) => inlineConstant(code, type)),
    isa.register(dwords === 2 ? "vcc" : "vcc_hi"),
    isa.register("m0"),
    register("a", 32 * place + 2, dwords),
    register("v", 256 - dwords - (dwords > 1 ? dwords % 2 : 0), dwords),
    { ...register("v", 100 + place), high: true },
  ];
  const modifiers = info.sourceModifiers ? [NEG, ABS, NEG | ABS, SEXT] : [];
  return [
    ...values.map((value) => ({ [info.name]: value })),
    ...modifiers.map((modifier) => ({ [info.modifiersName]: modifier })),
  ];
}

function numbersFor(isa: Isa, info: NumberInfo): number[] {
  switch (info.syntax) {
    case "named":
    case "sendmsg": {
      const all = [...isa.names(info.group).texts.keys()];
      // Of hundreds, such as DPP's controls, the last of each kind.
      const kinds = new Map(all.map((value) => [isa.names(info.group).texts.get(value).split(/[:(]/)[0], value]));
      return all.length > 16 ? [...kinds.values()] : all;
    }
    case "counters":
    case "delays":
      return isa
        .counters(info.group)
        .map(({ name }) => packCounts(isa, info.group, { [name]: Number(info.syntax === "delays") }));
    case "hwreg":
      return [...isa.names(info.group).texts.keys()].flatMap((id) => [id | (31 << 11), id | (3 << 6) | (4 << 11)]);
    case "list":
      return [...new Set(info.positions)].map((at) => info.default ^ (1 << at));
    case "channels":
      return [1, 3, 7, 15, 8, 10, 13];
    default:
      return [...rangeOf(info), 0x5555555 & rangeOf(info)[1]];
  }
}

/** VGPRs wherever they are allowed, so that the constant bus is free. `bank` tells the halves of a pair apart. */
function plainOperands(isa: Isa, { form }: Opcode, bank: number): Change {
  const operands = {};
  form.values.forEach(({ name, files, dwords, isWritten, isOnlyNull, type }, place) => {
    if (!isWritten) return;
    if (files === "") operands[name] = constant(type === "f16" ? 0x4321 : 0x12345678);
    else if (isOnlyNull) operands[name] = isa.register("null");
    else if (form.special === "lane write" && name === "src1") operands[name] = constant(5);
    else if (files === "s") operands[name] = register("s", 4 + 16 * place, dwords);
    else operands[name] = register(files.includes("v") ? "v" : "a", (dwords > 8 ? 36 : 12) * place + 2 + bank, dwords);
  });
  for (const info of form.numbers) {
    if (info.syntax === "channels") operands[info.name] = 2 ** form.values[0].dwords - 1;
    else if (info.required) operands[info.name] = info.keyword ? info.default : numbersFor(isa, info)[0];
  }
  return operands;
}

/** Half of a dual-issue pair goes with a move. */
export function whole(isa: Isa, opcode: Opcode, operands: Change): Instruction {
  const { variant } = opcode.form;
  if (variant !== "X" && variant !== "Y") return { opcode, operands };
  const move = isa.opcode(`V_DUAL_MOV_B32_${variant === "X" ? "Y" : "X"}`);
  const other = { opcode: move, operands: plainOperands(isa, move, 1) };
  return variant === "X" ? { opcode, operands, second: other } : { ...other, second: { opcode, operands } };
}

/** The plain operands, and for each operand the changes to them that are allowed. */
export function changesOf(isa: Isa, opcode: Opcode) {
  const plain = plainOperands(isa, opcode, 0);
  const { values, numbers } = opcode.form;
  const shared = values.filter(({ sharesFile }) => sharesFile);
  const accumulators = Object.fromEntries(shared.map(({ name }) => [name, { ...(plain[name] as object), file: "a" }]));
  const tried = [
    ...values.filter(({ isWritten }) => isWritten).map((info, place) => valueChanges(isa, info, place)),
    ...numbers
      .filter(({ keyword, required }) => keyword || required)
      .map((info) => numbersFor(isa, info).map((value) => ({ [info.name]: value }))),
    shared.length > 1 ? [accumulators as Change] : [],
  ];
  const allows = (operands: Change) => !faultOf(isa, whole(isa, opcode, operands));
  const changes = tried.map((list) => list.filter((change) => allows({ ...plain, ...change })));
  return { plain, tried, changes, allows };
}

/** Each sample makes as many of the remaining changes at once as the limits allow. */
export function samplesOf(isa: Isa, opcode: Opcode): Change[] {
  const { plain, changes, allows } = changesOf(isa, opcode);
  const samples = [plain];
  while (changes.some((list) => list.length > 0)) {
    let operands = plain;
    for (const list of changes) {
      const at = list.findIndex((change) => allows({ ...operands, ...change }));
      if (at >= 0) operands = { ...operands, ...list.splice(at, 1)[0] };
    }
    samples.push(operands);
  }
  return samples;
}
