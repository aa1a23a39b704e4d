// The last passes over a kernel, whose registers are allocated. They leave code that the hardware runs as it reads.

import { fail } from "../../../ir/diagnostics.js";
import { foldBranches } from "./branches.js";
import { reversePostorder } from "./cfg.js";
import { breakSoftClauses, insertHardClauses } from "./clauses.js";
import type { Code } from "./code.js";
import { relaxBranches } from "./far-branches.js";
import { resolveHazards } from "./hazards.js";
import { insertWaits } from "./waits.js";
import { moveShiftCounts } from "./wide-shifts.js";

export function finishCode(code: Code): void {
  const { isa } = code;
  const { processor, hasRuntime, hasWave32 } = isa.family;
  if (!hasRuntime || (hasWave32 && isa.waveSize === 64)) {
    fail(`the hazards of ${processor} in wave64 are not described, so code for it can only be assembled`);
  }
  foldBranches(code);
  const order = reversePostorder(code.blocks);
  moveShiftCounts(code);
  insertWaits(code, order);
  resolveHazards(code, order);
  breakSoftClauses(code);
  insertHardClauses(code);
  relaxBranches(code);
}
