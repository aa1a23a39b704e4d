// The last passes over a kernel, whose registers are allocated. They leave code that the hardware runs as it reads.

import { fail } from "../../../ir/diagnostics.js";
import { foldBranches } from "./branches.js";
import { buildCfg, linearize, reversePostorder } from "./cfg.js";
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
  const blocks = foldBranches(isa, buildCfg(code));
  const order = reversePostorder(blocks);
  moveShiftCounts(isa, blocks);
  insertWaits(isa, order, code.constant);
  resolveHazards(isa, order);
  breakSoftClauses(isa, blocks);
  insertHardClauses(isa, blocks);
  code.blocks = relaxBranches(isa, linearize(blocks));
}
