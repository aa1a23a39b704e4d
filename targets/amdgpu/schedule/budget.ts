// How many registers may be spent on speed.

import type { Isa } from "../isa/isa.js";
import { ampleVgprs } from "../subtarget.js";
import { type Pressure, VECTOR } from "./pressure.js";

/** What allocation may need beyond the values that live at once: VGPRs to align tuples, and SGPRs for the masks of lanes. */
const SPARE_VGPRS = 4;
const SPARE_SGPRS = 32;

/** By bank. */
export function budgetsOf({ family }: Isa, pressure: Pressure, mostVgprs: number): readonly number[] {
  const vgprs = Math.min(mostVgprs, ampleVgprs(family, pressure.most(VECTOR) + SPARE_VGPRS));
  return [family.sgprs - SPARE_SGPRS, vgprs - SPARE_VGPRS];
}
