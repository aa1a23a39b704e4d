// Finds the first store in which two runs of one launch differ. Compiled code may merge, move and leave out stores, so they
// are compared element by element: what one thread puts in an element must be among what the reference's does, in that order.

import { once } from "../../ir/support/memo.js";
import type { Store } from "../checks/stores.js";
import type { TypedArray } from "../device.js";
import { type ElementType, elementAt } from "./elements.js";
import type { LaunchArgument } from "./launch-file.js";
import { type LaunchResult, matches } from "./run-launch.js";

type Value = number | bigint;

/** Runs the launch, and tells of its stores. */
export type Runner = (onStore: (store: Store) => void) => Promise<LaunchResult>;

export interface Difference {
  /** Of the argument, and of the element in it. */
  readonly argument: number;
  readonly element: number;
  readonly type: ElementType;
  readonly expected: Value;
  readonly found: Value;
  /** The reference's store, unless it makes none there. */
  readonly store?: Pick<Store, "thread" | "site">;
  /** How many elements differ in the end. */
  readonly count: number;
}

/** Only so many of the elements that differ in the end are followed. */
const MAX_FOLLOWED = 2 ** 20;

/** Fusing and approximating change a float's last bits, so without a word from the launch file, half of them must agree. */
const toleranceOf = ({ tolerance, expect, type: { format } }: LaunchArgument) =>
  tolerance ?? (format && !expect ? 2 ** -(format.precision >> 1) : undefined);

interface Entry extends Pick<Store, "thread" | "site"> {
  readonly value: Value;
  readonly turn: number;
}

function differing(argument: LaunchArgument, mine: TypedArray, other: TypedArray): number[] {
  const [{ type }, tolerance] = [argument, toleranceOf(argument)];
  return [...mine.keys()].filter((at) => !matches(elementAt(type, other, at), elementAt(type, mine, at), tolerance));
}

/** The arguments in which two runs end differently. With `isSorted`, where an element stands doesn't count. */
export function unequalArguments(one: LaunchResult, other: LaunchResult, isSorted = false): number[] {
  const arranged = (data: TypedArray) => (isSorted ? data.slice().sort() : data);
  return one.buffers
    .filter(
      ({ argument, data }, at) => differing(argument, arranged(data), arranged(other.buffers[at].data)).length > 0,
    )
    .map(({ index }) => index);
}

/** Of those arguments. */
export async function firstDifference(
  [expected, found]: readonly LaunchResult[],
  runners: readonly Runner[],
  compared: readonly number[],
): Promise<Difference | undefined> {
  const wrong = expected.buffers.map(({ index, argument, data }, at) =>
    compared.includes(index) ? differing(argument, data, found.buffers[at].data) : [],
  );
  const count = wrong.reduce((sum, { length }) => sum + length, 0);
  if (count === 0) return undefined;
  const followed = wrong.map((elements) => new Set(elements.slice(0, MAX_FOLLOWED)));
  const [reference, compiled] = [
    await historiesOf(runners[0], expected, followed),
    await historiesOf(runners[1], found, followed),
  ];
  let first: (Difference & { turn: number }) | undefined;
  for (const [at, { index, argument, data }] of expected.buffers.entries()) {
    const isSame = (a: Entry, b: Entry) => a.thread === b.thread && matches(b.value, a.value, toleranceOf(argument));
    for (const element of followed[at]) {
      const [ours, theirs] = [reference, compiled].map((each) => each[at].get(element) ?? []);
      const [store, other] = parting(ours, theirs, isSame);
      const turn = store?.turn ?? Infinity;
      if (first && first.turn <= turn) continue;
      const [wanted, got] = [data, found.buffers[at].data].map((each) => elementAt(argument.type, each, element));
      const values = store && other ? { expected: store.value, found: other.value } : { expected: wanted, found: got };
      first = { argument: index, element, type: argument.type, ...values, store, count, turn };
    }
  }
  return first;
}

/** The first of `theirs` that is not among what is left of `ours`, after the one of those that is due. */
function parting(ours: readonly Entry[], theirs: readonly Entry[], isSame: (a: Entry, b: Entry) => boolean) {
  let next = 0;
  for (const entry of theirs) {
    let at = next;
    while (at < ours.length && !isSame(ours[at], entry)) at++;
    if (at === ours.length) return [ours[next] ?? ours.at(-1), entry];
    next = at + 1;
  }
  return [ours.at(-1), undefined];
}

/** For each buffer, by element. `earlier` is a run on a new device too, so it has the same addresses. */
async function historiesOf(run: Runner, earlier: LaunchResult, followed: readonly Set<number>[]) {
  const histories = followed.map(() => new Map<number, Entry[]>());
  const copies = earlier.buffers.map(({ argument }) => argument.data.slice() as TypedArray);
  let turn = 0;
  await run(({ thread, site, address, bytes }) => {
    const at = earlier.buffers.findIndex(
      (buffer) => address >= buffer.address && address < buffer.address + buffer.data.byteLength,
    );
    if (at < 0) return;
    const [copy, { argument, address: start }] = [copies[at], earlier.buffers[at]];
    new Uint8Array(copy.buffer).set(bytes, address - start);
    const size = copy.BYTES_PER_ELEMENT;
    for (
      let element = Math.floor((address - start) / size);
      element * size < address - start + bytes.length;
      element++
    ) {
      if (followed[at].has(element))
        once(histories[at], element, () => []).push({
          thread,
          site,
          value: elementAt(argument.type, copy, element),
          turn,
        });
    }
    turn++;
  });
  return histories;
}
