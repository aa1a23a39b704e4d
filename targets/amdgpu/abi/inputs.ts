// The registers that a wave starts with, and the code that readies its scratch memory.

import { spaceOf } from "../../../ir/core/access.js";
import { constant as number } from "../../../ir/core/constants.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { i32, Space } from "../../../ir/core/types.js";
import { type MachineFunction, registerOf } from "../../../src/machine/machine.js";
import type { Register } from "../../../src/machine/operand.js";
import { COPY, madeByHand } from "../../../src/machine/pseudos.js";
import type { Selection } from "../../../src/select/selection.js";
import { scalarClass, vectorClass } from "../classes.js";
import { constant, type Instruction, type Operand, register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { ID_BITS } from "./calls.js";
import { duties } from "./convention.js";
import type { KernelAbi } from "./kernel.js";

const BIT_FIELD = madeByHand("V_BFE_U32_e64", ["vdst"], ["src0", "src1", "src2"]);
const SCALAR_FIELD = madeByHand("S_BFE_U32", ["sdst"], ["src0", "src1"]);
const SCALAR_MOVE = madeByHand("S_MOV_B32", ["sdst"], ["src0"]);
const DESCRIPTOR_SGPRS = 4;
/** With `hasUserSgprBug`, a wave must start with no fewer. */
const LEAST_SGPRS = 16;
/** hwreg(HW_REG_FLAT_SCR_LO), with the high half next. */
const FLAT_SCRATCH_REGISTER = 20 | (31 << 11);

export class Inputs {
  private readonly isa: Isa;
  /** The addresses that arrive in pairs of SGPRs, in their order, and where the first is. */
  private readonly addresses: Node[];
  private readonly addressesAt: number;
  /** Where the pair that flat scratch is set up from arrives, if it is wanted. */
  private readonly flatInitAt: number | undefined;
  private readonly userSgprs: number;
  /** The dimensions of the block's id that it reads, and the last of the thread's. */
  private readonly groupAxes: number[];
  private lastThreadAxis = 0;
  private readonly setsLdsBound: boolean;
  private readonly registers = new Map<number, Register>();

  constructor(
    fn: Func,
    private readonly abi: KernelAbi,
  ) {
    this.isa = abi.isa;
    const { hasArchitectedScratch, hasArchitectedIds, hasUserSgprBug, hasLdsBound } = abi.isa.family;
    // Callees then read them for themselves.
    const axes = new Set(hasArchitectedIds && abi.linkage.makesCalls ? [0, 1, 2] : [0]);
    for (const { op, imm } of fn.nodesWith(Trait.Position)) {
      if (op === Op.BlockId) axes.add(imm);
      else if (op === Op.ThreadId) this.lastThreadAxis = Math.max(this.lastThreadAxis, imm);
    }
    this.setsLdsBound =
      hasLdsBound &&
      (abi.flatSpaces.has(Space.Shared) ||
        fn.nodesWith(Trait.Access).some(({ access }) => spaceOf(access) === Space.Shared));
    this.groupAxes = [0, 1, 2].filter((axis) => axes.has(axis));
    const { inputs, base } = abi.args;
    const inOrder = abi.linkage.isKernel
      ? [inputs.get("packet"), inputs.get("queue"), base, inputs.get("dispatch id")]
      : [];
    this.addresses = inOrder.filter((address): address is Node => address === base || Boolean(address?.uses));
    this.addressesAt = hasArchitectedScratch ? 0 : DESCRIPTOR_SGPRS;
    const end = this.addressesAt + 2 * this.addresses.length;
    this.flatInitAt = !hasArchitectedScratch && abi.flatSpaces.has(Space.Private) ? end : undefined;
    this.userSgprs =
      hasUserSgprBug && abi.isa.waveSize === 32 ? LEAST_SGPRS - axes.size : this.flatInitAt ? end + 2 : end;
  }

  /** Selects a ThreadId or a BlockId. */
  read(node: Node, selection: Selection): void {
    const { machine } = selection;
    const [result] = selection.results(node);
    if (node.op === Op.BlockId && this.isa.family.hasArchitectedIds) {
      // The other two are the halves of ttmp7.
      if (node.imm === 0) selection.emit(SCALAR_MOVE, [result, "ttmp9"], "input");
      else selection.emit(SCALAR_FIELD, [result, "ttmp7", number(i32, (16 << 16) | (16 * (node.imm - 1)))], "input");
      return;
    }
    if (node.op === Op.BlockId) {
      const place = this.userSgprs + this.groupAxes.indexOf(node.imm);
      selection.emit(COPY, [result, this.input(machine, scalarClass(1), place)], "input");
      return;
    }
    const isPacked = this.isa.family.hasPackedThreadIds && this.lastThreadAxis > 0;
    const ids = this.input(machine, vectorClass(1), isPacked ? 0 : node.imm);
    if (!isPacked) selection.emit(COPY, [result, ids], "input");
    else selection.emit(BIT_FIELD, [result, ids, number(i32, ID_BITS * node.imm), number(i32, ID_BITS)], "input");
  }

  /** Forgets the registers of an earlier selection. */
  reset(): void {
    this.registers.clear();
  }

  addArguments(machine: MachineFunction): void {
    for (const [index, address] of this.addresses.entries()) {
      machine.setClass(registerOf(address), scalarClass(2));
      machine.inputs.push({ register: registerOf(address), place: this.addressesAt + 2 * index });
    }
    for (const [param, place] of this.abi.linkage.places) {
      const input = registerOf(param);
      machine.setClass(input, (place.bank === "v" ? vectorClass : scalarClass)(place.width));
      machine.inputs.push({ register: input, place: place.unit });
      if (place === duties["stack pointer"] || place === duties["frame pointer"]) machine.setPlace(input, place.unit);
    }
  }

  /** What runs before any register is written. */
  prologue(hasScratch: boolean): Instruction[] {
    const { isa, flatInitAt } = this;
    const { hasArchitectedScratch, hasFlatScratchPointer, hasFlatScratchHwreg } = isa.family;
    const code: Instruction[] = [];
    const add = (name: string, sdst: Operand, src0: Operand, src1?: Operand) =>
      code.push({ opcode: isa.opcode(name), operands: { sdst, src0, src1 } });
    const s = (index: number) => register("s", index);
    const waveOffset = s(this.userSgprs + this.groupAxes.length);
    const addOffset = (low: Operand, high: Operand, pair: number) => {
      add("S_ADD_U32", low, s(pair), waveOffset);
      add("S_ADDC_U32", high, s(pair + 1), constant(0));
    };
    if (this.setsLdsBound) add("S_MOV_B32", isa.register("m0"), constant(-1));
    if (!hasScratch || !this.abi.linkage.isKernel || hasArchitectedScratch) return code;
    addOffset(s(0), s(1), 0);
    if (flatInitAt === undefined) return code;
    if (!hasFlatScratchPointer) {
      add("S_MOV_B32", isa.register("flat_scratch_lo"), s(flatInitAt + 1));
      add("S_ADD_U32", s(flatInitAt), s(flatInitAt), waveOffset);
      add("S_LSHR_B32", isa.register("flat_scratch_hi"), s(flatInitAt), constant(8));
    } else if (!hasFlatScratchHwreg) {
      addOffset(isa.register("flat_scratch_lo"), isa.register("flat_scratch_hi"), flatInitAt);
    } else {
      addOffset(s(flatInitAt), s(flatInitAt + 1), flatInitAt);
      for (const half of [0, 1]) {
        const operands = { simm16: FLAT_SCRATCH_REGISTER + half, src0: s(flatInitAt + half) };
        code.push({ opcode: isa.opcode("S_SETREG_B32"), operands });
      }
    }
    return code;
  }

  /** Adds the descriptor's account of the registers, given how many the code uses. */
  addSettings(settings: Record<string, number>, sgprs: number, vgprs: number, hasScratch: boolean): void {
    const { hasArchitectedScratch, hasAgprs, hasPackedThreadIds } = this.isa.family;
    const [scratch, flat] = [Number(hasScratch), Number(this.flatInitAt !== undefined)];
    const arrives = (address?: Node) => address !== undefined && this.addresses.includes(address);
    const allVgprs = Math.max(vgprs, hasPackedThreadIds ? 1 : this.lastThreadAxis + 1);
    settings.user_sgpr_count = this.userSgprs;
    if (arrives(this.abi.args.inputs.get("packet"))) settings.user_sgpr_dispatch_ptr = 1;
    if (arrives(this.abi.args.inputs.get("queue"))) settings.user_sgpr_queue_ptr = 1;
    settings.user_sgpr_kernarg_segment_ptr = 1;
    if (arrives(this.abi.args.inputs.get("dispatch id"))) settings.user_sgpr_dispatch_id = 1;
    if (hasArchitectedScratch) settings.enable_private_segment = scratch;
    else {
      settings.user_sgpr_private_segment_buffer = 1;
      settings.user_sgpr_flat_scratch_init = flat;
      settings.system_sgpr_private_segment_wavefront_offset = scratch;
      settings.reserve_flat_scratch = flat;
    }
    settings.system_sgpr_workgroup_id_y = Number(this.groupAxes.includes(1));
    settings.system_sgpr_workgroup_id_z = Number(this.groupAxes.includes(2));
    settings.system_vgpr_workitem_id = this.lastThreadAxis;
    settings.next_free_vgpr = allVgprs;
    settings.next_free_sgpr = Math.max(sgprs, this.userSgprs + this.groupAxes.length + scratch);
    if (hasAgprs) settings.accum_offset = 4 * Math.ceil(allVgprs / 4);
  }

  private input(machine: MachineFunction, registerClass: number, place: number): Register {
    const key = 256 * registerClass + place;
    let input = this.registers.get(key);
    if (input === undefined) {
      input = machine.newRegister(registerClass);
      machine.inputs.push({ register: input, place });
      this.registers.set(key, input);
    }
    return input;
  }
}
