// Making a record from a shape. Each field is evaluated once, when first asked for, after every `let` is known:
// that is what makes references between fields late.

import type { Activity, Context } from "./context.js";
import { forgetBitReferences, toBits } from "./conversions.js";
import { type Expr, evaluate, Frame } from "./expression.js";
import { LIMITS } from "./limits.js";
import type { Field, Shape } from "./shape.js";
import { typeText } from "./types.js";
import { type BitDatum, Bits, Code, type Datum, Rec, show, sizeOf, Unresolved, unresolvedParts } from "./values.js";

export type Store = Context<Instance>;

/** Marks a field that is being evaluated. */
const BUSY = new Code("");
/** The calls between an expression and those of a record that it makes or reads. */
const CALL_DEPTH = 3;

export class Instance extends Rec {
  readonly id: number;
  open = false;
  /** The def or class instance, and through it the defms that made it. */
  readonly origin: Activity;
  private readonly values: (Datum | undefined)[];
  private frames: Frame[] | undefined;

  constructor(
    private readonly context: Store,
    readonly shape: Shape,
    readonly name: string,
    readonly anonymous: boolean,
    position: number,
  ) {
    super();
    this.id = context.recordCount++;
    if (this.id >= LIMITS.records) context.fail(`there are more than ${LIMITS.records} records`, position);
    context.allocate(32 + shape.fields.length, position);
    const outer = context.activity;
    this.origin = shape.isClass
      ? { what: "instance", name: shape.name, position, outer }
      : { what: "def", name, position, outer };
    const { fields } = shape;
    this.values = new Array(fields.length);
    for (let index = 0; index < fields.length; index++) {
      if (!fields[index].patches.length) this.values[index] = fields[index].value.constant;
    }
    this.frames = undefined;
  }

  /** Evaluates all of it. `own` is the frame of its body, and `defms` are those of the defms that amended its shape. */
  build(own: Frame, defms: readonly Frame[]): void {
    const { context, shape, values } = this;
    context.activity = this.origin;
    context.enter(CALL_DEPTH, this.origin.position);
    const frames = this.makeFrames(own, defms);
    this.frames = frames;
    for (let index = 0; index < values.length; index++) if (values[index] === undefined) this.force(index);
    for (const { check, frame } of shape.checks) check(frames[frame]);
    this.frames = undefined;
    context.leave(CALL_DEPTH);
    context.activity = this.origin.outer;
    context.defs.set(this.name, this);
    context.records.push(this);
  }

  private makeFrames(own: Frame, defms: readonly Frame[]): Frame[] {
    const { frames: plans, ownFrame, defmFrames } = this.shape;
    const frames: Frame[] = new Array(plans.length);
    frames[ownFrame] = own;
    for (let index = 0; index < defms.length; index++) frames[defmFrames[index]] = defms[index];
    let slots = 0;
    for (let index = 0; index < plans.length; index++) {
      frames[index] ??= new Frame(plans[index].layout, undefined, this, plans[index].args);
      slots += 4 + plans[index].layout.slotCount;
    }
    for (let index = 0; index < plans.length; index++) {
      if (plans[index].args.length) frames[index].caller = frames[plans[index].caller];
    }
    this.context.spend(slots, this.origin.position);
    return frames;
  }

  private run(expr: Expr, frame: number): Datum {
    return evaluate(this.context, expr, (this.frames as Frame[])[frame]);
  }

  private force(index: number): Datum {
    const field = this.shape.fields[index];
    this.values[index] = BUSY;
    this.context.enter(CALL_DEPTH, field.value.position);
    let value = field.patches.length ? new Bits(this.patchedBits(field)) : this.run(field.value, field.frame);
    this.context.leave(CALL_DEPTH);
    if (this.context.isOpen(value, field.value.position)) value = this.admit(field, value);
    this.values[index] = value;
    return value;
  }

  /** Evaluates only the `let`s that decide one of the wanted bits; the other bits of the result mean nothing. */
  private patchedBits(field: Field, wanted?: readonly number[]): BitDatum[] {
    const width = field.type.kind === "bits" ? field.type.width : 0;
    this.context.allocate(width, field.value.position);
    const bits: (BitDatum | undefined)[] = new Array(width).fill(wanted && null);
    for (const index of wanted ?? []) bits[index] = undefined;
    for (const patch of field.patches) {
      let source: readonly BitDatum[] | undefined;
      this.context.spend(patch.bits.length, patch.value.position);
      for (let index = 0; index < patch.bits.length; index++) {
        if (bits[patch.bits[index]] !== undefined) continue;
        source ??= (this.run(patch.value, patch.frame) as Bits).bits;
        bits[patch.bits[index]] = source[index];
      }
    }
    let base: readonly BitDatum[] | undefined;
    for (let index = 0; index < width; index++) {
      if (bits[index] !== undefined) continue;
      base ??= (this.run(field.value, field.frame) as Bits).bits;
      bits[index] = base[index];
    }
    return bits as BitDatum[];
  }

  /** Decides whether a field may keep a value with unresolved parts. */
  private admit(field: Field, open: Datum): Datum {
    const isBits = field.type.kind === "bits";
    this.open = true;
    this.context.allocate(sizeOf(open), field.value.position);
    const value = isBits ? open : forgetBitReferences(open);
    const lenient = field.lenient || this.shape.isClass;
    for (const part of value instanceof Bits ? value.bits : unresolvedParts(value)) {
      if (!(part instanceof Unresolved)) continue;
      if (!part.cause.fatal && (lenient || (isBits && part.form === "field"))) continue;
      this.context.fail(
        `cannot resolve the field '${field.name}' of '${this.name}': ${part.cause.message}`,
        part.cause.position,
      );
    }
    return value;
  }

  get(name: string): Datum | undefined {
    const index = this.shape.indexOf(name);
    if (index === undefined) return undefined;
    const value = this.values[index];
    if (value !== BUSY) return value === undefined ? this.force(index) : value;
    this.open = true;
    const { position } = this.shape.fields[index].value;
    return new Unresolved(name, { message: `the field '${name}' depends on itself`, position }, "variable");
  }

  refer(name: string, position: number): Datum {
    const value = this.get(name) as Datum;
    if (value === null) return unsetField(name, position);
    if (!(value instanceof Bits)) return value;
    this.context.spend(value.bits.length, position);
    if (!value.bits.includes(null)) return value;
    this.context.allocate(value.bits.length * 8, position);
    const whole = unsetField(name, position);
    return new Bits(value.bits.map((bit, index) => bit ?? whole.bit(index)));
  }

  referToBits(name: string, indices: readonly number[], position: number): Datum {
    const index = this.shape.indexOf(name) as number;
    const field = this.shape.fields[index];
    const width = field.type.kind === "bits" ? field.type.width : 0;
    this.context.enter(CALL_DEPTH, position);
    const bits =
      this.values[index] === BUSY && field.patches.length
        ? this.patchedBits(field, indices)
        : (toBits(this.get(name) as Datum, width) as Bits).bits;
    this.context.leave(CALL_DEPTH);
    this.context.allocate(indices.length * 8, position);
    return new Bits(indices.map((bit) => bits[bit] ?? unsetField(name, position).bit(bit)));
  }

  nameForClasses(position: number): Datum {
    if (!this.shape.isClass) return this.name;
    const cause = { message: "a class instance in an expression has no NAME", position };
    return new Unresolved(`${this.shape.name}:NAME`, cause, "variable");
  }

  /** Each after its own ancestors. */
  classes(): Shape[] {
    return this.shape.isClass ? [...this.shape.ancestors(), this.shape] : this.shape.ancestors();
  }

  describe(): string {
    const classes = this.classes()
      .map((each) => ` ${each.name}`)
      .join("");
    const { fields } = this.shape;
    const lines = [...fields.filter((field) => field.lenient), ...fields.filter((field) => !field.lenient)].map(
      (field) => {
        const value = this.get(field.name) as Datum;
        const type = value instanceof Code ? "code" : typeText(field.type);
        return `  ${field.lenient ? "field " : ""}${type} ${field.name} = ${show(value)};\n`;
      },
    );
    return `${this.name} {${classes && "\t//"}${classes}\n${lines.join("")}}\n`;
  }
}

function unsetField(name: string, position: number): Unresolved {
  return new Unresolved(name, { message: `the field '${name}' is unset`, position }, "field");
}
