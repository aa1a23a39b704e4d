// A thread running decoded IR. Each call has a frame with a slot for each of its nodes, by id, and then for its constants.

import type { Node } from "../../ir/core/module.js";
import type { Type } from "../../ir/core/types.js";
import type { DenormalMode } from "../../ir/edit/denormals.js";
import type { Site, Sources } from "../../ir/support/sources.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { Code } from "../cpu/blocks.js";
import type { Source } from "../cpu/generate.js";
import type { Manner } from "../cpu/memory.js";
import { Fault } from "../cpu/memory.js";
import { type Block, Thread } from "../cpu/threads.js";
import type { AmdInputs } from "./amd-inputs.js";
import type { Setting } from "./computations.js";
import { type Level, placeIn } from "./progress.js";
import type { Value } from "./values.js";
import { type Home, PROLOGUE } from "./words.js";

/** What an instruction is decoded to, unless it is source: a closure that runs it. */
export type Handler = (r: Value[], thread: IrThread) => void;

/** What turning a node into a handler may ask of its function. */
export interface Decoder {
  readonly setting: Setting;
  /** The processor that AMD's intrinsics are for. */
  readonly isa: Isa;
  readonly idleLoads: ReadonlyMap<Node, Manner>;
  /** Where a handler finds the value. */
  slot(node: Node): number;
  /** Where source does. */
  home(node: Node): Home;
}

export type Decoding = (decoder: Decoder, node: Node) => Handler | Source;

const MAX_CALL_DEPTH = 10_000;

type Frame = readonly [words: Int32Array, values: Value[]];

/** A function, which holds nothing of its module: that may change after loading. Without a body it has no code. */
export class Routine {
  readonly code = new Code<Int32Array, IrThread>(PROLOGUE);
  readonly template: Value[] = [];
  /** Of calls that have ended. Every value is set before it is read, so they need no clearing. */
  readonly spareFrames: Frame[] = [];
  /** Of each instruction's block. */
  readonly levels: Level[] = [];
  parameterSlots: readonly number[] = [];

  constructor(
    readonly index: number,
    readonly name: string,
    readonly result: Type,
    readonly parameters: readonly Type[],
  ) {}
}

/** What the threads of a launch have in common. */
export interface Launch {
  readonly sources: Sources;
  readonly routines: ReadonlyMap<bigint, Routine>;
  /** What `__nvvm_reflect` answers. */
  readonly reflections: ReadonlyMap<string, number>;
  /** What AMD's runtime gives a kernel. */
  readonly inputs: AmdInputs;
  readonly kernelId: number;
  /** The kernel's, for f32 and for the other floats. */
  readonly denormalModes: readonly DenormalMode[];
  /** The thread that ran last, which is the one that any poison belongs to. */
  readonly running: { thread?: IrThread };
}

interface Caller {
  readonly routine: Routine;
  readonly frame: Frame;
  readonly pc: number;
  readonly stackMark: number;
  readonly resultSlot: number;
}

const NO_FRAME: Frame = [new Int32Array(0), []];

export class IrThread extends Thread {
  frame = NO_FRAME[0];
  values = NO_FRAME[1];
  private held = NO_FRAME;
  private readonly callers: Caller[] = [];

  constructor(
    block: Block,
    index: number,
    readonly launch: Launch,
    private routine: Routine,
    private readonly args: readonly Value[],
  ) {
    super(block, index);
  }

  run(): void {
    this.launch.running.thread = this;
    if (this.held === NO_FRAME) this.resume(this.routine, frameOf(this.routine, this.args), 0);
    while (this.fuel > 0) this.routine.code.blockAt(this.pc)(this.frame, this);
  }

  get position(): number {
    return this.routine.code.positions[Math.max(this.started, 0)];
  }

  override get place(): number[] {
    const { routine, held: frame, pc } = this;
    return [...this.callers, { routine, frame, pc }].flatMap(({ routine, frame, pc }) => [
      routine.index,
      ...placeIn(routine.levels[pc - 1], frame[0]),
      pc,
    ]);
  }

  siteOf(position: number): Site {
    return this.launch.sources.siteOf(position);
  }

  call(callee: Routine, args: readonly Value[], resultSlot: number): void {
    if (this.callers.length === MAX_CALL_DEPTH) throw new Fault(`the stack overflows, ${MAX_CALL_DEPTH} calls deep`);
    const { routine, held: frame, pc } = this;
    this.callers.push({ routine, frame, pc, stackMark: this.memory.local.mark, resultSlot });
    this.resume(callee, frameOf(callee, args), 0);
  }

  return(result: Value): void {
    const caller = this.callers.pop();
    this.routine.spareFrames.push(this.held);
    if (!caller) {
      this.exit();
      return;
    }
    this.memory.local.release(caller.stackMark);
    this.resume(caller.routine, caller.frame, caller.pc);
    this.values[caller.resultSlot] = result;
  }

  private resume(routine: Routine, frame: Frame, pc: number): void {
    this.routine = routine;
    this.held = frame;
    this.frame = frame[0];
    this.values = frame[1];
    this.pc = pc;
    this.started = pc - 1;
  }
}

function frameOf({ template, parameterSlots, spareFrames }: Routine, args: readonly Value[]): Frame {
  const frame = spareFrames.pop() ?? [wordsOf(template), template.slice()];
  for (let index = 0; index < parameterSlots.length; index++) frame[1][parameterSlots[index]] = args[index];
  return frame;
}

function wordsOf(values: readonly Value[]): Int32Array {
  const slots = new BigUint64Array(values.length);
  for (let slot = 0; slot < values.length; slot++)
    if (typeof values[slot] === "bigint") slots[slot] = values[slot] as bigint;
  return new Int32Array(slots.buffer);
}
