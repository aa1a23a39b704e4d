// Meetings without a mask, of the lanes of a warp or a wave that come to the same place in the program.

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

export class Convergence<Thread> {
  /** By site. */
  private readonly meetings = new Map<
    number,
    { readonly values: unknown[]; readonly waiters: Waiter<Thread, unknown>[] }
  >();
  private roundsWaited = 0;

  constructor(
    private readonly warps: readonly Lanes[],
    private readonly resume: <W extends { readonly thread: Thread }>(
      waiters: readonly W[],
      finish: (waiter: W) => void,
    ) => void,
  ) {}

  join<T>(site: number, lane: number, value: T, waiter: Waiter<Thread, T>): void {
    const meeting = this.meetings.get(site) ?? { values: [], waiters: [] };
    this.meetings.set(site, meeting);
    meeting.values[lane] = value;
    meeting.waiters.push(waiter);
    this.closeComplete();
  }

  closeComplete(): void {
    if (this.meetings.size !== 1 || this.isRunning) return;
    const [[site, { waiters }]] = this.meetings;
    const live = this.warps.reduce((sum, { live }) => sum + (live >>> 0).toString(2).replaceAll("0", "").length, 0);
    if (waiters.length === live) this.close(site);
  }

  /** Once no lane can come, the earliest site goes first: its lanes may yet catch up with those at later ones. */
  endRound(): void {
    if (this.meetings.size === 0 || (this.isRunning && ++this.roundsWaited < PATIENCE)) return;
    this.roundsWaited = 0;
    this.close(Math.min(...this.meetings.keys()));
  }

  private get isRunning(): boolean {
    return this.warps.some(({ running }) => running > 0);
  }

  private close(site: number): void {
    const { values = [], waiters = [] } = this.meetings.get(site) ?? {};
    this.meetings.delete(site);
    this.resume(waiters, ({ after }) => after(values));
  }
}
