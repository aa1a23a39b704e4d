// Turns the nodes of one side of a rule into terms.

import { hasEffects } from "../../ir/analysis/effects.js";
import { memberOf, signedValue } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import type { Node } from "../../ir/core/module.js";
import { Op, opSet } from "../../ir/core/ops.js";
import { Kind, type Type, voidType } from "../../ir/core/types.js";
import { once } from "../../ir/support/memo.js";
import { operatorName } from "../../src/rules/operators.js";
import type { Term } from "../logic/term.js";
import type { Terms } from "../logic/terms.js";
import { FLOAT_OPS, Floats, inMode, RELAXING, SIGN_OPS } from "./floats.js";
import { fits, INTEGER_OPS, OVERFLOW_OPS } from "./integers.js";
import type { Lane, LaneOp, Site } from "./lane.js";
import { updated, Window } from "./memory.js";
import { type Scene, Unstated } from "./scene.js";

/** A value's lanes, or its fields' in turn. */
export type Value = readonly Lane[];

export interface Reading {
  /** It starts the names of its choices. The source may make those as suits the result, and the result must survive any. */
  readonly name: string;
  /** Poison is then only bits that may be anything, as in a register, and doesn't spread. */
  readonly isSettled?: boolean;
  /** Whether it fuses, and takes reciprocals, wherever flags allow. */
  readonly isRelaxed?: boolean;
  /** Whether it approximates wherever flags allow. */
  readonly isRough?: boolean;
  /** It makes each choice by taking the bits that this has in the same place. */
  readonly guess?: Term;
  /** The matched nodes that the result uses. Each is one value on both sides, so neither side picks the sign of its zero. */
  readonly shared: readonly Node[];
  /** What defines a call, if anything does: a value, and the nodes that were emitted for it. */
  expand(call: Node): readonly [Node, readonly Node[]] | undefined;
}

/** Something that it does, besides reading and writing. Both sides must do the same. */
export interface Event {
  readonly name: string;
  readonly operands: readonly Term[];
}

type FloatLane = { readonly bits: Term; readonly anyNaN: Term | undefined; readonly anyZero: Term };

const LANE_OPS = { ...INTEGER_OPS, ...FLOAT_OPS };
const EXTREMES = opSet(Op.MinNum, Op.MaxNum, Op.Minimum, Op.Maximum);

export function laneTypes(type: Type): Type[] {
  if (type.kind === Kind.Struct) return type.fields.flatMap(laneTypes);
  return type === voidType ? [] : new Array<Type>(type.length || 1).fill(type.scalar);
}

export class Side {
  readonly choices: Term[] = [];
  readonly events: Event[] = [];
  window: Window | undefined;
  /** Where it has undefined behaviour, by an access through poison. */
  isUndefined: Term;
  private readonly values = new Map<Node, Value>();

  /** The result's accesses are held against those of `source`. */
  constructor(
    private readonly t: Terms,
    private readonly scene: Scene,
    private readonly reading: Reading,
    private readonly source?: Side,
  ) {
    this.isUndefined = t.no;
    if (source?.window) this.window = new Window(t, source.window.address, source.window.bits);
  }

  of(node: Node): Value {
    return once(this.values, node, () => {
      const value = this.compute(node);
      return this.reading.isSettled ? value.map((lane) => this.frozen(lane)) : value;
    });
  }

  /** Does what the nodes do, in order. */
  run(nodes: readonly Node[]): void {
    for (const node of nodes) if (node.op === Op.Load || hasEffects(node)) this.of(node);
  }

  bitsOf(node: Node): Term {
    return this.t.join(this.of(node).map(({ bits }) => bits));
  }

  private widthOf(type: Type): number {
    return this.scene.layout.bitsOf(type);
  }

  private choice(width: number, low = 0): Term {
    const { guess } = this.reading;
    if (guess) return this.t.extract(this.t.resize(guess, low + width), low, width);
    const choice = this.t.variable(`${this.reading.name} ${this.choices.length}`, width);
    this.choices.push(choice);
    return choice;
  }

  private frozen(lane: Lane): Lane {
    const { t } = this;
    if (lane.poison === t.no) return lane;
    return { ...lane, bits: t.ite(lane.poison, this.choice(lane.bits.width), lane.bits), poison: t.no };
  }

  private split(bits: Term, type: Type, poison = this.t.no): Value {
    let low = 0;
    return laneTypes(type).map((lane) => {
      low += this.widthOf(lane);
      return { bits: this.t.extract(bits, low - this.widthOf(lane), this.widthOf(lane)), poison };
    });
  }

  private poisonIn(nodes: readonly Node[]): Term {
    return this.t.any(...nodes.flatMap((node) => this.of(node)).map(({ poison }) => poison));
  }

  private compute(node: Node): Value {
    const { t } = this;
    const { op, type, args } = node;
    const width = laneTypes(type).reduce((sum, lane) => sum + this.widthOf(lane), 0);
    const fused = this.fused(node);
    if (fused) return this.of(fused);
    if (op in LANE_OPS) return laneTypes(type).map((_, index) => this.lane(node, index));
    const overflow = OVERFLOW_OPS[op];
    if (overflow) {
      const [a, b] = args.map((arg) => this.bitsOf(arg));
      const [kind, isSigned] = overflow;
      return this.split(
        t.join([t.binary(kind, a, b), t.not(fits(t, kind, isSigned, a, b))]),
        type,
        this.poisonIn(args),
      );
    }
    switch (op) {
      case Op.Param: {
        const poison = this.scene.inputs.get(node)?.mayBePoison ? t.variable(`${node.imm}?`, 1) : t.no;
        return this.split(t.variable(`${node.imm}`, width, type), type, poison);
      }
      case Op.Const:
      case Op.Zero:
        return this.split(t.constant(width, signedValue(node)), type);
      case Op.Undef:
        return width === 0 ? [] : this.split(this.choice(width), type);
      case Op.Aggregate:
        return args.flatMap((arg) => this.of(arg));
      case Op.Freeze:
        return this.of(args[0]).map((lane) => this.frozen(lane));
      case Op.BitCast:
        return this.split(this.bitsOf(args[0]), type, this.poisonIn(args));
      case Op.Select:
        return laneTypes(type).map((_, index) => this.select(node, index));
      case Op.ExtractElement:
        if (args[1].op !== Op.Const) break;
        return [this.of(args[0])[args[1].imm] ?? this.split(t.constant(width, 0), type, t.yes)[0]];
      case Op.ExtractValue:
      case Op.InsertValue:
        return this.member(node);
      case Op.AddParts:
      case Op.SubParts: {
        const [a, b] = [0, type.length].map((at) =>
          t.join(args.slice(at, at + type.length).map((it) => this.bitsOf(it))),
        );
        return this.split(t.binary(op === Op.AddParts ? "bvadd" : "bvsub", a, b), type);
      }
      case Op.Load:
      case Op.Store:
      case Op.AtomicRMW:
      case Op.CmpXchg:
        return this.access(node);
    }
    return this.opaque(node, width);
  }

  /** What a node becomes if products are fused into sums wherever that is allowed, or else nowhere. */
  private fused(node: Node): Node | undefined {
    const { op, type, args, flags } = node;
    const { scene, reading } = this;
    const made = (make: () => Node) => scene.record(make, scene.modes.get(node))[0];
    const plain = (each: Op, operands: Node[]) => scene.emit.make(each, type, operands, 0, flags & ~RELAXING);
    if (op === Op.FMulAdd)
      return made(() =>
        reading.isRelaxed ? plain(Op.Fma, args) : plain(Op.FAdd, [plain(Op.FMul, args.slice(0, 2)), args[2]]),
      );
    if (!reading.isRelaxed || (op !== Op.FAdd && op !== Op.FSub)) return undefined;
    const at = args.findIndex((arg) => arg.op === Op.FMul && arg.flags & flags & Flag.Contract);
    if (at < 0) return undefined;
    const signed = (value: Node, place: number) => (op === Op.FSub && place === 1 ? plain(Op.FNeg, [value]) : value);
    return made(() => plain(Op.Fma, [signed(args[at].args[0], at), args[at].args[1], signed(args[1 - at], 1 - at)]));
  }

  private site(node: Node, poisons: Term[]): Site {
    const { t, scene, reading } = this;
    const { op, imm, args } = node;
    const allowed = (reading.isRelaxed ? Flag.Reciprocal : 0) | (reading.isRough ? Flag.Approximate | Flag.Loose : 0);
    const flags = node.flags & (~RELAXING | allowed);
    const [from, to] = [(op === Op.AtomicRMW ? node : args[0]).type.scalar, node.type.scalar];
    return {
      ...{ t, op, imm, flags, from, to, width: this.widthOf(to) },
      flushes: (type) => (scene.modes.get(node) ?? scene.mode)(op, type),
      poisonIf: (truth) => poisons.push(truth),
      promises: (flag, isKept) => flags & flag && poisons.push(t.not(isKept())),
      choice: (width, low) => this.choice(width, low),
    };
  }

  private lane(node: Node, index: number): Lane {
    const { t } = this;
    const { op, type, args } = node;
    const operands = args.map((arg) => this.of(arg)[index]);
    const poisons = operands.map(({ poison }) => poison);
    const site = this.site(node, poisons);
    const [a, b, c] = operands.map(({ bits }) => bits);
    const bits = (LANE_OPS[op] as LaneOp)(site, a, b, c);
    if (site.from.kind === Kind.Float) for (const each of [a, b, c]) if (each) this.checkFinite(site, site.from, each);
    const anyNaN = op in SIGN_OPS ? operands[0].anyNaN : t.yes;
    if (type.scalar.kind !== Kind.Float) return { bits, poison: t.any(...poisons) };
    const floats = new Floats(t, site.to);
    // To a minimum or a maximum, `nsz` only makes the two zeros equal.
    const areZeros = () => t.all(...[a, b].map((each) => floats.isZero(inMode(site, site.to, each))));
    return this.floatResult(site, poisons, { bits, anyNaN, anyZero: EXTREMES[op] ? areZeros() : t.yes }, node, index);
  }

  private checkFinite({ t, promises }: Site, type: Type, bits: Term): void {
    promises(Flag.NoNaNs, () => t.not(new Floats(t, type).isNaN(bits)));
    promises(Flag.NoInfs, () => t.not(new Floats(t, type).isInfinite(bits)));
  }

  /** `nsz` frees a zero's sign where `anyZero` holds. The source keeps the sign, and the comparison is lenient instead. */
  private floatResult(site: Site, poisons: Term[], lane: FloatLane, node: Node, index: number): Lane {
    const { t } = this;
    const { bits: given, anyNaN, anyZero } = lane;
    const floats = new Floats(t, site.to);
    this.checkFinite(site, site.to, given);
    const poison = t.any(...poisons);
    if (!(site.flags & Flag.NoSignedZeros)) return { bits: given, poison, anyNaN };
    const shared = this.reading.shared.indexOf(node);
    const sign = shared >= 0 ? t.variable(`sign ${shared} ${index}`, 1) : this.source ? this.choice(1) : t.no;
    const flips = t.all(anyZero, floats.isZero(given), sign);
    return { bits: t.ite(flips, floats.negated(given), given), poison, anyNaN, anyZero };
  }

  private select(node: Node, index: number): Lane {
    const { t } = this;
    const [condition, a, b] = node.args.map((arg) => this.of(arg)[index] ?? this.of(arg)[0]);
    const pick = (field: keyof Lane) => t.ite(condition.bits, a[field] ?? t.no, b[field] ?? t.no);
    const poisons = [condition.poison, pick("poison")];
    if (node.type.scalar.kind !== Kind.Float) return { bits: pick("bits"), poison: t.any(...poisons) };
    const lane = { bits: pick("bits"), anyNaN: pick("anyNaN"), anyZero: t.yes };
    return this.floatResult(this.site(node, poisons), poisons, lane, node, index);
  }

  private member({ op, args, aux }: Node): Value {
    const [whole, member] = args;
    const [index] = aux as number[];
    const start = whole.type.fields.slice(0, index).flatMap(laneTypes).length;
    const { length } = laneTypes(whole.type.member(index));
    if (whole.op === Op.Aggregate && op === Op.ExtractValue) return this.of(memberOf(whole, index));
    const lanes = this.of(whole);
    return op === Op.ExtractValue
      ? lanes.slice(start, start + length)
      : lanes.toSpliced(start, length, ...this.of(member));
  }

  private access(node: Node): Value {
    const { t } = this;
    const { op, args } = node;
    const [pointer, operand] = op === Op.Store ? [args[1], args[0]] : args;
    const { type } = operand ?? node;
    const address = this.bitsOf(pointer);
    const value = operand && this.bitsOf(op === Op.CmpXchg ? args[2] : operand);
    const bits = 8 * this.scene.layout.storeSize(type);
    if (this.window && !this.source) throw new Unstated("its pattern has more than one access");
    if (this.source && !this.window) this.events.push({ name: "an access", operands: [] });
    this.window ??= new Window(t, address, bits);
    const { window } = this;
    this.isUndefined = t.any(this.isUndefined, this.poisonIn([pointer]));
    if (op !== Op.Load)
      this.events.push({ name: op === Op.Store ? "a store" : `an atomic of ${bits} bits`, operands: [] });
    const old = this.split(window.read(address, bits), type);
    let stored = value;
    if (op === Op.CmpXchg) {
      const held = window.read(address, bits);
      stored = t.ite(t.equal(held, this.bitsOf(operand)), value, held);
    } else if (op === Op.AtomicRMW)
      stored = t.join(old.map((lane, index) => updated(this.site(node, []), lane.bits, this.of(operand)[index].bits)));
    if (stored) window.write(address, t.resize(stored, bits));
    if (op !== Op.CmpXchg || node.type.kind !== Kind.Struct) return op === Op.Store ? [] : old;
    return [...old, { bits: t.equal(old[0].bits, this.bitsOf(operand)), poison: t.no }];
  }

  /** A call that a rewrite defines, or else something of which it is known only that it does the same on both sides. */
  private opaque(node: Node, width: number): Value {
    const { op, type, args } = node;
    const expansion = op === Op.Intrinsic ? this.reading.expand(node) : undefined;
    if (expansion) {
      this.run(expansion[1]);
      return this.of(expansion[0]);
    }
    const name = operatorName(node);
    const operands = args.map((arg) => this.bitsOf(arg));
    if (op !== Op.CondBr) this.scene.gaps.push(`${name} has no stated meaning`);
    const turn = hasEffects(node) ? this.events.push({ name, operands }) : 0;
    return width === 0 ? [] : this.split(this.t.apply(`${name} ${turn}`, width, operands), type, this.poisonIn(args));
  }
}
