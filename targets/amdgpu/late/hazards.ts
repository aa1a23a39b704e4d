// Parts the pairs of hazard-table.ts on every path. Waits must be in place, since they count as wait states.

import type { Isa } from "../isa/isa.js";
import type { BasicBlock } from "./cfg.js";
import { ANYTHING, HAZARDS, type Hazard } from "./hazard-table.js";
import { type LateInstr, newInstr } from "./instr.js";
import { Scoreboard, type Track } from "./scoreboard.js";

/** The hazards with the same first instruction and the same measure share one. */
interface Trigger extends Track {
  horizon: number;
  readonly traits: number;
  readonly roles: number;
  readonly counts: number;
  readonly endedBy: number;
}

interface Check {
  readonly traits: number;
  readonly roles: number;
  readonly track: number;
  readonly gap: number;
  readonly or: { readonly track: number; readonly gap: number } | undefined;
  readonly remedy: Hazard["remedy"];
}

interface Rules {
  readonly triggers: readonly Trigger[];
  readonly checks: readonly Check[];
}

const rulesByIsa = new Map<Isa, Rules>();

function rulesOf(isa: Isa): Rules {
  const triggers: Trigger[] = [];
  const trackOf = ({ first: [traits, roles], endedBy = 0 }: Hazard, gap: number, counts = ANYTHING) => {
    const wanted = { traits, roles, counts, endedBy };
    const fields = ["traits", "roles", "counts", "endedBy"] as const;
    let track = triggers.findIndex((trigger) => fields.every((field) => trigger[field] === wanted[field]));
    if (track < 0) track = triggers.push({ ...wanted, horizon: 0, expires: true }) - 1;
    triggers[track].horizon = Math.max(triggers[track].horizon, gap);
    return track;
  };
  const checks = HAZARDS.filter(({ where }) => isa.family[where]).map((hazard): Check => {
    const { second, gap, counts, or, remedy } = hazard;
    return {
      traits: second[0],
      roles: second[1],
      track: trackOf(hazard, gap, counts),
      gap,
      or: or && { track: trackOf(hazard, or.gap, or.counts), gap: or.gap },
      remedy,
    };
  });
  return { triggers, checks };
}

export function resolveHazards(isa: Isa, order: readonly BasicBlock[]): void {
  const rules = rulesByIsa.get(isa) ?? rulesOf(isa);
  rulesByIsa.set(isa, rules);
  const { triggers, checks } = rules;
  if (checks.length === 0) return;
  const board = new Scoreboard(triggers);
  const nop = isa.opcode("S_NOP");

  const issue = (result: LateInstr[], instr: LateInstr) => {
    const { traits, instruction } = instr;
    const states = instruction.opcode === nop ? Number(instruction.operands.simm16) + 1 : 1;
    for (let track = 0; track < triggers.length; track++) {
      const trigger = triggers[track];
      if (traits & trigger.counts) board.tick(track, states);
      if (traits & trigger.endedBy) board.retire(track, 0);
      if (traits & trigger.traits) board.markRuns(track, instr, trigger.roles);
    }
    result.push(instr);
  };

  board.solve(order, ({ instrs }) => {
    const result: LateInstr[] = [];
    for (const instr of instrs) {
      let missing = 0;
      for (const { traits, roles, track, gap, or, remedy } of checks) {
        if (!(instr.traits & traits) || board.youngest(track) >= gap) continue;
        const age = board.ageOfRuns(track, instr, roles);
        if (age >= gap || (or && board.ageOfRuns(or.track, instr, roles) >= or.gap)) continue;
        if (remedy) issue(result, remedy(isa, instr.instruction));
        else missing = Math.max(missing, gap - age);
      }
      if (missing > 0) issue(result, newInstr(isa, "S_NOP", { simm16: missing - 1 }));
      issue(result, instr);
    }
    return result;
  });
}
