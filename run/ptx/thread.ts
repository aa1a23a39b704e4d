// A thread running decoded PTX. Each call has one Int32Array that holds its registers, constants and `.param` variables.
//
// A slot is an index into it. A register has two words, the low one first, and holds exact bits. Those above the width
// that was last written mean nothing, so readers extend for themselves. A predicate is 0 or 1.

import type { Site, Sources } from "../../ir/support/sources.js";
import { type Closure, Code, type Meaning, statementOf } from "../cpu/blocks.js";
import { js } from "../cpu/generate.js";
import { Fault } from "../cpu/memory.js";
import { type Block, Thread } from "../cpu/threads.js";
import type { PtxFunction, Variable } from "./syntax.js";

/** What an instruction is decoded to. The common ones are source, which is several times as fast. */
export type Handler = Meaning<Int32Array, PtxThread>;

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
  readonly code = new Code<Int32Array, PtxThread>();
  /** Runs on entry, to fill the slots that depend on the thread or the call. */
  prologue: Closure<Int32Array, PtxThread> = () => {};
  template = new Int32Array(0);
  parameters: Passed[] = [];
  results: Passed[] = [];
  readonly sharedVariables = new Set<Variable>();
  /** The functions that it calls or takes the address of. */
  readonly references = new Set<Routine>();
  /** Of calls that have ended. Making a typed array takes longer than most threads run. */
  readonly spareFrames: Int32Array[] = [];

  constructor(
    readonly head: PtxFunction,
    readonly address: number,
  ) {}

  newFrame(): Int32Array {
    const frame = this.spareFrames.pop() ?? new Int32Array(this.template.length);
    frame.set(this.template);
    return frame;
  }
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
  carry = 0;
  frame: Int32Array = NO_REGISTERS;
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
    if (this.frame === NO_REGISTERS) this.enter(this.routine, this.routine.newFrame());
    while (this.fuel > 0) this.routine.code.blockAt(this.pc)(this.frame, this);
  }

  get position(): number {
    return this.routine.code.positions[this.started] ?? this.routine.head.position;
  }

  siteOf(position: number): Site {
    return this.launch.sources.siteOf(position);
  }

  call(callee: Routine, args: readonly Passed[], results: readonly Passed[]): void {
    if (this.callers.length === MAX_CALL_DEPTH) throw new Fault(`the stack overflows, ${MAX_CALL_DEPTH} calls deep`);
    const { routine, frame: registers, pc } = this;
    const frame = callee.newFrame();
    copy(registers, args, frame, callee.parameters);
    this.callers.push({ routine, registers, pc, stackMark: this.memory.local.mark, results });
    this.enter(callee, frame);
  }

  return(): void {
    const caller = this.callers.pop();
    this.routine.spareFrames.push(this.frame);
    if (!caller) {
      this.exit();
      return;
    }
    copy(this.frame, this.routine.results, caller.registers, caller.results);
    this.memory.local.release(caller.stackMark);
    this.resume(caller.routine, caller.registers, caller.pc);
  }

  private enter(routine: Routine, registers: Int32Array): void {
    this.resume(routine, registers, 0);
    routine.prologue(registers, this);
  }

  private resume(routine: Routine, registers: Int32Array, pc: number): void {
    this.routine = routine;
    this.frame = registers;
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

export const sequence = (first: Handler, second: Handler): Handler => js`${statementOf(first)} ${statementOf(second)}`;
