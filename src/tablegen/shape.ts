// A shape is a class or a def statement with its inheritance flattened: for each field, the expression that won, and
// the frame to evaluate it in. It is worked out once, however many records are made from it.

import type { Context } from "./context.js";
import {
  type Arguments,
  coerce,
  constant,
  type Expr,
  type Frame,
  type FrameLayout,
  NO_ARGUMENTS,
} from "./expression.js";
import { LIMITS } from "./limits.js";
import { ANY, bitsOf, type RecordKind, type Type, typeText } from "./types.js";

export interface Parameter {
  readonly name: string;
  readonly type: Type;
  readonly slot: number;
  readonly optional: boolean;
}

export interface Field {
  readonly name: string;
  readonly type: Type;
  /** Declared with `field`, so it may stay unresolved. */
  readonly lenient: boolean;
  readonly value: Expr;
  readonly frame: number;
  /** Later `let`s of some of its bits, newest first. */
  readonly patches: readonly Patch[];
}

export interface Patch {
  /** Where each bit of the value goes. */
  readonly bits: readonly number[];
  readonly value: Expr;
  readonly frame: number;
}

/** An `assert` or a `dump`. */
export type Check = (frame: Frame) => void;

/** How to make one of a record's frames. */
export interface FramePlan {
  readonly layout: FrameLayout;
  readonly args: Arguments;
  /** The frame in which the arguments were written. */
  readonly caller: number;
}

export interface ClassUse {
  readonly shape: Shape;
  readonly args: Arguments;
  readonly position: number;
}

export interface Assignment {
  readonly name: string;
  /** Least significant first; undefined for the whole field. */
  readonly bits: readonly number[] | undefined;
  readonly value: Expr;
  readonly position: number;
}

const NO_PATCHES: readonly Patch[] = [];
const NO_FIELDS = new Map<string, number>();

export class Shape implements RecordKind {
  readonly type: Type = { kind: "record", kinds: [this] };
  parameters: readonly Parameter[] = [];
  parents: Shape[] = [];
  fields: Field[] = [];
  checks: { readonly check: Check; readonly frame: number }[] = [];
  frames: FramePlan[];
  /** The frame of its own body. */
  ownFrame = 0;
  /** The frames of the defms that have amended it, innermost first. */
  defmFrames: readonly number[] = [];
  /** False while its body is being read. */
  complete = false;
  /** Most defs add no field, and so share their parent's table. */
  private indices = NO_FIELDS;
  private ownsIndices = false;
  private ancestorSet: Set<RecordKind> | undefined;

  constructor(
    private readonly context: Context,
    readonly name: string,
    readonly isClass: boolean,
    readonly position: number,
    readonly layout: FrameLayout,
  ) {
    this.frames = [{ layout, args: NO_ARGUMENTS, caller: 0 }];
  }

  indexOf(name: string): number | undefined {
    return this.indices.get(name);
  }

  fieldType(name: string): Type | undefined {
    const index = this.indices.get(name);
    return index === undefined ? undefined : this.fields[index].type;
  }

  isA(other: RecordKind): boolean {
    if (other === this) return true;
    if (this.isClass) {
      this.ancestorSet ??= new Set(this.ancestors());
      return this.ancestorSet.has(other);
    }
    for (let index = 0; index < this.parents.length; index++) if (this.parents[index].isA(other)) return true;
    return false;
  }

  /** Each after its own ancestors. */
  ancestors(found: Shape[] = []): Shape[] {
    for (const parent of this.parents) {
      if (found.length > LIMITS.ancestors) this.refuseAncestors(this.position);
      parent.ancestors(found).push(parent);
    }
    return found;
  }

  private refuseAncestors(position: number): never {
    return this.context.fail(`a record or class inherits from more than ${LIMITS.ancestors} classes`, position);
  }

  /** `caller` is the frame of the arguments, if not its own. */
  inherit({ shape: parent, args, position }: ClassUse, caller?: number): void {
    if (parent.isA(this)) this.context.fail(`the class '${this.name}' cannot inherit from itself`, position);
    if (this.isA(parent)) this.context.fail(`'${parent.name}' is inherited already`, position);
    if (this.frames.length + parent.frames.length > LIMITS.ancestors + 1) this.refuseAncestors(position);
    this.context.allocate(parent.fields.length + parent.frames.length + parent.checks.length, position);
    const first = this.parents.length === 0 && caller === undefined;
    const shift = first ? 0 : this.frames.length;
    if (first) this.startFrom(parent);
    else this.merge(parent, shift, position);
    this.frames[shift + parent.ownFrame] = { layout: parent.layout, args, caller: caller ?? this.ownFrame };
    this.parents.push(parent);
    this.ancestorSet = undefined;
  }

  /** The first parent's frames keep their numbers, so its fields are taken as they are. */
  private startFrom(parent: Shape): void {
    this.ownFrame = parent.frames.length;
    this.frames = [...parent.frames, this.frames[0]];
    this.fields = parent.fields.slice();
    this.checks = parent.checks.slice();
    this.indices = parent.indices;
  }

  private merge(parent: Shape, shift: number, position: number): void {
    this.context.allocate(8 * (parent.fields.length + parent.frames.length + parent.checks.length), position);
    for (const plan of parent.frames)
      this.frames.push({ layout: plan.layout, args: plan.args, caller: plan.caller + shift });
    for (const { check, frame } of parent.checks) this.checks.push({ check, frame: frame + shift });
    for (const field of parent.fields) {
      this.context.allocate(8 * field.patches.length, position);
      const patches = field.patches.length
        ? field.patches.map((patch) => ({ ...patch, frame: patch.frame + shift }))
        : NO_PATCHES;
      this.put(withValue(field, field.value, field.frame + shift, patches), position);
    }
  }

  declare(name: string, type: Type, lenient: boolean, position: number): void {
    const unset = constant(null, ANY, position);
    const value = coerce(this.context, unset, this.fieldType(name) ?? type, name);
    this.put(
      { name, type: this.fieldType(name) ?? type, lenient, value, frame: this.ownFrame, patches: NO_PATCHES },
      position,
    );
  }

  /** A field that is there already keeps its place and its type, and takes the new value. */
  private put(field: Field, position: number): void {
    const index = this.indices.get(field.name);
    if (index === undefined) {
      if (!this.ownsIndices) {
        this.context.allocate(4 * this.indices.size, position);
        this.indices = new Map(this.indices);
        this.ownsIndices = true;
      }
      this.indices.set(field.name, this.fields.push(field) - 1);
      return;
    }
    const old = this.fields[index];
    let { value } = field;
    if (old.type !== field.type && typeText(old.type) !== typeText(field.type)) {
      if (field.patches.length) {
        this.context.fail(
          `the field '${old.name}' has type ${typeText(old.type)}, and is inherited again as ${typeText(field.type)}`,
          position,
        );
      }
      value = coerce(this.context, value, old.type, `the field '${old.name}'`, position);
    }
    this.fields[index] = withValue(old, value, field.frame, field.patches);
  }

  assign({ name, bits, value, position }: Assignment, frame = this.ownFrame): void {
    const context: Context = this.context;
    const index = this.indices.get(name);
    if (index === undefined) {
      const notes =
        this.complete || position < this.position ? [context.note("it is applied here", this.position)] : [];
      context.fail(`there is no field '${name}' to set`, position, notes);
    }
    const field = this.fields[index];
    context.allocate(24 + field.patches.length, position);
    if (!bits) {
      if (value.field === name) context.fail(`the field '${name}' is set to itself`, value.position);
      this.fields[index] = withValue(
        field,
        coerce(context, value, field.type, `the field '${name}'`),
        frame,
        NO_PATCHES,
      );
      return;
    }
    if (field.type.kind !== "bits")
      context.fail(`the field '${name}' has type ${typeText(field.type)}, so it has no bits to set`, position);
    const { width } = field.type;
    context.spend(8 * bits.length, position);
    const outside = bits.find((bit) => bit >= width);
    if (outside !== undefined) context.fail(`bit ${outside} is outside '${name}', which has ${width} bits`, position);
    if (new Set(bits).size < bits.length) context.fail(`a bit of '${name}' is set twice`, position);
    const patch = { bits, value: coerce(context, value, bitsOf(bits.length), `this range of '${name}'`), frame };
    this.fields[index] = withValue(field, field.value, field.frame, [patch, ...field.patches]);
  }

  /** A copy with what a defm adds to each of its records: the classes after its multiclasses, then the lets round it. */
  amended(classes: readonly ClassUse[], lets: readonly Assignment[]): Shape {
    const copy = new Shape(this.context, this.name, false, this.position, this.layout);
    this.context.allocate(32 + this.fields.length + this.frames.length + this.checks.length, this.position);
    const frame = this.frames.length;
    copy.startFrom(this);
    copy.ownFrame = this.ownFrame;
    copy.parents = this.parents.slice();
    copy.defmFrames = [...this.defmFrames, frame];
    copy.complete = true;
    for (const use of classes) copy.inherit(use, frame);
    for (const assignment of lets) copy.assign(assignment, frame);
    return copy;
  }
}

function withValue(field: Field, value: Expr, frame: number, patches: readonly Patch[]): Field {
  return { name: field.name, type: field.type, lenient: field.lenient, value, frame, patches };
}
