// Spill slots, for made-up lives in one block.

import fc from "fast-check";
import { expect, test } from "vitest";
import { assignSlots } from "../../src/regalloc/slots.js";

/** Each is a tuple's width, and the steps through which it lives. */
function slotsFor(lives: number[][]) {
  const [tupleOf, indexInTuple, start, end] = [[], [], [], []];
  const tuples = lives.map(([width, from, to]) => {
    const values = Array.from({ length: width }, (_, i) => start.length + i);
    for (const [index] of values.entries()) {
      tupleOf.push(width > 1 ? { width, alignment: 1, values } : undefined);
      indexInTuple.push(index);
      start.push(from);
      end.push(to);
    }
    return values;
  });
  const nothing = { sections: [], inputs: [], stepCount: 0, constants: new Map() };
  const references = { ...nothing, valueCount: start.length, tupleOf, indexInTuple };
  const { slotOf, count } = assignSlots(new Set(tuples.flat()), references, { start, end }, { spillsRuns: true });
  return { slots: tuples.map((values) => values.map((value) => slotOf.get(value))), count };
}

test("single words take the slots that a tuple has left, and a tuple theirs", () => {
  const singles = Array(4).fill([1, 3, 4]);
  expect(slotsFor([[4, 1, 2], ...singles, [2, 5, 6], [2, 5, 6]]).count).toBe(4);
});

test("a tuple's slots are neighbours, and lives that meet share none", () => {
  const life = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.nat(20), fc.nat(8)).map(([w, at, n]) => [w, at, at + n]);
  const holds = (lives: number[][]) => {
    const { slots, count } = slotsFor(lives);
    for (const own of slots) expect(own).toEqual(own.map((_, i) => own[0] + i));
    expect(count).toBe(Math.max(...slots.flat()) + 1);
    for (let step = 0; step < 30; step++) {
      const held = slots.filter((_, i) => lives[i][1] <= step && step <= lives[i][2]).flat();
      expect(new Set(held).size).toBe(held.length);
    }
  };
  fc.assert(fc.property(fc.array(life, { minLength: 1, maxLength: 12 }), holds), { seed: 1 });
});
