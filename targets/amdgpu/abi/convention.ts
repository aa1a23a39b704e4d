// The convention of patterns/amdgpu/select/Calls.td, and what follows from it on a family.

import { preservedIn } from "../../../src/calls/convention.js";
import type { Isa } from "../isa/isa.js";
import tables from "../select/tables.generated.js";

export const { convention } = tables;
export const { duties } = convention;

const UNITS = 256;
export const PRESERVED = { v: preservedIn(convention, "v", UNITS), s: preservedIn(convention, "s", UNITS) };

/** A buffer's scalar offset counts the whole wave's bytes, and then so do the stack pointer and the frame pointer. */
export const stackScale = ({ family, waveSize }: Isa): number => (family.hasArchitectedScratch ? 1 : waveSize);
