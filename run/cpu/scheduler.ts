// Runs a grid, in the same order every time for one seed. Each ready thread of a block gets one time slice a round, and a block
// that runs for long shares the time with later ones, so spin locks and waits for another block end.

import { fail, type Note } from "../../ir/support/diagnostics.js";
import type { Sources } from "../../ir/support/sources.js";
import type { Shape, Triple } from "../backend.js";
import { type Run, watched } from "./launch.js";
import type { Machine } from "./machine.js";
import { type BlockRegions, Fault } from "./memory.js";
import { Block, type Thread, ThreadFault, unflatten } from "./threads.js";

const SLICE_STEPS = 2000;
/** A block runs alone for this many steps, which keeps memory small and the caches warm. */
const STEPS_ALONE = 2 ** 21;
const MAX_RESIDENT_THREADS = 2 ** 15;
/** A seed shuffles so many blocks at a time. Hardware too starts them roughly in order, and some kernels count on it. */
const SHUFFLED_BLOCKS = 16;

export interface Grid {
  readonly shape: Shape;
  /** Called for each block, which needs a new shared region. */
  createRegions(): BlockRegions;
  createThread(block: Block, index: number): Thread;
  readonly sources: Sources;
}

/** A Fault, a deadlock and the step limit all end in a DagselError that names a thread and its line. */
export function runGrid(machine: Machine, grid: Grid): void {
  const { shape } = grid;
  const size = volumeOf(shape.block);
  const wording = {
    thread: (thread: number) => nameThread(shape, thread),
    site: (position: number) => grid.sources.siteOf(position),
  };
  watched(machine, wording, (run) => {
    const start = (id: Triple, number: number) => {
      const block = new Block(run, shape, id, number * size, grid.createRegions());
      for (let index = 0; index < size; index++) block.threads.push(grid.createThread(block, index));
      block.ready = [...block.threads];
      return block;
    };
    runBlocks(run, shape, start, runRound);
  });
}

export const volumeOf = ([x, y, z]: Triple) => x * y * z;

/** Shares the time among a grid's blocks. `runOneRound` returns whether its block has more to do. */
export function runBlocks<B extends { readonly steps: number }>(
  { machine, dice }: Run,
  shape: Shape,
  startBlock: (id: Triple, number: number) => B,
  runOneRound: (block: B) => boolean,
): void {
  const [blockCount, blockSize] = [shape.grid, shape.block].map(volumeOf);
  let [started, ended] = [0, 0];
  let shuffled: number[] = [];
  const start = () => {
    if (dice && shuffled.length === 0)
      shuffled = dice.shuffle(
        Array.from({ length: Math.min(SHUFFLED_BLOCKS, blockCount - started) }, (_, at) => started + at),
      );
    const number = shuffled.pop() ?? started;
    started++;
    return startBlock(unflatten(number, shape.grid), number);
  };
  const runRound = (block: B) => {
    const hasMore = runOneRound(block);
    if (!hasMore) ended++;
    machine.options.onProgress?.(ended, blockCount);
    return hasMore;
  };
  // The oldest block keeps a third of the time, so that an endless loop reaches the step limit soon.
  const others: B[] = [];
  const giveRound = (block: B | undefined) => block && runRound(block) && others.push(block);
  try {
    while (others.length > 0 || started < blockCount) {
      const oldest = others.shift() ?? start();
      const sharesFrom = oldest.steps + STEPS_ALONE;
      while (runRound(oldest)) {
        if (oldest.steps < sharesFrom) continue;
        giveRound(others.shift());
        if (started < blockCount && others.length * blockSize < MAX_RESIDENT_THREADS) giveRound(start());
      }
    }
  } catch (error) {
    if (error instanceof Fault) fail(error.message);
    throw error;
  }
}

/** Returns whether the block has more to do. */
function runRound(block: Block): boolean {
  const threads = block.run.dice?.shuffle(block.ready) ?? block.ready;
  block.ready = [];
  block.pollSucceeded = false;
  for (const thread of threads) runSlice(thread);
  for (const convergence of block.convergences.values()) convergence.endRound();
  if (block.liveWarps > 0 && block.ready.length === 0) reportDeadlock(block);
  if (block.liveWarps > 0 && !block.pollSucceeded && block.ready.every(({ pollsFor }) => pollsFor)) idle(block);
  return block.liveWarps > 0;
}

/** Threads that only poll may yet give up, so it is no deadlock. They pay for whole slices, to reach the limit soon. */
function idle(block: Block): void {
  block.steps += SLICE_STEPS * block.ready.length;
  checkSteps(block.ready[0]);
}

function checkSteps(thread: Thread): void {
  const { steps, machine } = thread.block;
  if (steps <= machine.stepLimit) return;
  const state = thread.pollsFor ? `waiting for ${thread.pollsFor}` : "running";
  blame(thread, `still ${state} at the block's step limit of ${machine.stepLimit}`);
}

function blame(thread: Thread, cause: string): never {
  const { location, notes } = thread.site();
  fail(`${describeThread(thread)}: ${cause}`, location, notes);
}

function runSlice(thread: Thread): void {
  const { block } = thread;
  const { stepLimit } = block.machine;
  const queued = block.ready.length;
  const { dice } = block.run;
  thread.fuel = Math.min(dice?.sliceOf(SLICE_STEPS) ?? SLICE_STEPS, stepLimit + 1 - block.steps);
  block.steps += thread.fuel;
  thread.pollsFor = undefined;
  thread.hasStopped = false;
  try {
    thread.run();
    thread.endSlice();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const culprit = error instanceof ThreadFault ? error.thread : thread;
    blame(culprit, error.message);
  }
  checkSteps(thread);
  // The last to come to a barrier or meeting has been woken, and so queued, already.
  if (!thread.exited && !thread.waitsFor && !block.ready.includes(thread, queued)) block.ready.push(thread);
}

const nameOf = (thread: Triple, block: Triple) => `thread (${thread.join(",")}) of block (${block.join(",")})`;

/** By its number in the whole grid. */
export const nameThread = ({ grid, block }: Shape, thread: number) =>
  nameOf(unflatten(thread % volumeOf(block), block), unflatten(Math.floor(thread / volumeOf(block)), grid));

const describeThread = ({ id, block }: Thread) => nameOf(id, block.id);

function reportDeadlock(block: Block): never {
  const places = new Map<string, Note[]>();
  for (const thread of block.threads) {
    if (thread.exited) continue;
    const { location, notes = [] } = thread.site();
    const place = `${thread.waitsFor} ${location?.file}:${location?.line}`;
    if (!places.has(place))
      places.set(place, [{ message: `${describeThread(thread)} waits for ${thread.waitsFor}`, location }, ...notes]);
  }
  const [first, ...rest] = [...places.values()].slice(0, 5).flat();
  fail(`deadlock: ${first.message}, which can't complete`, first.location, rest);
}
