// Makes IR of the dags that state a meaning. Types flow up from the leaves, and down to numbers and conversions.

import { foldConstant } from "../../ir/analysis/fold.js";
import { constant, floatConstant, undef } from "../../ir/core/constants.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { ANY_ARITY, ARITIES, hasTrait, Op, Trait, TYPINGS, Typing } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { i1, i32, intType, Kind, type Type, voidType } from "../../ir/core/types.js";
import { denormalMode, IEEE, isSameMode } from "../../ir/edit/denormals.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import { faultOf } from "../../ir/verify/verify-types.js";
import { FLAGS } from "../rewrite/formulas.js";
import { floatNamed } from "../rewrite/plan.js";
import type { Dag, Def, Value } from "../tablegen/records.js";
import { dagField, dagsField, defField, failAt, intField, operatorOf, stringField } from "./fields.js";
import { intrinsicNameOf } from "./intrinsics.js";
import { findOperator } from "./operators.js";

type Argument = Dag["args"][number];

/** Makes a value, at the wanted type if it has none of its own. Undefined if it has neither. */
export type Maker = (wanted: Type | undefined) => Node | undefined;

/** A number takes the type of what it meets. */
export type Binding = Node | bigint | Maker;

/** What only a proof can give a dag. */
export interface Surroundings {
  /** A register's value, read at a type. */
  view(value: Node, type: Type): Node;
  register(def: Def, wanted: Type | undefined): Node;
  unknown(name: string, type: Type): Node;
  intrinsic(id: number): Intrinsic;
}

/** A meaning asks for an operand that the node lacks. A test then fails. */
export class NoOperand extends Error {}

/** The same bits at another type. Above those that it has, they may be anything. */
export function reinterpret(emit: Emitter, value: Node, type: Type): Node {
  if (value.type === type) return value;
  const bits = emit.cast(Op.BitCast, value, intType(value.type.bits));
  return emit.cast(Op.BitCast, emit.resize(bits, intType(type.bits), Op.AnyExt), type);
}

export class DagReader {
  constructor(
    private readonly emit: Emitter,
    /** The record that faults are reported at. */
    private readonly owner: Def,
    private readonly lookUp: (name: string) => Binding | undefined,
    private readonly surroundings?: Surroundings,
  ) {}

  /** The value of one of the owner's dags, or of an argument of one. */
  value(written: Dag | Argument, wanted?: Type): Node {
    const arg = "kind" in written ? { value: written, name: undefined } : written;
    return this.read(arg, wanted) ?? failAt(this.owner, "a type is left open; state it, as in (i32 …)");
  }

  /** Undefined if its type is open. */
  read({ value, name }: Argument, wanted: Type | undefined): Node | undefined {
    if (value.kind === "int") return this.number(value.value, wanted);
    if (value.kind === "dag") return this.apply(operatorOf(value, this.owner), value.args, wanted);
    const def = value.kind === "def" ? value.def : undefined;
    if (!name)
      return def ? this.apply(def, [], wanted) : failAt(this.owner, "an operand needs a name, a number or a dag");
    const bound = this.lookUp(name) ?? failAt(this.owner, `there is no $${name}`);
    const stated = def?.isA("ValueType") ? typeNamed(def.name) : undefined;
    if (typeof bound === "bigint") return this.number(bound, stated ?? wanted);
    const node = typeof bound === "function" ? bound(stated ?? wanted) : bound;
    return node && stated ? (this.surroundings?.view(node, stated) ?? reinterpret(this.emit, node, stated)) : node;
  }

  private number(value: bigint, type: Type | undefined): Node | undefined {
    return type && constant(type, value);
  }

  private needs(def: Def): Surroundings {
    return this.surroundings ?? failAt(this.owner, `${def.name} has no value while a rule is selected`);
  }

  private apply(def: Def, args: readonly Argument[], wanted: Type | undefined): Node | undefined {
    const arg = (index: number) => args[index] ?? failAt(this.owner, `${def.name} needs more operands`);
    if (def.isA("PatFrags")) return this.expand(def, args, wanted);
    if (def.isA("ValueType")) return this.checked(this.value(arg(0), typeNamed(def.name)), typeNamed(def.name));
    if (def.isA("SDNode")) return this.operation(def, stringField(def, "Opcode"), args, wanted);
    if (def.isA("Intrinsic")) return this.operation(def, intrinsicNameOf(def), args, wanted);
    if (def.isA("FP")) return wanted && floatConstant(wanted, floatNamed(stringField(def, "Text")));
    if (def.isA("Register")) return this.needs(def).register(def, wanted);
    if (def.isA("Unknown"))
      return this.needs(def).unknown(stringField(def, "Name"), typeNamed(defField(def, "Type").name));
    if (def.isA("Otherwise"))
      return typeof this.lookUp(arg(0).name ?? "") === "bigint"
        ? constant(i32, intField(def, "Value"))
        : this.read(arg(0), i32);
    if (def.isA("Flags")) {
      const node = this.read(arg(0), wanted);
      for (const word of stringField(def, "Names").split(" ")) if (node?.block) node.flags |= FLAGS[word] ?? 0;
      return node;
    }
    if (def.name === "COPY") return this.read(arg(0), wanted);
    const subject = () => this.value(arg(0));
    const count = () => this.value(arg(1), i32).imm;
    const queries: Record<string, (() => Node | undefined) | undefined> = {
      bit_width: () => this.number(BigInt(subject().type.scalar.bits), wanted),
      keeps_denormals: () => constant(i1, Number(isSameMode(denormalMode(this.emit.fn, subject().type.scalar), IEEE))),
      detail_of: () => constant(i32, subject().imm),
      operand_of: () => {
        const operand = subject().args[count()];
        if (!operand) throw new NoOperand();
        return operand;
      },
      low_bits: () => this.converted(Op.SExt, subject(), intType(count())),
    };
    return (queries[def.name] ?? failAt(this.owner, `${def.name} cannot stand in a meaning`))();
  }

  /** A fragment's operands are read where it uses them, since only there is their type known. */
  private expand(fragment: Def, args: readonly Argument[], wanted: Type | undefined): Node | undefined {
    const names = dagField(fragment, "Operands").args.map(({ name }) => name);
    if (names.length !== args.length) failAt(this.owner, `${fragment.name} takes ${names.length} operands`);
    const makers = args.map((arg): Maker => {
      const made = new Map<Type | undefined, Node | undefined>();
      return (type) => (made.has(type) ? made : made.set(type, this.read(arg, type))).get(type);
    });
    const lookUp = (name: string) => makers[names.indexOf(name)] ?? this.lookUp(name);
    const value: Value = dagsField(fragment, "Fragments")[0];
    return new DagReader(this.emit, this.owner, lookUp, this.surroundings).read({ value, name: undefined }, wanted);
  }

  private checked(node: Node, type: Type): Node {
    return node.type === type
      ? node
      : failAt(this.owner, `a value of type ${node.type} stands where ${type} is stated`);
  }

  /** Operands of one type, which is that of any that has its own. */
  private alike(args: readonly Argument[], wanted: Type | undefined): Node[] | undefined {
    const own = args.map((arg) => this.read(arg, undefined));
    const type = own.find((node) => node)?.type ?? wanted;
    return type && args.map((arg, index) => own[index] ?? this.value(arg, type));
  }

  private operation(def: Def, name: string, args: readonly Argument[], wanted: Type | undefined): Node | undefined {
    const { op, detail = 0 } = findOperator(name) ?? failAt(this.owner, `the IR has no operation "${name}"`);
    if (ARITIES[op] !== ANY_ARITY && ARITIES[op] !== args.length)
      failAt(this.owner, `${def.name} takes ${ARITIES[op]} operands`);
    const own = () => args.map((arg) => this.value(arg));
    if (op === Op.Undef) return wanted && undef(wanted);
    if (op === Op.Load) return wanted && this.emit.make(op, wanted, own());
    if (op === Op.Store || op === Op.CondBr) return this.emit.make(op, voidType, own());
    if (op === Op.AtomicRMW || op === Op.CmpXchg) {
      const operands = own();
      return this.emit.make(op, operands[1].type, operands, detail);
    }
    if (op === Op.Intrinsic) {
      const intrinsic = this.needs(def).intrinsic(detail);
      const operands = own();
      const [type] = intrinsic.signatureFor([wanted ?? operands[0]?.type, ...operands.map((each) => each.type)]);
      return this.emit.call(intrinsic, type, operands);
    }
    if (op === Op.ExtractElement) {
      const vector = this.value(args[0]);
      return this.made(op, vector.type.element, [vector, this.value(args[1], i32)]);
    }
    if (op === Op.Aggregate)
      return (
        wanted &&
        this.emit.make(
          op,
          wanted,
          args.map((arg) => this.value(arg, wanted.element)),
        )
      );
    if (op === Op.BitCast) {
      const from = this.read(args[0], wanted && intType(wanted.bits));
      return from && this.converted(op, from, wanted ?? intType(from.type.bits));
    }
    if (hasTrait(op, Trait.Conversion)) return wanted && this.converted(op, this.value(args[0], i32), wanted);
    const isTest = TYPINGS[op] === Typing.Test;
    const operands = this.alike(op === Op.Select ? args.slice(1) : args, isTest ? i32 : wanted);
    if (!operands) return undefined;
    const { type } = operands[0];
    if (op === Op.Select) operands.unshift(this.value(args[0], i1));
    return this.made(op, isTest ? type.withScalar(i1) : type, operands, detail);
  }

  /** The three extensions and `trunc` go whichever way the types ask. */
  private converted(op: Op, value: Node, type: Type): Node {
    if (value.type === type) return value;
    const isResize = [Op.Trunc, Op.ZExt, Op.SExt, Op.AnyExt].includes(op) && type.kind === Kind.Int;
    if (!isResize) return this.made(op, type, [value]);
    return type.bits < value.type.bits
      ? this.made(Op.Trunc, type, [value])
      : this.made(op === Op.Trunc ? Op.AnyExt : op, type, [value]);
  }

  private made(op: Op, type: Type, args: Node[], imm = 0): Node {
    const node = this.emit.make(op, type, args, imm);
    // The verifier knows only the IR that users write.
    const isLegalOnly = op === Op.AnyExt || op === Op.RsqrtApprox;
    const fault = isLegalOnly ? undefined : faultOf(node);
    if (fault) failAt(this.owner, fault);
    return (this.surroundings ? undefined : foldConstant(op, type, args, imm)) ?? node;
  }
}
