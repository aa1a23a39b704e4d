// The property: after each trial, a random program leaves the same bytes as it does in the interpreter.

import fc from "fast-check";
import { DagselError } from "../../ir/support/diagnostics.js";
import type { TypedArray } from "../../run/device.js";
import type { Plan } from "./plan.js";
import { Plans } from "./plans.js";
import { type Reference, referenceOf } from "./reference.js";
import { CELL } from "./scene.js";

/** One way to transform and run a program. It gives the buffers afterwards. */
export interface Trial {
  readonly name: string;
  run(reference: Reference): Promise<TypedArray[]>;
}

const BUFFERS = ["%in", "%out", "%memory"];

function difference({ buffers, shape }: Reference, got: readonly Uint8Array[]): string | undefined {
  const slot = CELL * shape.grid * shape.block;
  for (const [index, want] of buffers.entries()) {
    if (Buffer.compare(want, got[index]) === 0) continue;
    const at = want.findIndex((byte, offset) => byte !== got[index][offset]);
    const start = at - (at % 16);
    const [ours, theirs] = [got[index], want].map((bytes) =>
      Buffer.from(bytes.subarray(start, start + 16)).toString("hex"),
    );
    const place = `thread ${Math.floor((at % slot) / CELL)}, ${BUFFERS[index]} + ${at - (at % slot)} + ${start % CELL}`;
    return `the results differ\n${place}, lowest byte first:\n  got      ${ours}\n  expected ${theirs}`;
  }
  return undefined;
}

interface Failure {
  readonly reference: Reference;
  readonly trial: Trial;
  readonly cause: string;
}

async function failureOf(plan: Plan, trials: readonly Trial[]): Promise<Failure | undefined> {
  const reference = await referenceOf(plan);
  for (const trial of trials) {
    let cause: string | undefined;
    try {
      cause = difference(reference, (await trial.run(reference)) as Uint8Array[]);
    } catch (error) {
      cause = error instanceof DagselError ? error.message : String((error as Error).stack);
    }
    if (cause) return { reference, trial, cause };
  }
  return undefined;
}

/** Tries the program of one seed. If that fails, gives the shrunk program and the cause, as a file of IR. */
export async function fuzz(seed: number, trials: readonly Trial[]): Promise<string | undefined> {
  let last: Failure | undefined;
  const plans = new Plans();
  const property = fc.asyncProperty(plans, async (plan) => {
    const failure = await failureOf(plan, last ? [last.trial] : trials);
    last = failure ?? last;
    return !failure;
  });
  const { failed, errorInstance } = await fc.check(property, { seed, numRuns: 1 });
  if (!failed) return undefined;
  if (!last) throw new Error(`the program of seed ${seed} doesn't run as written`, { cause: errorInstance });
  const { text, shape } = last.reference;
  const heading = `Seed ${seed}, in ${shape.grid} x ${shape.block} threads, with ${last.trial.name}: ${last.cause}`;
  return `${heading.replace(/^/gm, "; ")}\n\n${text}`;
}
