// A kernel's code, ready to run. An instruction is decoded and checked when a wave first comes to it.

import { decode } from "../../targets/amdgpu/isa/decode.js";
import type { Instruction, Operand } from "../../targets/amdgpu/isa/instruction.js";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import type { Wording } from "../checks/findings.js";
import { Fault } from "../cpu/memory.js";
import { Exposure, type Hazard, hazardsOf } from "./checks/hazards.js";
import { RegisterBudget } from "./checks/registers.js";
import { layoutOf } from "./dispatch.js";
import type { Image } from "./image.js";
import { controlInstruction } from "./instructions/control.js";
import { laneInstruction } from "./instructions/lanes.js";
import { matrixInstruction } from "./instructions/matrix.js";
import { memoryInstruction } from "./instructions/memory.js";
import { quadSumInstruction } from "./instructions/quad-sums.js";
import { scalarInstruction } from "./instructions/scalar.js";
import { scalarFloatInstruction } from "./instructions/scalar-floats.js";
import { scalarWordInstruction } from "./instructions/scalar-words.js";
import { smallFloatInstruction } from "./instructions/small-floats.js";
import { vectorInstruction } from "./instructions/vector-forms.js";
import type { KernelMetadata } from "./metadata.js";
import { hex, M0, Site } from "./site.js";
import type { Run, Wave } from "./wave.js";

/** Each gives the meaning of the instructions that it knows. */
const MEANINGS = [
  controlInstruction,
  scalarFloatInstruction,
  scalarWordInstruction,
  scalarInstruction,
  laneInstruction,
  matrixInstruction,
  smallFloatInstruction,
  quadSumInstruction,
  vectorInstruction,
  memoryInstruction,
];

export const meaningOf = (site: Site): Run =>
  MEANINGS.reduce<Run | undefined>((found, meaning) => found ?? meaning(site), undefined) ?? site.refuse();

const RSRC1 = 48;
/** The operands that M0 may be added to, in the order of s_set_gpr_idx_on's bits. */
const INDEXABLE = ["src0", "src1", "src2", "vdst", "sdst"];
const RELATIVE_MOVES: Readonly<Record<string, number>> = { MOVRELS: 0b00001, MOVRELD: 0b11000, MOVRELSD: 0b11001 };

export interface Prepared {
  readonly site: Site;
  readonly run: Run;
  readonly exposure: Exposure;
  /** A bit for each operand that M0 is added to. */
  readonly relative: number;
  /** What ran after it last time. */
  following: Prepared | undefined;
}

export class DecodeCache {
  private readonly isa: Isa;
  private readonly budget: RegisterBudget;
  private readonly hazards: readonly Hazard[];
  private readonly replays: boolean;
  /** By address; with indexed registers, by the address and the indexing. */
  private readonly known = new Map<number | string, Prepared>();

  constructor(
    private readonly image: Image,
    kernel: KernelMetadata,
  ) {
    const { family, features } = image.object;
    const { vgprs, agprs } = layoutOf(kernel);
    const sgprBlocks = (image.region.view.getUint32(kernel.code.descriptor + RSRC1, true) >> 6) & 15;
    this.isa = isaOf(family.processor, kernel.waveSize);
    this.budget = new RegisterBudget(vgprs, agprs, 8 * (sgprBlocks + 1));
    this.hazards = hazardsOf(family);
    this.replays = family.targetFeatures.includes("xnack") && features.get("xnack") !== false;
  }

  /** What the wave runs next. */
  next(wave: Wave, last: Prepared | undefined): Prepared {
    let prepared = last?.following;
    if (prepared?.site.address !== wave.pc) {
      prepared = this.known.get(wave.pc) ?? this.prepare(wave.pc, this.siteAt(wave.pc));
      if (last) last.following = prepared;
    }
    const m0 = wave.scalars[M0];
    if (prepared.relative) return this.indexed(prepared, prepared.relative, m0 >>> 0);
    return wave.indexesVgprs && prepared.site.unit === "VALU"
      ? this.indexed(prepared, (m0 >> 12) & 15, m0 & 255)
      : prepared;
  }

  /** For a message: the address, and the instruction if there is one. A source line comes before those. */
  describe(address: number): ReturnType<Wording["site"]> {
    const decoded = this.image.isCode(address) && decode(this.isa, this.image.region.view, address);
    const at = this.image.describe(address) + (decoded ? `, '${this.siteAt(address).text}'` : "");
    const location = this.image.lineAt(address);
    return location ? { location, notes: [{ message: `in the instruction at ${at}` }] } : { at };
  }

  private siteAt(address: number): Site {
    const { isa, image } = this;
    if (!image.isCode(address)) throw new Fault("there is no code here");
    const decoded = decode(isa, image.region.view, address);
    if (decoded) return new Site(isa, decoded.instruction, address, address + decoded.bytes);
    const word = hex(image.region.view.getUint32(address, true));
    throw new Fault(`${word} starts no instruction of ${isa.family.processor} in wave${isa.waveSize}`);
  }

  private prepare(key: number | string, site: Site): Prepared {
    const run = meaningOf(site);
    this.budget.check(site);
    const relative = RELATIVE_MOVES[site.name.split("_")[1]] ?? 0;
    const prepared = {
      site,
      run,
      exposure: new Exposure(site, this.hazards, this.replays),
      relative,
      following: undefined,
    };
    this.known.set(key, prepared);
    return prepared;
  }

  private indexed({ site }: Prepared, chosen: number, index: number): Prepared {
    const key = `${site.address} ${chosen} ${index}`;
    return (
      this.known.get(key) ?? this.prepare(key, new Site(site.isa, shift(site, chosen, index), site.address, site.next))
    );
  }
}

function shift({ instruction, unit, isa }: Site, chosen: number, by: number): Instruction {
  const operands: Record<string, Operand | undefined> = { ...instruction.operands };
  const [file, count] = unit === "VALU" ? ["v", 256] : ["s", isa.family.sgprs];
  for (const [bit, name] of INDEXABLE.entries()) {
    const operand = operands[name];
    if (!((chosen >> bit) & 1) || typeof operand !== "object" || operand.kind !== "register" || operand.file !== file)
      continue;
    if (operand.index + by + operand.dwords > count)
      throw new Fault(`the index ${by} in m0 leads past the last register`);
    operands[name] = { ...operand, index: operand.index + by };
  }
  return { ...instruction, operands };
}
