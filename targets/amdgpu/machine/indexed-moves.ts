// Moves from and to the word of a tuple that an SGPR picks. They are pseudo-instructions until the tuple has its place.

import { infoOf } from "../../../src/machine/info.js";
import type { Instr } from "../../../src/machine/operand.js";
import { madeByHand } from "../../../src/machine/pseudos.js";
import { packRegister, registerAt, slotOf, unpackRegister } from "../isa/operands.js";
import type { Code } from "../late/code.js";
import { Role, runOf, Trait } from "../late/instr.js";
import { move } from "./moves.js";

export const INDEXED_READ = madeByHand("INDEXED_READ", ["word"], ["tuple", "index"]);

const write = madeByHand("INDEXED_WRITE", ["changed"], ["tuple", "index", "word"]);
export const INDEXED_WRITE = infoOf({
  ...write,
  operands: write.operands.map((operand) => (operand.name === "tuple" ? { ...operand, tiedTo: 0 } : operand)),
});

/** The bits of s_set_gpr_idx_on. */
const INDEXES_SOURCE = 1;
const INDEXES_RESULT = 8;

/** They change M0. */
export function indexedMove(code: Code, tuple: number, index: number, word: number, writes: boolean): Instr[] {
  const { isa } = code;
  const first = registerAt(slotOf(tuple));
  const [to, from] = writes ? [first, word] : [word, first];
  // For waits and hazards, it touches them all.
  const whole = runOf(tuple, writes ? Role.VectorWrite : Role.VectorRead);
  const relative = writes ? "V_MOVRELD_B32" : "V_MOVRELS_B32";
  if (isa.find(relative)) {
    const moved = code.makeNamed(relative, { vdst: unpackRegister(to), src0: unpackRegister(from) });
    return [move(code, packRegister(isa.register("m0")), index), bounded(code, code.touching(moved, whole))];
  }
  const mode = { src0: unpackRegister(index), src1: writes ? INDEXES_RESULT : INDEXES_SOURCE };
  return [
    bounded(code, code.makeNamed("S_SET_GPR_IDX_ON", mode)),
    code.touching(move(code, to, from), whole),
    code.makeSimple("S_SET_GPR_IDX_OFF"),
  ];
}

/** The index stays within the tuple, so it need not wait for loads into other registers. */
function bounded(code: Code, instr: Instr): Instr {
  code.setTraits(instr, code.traits(instr) & ~Trait.Indexed);
  return instr;
}
