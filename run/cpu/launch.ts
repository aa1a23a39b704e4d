// What a CPU device does round one launch: the order of its blocks, its progress, and its warnings.

import { DagselError } from "../../ir/support/diagnostics.js";
import { Xorshift } from "../../ir/support/xorshift.js";
import type { Wording } from "../checks/findings.js";
import { StoreLog } from "../checks/stores.js";
import { Watcher } from "../checks/watcher.js";
import type { Machine } from "./machine.js";

export class Dice extends Xorshift {
  constructor(seed: number) {
    super(Math.imul(seed, 0x9e3779b1) ^ 0x2545f491 || 1);
  }

  /** From 1 to `most`, and often short. */
  sliceOf(most: number): number {
    return 1 + this.below(most >> this.below(10));
  }

  shuffle<T>(items: T[]): T[] {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  }
}

export interface Run {
  readonly machine: Machine;
  readonly watcher: Watcher | undefined;
  /** Without them, threads go in order. */
  readonly dice: Dice | undefined;
}

/** The warnings come after a fault too, since a race may be its cause. */
export function watched(machine: Machine, wording: Wording, launch: (run: Run) => void): void {
  const { checks = true, strict, seed, onStore } = machine.options;
  const watcher = checks ? new Watcher(onStore && new StoreLog(onStore)) : undefined;
  let fault: DagselError | undefined;
  try {
    launch({ machine, watcher, dice: seed === undefined ? undefined : new Dice(seed) });
  } catch (error) {
    if (!(error instanceof DagselError)) throw error;
    fault = error;
  }
  watcher?.finish();
  const warnings = watcher?.findings.warnings(wording, strict ? new Set() : machine.warned) ?? [];
  if (strict && warnings.length > 0)
    throw new DagselError([
      ...warnings.map((each) => ({ ...each, severity: "error" as const })),
      ...(fault?.diagnostics ?? []),
    ]);
  for (const warning of warnings) machine.warn(warning);
  if (fault) throw fault;
}
