// The last passes over a kernel, whose registers are allocated. They leave code that the hardware runs as it reads.

import type { Passes } from "../../../src/target.js";
import { foldBranches } from "./branches.js";
import { reversePostorder } from "./cfg.js";
import { breakSoftClauses, insertHardClauses } from "./clauses.js";
import type { BasicBlock, Code } from "./code.js";
import { insertDelays } from "./delays.js";
import { pairInstructions } from "./dual-issue.js";
import { avoidFaultyOffsets, relaxBranches } from "./far-branches.js";
import { resolvePartialForwarding } from "./forwarding.js";
import { resolveHazards } from "./hazards.js";
import { resolveMatrixHazards } from "./matrix-hazards.js";
import { resolveMemorySwitches } from "./memory-switches.js";
import { resolveSgprHazards } from "./sgpr-hazards.js";
import { insertWaits } from "./waits.js";
import { moveShiftCounts } from "./wide-shifts.js";

export const LATE_PASSES: Passes<{ readonly code: Code; order: BasicBlock[] }> = {
  "fold-branches"(job) {
    foldBranches(job.code);
    job.order = reversePostorder(job.code.blocks);
  },
  "move-shift-counts": ({ code }) => moveShiftCounts(code),
  "dual-issue": ({ code }) => pairInstructions(code),
  "insert-waits": ({ code, order }) => insertWaits(code, order),
  "resolve-hazards": ({ code, order }) => resolveHazards(code, order),
  "resolve-matrix-hazards": ({ code, order }) => resolveMatrixHazards(code, order),
  "resolve-memory-switches": ({ code, order }) => resolveMemorySwitches(code, order),
  "resolve-sgpr-hazards": ({ code, order }) => resolveSgprHazards(code, order),
  "resolve-forwarding": ({ code, order }) => resolvePartialForwarding(code, order),
  "break-soft-clauses": ({ code }) => breakSoftClauses(code),
  "insert-hard-clauses": ({ code }) => insertHardClauses(code),
  "insert-delays": ({ code }) => insertDelays(code),
  "relax-branches"({ code }) {
    relaxBranches(code);
    avoidFaultyOffsets(code);
  },
};
