// Meetings without a mask, of the lanes of a warp or a wave that come to the same place in the program.

import { countOnes } from "./bits.js";

/** How many rounds they wait for others that keep running, and may be spinning until they go on. */
const PATIENCE = 256;

interface Lanes {
  /** The mask of those that have not exited. */
  readonly live: number;
  /** How many neither wait nor have exited. */
  readonly running: number;
}

interface Waiter<Thread, T> {
  readonly thread: Thread;
  after(values: readonly T[]): void;
}

interface Meeting<Thread> {
  readonly place: readonly number[];
  readonly values: unknown[];
  readonly waiters: Waiter<Thread, unknown>[];
}

function compare(a: readonly number[], b: readonly number[]): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  return at < 0 ? 0 : a[at] - b[at];
}

export class Convergence<Thread> {
  /** The earliest is last. */
  private readonly meetings: Meeting<Thread>[] = [];
  private roundsWaited = 0;

  constructor(
    private readonly warps: readonly Lanes[],
    private readonly resume: <W extends { readonly thread: Thread }>(
      waiters: readonly W[],
      finish: (waiter: W) => void,
    ) => void,
  ) {}

  join<T>(place: readonly number[], lane: number, value: T, waiter: Waiter<Thread, T>): void {
    let meeting = this.meetings.find((open) => compare(open.place, place) === 0);
    if (!meeting) {
      meeting = { place, values: [], waiters: [] };
      this.meetings.push(meeting);
      this.meetings.sort((a, b) => compare(b.place, a.place));
    }
    meeting.values[lane] = value;
    meeting.waiters.push(waiter);
    this.closeComplete();
  }

  closeComplete(): void {
    if (this.meetings.length !== 1 || this.isRunning) return;
    const [{ waiters }] = this.meetings;
    const live = this.warps.reduce((sum, { live }) => sum + countOnes(live), 0);
    if (waiters.length === live) this.closeEarliest();
  }

  /** Once no lane can come, the earliest place goes first: its lanes may yet catch up with those at later ones. */
  endRound(): void {
    if (this.meetings.length === 0 || (this.isRunning && ++this.roundsWaited < PATIENCE)) return;
    this.roundsWaited = 0;
    this.closeEarliest();
  }

  private get isRunning(): boolean {
    return this.warps.some(({ running }) => running > 0);
  }

  private closeEarliest(): void {
    const { values, waiters } = this.meetings.pop() as Meeting<Thread>;
    this.resume(waiters, ({ after }) => after(values));
  }
}
