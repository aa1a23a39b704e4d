// A thread running decoded IR. Each call has one array of values: its nodes' by id, then its constants.

import type { Node } from "../../ir/core/module.js";
import type { Type } from "../../ir/core/types.js";
import type { DenormalMode } from "../../ir/edit/denormals.js";
import type { Location } from "../../ir/support/diagnostics.js";
import type { Sources } from "../../ir/support/sources.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { Fault } from "../cpu/memory.js";
import { type Block, Thread } from "../cpu/threads.js";
import type { AmdInputs } from "./amd-inputs.js";
import type { Setting } from "./computations.js";
import type { Value } from "./values.js";

/** What an instruction is decoded to: a closure that runs it. */
export type Handler = (r: Value[], thread: IrThread) => void;

/** What turning a node into a handler may ask of its function. */
export interface Decoder {
  readonly setting: Setting;
  /** The processor that AMD's intrinsics are for. */
  readonly isa: Isa;
  /** Rises in program order, through the whole module. */
  readonly site: number;
  slot(node: Node): number;
}

export type Decoding = (decoder: Decoder, node: Node) => Handler;

const MAX_CALL_DEPTH = 10_000;

/** A function, which holds nothing of its module: that may change after loading. Without a body it has no code. */
export class Routine {
  readonly code: Handler[] = [];
  /** Of each handler, in the text. */
  readonly positions: number[] = [];
  readonly template: Value[] = [];
  parameterSlots: readonly number[] = [];

  constructor(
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
  /** The kernel's, for f32 and for the other floats. */
  readonly denormalModes: readonly DenormalMode[];
  /** The thread that ran last, which is the one that any poison belongs to. */
  readonly running: { thread?: IrThread };
}

interface Caller {
  readonly routine: Routine;
  readonly values: Value[];
  readonly pc: number;
  readonly stackMark: number;
  readonly resultSlot: number;
}

export class IrThread extends Thread {
  pc = 0;
  private values: Value[];
  private readonly callers: Caller[] = [];

  constructor(
    block: Block,
    index: number,
    readonly launch: Launch,
    private routine: Routine,
    args: readonly Value[],
  ) {
    super(block, index);
    this.values = frameOf(routine, args);
  }

  run(): void {
    this.launch.running.thread = this;
    while (this.fuel > 0) {
      this.fuel--;
      this.routine.code[this.pc++](this.values, this);
    }
  }

  rememberLocation(): () => Location | undefined {
    const position = this.routine.positions[Math.max(this.pc - 1, 0)];
    return () => this.launch.sources.locate(position);
  }

  call(callee: Routine, args: readonly Value[], resultSlot: number): void {
    if (this.callers.length === MAX_CALL_DEPTH) throw new Fault(`the stack overflows, ${MAX_CALL_DEPTH} calls deep`);
    const { routine, values, pc } = this;
    this.callers.push({ routine, values, pc, stackMark: this.memory.local.mark, resultSlot });
    this.routine = callee;
    this.values = frameOf(callee, args);
    this.pc = 0;
  }

  return(result: Value): void {
    const caller = this.callers.pop();
    if (!caller) {
      this.exit();
      return;
    }
    this.memory.local.release(caller.stackMark);
    this.routine = caller.routine;
    this.values = caller.values;
    this.pc = caller.pc;
    this.values[caller.resultSlot] = result;
  }
}

function frameOf({ template, parameterSlots }: Routine, args: readonly Value[]): Value[] {
  const values = template.slice();
  for (let index = 0; index < parameterSlots.length; index++) values[parameterSlots[index]] = args[index];
  return values;
}
