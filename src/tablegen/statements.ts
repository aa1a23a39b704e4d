// Running statements. A parsed statement is a function of its frame, so the body of a multiclass or loop is parsed
// and checked once, and makes its records in source order each time that it runs.

import { asInt, asText } from "./conversions.js";
import { type Arguments, demand, type Expr, evaluate, Frame, type FrameLayout } from "./expression.js";
import { Instance, type Store } from "./instance.js";
import type { Assignment, Check, ClassUse, Parameter, Shape } from "./shape.js";
import { isConvertible, type Type, typeText } from "./types.js";
import { asString, type Datum, isList, Rec, show } from "./values.js";

export type Statement = (frame: Frame) => void;

export interface Multiclass {
  readonly name: string;
  readonly position: number;
  readonly layout: FrameLayout;
  parameters: readonly Parameter[];
  readonly body: Statement[];
}

/** The slot of `NAME` in a multiclass's frame. */
const NAME_SLOT = 0;

export interface MulticlassUse {
  readonly multiclass: Multiclass;
  readonly args: Arguments;
  readonly position: number;
}

/** What a running defm adds to each record that is made within it. */
interface Amendment {
  readonly amend: (shape: Shape) => Shape;
  readonly frame: Frame;
  readonly outer: Amendment | undefined;
}

const BLOCK_DEPTH = 3;

/** Tables and back ends know these by name, so no user's def may hide a bundled one. */
const keepsItsName = (shape: Shape) =>
  shape.ancestors().some(({ name }) => name === "Instruction" || name === "RegisterClass");

export class Runner {
  private amendment: Amendment | undefined;
  private defsets: { readonly type: Type; readonly members: Instance[] }[] = [];
  /** While a defm outside any loop runs, the id of its first record. */
  private defmStart = Number.POSITIVE_INFINITY;

  constructor(private readonly context: Store) {}

  /** Runs top-level statements in the middle of another, which adds nothing to their records. */
  apart(run: () => void): void {
    const { amendment, defsets, defmStart, context } = this;
    const { building, activity, horizon } = context;
    Object.assign(this, { amendment: undefined, defsets: [], defmStart: Number.POSITIVE_INFINITY });
    Object.assign(context, { building: undefined, activity: undefined, horizon: Number.POSITIVE_INFINITY });
    run();
    Object.assign(this, { amendment, defsets, defmStart });
    Object.assign(context, { building, activity, horizon });
  }

  /** An anonymous def has the name that it was given when parsed, until that is taken. */
  def(shape: Shape, name: Expr, anonymous: boolean): Statement {
    const { context } = this;
    return (frame) => {
      let text = demand(context, name, frame, asString, "the name of a record must be a string");
      const earlier = context.defs.get(text);
      if (earlier && anonymous) text = context.anonymousName();
      else if (earlier && (context.defs.own(text) || keepsItsName(context.inBundle ? shape : earlier.shape))) {
        const note = context.note("the first is here", earlier.origin.position);
        context.fail(`the record '${text}' is defined twice`, shape.position, [note]);
      }
      let amended = shape;
      const defms: Frame[] = [];
      for (let each = this.amendment; each; each = each.outer) {
        amended = each.amend(amended);
        defms.push(each.frame);
      }
      const record = new Instance(context, amended, text, anonymous, shape.position);
      context.building = record;
      record.build(new Frame(shape.layout, frame, record), defms);
      context.building = undefined;
      for (const { type, members } of this.defsets) {
        if (!isConvertible(amended.type, type)) {
          context.fail(
            `the record '${text}' is in a defset of ${typeText(type)}, and is not of that class`,
            shape.position,
          );
        }
        context.allocate(1, shape.position);
        members.push(record);
      }
    };
  }

  defm(
    name: Expr,
    uses: readonly MulticlassUse[],
    classes: readonly ClassUse[],
    lets: readonly Assignment[],
    outermost: boolean,
  ): Statement {
    const { context } = this;
    const amendedShapes = new Map<Shape, Shape>();
    const amend = (shape: Shape) => {
      const amended = amendedShapes.get(shape) ?? shape.amended(classes, lets);
      amendedShapes.set(shape, amended);
      return amended;
    };
    const expansions = uses.map((use) => this.expansion(use, name));
    return (frame) => {
      const { amendment } = this;
      const outer = context.activity;
      const text = demand(context, name, frame, asString, "the name of a defm must be a string");
      if (classes.length || lets.length) this.amendment = { amend, frame, outer: amendment };
      if (outermost) this.defmStart = context.recordCount;
      for (let index = 0; index < uses.length; index++) {
        context.activity = { what: "defm", name: text, position: uses[index].position, outer };
        expansions[index](frame, text);
      }
      if (outermost) this.defmStart = Number.POSITIVE_INFINITY;
      context.activity = outer;
      this.amendment = amendment;
    };
  }

  /** Runs the statements that a multiclass has by now, which keeps one that names itself finite. */
  expansion({ multiclass, args, position }: MulticlassUse, name: Expr): (frame: Frame, text?: string) => void {
    const count = multiclass.body.length;
    return (frame, text) => {
      const inner = new Frame(multiclass.layout, undefined, undefined, args);
      inner.caller = frame;
      inner.slots[NAME_SLOT] = text ?? evaluate(this.context, name, frame);
      this.runBlock(multiclass.body, inner, position, count);
    };
  }

  foreach(layout: FrameLayout, list: Expr, body: readonly Statement[]): Statement {
    return (frame) => {
      for (const item of this.decide(
        list,
        frame,
        (value) => (isList(value) ? value : undefined),
        "foreach needs a list",
      )) {
        const inner = new Frame(layout, frame, undefined);
        inner.slots[0] = item;
        this.runBlock(body, inner, list.position);
      }
    };
  }

  if(condition: Expr, whenTrue: readonly Statement[], whenFalse: readonly Statement[]): Statement {
    return (frame) => {
      const holds = this.decide(condition, frame, asInt, "the condition of an if must be a bit or an integer");
      this.runBlock(holds ? whenTrue : whenFalse, frame, condition.position);
    };
  }

  /** As in LLVM, the control flow within a defm does not see the records of that same defm. */
  private decide<T>(expr: Expr, frame: Frame, take: (value: Datum) => T | undefined, requirement: string): T {
    this.context.horizon = this.defmStart;
    const value = demand(this.context, expr, frame, take, requirement);
    this.context.horizon = Number.POSITIVE_INFINITY;
    return value;
  }

  private runBlock(body: readonly Statement[], frame: Frame, position: number, count = body.length): void {
    this.context.enter(BLOCK_DEPTH, position);
    this.context.spend(8 + 4 * count + frame.slots.length, position);
    for (let index = 0; index < count; index++) body[index](frame);
    this.context.leave(BLOCK_DEPTH);
  }

  /** The defs that `run` makes, each of which must have that type. */
  collect(type: Type, run: () => void): Instance[] {
    const members: Instance[] = [];
    this.defsets.push({ type, members });
    run();
    this.defsets.pop();
    return members;
  }

  assert(condition: Expr, message: Expr): Check {
    const { context } = this;
    return (frame) => {
      if (demand(context, condition, frame, asInt, "the condition of an assert must be a bit or an integer")) return;
      const value = evaluate(context, message, frame);
      context.fail(`assertion failed: ${asText(value) ?? show(value)}`, condition.position);
    };
  }

  dump(message: Expr, position: number): Check {
    return (frame) => {
      const value = evaluate(this.context, message, frame);
      this.context.dump(asString(value) ?? (value instanceof Rec ? value.describe() : show(value)), position);
    };
  }
}
