// The last passes over a kernel, whose registers are allocated. They leave code that the hardware runs as it reads.

import { fail } from "../../../ir/diagnostics.js";
import { tidyBranches } from "./branches.js";
import { announceClauses, breakReplayedRuns } from "./clauses.js";
import type { Code } from "./code.js";
import { relaxBranches } from "./far-branches.js";
import { partHazards } from "./hazards.js";
import { blocksOf, inFlowOrder, stretchesOf } from "./stretches.js";
import { insertWaits } from "./waits.js";
import { moveShiftCounts } from "./wide-shifts.js";

export function finishCode(code: Code): void {
  const { isa } = code;
  const { processor, hasRuntime, hasWave32 } = isa.family;
  if (!hasRuntime || (hasWave32 && isa.waveSize === 64)) {
    fail(`the hazards of ${processor} in wave64 are not described, so code for it can only be assembled`);
  }
  const stretches = tidyBranches(isa, stretchesOf(code));
  const order = inFlowOrder(stretches);
  moveShiftCounts(isa, stretches);
  insertWaits(isa, order, code.constant);
  partHazards(isa, order);
  breakReplayedRuns(isa, stretches);
  announceClauses(isa, stretches);
  code.blocks = relaxBranches(isa, blocksOf(stretches));
}
