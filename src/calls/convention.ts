// A calling convention, as a CallingConv record states it (docs/calling-conventions.md).

import { tabulate } from "../../ir/support/lists.js";

/** A register, or a run of them. */
export interface Place {
  readonly bank: string;
  readonly unit: number;
  readonly width: number;
}

/** Plain data, so that a build can store it. patterns/CallingConv.td says what each field means. */
export interface CallingConv {
  readonly wordBits: number;
  readonly packsHalves: boolean;
  readonly arguments: Units;
  readonly results: Units;
  readonly byType: readonly PassIn[];
  readonly calleeSaved: readonly Units[];
  readonly duties: Readonly<Record<string, Place>>;
  readonly stackAlignment: number;
  readonly byValOnStack: boolean;
  readonly alignsWideValues: boolean;
  readonly variadicsAsWords: boolean;
  readonly mostWords: number;
  readonly pushedBytes: number;
}

export interface PassIn {
  readonly types: readonly string[];
  readonly arguments: Units;
  readonly results: Units;
}

export interface Units {
  readonly bank: string;
  readonly units: readonly number[];
}

export const placeIn = ({ bank, units }: Units, index: number): Place => ({ bank, unit: units[index], width: 1 });

export const unitsOf = ({ unit, width }: Place): number[] => tabulate(width, (i) => unit + i);

/** By unit: 1 if it outlives a call. */
export function preservedIn({ calleeSaved }: CallingConv, bank: string, size: number): Uint8Array {
  const preserved = new Uint8Array(size);
  for (const saved of calleeSaved) for (const unit of saved.bank === bank ? saved.units : []) preserved[unit] = 1;
  return preserved;
}
