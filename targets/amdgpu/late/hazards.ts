// Parts the pairs of hazard-table.ts on every path. Waits must be in place, since they count as wait states.

import type { Isa } from "../isa/isa.js";
import { ANYTHING, HAZARDS, type Hazard } from "./hazard-table.js";
import { Scoreboard, type Track } from "./scoreboard.js";
import { newStep, type Step } from "./steps.js";
import type { Stretch } from "./stretches.js";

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

export function partHazards(isa: Isa, order: readonly Stretch[]): void {
  const rules = rulesByIsa.get(isa) ?? rulesOf(isa);
  rulesByIsa.set(isa, rules);
  const { triggers, checks } = rules;
  if (checks.length === 0) return;
  const board = new Scoreboard(triggers);
  const nop = isa.opcode("S_NOP");

  const issue = (result: Step[], step: Step) => {
    const { traits, instruction } = step;
    const states = instruction.opcode === nop ? Number(instruction.operands.simm16) + 1 : 1;
    for (let track = 0; track < triggers.length; track++) {
      const trigger = triggers[track];
      if (traits & trigger.counts) board.tick(track, states);
      if (traits & trigger.endedBy) board.retire(track, 0);
      if (traits & trigger.traits) board.markRuns(track, step, trigger.roles);
    }
    result.push(step);
  };

  board.solve(order, ({ steps }) => {
    const result: Step[] = [];
    for (const step of steps) {
      let missing = 0;
      for (const { traits, roles, track, gap, or, remedy } of checks) {
        if (!(step.traits & traits) || board.youngest(track) >= gap) continue;
        const age = board.ageOfRuns(track, step, roles);
        if (age >= gap || (or && board.ageOfRuns(or.track, step, roles) >= or.gap)) continue;
        if (remedy) issue(result, remedy(isa, step.instruction));
        else missing = Math.max(missing, gap - age);
      }
      if (missing > 0) issue(result, newStep(isa, "S_NOP", { simm16: missing - 1 }));
      issue(result, step);
    }
    return result;
  });
}
