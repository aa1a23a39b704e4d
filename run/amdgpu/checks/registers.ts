// What a kernel's instructions may name: the registers that its descriptor asks for, less the choices that trip a chip.

import { Fault } from "../../cpu/memory.js";
import { FIRST_AGPR, FIRST_VGPR, FLAT_SCRATCH, isVector, type Site, slotName, slotsOf, VCC } from "../site.js";

export class RegisterBudget {
  private sgprsUsed = 0;
  /** Up to gfx942, VCC and FLAT_SCRATCH are the top SGPRs of a wave's share, with XNACK_MASK between them. */
  private hiddenUsed = 0;

  constructor(
    private readonly vgprs: number,
    private readonly agprs: number,
    private readonly sgprs: number,
  ) {}

  check(site: Site): void {
    for (const slot of [...site.reads, ...site.writes]) {
      if (!isVector(slot)) this.useScalar(site, slot);
      else if (slot >= FIRST_AGPR) checkCount(slot, slot - FIRST_AGPR, this.agprs, "accumulation registers");
      else checkCount(slot, slot - FIRST_VGPR, this.vgprs, "VGPRs");
    }
    const { processor, hasMadOverlapBug, hasWideShiftBug } = site.family;
    if (hasMadOverlapBug && /^V_MAD_[IU]64_/.test(site.name)) {
      // Code that wants only the low word leaves the addend's high word undefined, and may have the result there.
      const sources = ["src0", "src1", "src2"].map((name) => slotsOf(site.value(name))[0]);
      const slot = sources.find((source) => isVector(source) && site.writes.includes(source));
      if (slot !== undefined)
        throw new Fault(`has ${slotName(slot)} as a source and a result, which ${processor} gets wrong`);
    }
    if (hasWideShiftBug && /^V_(LSHL|LSHR|ASHR)REV_[BI]64/.test(site.name)) {
      const [count] = slotsOf(site.value("src0"));
      if (count === FIRST_VGPR + this.vgprs + this.agprs - 1)
        throw new Fault(`has its count in the wave's last VGPR, which ${processor} gets wrong`);
    }
  }

  private useScalar(site: Site, slot: number): void {
    if (!site.family.hasHiddenSgprs || slot > VCC + 1) return;
    if (slot < FLAT_SCRATCH) this.sgprsUsed = Math.max(this.sgprsUsed, slot + 1);
    else this.hiddenUsed = Math.max(this.hiddenUsed, VCC + 2 - (slot & ~1));
    const { sgprs, sgprsUsed, hiddenUsed } = this;
    if (sgprsUsed + hiddenUsed <= sgprs) return;
    const hidden = hiddenUsed > 0 ? ` and ${hiddenUsed} hidden SGPRs` : "";
    throw new Fault(`the kernel uses s${sgprsUsed - 1}${hidden}, but its descriptor asks for ${sgprs} SGPRs`);
  }
}

function checkCount(slot: number, index: number, count: number, what: string): void {
  if (index >= count) throw new Fault(`uses ${slotName(slot)}, but the kernel's descriptor asks for ${count} ${what}`);
}
