// A thread running decoded PTX. Each call has one Int32Array that holds its registers, constants and `.param` variables.
//
// A slot is an index into it. A register has two words, the low one first, and holds exact bits. Those above the width
// that was last written mean nothing, so readers extend for themselves. A predicate is 0 or 1.

import type { Location } from "../../ir/support/diagnostics.js";
import type { Sources } from "../../ir/support/sources.js";
import { Fault } from "../cpu/memory.js";
import { type Block, Thread } from "../cpu/threads.js";
import type { PtxFunction, Variable } from "./syntax.js";

/** What an instruction is decoded to: a closure that runs it. */
export type Handler = (r: Int32Array, thread: PtxThread) => void;

/** What registers hold before they are written, and what a shuffle reads from a lane that takes no part. */
export const GARBAGE = 0xcdcdcdcd | 0;

const MAX_CALL_DEPTH = 10_000;

/** An argument or a result. A literal has no size, and fits any scalar. */
export interface Passed {
  readonly slot: number;
  readonly size?: number;
}

/** A function. It exists from its declaration on, and decoding its body fills it in. */
export class Routine {
  readonly code: Handler[] = [];
  /** Of each handler, in the text. */
  readonly positions: number[] = [];
  /** Runs on entry, to fill the slots that depend on the thread or the call. */
  readonly prologue: Handler[] = [];
  template = new Int32Array(0);
  parameters: Passed[] = [];
  results: Passed[] = [];
  readonly sharedVariables = new Set<Variable>();
  /** The functions that it calls or takes the address of. */
  readonly references = new Set<Routine>();

  constructor(
    readonly head: PtxFunction,
    readonly address: number,
  ) {}
}

/** What the threads of a launch have in common. */
export interface Launch {
  readonly sources: Sources;
  readonly routinesByAddress: ReadonlyMap<number, Routine>;
  readonly sharedOffsets: ReadonlyMap<Variable, number>;
}

interface Caller {
  readonly routine: Routine;
  readonly registers: Int32Array;
  readonly pc: number;
  readonly stackMark: number;
  readonly results: readonly Passed[];
}

const NO_REGISTERS = new Int32Array(0);

export class PtxThread extends Thread {
  pc = 0;
  carry = 0;
  /** The handler that ran last, which a branch leaves behind `pc`. */
  private started = -1;
  private code: readonly Handler[] = [];
  private registers: Int32Array = NO_REGISTERS;
  private readonly callers: Caller[] = [];

  constructor(
    block: Block,
    index: number,
    readonly launch: Launch,
    private routine: Routine,
  ) {
    super(block, index);
  }

  run(): void {
    if (this.registers === NO_REGISTERS) this.enter(this.routine, this.routine.template.slice());
    while (this.fuel > 0) {
      this.fuel--;
      this.started = this.pc++;
      this.code[this.started](this.registers, this);
    }
  }

  rememberLocation(): () => Location | undefined {
    const position = this.routine.positions[this.started] ?? this.routine.head.position;
    return () => this.launch.sources.locate(position);
  }

  call(callee: Routine, args: readonly Passed[], results: readonly Passed[]): void {
    if (this.callers.length === MAX_CALL_DEPTH) throw new Fault(`the stack overflows, ${MAX_CALL_DEPTH} calls deep`);
    const { routine, registers, pc } = this;
    const frame = callee.template.slice();
    copy(registers, args, frame, callee.parameters);
    this.callers.push({ routine, registers, pc, stackMark: this.memory.local.mark, results });
    this.enter(callee, frame);
  }

  return(): void {
    const caller = this.callers.pop();
    if (!caller) {
      this.exit();
      return;
    }
    copy(this.registers, this.routine.results, caller.registers, caller.results);
    this.memory.local.release(caller.stackMark);
    this.resume(caller.routine, caller.registers, caller.pc);
  }

  private enter(routine: Routine, registers: Int32Array): void {
    this.resume(routine, registers, 0);
    for (const handler of routine.prologue) handler(registers, this);
  }

  private resume(routine: Routine, registers: Int32Array, pc: number): void {
    this.routine = routine;
    this.code = routine.code;
    this.registers = registers;
    this.pc = pc;
    this.started = pc - 1;
  }
}

function copy(from: Int32Array, sources: readonly Passed[], to: Int32Array, targets: readonly Passed[]): void {
  for (let index = 0; index < targets.length; index++) {
    const { slot, size = 8 } = targets[index];
    for (let word = 0; word * 4 < size; word++) to[slot + word] = from[sources[index].slot + word];
  }
}

export function sequence(first: Handler, second: Handler): Handler {
  return (r, thread) => {
    first(r, thread);
    second(r, thread);
  };
}
