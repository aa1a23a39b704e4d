// Which accesses are ordered before which. Threads take turns, so one clock serves them all: it ticks whenever some
// synchronise, and an access is stamped with it. What a thread knows is a graph of those events, which is searched
// only when two accesses conflict.

/** The accesses that some threads made before `time`, and all that those threads knew. */
export interface Knowledge {
  /** Threads are numbered through the whole grid. */
  readonly first: number;
  readonly count: number;
  /** By a thread's distance from the first, modulo 32. */
  readonly lanes: number;
  readonly time: number;
  /** No time in it or in its `earlier` is later. */
  readonly latest: number;
  /** It may tell of other blocks, which a barrier doesn't. */
  readonly isWide: boolean;
  readonly earlier: readonly Knowledge[];
}

/** Past so many events, accesses count as ordered. A search that long is along a chain of locks or counters. */
const MAX_SEARCH = 1000;

export function knowing(
  first: number,
  count: number,
  lanes: number,
  time: number,
  earlier: readonly Knowledge[],
  isWide = false,
): Knowledge {
  let latest = time;
  for (const each of earlier) {
    latest = Math.max(latest, each.latest);
    isWide ||= each.isWide;
  }
  return { first, count, lanes, time, latest, isWide, earlier };
}

export const NOTHING_KNOWN = knowing(0, 0, 0, 0, []);

export const joined = (all: readonly Knowledge[]) => (all.length === 1 ? all[0] : knowing(0, 0, 0, 0, all));

export function knows(known: Knowledge, thread: number, time: number): boolean {
  const seen = new Set([known]);
  for (const { first, count, lanes, time: until, earlier } of seen) {
    const lane = thread - first;
    if ((lane >= 0 && lane < count && (lanes >> lane) & 1 && time < until) || seen.size > MAX_SEARCH) return true;
    for (const each of earlier) if (each.latest > time) seen.add(each);
  }
  return false;
}

/** What a block's threads have in common. */
export class Team {
  /** Of the last barrier that all passed. */
  time = 0;
  hasFenced = false;

  constructor(
    readonly first: number,
    readonly count: number,
  ) {}
}

/** A thread as the checks see it. On AMDGPU it is a wave, whose `thread` is each lane's in turn. */
export class Agent {
  known = NOTHING_KNOWN;
  /** Of its last fence. */
  fenced = 0;
  /** What it last learnt from an atomic, which a spinning thread meets again and again. */
  acquired = NOTHING_KNOWN;
  /** Its lanes' accesses before this time are ordered, as they run in step. */
  inStepUntil = 0;
  thread: number;

  constructor(
    readonly team: Team,
    readonly first: number,
    readonly count = 1,
  ) {
    this.thread = first;
  }

  /** Whether that is plain without a search. */
  follows(thread: number, time: number): boolean {
    const { team } = this;
    return (
      thread === this.thread ||
      (time < team.time && (thread - team.first) >>> 0 < team.count) ||
      (time < this.inStepUntil && (thread - this.first) >>> 0 < this.count)
    );
  }

  /** What another thread learns by reading an atomic that this one writes. */
  release(): Knowledge {
    const { team } = this;
    const earlier = [this.known, knowing(team.first, team.count, -1, team.time, [])];
    return knowing(this.first, this.count, -1, this.fenced, earlier, true);
  }

  acquire(published: Knowledge): void {
    if (published === this.acquired) return;
    this.acquired = published;
    this.known = joined([published, this.known]);
  }
}

/** All of a block's threads have come to a barrier. */
export function passBarrier(team: Team, agents: readonly Agent[], time: number): void {
  team.time = time;
  let wide: Set<Knowledge> | undefined;
  for (const { known } of agents) if (known.isWide) wide = (wide ?? new Set<Knowledge>()).add(known);
  const known = wide ? joined([...wide]) : NOTHING_KNOWN;
  for (const agent of agents) agent.known = known;
}

/** What some of a block's threads know between them. */
export function pooled(team: Team, agents: readonly Agent[], time: number): Knowledge {
  const startOf = ({ first }: Agent) => first - ((first - team.first) & 31);
  const first = startOf(agents[0]);
  if (agents.every((agent) => startOf(agent) === first)) return ofWarp(agents, first, time);
  const starts = [...new Set(agents.map(startOf))];
  return joined(
    starts.map((start) =>
      ofWarp(
        agents.filter((agent) => startOf(agent) === start),
        start,
        time,
      ),
    ),
  );
}

function ofWarp(agents: readonly Agent[], first: number, time: number): Knowledge {
  let lanes = 0;
  for (const agent of agents) lanes |= 1 << (agent.first - first);
  const earlier: Knowledge[] = [];
  let last = NOTHING_KNOWN;
  for (const { known } of agents) {
    if (known === last) continue;
    last = known;
    // An earlier meeting of these lanes says no more than this one, so a loop of them makes no chain.
    const isCovered = known.first === first && known.count === 32 && (known.lanes & ~lanes) === 0;
    for (const each of isCovered ? known.earlier : [known]) if (!earlier.includes(each)) earlier.push(each);
  }
  return knowing(first, 32, lanes, time, earlier);
}
