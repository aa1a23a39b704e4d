// What all of a program's code shares: the launch, the buffers' layout, the variables and the globals.
//
// Each thread has a cell of its own in every slot of `%in` and `%out`, and a window of its own in global, shared and
// private memory. That is what keeps the programs free of races.

import { i32, intType, pointerType, ptr, Space, type Type, voidType } from "../../ir/core/types.js";
import { isFloat, laneBits, lanesOf, literal, mangled } from "./data.js";
import { type Expression, type Plan, type Statement, VARIABLES_PER_TYPE } from "./plan.js";
import { Random } from "./random.js";
import type { Block, Variable, Writer } from "./writer.js";

/** Half of a wave of 64, a whole one, and two. */
const SHAPES = [
  { grid: 2, block: 32 },
  { grid: 2, block: 32 },
  { grid: 1, block: 64 },
  { grid: 1, block: 64 },
  { grid: 1, block: 128 },
];
/** The bytes of a cell and of a window. */
export const CELL = 64;
export const CELL_ALIGNMENT = 16;

/** Where code is being written. */
export interface Site {
  readonly scene: Scene;
  readonly writer: Writer;
  readonly random: Random;
  /** Whether all of a block's threads come here together. */
  readonly uniform: boolean;
  /** Of the enclosing loops. */
  readonly counters: readonly Variable[];
  /** Where a thread may jump from here. */
  readonly exits: readonly Block[];
  /** A new expression. If it is a NaN, its sign and payload are not defined. */
  value(type: Type): string;
}

/** An operand with its type. */
export type Typed = readonly [type: Type, value: string];

export class Scene {
  readonly globals = new Map<string, string>();
  readonly functions: string[] = [];
  /** Gives each slot's bits for the next thread. */
  readonly inputs: (() => bigint)[] = [];
  outputCount = 0;
  /** Those that aren't leaves, for shrinking. */
  readonly expressions: (Expression & { readonly statement: Statement })[] = [];
  /** The type of the kernel's pointer parameters. */
  readonly bufferType: Type;
  readonly shape: (typeof SHAPES)[number];
  /** The bytes of a slot: a cell for every thread. */
  readonly slot: number;
  /** How many variables in four are in memory, and how many start with the same value in every thread. */
  private readonly memoryShare: number;
  private readonly uniformShare: number;

  constructor(readonly plan: Plan) {
    const random = Random.named(plan.seed, "style");
    this.bufferType = random.oneIn(4) ? pointerType(Space.Global) : ptr;
    this.memoryShare = random.pick([0, 0, 1, 4]);
    this.uniformShare = random.pick([0, 0, 2, 3, 4]);
    this.shape = random.pick(SHAPES);
    this.slot = CELL * this.shape.block * this.shape.grid;
  }

  /** `overloads` complete the name. */
  intrinsic(writer: Writer, name: string, overloads: readonly Type[], result: Type, args: readonly Typed[]): string {
    const callee = `@llvm.${[name, ...overloads.map(mangled)].join(".")}`;
    this.globals.set(callee, `declare ${result} ${callee}(${args.map(([type]) => type).join(", ")})`);
    const call = `call ${result} ${callee}(${args.map((arg) => arg.join(" ")).join(", ")})`;
    if (result !== voidType) return writer.emit(call);
    writer.run(call);
    return "";
  }

  copy(writer: Writer, to: Typed, from: Typed, size: Typed, name = "memcpy", align = [1, 1]): void {
    const overloads = name === "memset" ? [to[0], size[0]] : [to[0], from[0], size[0]];
    const aligned = [to, from].map(
      ([type, value], i): Typed => [type, align[i] > 1 ? `align ${align[i]} ${value}` : value],
    );
    this.intrinsic(writer, name, overloads, voidType, [...aligned, size, [intType(1), "false"]]);
  }

  /** A float variable past the usual indices only ever holds values whose every bit is defined. */
  variable(type: Type, index: number): Variable {
    const name = `${type}#${index}`;
    const random = Random.named(this.plan.seed, name);
    const inMemory = type.isAggregate ? index < VARIABLES_PER_TYPE - 1 : random.below(4) < this.memoryShare;
    const initial = (writer: Writer) => {
      if (type === ptr) return generic(writer, this.window(Space.Global));
      return type.isAggregate ? literal(random, type) : this.input(writer, random, type);
    };
    return { name, type, home: inMemory ? "memory" : "register", initial };
  }

  readonly threadId = fixed("thread", i32, (writer) => this.intrinsic(writer, "nvvm.read.ptx.sreg.tid.x", [], i32, []));
  readonly blockId = fixed("block", i32, (writer) => this.intrinsic(writer, "nvvm.read.ptx.sreg.ctaid.x", [], i32, []));
  readonly argument = fixed("argument", i32, () => "%n");
  private readonly globalId = fixed("id", i32, (writer) => {
    const first = writer.emit(`mul i32 ${writer.read(this.blockId)}, ${this.shape.block}`);
    return writer.emit(`add i32 ${first}, ${writer.read(this.threadId)}`);
  });

  buffer(name: "in" | "out" | "memory"): Variable {
    return fixed(name, this.bufferType, () => `%${name}`);
  }

  /** This thread's part of a buffer's first slot. */
  cell(name: "in" | "out" | "memory"): Variable {
    return fixed(`${name} cell`, this.bufferType, (writer) =>
      writer.emit(
        `getelementptr inbounds [${CELL} x i8], ${this.bufferType} %${name}, i32 ${writer.read(this.globalId)}`,
      ),
    );
  }

  /** A new slot of `%out`, from a pointer into the first. */
  output(writer: Writer, from = this.cell("out")): string {
    return writer.emit(
      `getelementptr inbounds i8, ${from.type} ${writer.read(from)}, i64 ${this.outputCount++ * this.slot}`,
    );
  }

  /** The constant one is the same for all threads. The others start as copies of the global one. */
  window(space: Space): Variable {
    if (space === Space.Global) return this.cell("memory");
    const type = space === Space.Private ? ptr : pointerType(space);
    return fixed(`window ${space}`, type, (writer) => {
      if (space === Space.Constant) return this.table();
      let address: string;
      if (space === Space.Shared) {
        this.globals.set(
          "@shared",
          `@shared = internal addrspace(3) global [${CELL * this.shape.block} x i8] undef, align ${CELL_ALIGNMENT}`,
        );
        address = writer.emit(`getelementptr [${CELL} x i8], ${type} @shared, i32 ${writer.read(this.threadId)}`);
      } else address = writer.emit(`alloca [${CELL} x i8], align ${CELL_ALIGNMENT}`);
      const from: Typed = [this.bufferType, writer.read(this.cell("memory"))];
      this.copy(writer, [type, address], from, [i32, `${CELL}`], "memcpy", [CELL_ALIGNMENT, CELL_ALIGNMENT]);
      return address;
    });
  }

  private table(): string {
    const random = Random.named(this.plan.seed, "table");
    const lane = intType(random.pick([8, 16, 32, 64]));
    const length = (CELL * 8) / lane.bits;
    const members = Array.from({ length }, () => `${lane} ${literal(random, lane)}`).join(", ");
    this.globals.set(
      "@table",
      `@table = internal addrspace(4) constant [${length} x ${lane}] [${members}], align ${CELL_ALIGNMENT}`,
    );
    return "@table";
  }

  private input(writer: Writer, random: Random, type: Type): string {
    const { bufferType } = this;
    const cell = writer.read(random.below(4) < this.uniformShare ? this.buffer("in") : this.cell("in"));
    const address = writer.emit(
      `getelementptr inbounds i8, ${bufferType} ${cell}, i64 ${this.inputs.length * this.slot}`,
    );
    this.inputs.push(() => {
      let bits = 0n;
      for (let lane = 0; lane < lanesOf(type); lane++)
        bits = (bits << BigInt(type.scalar.bits)) | laneBits(random, type.scalar);
      return bits;
    });
    const stored = wholeBytes(type);
    const loaded = writer.emit(`load ${stored}, ${bufferType} ${address}, align ${CELL_ALIGNMENT}`);
    if (stored === type) return loaded;
    const bits = writer.emit(`trunc ${stored} ${loaded} to i${type.bits}`);
    return type.scalar === type ? bits : writer.emit(`bitcast i${type.bits} ${bits} to ${type}`);
  }
}

function fixed(name: string, type: Type, initial: Variable["initial"]): Variable {
  return { name, type, home: "fixed", initial };
}

/** The type itself, unless storing it would leave some bits undefined. */
export function wholeBytes(type: Type): Type {
  return type.bits % 8 === 0 ? type : intType(Math.ceil(type.bits / 8) * 8);
}

export function generic(writer: Writer, pointer: Variable): string {
  const value = writer.read(pointer);
  return pointer.type === ptr ? value : writer.emit(`addrspacecast ${pointer.type} ${value} to ptr`);
}

/** Replaces each NaN by a known value. */
export function settled({ writer, random }: Site, type: Type, value: string): string {
  if (!isFloat(type)) return value;
  const flags = type.withScalar(intType(1));
  const unordered = writer.emit(`fcmp uno ${type} ${value}, ${value}`);
  return writer.emit(`select ${flags} ${unordered}, ${type} ${literal(random, type)}, ${type} ${value}`);
}

/** A new expression whose every bit is defined. */
export function exactValue(site: Site, type: Type): string {
  const { scene, writer, random } = site;
  if (isFloat(type) && random.oneIn(3)) return writer.read(scene.variable(type, VARIABLES_PER_TYPE));
  return settled(site, type, site.value(type));
}
