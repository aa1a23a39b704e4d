// Register allocation on SSA, for one bank of any machine (docs/divergence.md). It needs blocks that have their edges,
// each after the blocks that dominate it. It leaves every register of the bank placed, and none of its phis.

import type { MachineFunction } from "../machine/machine.js";
import type { Allocation, Bank } from "./bank.js";
import { Listing } from "./listing.js";
import { Liveness } from "./liveness.js";
import { Placement } from "./placement.js";
import { Rewriter } from "./rewrite.js";
import { assignSlots } from "./slots.js";

export function allocateRegisters(fn: MachineFunction, bank: Bank): Allocation {
  const listing = new Listing(fn, bank);
  const liveness = new Liveness(listing, (cause) => fn.sources.fail(`@${fn.source.name} ${cause}`, fn.source.at));
  const placement = new Placement(bank, listing, liveness);
  const slots = assignSlots(placement.file.spilled, listing, liveness);
  return { units: placement.file.used, slots: new Rewriter(fn, bank, listing, liveness, placement, slots).run() };
}
