// The real instructions round a function's frame: spills, the prologue and the epilogue, and calls.

import type { Place } from "../../../src/calls/convention.js";
import { duties, stackScale } from "../abi/convention.js";
import type { Linkage } from "../abi/linkage.js";
import { constant, type Instruction, type Register, register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { alignmentOf } from "../isa/registers.js";
import { MAX_SCRATCH_OFFSET } from "../select/addresses.js";
import type { Frame } from "./allocate.js";

export interface Out {
  emit(pseudo: string, operands: Instruction["operands"]): void;
  /** Sets an SGPR, and leaves SCC alone. */
  setWord(to: Register, word: number): void;
  /** An SGPR that is free for a moment's use. */
  spare(): Register;
}

export const scalarAt = ({ unit, width }: Place): Register => register("s", unit, width);

const WIDEST_SPILL = 4;
const STACK = scalarAt(duties["stack pointer"]);
const FRAME = scalarAt(duties["frame pointer"]);

export class FrameCode {
  /** By how much the stack pointer moves. */
  private readonly size: number;

  constructor(
    private readonly isa: Isa,
    private readonly linkage: Linkage,
    private readonly frame: Frame,
    private readonly out: Out,
  ) {
    this.size = frame.scratchBytes * stackScale(isa);
  }

  prologue(): void {
    const { linkage, out } = this;
    if (!linkage.isKernel) this.keep(true);
    if (!linkage.movesStack) return;
    if (!linkage.isKernel) out.emit("S_MOV_B32", { sdst: FRAME, src0: STACK });
    this.resetStack();
  }

  return(): void {
    const { out } = this;
    if (this.linkage.movesStack) out.emit("S_MOV_B32", { sdst: STACK, src0: FRAME });
    this.keep(false);
    out.emit("S_SETPC_B64", { src0: scalarAt(duties["return address"]) });
  }

  call(): void {
    const { out } = this;
    const { grows } = this.linkage;
    if (grows) out.emit("S_MOV_B32", { sdst: STACK, src0: scalarAt(duties["callee's stack"]) });
    out.emit("S_SWAPPC_B64", { sdst: scalarAt(duties["return address"]), src0: scalarAt(duties.callee) });
    if (grows) this.resetStack();
  }

  private resetStack(): void {
    if (this.linkage.isKernel) this.out.setWord(STACK, this.size);
    else this.out.emit("S_ADD_U32", { sdst: STACK, src0: FRAME, src1: constant(this.size) });
  }

  /** Saves or restores what the caller counts on, with the stack pointer as it came. That includes every inactive lane. */
  private keep(stores: boolean): void {
    const { isa, out } = this;
    const { laneVgprs, savedVgprs, savedSgprs, spilledVgprs, spilledSgprs } = this.frame;
    const words = (units: readonly number[], file: "s" | "v", firstSlot: number) => {
      for (const [i, unit] of units.entries()) this.spill(register(file, unit), firstSlot + i, stores, STACK);
    };
    const wholeWave = () => {
      if (laneVgprs.length === 0) return;
      const saved = register("s", duties["saved exec"].unit, isa.waveSize / 32);
      out.emit(`S_OR_SAVEEXEC_B${isa.waveSize}`, { sdst: saved, src0: constant(-1, -1) });
      words(laneVgprs, "v", spilledVgprs + savedVgprs.length);
      out.emit(`S_MOV_B${isa.waveSize}`, { sdst: isa.implicit("exec"), src0: saved });
    };
    if (stores) wholeWave();
    words(savedSgprs, "s", spilledSgprs);
    words(savedVgprs, "v", spilledVgprs);
    if (!stores) wholeWave();
  }

  /** An SGPR goes to a lane of a VGPR, and a VGPR to an AGPR or else to scratch memory. */
  spill(value: Register, slot: number, stores: boolean, base = this.base()): void {
    const { out, frame } = this;
    const { waveSize, family } = this.isa;
    if (value.file === "s") {
      const lanes = register("v", frame.laneVgprs[Math.floor(slot / waveSize)]);
      const src1 = constant(slot % waveSize);
      if (stores) out.emit("V_WRITELANE_B32", { vdst: lanes, src0: value, src1 });
      else out.emit("V_READLANE_B32", { vdst: value, src0: lanes, src1 });
      return;
    }
    if (slot < frame.agprs) {
      if (stores) out.emit("V_ACCVGPR_WRITE_B32", { vdst: register("a", slot), src0: value });
      else out.emit("V_ACCVGPR_READ_B32", { vdst: value, src0: register("a", slot) });
      return;
    }
    const address = frame.spillStart + 4 * (slot - frame.agprs);
    const offset = address & MAX_SCRATCH_OFFSET;
    const saddr = address === offset ? base : this.plus(base, (address - offset) * stackScale(this.isa));
    if (!family.hasArchitectedScratch) {
      const pseudo = stores ? "BUFFER_STORE_DWORD_OFFSET" : "BUFFER_LOAD_DWORD_OFFSET";
      out.emit(pseudo, { vdata: value, srsrc: register("s", 0, 4), soffset: saddr ?? constant(0), offset });
      return;
    }
    const form = `DWORD${value.dwords > 1 ? `X${value.dwords}` : ""}_${saddr ? "SADDR" : "ST"}`;
    if (stores) out.emit(`SCRATCH_STORE_${form}`, { vdata: value, saddr, offset });
    else out.emit(`SCRATCH_LOAD_${form}`, { vdst: value, saddr, offset });
  }

  /** How many registers, from this one on, one access may take to or from the slots from that one on. */
  widestSpill({ file, index }: Register, slot: number): number {
    const { family } = this.isa;
    // Through a buffer, the lanes' words are interleaved one by one.
    if (file === "s" || slot < this.frame.agprs || !family.hasArchitectedScratch) return 1;
    return index % alignmentOf(this.isa, register(file, index, 2)) === 0 ? WIDEST_SPILL : 1;
  }

  private base(): Register | undefined {
    const { base } = this.linkage;
    return base === undefined ? undefined : scalarAt(duties[base]);
  }

  /** SCC may be live. The sum is even, so its lowest bit can hold that meanwhile. */
  private plus(base: Register | undefined, distance: number): Register {
    const { out } = this;
    const sum = out.spare();
    if (!base) out.setWord(sum, distance);
    else {
      out.emit("S_ADDC_U32", { sdst: sum, src0: base, src1: constant(distance) });
      out.emit("S_BITCMP1_B32", { src0: sum, src1: constant(0) });
      out.emit("S_BITSET0_B32", { sdst: sum, src0: constant(0) });
    }
    return sum;
  }
}
