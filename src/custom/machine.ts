// All that the passes know of a user's machine, from its description and its records.

import type { Type } from "../../ir/core/types.js";
import type { Place } from "../calls/convention.js";
import type { InstrInfo } from "../machine/info.js";
import type { Isa } from "../select/selection.js";
import type { TargetDescription } from "./description.js";
import type { Libcalls } from "./libcalls.js";
import type { Registers } from "./registers.js";
import type { Traits } from "./traits.js";

/** What selection knows of a function: where its results go. */
export type ResultPlaces = readonly Place[];

export interface Machine {
  readonly description: TargetDescription;
  /** The integer that holds a pointer. */
  readonly word: Type;
  readonly isa: Isa<ResultPlaces>;
  readonly registers: Registers;
  readonly traits: ReadonlyMap<InstrInfo, Traits>;
  readonly libcalls: Libcalls;
}
