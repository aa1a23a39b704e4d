// Parts the pairs of hazard-table.ts on every path. Waits must be in place, since they count as wait states.

import type { Instr } from "../../../src/machine/operand.js";
import type { Isa } from "../isa/isa.js";
import type { BasicBlock, Code } from "./code.js";
import { ANYTHING, HAZARDS, type Hazard } from "./hazard-table.js";
import { Trait } from "./instr.js";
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
  readonly board: Scoreboard;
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
  return { triggers, checks, board: new Scoreboard(triggers) };
}

export function resolveHazards(code: Code, order: readonly BasicBlock[]): void {
  const { isa, traitsSeen } = code;
  const rules = rulesByIsa.get(isa) ?? rulesOf(isa);
  rulesByIsa.set(isa, rules);
  const { triggers, board } = rules;
  // Most kernels lack one party of most hazards.
  const checks = rules.checks.filter(
    ({ traits, track }) => traitsSeen & (traits | Trait.Transfer) && traitsSeen & triggers[track].traits,
  );
  if (checks.length === 0) return;
  const tracks: number[] = [];
  for (let id = 0; id < triggers.length; id++)
    if (checks.some(({ track, or }) => track === id || or?.track === id)) tracks.push(id);
  const nop = isa.opcode("S_NOP");

  const issue = (result: Instr[], instr: Instr) => {
    const traits = code.traits(instr);
    const states = code.opcode(instr) === nop ? code.operand(instr, 0) + 1 : 1;
    for (let i = 0; i < tracks.length; i++) {
      const track = tracks[i];
      const trigger = triggers[track];
      if (traits & trigger.counts) board.tick(track, states);
      if (traits & trigger.endedBy) board.retire(track, 0);
      if (traits & trigger.traits) board.markRuns(track, code, instr, trigger.roles);
    }
    result.push(instr);
  };

  const mend = (result: Instr[], remedy: Instr, track: number) => {
    board.retire(track, 0);
    issue(result, remedy);
  };

  board.solve(order, ({ instrs }) => {
    const result: Instr[] = [];
    for (let at = 0; at < instrs.length; at++) {
      const instr = instrs[at];
      const own = code.traits(instr);
      let missing = 0;
      for (let i = 0; i < checks.length; i++) {
        const { traits, roles, track, gap, or, remedy } = checks[i];
        if (own & Trait.Transfer && triggers[track].counts !== 0) {
          // The other function may start with anything. The jump is a wait state, and so is a callee's first wait.
          const lacking = gap - board.youngest(track) - (own & Trait.Returns ? 2 : 1);
          if (!remedy) missing = Math.max(missing, lacking);
          else if (triggers[track].endedBy && board.youngest(track) < gap) mend(result, remedy(code, instr), track);
        }
        if (!(own & traits) || board.youngest(track) >= gap) continue;
        const age = board.ageOfRuns(track, code, instr, roles);
        if (age >= gap || (or && board.ageOfRuns(or.track, code, instr, roles) >= or.gap)) continue;
        if (remedy) mend(result, remedy(code, instr), track);
        else missing = Math.max(missing, gap - age);
      }
      if (missing > 0) issue(result, code.makeSimple("S_NOP", missing - 1));
      issue(result, instr);
    }
    return result;
  });
}
