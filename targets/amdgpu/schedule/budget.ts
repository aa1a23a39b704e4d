// How many registers may be spent on speed.

import type { Isa } from "../isa/isa.js";
import { ampleVgprs } from "../subtarget.js";
import { type Pressure, VECTOR } from "./pressure.js";

/** What allocation may need beyond the values that live at once: VGPRs to align tuples, and SGPRs for the masks of lanes. */
const SPARE_VGPRS = 4;
const SPARE_SGPRS = 32;
/** What it takes to keep a useful number of loads in flight. */
const LOADS_VGPRS = 12;

export interface Budgets {
  /** By bank. */
  readonly limits: readonly number[];
  /** By bank: how many more than in the old order may live at any point, whatever the limit. */
  readonly slack: readonly number[];
}

export function budgetsOf({ family }: Isa, pressure: Pressure, mostVgprs: number): Budgets {
  const needed = pressure.most(VECTOR);
  const vgprs = Math.min(mostVgprs, ampleVgprs(family, needed + SPARE_VGPRS));
  return {
    limits: [family.sgprs - SPARE_SGPRS, vgprs - SPARE_VGPRS],
    // Where values spill anyway, a few more cost less than waiting for each load by itself.
    slack: [0, needed > mostVgprs ? LOADS_VGPRS : 0],
  };
}
