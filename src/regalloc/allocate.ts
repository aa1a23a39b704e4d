// Register allocation on SSA, for one bank of any machine (docs/divergence.md). It needs blocks that have their edges,
// each after the blocks that dominate it. It leaves every register of the bank placed, and none of its phis.

import type { MachineFunction } from "../machine/machine.js";
import type { Allocation, Bank } from "./bank.js";
import { Liveness } from "./liveness.js";
import { Numbering } from "./numbering.js";
import { Placement } from "./placement.js";
import { Rewriter } from "./rewrite.js";
import { assignSlots } from "./slots.js";

export function allocateRegisters(fn: MachineFunction, bank: Bank): Allocation {
  const numbering = new Numbering(fn, bank);
  const references = numbering.run();
  const liveness = new Liveness(references, (cause) => fn.sources.fail(`@${fn.source.name} ${cause}`, fn.source.at));
  const placement = new Placement(bank, references, liveness);
  const slots = assignSlots(placement.file.spilled, references, liveness, bank);
  const slotCount = new Rewriter(fn, bank, references, liveness, placement, slots).run();
  numbering.release();
  return { units: placement.file.used, slots: slotCount };
}
