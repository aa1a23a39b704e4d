// Joins a routine's instructions into blocks, each one generated function. A block starts wherever a thread comes to,
// runs through the branches that aren't taken, and loops in place.
//
// In an instruction's source, `r` is the frame and `t` the thread, and `x`, `y`, `z` and `v` are free for it to use.
// `pc` is its own index, and `unpaid` that of the first for which no fuel has been taken. V8 folds both away.

import { all, generate, js, NOTHING, Source } from "./generate.js";
import type { Thread } from "./threads.js";

/** V8 optimises no long function, and each entry in the midst of a block repeats the rest of it. */
const MAX_INSTRUCTIONS = 48;

export type Closure<Frame, T> = (r: Frame, thread: T) => void;

/** Only a closure may wait, call, return or set the thread's `pc`. */
export type Meaning<Frame, T> = Source | Closure<Frame, T>;

/** It goes before whatever may fault. */
export const MARK = js`t.started = pc;`;

/** It goes before a closure. */
export const PAY = js`${MARK} t.fuel -= pc + 1 - unpaid; unpaid = t.pc = pc + 1;`;
const LEAVE_IF_MOVED = js`if (unpaid > pc && (t.hasStopped || t.pc !== unpaid || t.frame !== r)) return;`;
const LOCALS = js`let x, y, z, v;`;

export function statementOf<Frame, T>(meaning: Meaning<Frame, T>): Source {
  return meaning instanceof Source ? meaning : js`${PAY} ${meaning}(r, t);`;
}

/** For a source that doesn't fault, where something other than a block must run it. */
export function closureOf<Frame, T>(meaning: Meaning<Frame, T>): Closure<Frame, T> {
  return meaning instanceof Source
    ? generate(js`(r, t) => { let pc = t.started, unpaid = pc + 1; ${LOCALS} ${meaning} }`)
    : meaning;
}

export const jump = (to: number | Source) =>
  js`{ ${PAY} if ((t.pc = ${to}) === start && t.fuel > 0) continue; return; }`;

export class Code<Frame, T extends Thread> {
  /** Of each instruction, in the text. */
  readonly positions: number[] = [];
  private readonly sources: Source[] = [];
  private readonly blocks: (Closure<Frame, T> | undefined)[] = [];
  private readonly ends = new Set<number>();

  /** Each block starts with the `prologue`. */
  constructor(private readonly prologue = NOTHING) {}

  get length(): number {
    return this.sources.length;
  }

  /** `isLast` says that no thread goes straight on from it, so that the block needn't. */
  add(meaning: Meaning<Frame, T>, position: number, isLast = false): void {
    if (isLast) this.ends.add(this.length);
    this.sources.push(statementOf(meaning));
    this.positions.push(position);
    this.blocks.push(undefined);
  }

  blockAt(start: number): Closure<Frame, T> {
    return this.blocks[start] ?? this.make(start);
  }

  private make(start: number): Closure<Frame, T> {
    const lines: Source[] = [];
    for (let pc = start; pc < this.length && lines.length < MAX_INSTRUCTIONS; pc++) {
      const source = this.sources[pc];
      lines.push(js`pc = ${pc}; ${source} ${source.includes(PAY) ? LEAVE_IF_MOVED : NOTHING}`);
      if (this.ends.has(pc)) break;
    }
    const loop = js`for (;;) { let pc, unpaid = start; ${LOCALS} ${all(lines)} ${PAY} return; }`;
    this.blocks[start] = generate(js`(r, t) => { const start = ${start}; ${this.prologue} ${loop} }`);
    return this.blockAt(start);
  }
}
