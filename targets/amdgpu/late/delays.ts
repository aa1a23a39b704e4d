// s_delay_alu tells the hardware that a vector instruction reads a result that is still in the pipeline, so that another
// wave can issue meanwhile. Without it the instruction stalls the unit for them all. It never changes a result.

import type { Instr } from "../../../src/machine/operand.js";
import { packCounts } from "../isa/counters.js";
import type { Code } from "./code.js";
import { endOf, Role, rolesOf, SLOTS, startOf, Trait } from "./instr.js";

/** A delay names an ordinary instruction up to four back, or, counting on from there, a transcendental one up to three. */
const ORDINARY_REACH = 4;
const TRANSCENDENTAL_REACH = 3;
/** Its second half may be for an instruction up to this far after the first. */
const MAX_SKIP = 5;
/** These start only when the pipeline is empty. */
const DRAINS = Trait.Vmem | Trait.Flat | Trait.Lds | Trait.DrainsValu;
/** Longer than any result takes. */
const DRAIN_CYCLES = 64;

/** By slot, of its last writer: the cycle when it is done, and its number among its kind, negative if transcendental. */
const doneAt = new Int32Array(SLOTS);
const writer = new Int32Array(SLOTS);
const immediates = new Int32Array(1 << 11);

export function insertDelays(code: Code): void {
  const { isa } = code;
  if (!isa.find("S_DELAY_ALU")) return;
  doneAt.fill(0);
  let cycle = 0;
  let ordinary = 0;
  let transcendental = 0;
  for (const block of code.blocks) {
    const { instrs } = block;
    const out: Instr[] = [];
    // The delay whose second half is free: where it is, and its first half.
    let open = -1;
    let first = 0;
    for (let n = 0; n < instrs.length; n++) {
      const instr = instrs[n];
      const traits = code.traits(instr);
      cycle++;
      if (traits & DRAINS) cycle += DRAIN_CYCLES;
      if (traits & Trait.Valu) {
        const start = code.runsStart(instr);
        const end = code.runsEnd(instr);
        let latest = -1;
        for (let at = start; at < end; at++) {
          const run = code.operand(instr, at);
          if (!(rolesOf(run) & Role.VectorRead)) continue;
          for (let slot = startOf(run); slot < endOf(run); slot++)
            if (doneAt[slot] > (latest < 0 ? cycle : doneAt[latest])) latest = slot;
        }
        if (latest >= 0) {
          cycle = doneAt[latest];
          const back = 1 + (writer[latest] > 0 ? ordinary - writer[latest] : transcendental + writer[latest]);
          const id = writer[latest] > 0 ? back : ORDINARY_REACH + back;
          const skip = out.length - open - 1;
          const isNear = back <= (writer[latest] > 0 ? ORDINARY_REACH : TRANSCENDENTAL_REACH);
          if (isNear && open >= 0 && skip <= MAX_SKIP) {
            out[open] = delay(code, first, skip, id);
            open = -1;
          } else if (isNear) {
            first = id;
            open = out.push(delay(code, id, 0, 0)) - 1;
          }
        }
        const number = traits & Trait.Transcendental ? -++transcendental : ++ordinary;
        const done = cycle + code.info(instr).latency;
        for (let at = start; at < end; at++) {
          const run = code.operand(instr, at);
          if (!(rolesOf(run) & Role.VectorWrite)) continue;
          for (let slot = startOf(run); slot < endOf(run); slot++) {
            doneAt[slot] = done;
            writer[slot] = number;
          }
        }
      }
      out.push(instr);
    }
    block.instrs = out;
    // Which way the wave came is not known, so a block's first instructions go without.
    cycle += DRAIN_CYCLES;
  }
}

function delay(code: Code, instid0: number, instskip: number, instid1: number): Instr {
  const key = (instid0 << 8) | (instskip << 4) | instid1;
  immediates[key] ||= packCounts(code.isa, "delay", { instid0, instskip, instid1 });
  return code.makeSimple("S_DELAY_ALU", immediates[key]);
}
