// Branches, calls, waits, barriers, and the registers that hold a wave's modes.

import { Fault } from "../../cpu/memory.js";
import { waitCounts } from "../checks/counters.js";
import { EXEC, M0, SCC, type Site, type Value, VCC } from "../site.js";
import { FLAT_SCRATCH_HWREG, type Run, type Wave } from "../wave.js";
import { field } from "./bits.js";

/** Hints, and the upkeep of caches that the simulator doesn't have. */
const NO_EFFECT =
  /^(V_NOP|S_(NOP|SLEEP|WAKEUP|SETPRIO|TTRACEDATA\w*|CLAUSE|DELAY_ALU|INST_PREFETCH|ICACHE_INV|GL1_INV|DCACHE_WB\w*|WAITCNT_(DEPCTR|EXPCNT)|WAIT_(EXP|SAMPLE|BVH)CNT|(INC|DEC)PERFLEVEL)|BUFFER_(WB\w+|INV\w*|GL\d_INV))$/;

const BLOCK_BARRIER = -1;
const DEBUG_TRAP = 3;
const INTERRUPT = 1;
const DEALLOCATE_VGPRS = 3;
const GET_REALTIME = 131;
const HwReg = { mode: 1, flatScratchLow: 20, flatScratchHigh: 21, cycles: 29, cyclesHigh: 30 };

const targetOf = (site: Site) => site.next + 4 * field(site.number("simm16"), 0, 16, true);
const m0 = { kind: "register", file: "s", index: M0, dwords: 1 } as const;

function branch(site: Site, isTaken: (wave: Wave) => boolean): Run {
  const target = targetOf(site);
  return (wave) => {
    if (isTaken(wave)) wave.pc = target;
  };
}

function branchOnMask(mask: number, whenEmpty: boolean) {
  return (site: Site) => {
    site.alsoReads(site.laneMask(mask));
    return branch(site, (wave) => wave.isEmpty(mask) === whenEmpty);
  };
}

/** Goes to the address in src0 or to a branch target, if there is either, and leaves the next address in sdst. */
function jump(site: Site): Run {
  const [source, link] = [site.value("src0"), site.value("sdst") && site.register("sdst")];
  return (wave) => {
    const { image } = wave.block;
    wave.pc = source ? wave.address(source) - image.region.base : targetOf(site);
    if (!image.isCode(wave.pc)) throw new Fault("jumps to an address that has no code");
    if (link) wave.write(link, BigInt(image.region.base + site.next));
  };
}

function waitFor(counter: "vm" | "vs" | "lgkm") {
  return (site: Site): Run => {
    const [register, count] = [site.register("src0"), site.number("simm16") & 63];
    return (wave) => wave.counters[counter].wait(count + (wave.word(register) & 63));
  };
}

/** Each counter has a byte of the immediate. */
function waitApart(...counters: ("vm" | "vs" | "lgkm" | "km")[]) {
  return (site: Site): Run =>
    (wave) => {
      for (const [byte, counter] of counters.entries())
        wave.counters[counter].wait(field(site.number("simm16"), 8 * byte, 6));
    };
}

const stop = (why: string) => (): Run => () => {
  throw new Fault(why);
};

function setBits(word: number, at: number, width: number, value: number): number {
  const mask = (2 ** width - 1) << at;
  return (word & ~mask) | ((value << at) & mask);
}

function setMode(at: number) {
  return (site: Site): Run =>
    (wave) => {
      wave.mode = setBits(wave.mode, at, 4, site.number("simm16"));
    };
}

function hardwareField(site: Site) {
  const packed = site.number("simm16");
  const at = field(packed, 6, 5);
  return { id: packed & 63, at, width: Math.min(field(packed, 11, 5) + 1, 32 - at) };
}

function setRegister(site: Site): Run {
  const { id, at, width } = hardwareField(site);
  const source = (site.value("src0") ?? site.value("imm")) as Value;
  if (id === HwReg.mode)
    return (wave) => {
      wave.mode = setBits(wave.mode, at, width, wave.word(source));
    };
  if (!site.family.hasFlatScratchHwreg || (id !== HwReg.flatScratchLow && id !== HwReg.flatScratchHigh))
    site.refuse(`a write of hardware register ${id}`);
  const slot = FLAT_SCRATCH_HWREG + id - HwReg.flatScratchLow;
  return (wave) => {
    wave.scalars[slot] = setBits(wave.scalars[slot], at, width, wave.word(source));
  };
}

const HARDWARE_REGISTERS: Readonly<Record<number, (wave: Wave) => number>> = {
  [HwReg.mode]: (wave) => wave.mode,
  [HwReg.cycles]: (wave) => wave.block.steps & 0xfffff,
  [HwReg.cyclesHigh]: (wave) => wave.block.steps >> 20,
};

function getRegister(site: Site): Run {
  const { id, at, width } = hardwareField(site);
  const read = HARDWARE_REGISTERS[id] ?? site.refuse(`a read of hardware register ${id}`);
  return (wave) => wave.writeWords(site.register("sdst"), field(read(wave), at, width));
}

function clock(site: Site, result: string): Run {
  return (wave) => {
    wave.counters.issue(site);
    wave.write(site.register(result), BigInt(wave.block.steps));
  };
}

function message(site: Site): Run {
  const kind = site.number("simm16");
  if (site.family.hasVgprRelease && kind === DEALLOCATE_VGPRS) return () => {};
  if (kind !== INTERRUPT) site.refuse("this message");
  site.alsoReads(m0);
  return ({ block, scalars }) => {
    if (!block.hostcalls) throw new Fault("interrupts the host, and the kernel has no hostcall buffer");
    block.hostcalls.interrupt(scalars[M0]);
  };
}

/** M0 holds the index in its low byte, and in bits 12 to 15 the operands that it is added to. */
function setIndexing(site: Site): Run {
  const index = site.value("src0");
  const chosen = site.name === "S_SET_GPR_IDX_IDX" ? undefined : site.number("src1") | site.number("simm16");
  site.alsoWrites(m0);
  return (wave) => {
    if (index) wave.scalars[M0] = setBits(wave.scalars[M0], 0, 8, wave.word(index));
    if (chosen !== undefined) wave.scalars[M0] = setBits(wave.scalars[M0], 12, 4, chosen);
    wave.indexesVgprs ||= site.name === "S_SET_GPR_IDX_ON";
  };
}

const CONTROL: Readonly<Record<string, (site: Site) => Run>> = {
  S_BRANCH: (site) => branch(site, () => true),
  S_CBRANCH_SCC0: (site) => branch(site, (wave) => wave.scalars[SCC] === 0),
  S_CBRANCH_SCC1: (site) => branch(site, (wave) => wave.scalars[SCC] === 1),
  S_CBRANCH_VCCZ: branchOnMask(VCC, true),
  S_CBRANCH_VCCNZ: branchOnMask(VCC, false),
  S_CBRANCH_EXECZ: branchOnMask(EXEC, true),
  S_CBRANCH_EXECNZ: branchOnMask(EXEC, false),
  S_GETPC_B64: jump,
  S_SETPC_B64: jump,
  S_SWAPPC_B64: jump,
  S_CALL_B64: jump,
  S_ENDPGM: () => (wave) => {
    wave.state = "ended";
  },
  S_BARRIER: () => (wave) => {
    wave.stores.signalBarrier();
    wave.state = "at barrier";
  },
  S_BARRIER_SIGNAL: (site) => (wave) => {
    if (wave.word(site.value("src0") as Value) !== BLOCK_BARRIER) site.refuse("any barrier but the block's");
    if (wave.hasSignalled) throw new Fault("signals the barrier again before it has waited for it");
    wave.stores.signalBarrier();
    wave.hasSignalled = true;
  },
  S_BARRIER_WAIT: (site) => (wave) => {
    if (field(site.number("simm16"), 0, 16, true) !== BLOCK_BARRIER) site.refuse("any barrier but the block's");
    if (!wave.hasSignalled) throw new Fault("waits for a barrier that it has not signalled, and so for ever");
    wave.hasSignalled = false;
    wave.state = "at barrier";
  },
  S_TRAP: (site) => (site.number("simm16") === DEBUG_TRAP ? () => {} : stop("the kernel traps")()),
  S_SETHALT: stop("the wave halts"),
  S_CODE_END: stop("the wave has run past the end of its code"),
  V_ILLEGAL: stop("an illegal instruction"),

  S_WAITCNT(site) {
    const { vm, lgkm } = waitCounts(site.family, site.number("simm16"));
    return ({ counters }) => {
      counters.vm.wait(vm);
      counters.lgkm.wait(lgkm);
      counters.km.wait(lgkm);
    };
  },
  S_WAITCNT_VMCNT: waitFor("vm"),
  S_WAITCNT_VSCNT: waitFor("vs"),
  S_WAITCNT_LGKMCNT: waitFor("lgkm"),
  S_WAIT_LOADCNT: waitApart("vm"),
  S_WAIT_STORECNT: waitApart("vs"),
  S_WAIT_DSCNT: waitApart("lgkm"),
  S_WAIT_KMCNT: waitApart("km"),
  S_WAIT_LOADCNT_DSCNT: waitApart("lgkm", "vm"),
  S_WAIT_STORECNT_DSCNT: waitApart("lgkm", "vs"),
  GLOBAL_INV: (site) => (wave) => wave.counters.vm.issue(site, true),
  GLOBAL_WB: (site) => (wave) => wave.counters.vs.issue(site, true),
  GLOBAL_WBINV: (site) => (wave) => wave.counters.vs.issue(site, true),
  S_DCACHE_INV: () => (wave) => wave.stores.invalidateScalarCache(),
  S_DCACHE_INV_VOL: () => (wave) => wave.stores.invalidateScalarCache(),

  S_ROUND_MODE: setMode(0),
  S_DENORM_MODE: setMode(4),
  S_SETREG_B32: setRegister,
  S_SETREG_IMM32_B32: setRegister,
  S_GETREG_B32: getRegister,
  S_MEMTIME: (site) => clock(site, "sdata"),
  S_MEMREALTIME: (site) => clock(site, "sdata"),
  S_SENDMSG_RTN_B64: (site) =>
    site.number("src0") === GET_REALTIME ? clock(site, "sdst") : site.refuse("this message"),
  S_SENDMSG: message,

  S_SET_GPR_IDX_ON: setIndexing,
  S_SET_GPR_IDX_IDX: setIndexing,
  S_SET_GPR_IDX_MODE: setIndexing,
  S_SET_GPR_IDX_OFF: () => (wave) => {
    wave.indexesVgprs = false;
  },
};

export function controlInstruction(site: Site): Run | undefined {
  return NO_EFFECT.test(site.name) ? () => {} : CONTROL[site.name]?.(site);
}
