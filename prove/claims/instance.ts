// A scene for one rule, which gives each hook of the rule the meaning that is stated for it.

import { constant, FALSE, floatConstant, floatValue, undef } from "../../ir/core/constants.js";
import { Property } from "../../ir/core/intrinsic-records.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { typeName, typeNamed } from "../../ir/core/type-names.js";
import { i64, intType, Kind, type Type } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { once } from "../../ir/support/memo.js";
import type { Kit } from "../../src/kit.js";
import { FLAGS } from "../../src/rewrite/formulas.js";
import { type Context, planCheck, planFormula } from "../../src/rewrite/plan.js";
import { type Formula, Phase, type Rewrite } from "../../src/rewrite/rewrite.js";
import { type Binding, DagReader, NoOperand, reinterpret, type Surroundings } from "../../src/rules/dag-values.js";
import { dagField, dagsField, stringField } from "../../src/rules/fields.js";
import { findOperator } from "../../src/rules/operators.js";
import { type HookCall, OPEN } from "../../src/rules/rule.js";
import type { Def } from "../../src/tablegen/records.js";
import { KEEPING, type Mode, Scene, Unstated } from "../meaning/scene.js";
import type { Statements } from "./statements.js";

/** A processor in one denormal mode. */
export interface Setting {
  /** Empty for the mode that keeps them all. */
  readonly name: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly subtarget: unknown;
  readonly mode: Mode;
  /** Whether the function asks for a type's denormals to be flushed, whatever does it. */
  flushes(type: Type): boolean;
}

/** What all the proofs for a target share. */
export interface Subject {
  readonly kit: Kit<unknown>;
  readonly statements: Statements;
  readonly settings: readonly Setting[];
  /** By an intrinsic's id, the rewrites that might define it, the likeliest first. */
  readonly definitions: ReadonlyMap<number, readonly Rewrite[]>;
}

export function definitionsIn(rewrites: readonly Rewrite[]): Subject["definitions"] {
  const definitions = new Map<number, Rewrite[]>();
  const rank = ({ isUsers, phases }: Rewrite) => (isUsers ? 2 : 0) + (phases.includes(Phase.Expand) ? 0 : 1);
  for (const rewrite of rewrites.toReversed().sort((a, b) => rank(a) - rank(b))) {
    const { pattern, features, phases } = rewrite;
    const operator = pattern.kind === "node" ? findOperator(pattern.operator) : undefined;
    const isGeneral =
      pattern.kind === "node" && pattern.args.every(({ kind, tests }) => kind === "any" && tests.length === 0);
    if (operator?.op !== Op.Intrinsic || !isGeneral || features.length + pattern.tests.length > 0) continue;
    if (!phases.includes(Phase.Lower)) once(definitions, operator.detail as number, () => []).push(rewrite);
  }
  return definitions;
}

const TESTS = ["TestMeans", "TestImplies", "TestsFlag"];
/** Of calls within the definitions of others. */
const MAX_CALLS = 64;

export class Instance extends Scene implements Context, Surroundings {
  /** What the fixed registers hold, by their names in assembly. */
  readonly registers = new Map<string, () => Node>();
  private readonly expansions = new Map<Node, readonly [Node, Node[]] | undefined>();

  constructor(
    readonly subject: Subject,
    readonly setting: Setting,
  ) {
    super(setting.mode);
    this.fn.attributes = setting.attributes;
  }

  stated(kind: Parameters<Statements["all"]>[0], name: string): Def[] {
    return this.subject.statements.all(kind, name, this.setting.subtarget);
  }

  reader(owner: Def, names: Readonly<Record<string, Binding>>): DagReader {
    return new DagReader(this.emit, owner, (name) => (Object.hasOwn(names, name) ? names[name] : undefined), this);
  }

  /** The flag that a test asks about, if that is all it does. */
  flagOf(index: number): { flag: number; negated: boolean } | undefined {
    const [call, def] = this.meaningOf("nodeTests", index, TESTS);
    return def?.isA("TestsFlag") ? { flag: FLAGS[stringField(def, "Flag")] ?? 0, negated: call.negated } : undefined;
  }

  /** What is true of a node that passes a test. */
  truthOf(index: number, node: Node): Node | undefined {
    const [call, def] = this.meaningOf("nodeTests", index, TESTS);
    if (!def) this.gaps.push(`the hook ${call.hook} has no stated meaning`);
    // A test of a value's bits fails too where those aren't known.
    const isExact = def?.isA("TestMeans") && (node.op === Op.Const || this.inputs.get(node)?.isConstant);
    if (!def || def.isA("TestsFlag") || (call.negated && !isExact)) return undefined;
    let truth = FALSE;
    try {
      truth = this.reader(def, { n: node, k: BigInt(call.argument) }).value(dagField(def, "Value"));
    } catch (error) {
      if (!(error instanceof NoOperand)) throw error;
    }
    return call.negated ? this.emit.binary(Op.Xor, truth, -1) : truth;
  }

  transform(index: number, node: Node, type: string | undefined): Node {
    const [call, def] = this.meaningOf("transforms", index, ["TransformMeans"]);
    const { kit } = this.subject;
    const wanted = type === undefined ? undefined : typeNamed(type);
    let value: Node | bigint | number;
    if (node.op === Op.Const)
      value = kit.hooks.transforms[call.hook](node, call.argument, this.setting.subtarget, type);
    else if (!def) throw new Unstated(`the hook ${call.hook} has no stated meaning`);
    else value = this.reader(def, { n: node, k: BigInt(call.argument) }).value(dagField(def, "Value"), wanted ?? i64);
    if (typeof value !== "object") return constant(wanted ?? i64, value);
    const resizes = wanted?.kind === Kind.Int && value.type.kind === Kind.Int;
    return resizes ? this.emit.resize(value, wanted, Op.SExt) : reinterpret(this.emit, value, wanted ?? value.type);
  }

  /** The value that a ComplexPattern takes, made of the parts that it gives; and what is true of those. */
  putTogether(index: number, type: Type, partOf: (type: Type, index: number, name: string) => Node): [Node, Node[]] {
    const [call, def] = this.meaningOf("complexPatterns", index, ["ComplexMeans"]);
    if (!def) throw new Unstated(`the hook ${call.hook} has no stated meaning`);
    const parts = dagField(def, "Parts").args.map(({ value, name = "" }, at) => {
      const own = value.kind === "def" && value.def.isA("ValueType") ? typeNamed(value.def.name) : type;
      return [name, partOf(own, at, name)];
    });
    const reader = this.reader(def, { ...Object.fromEntries(parts), k: BigInt(call.argument) });
    const value = reinterpret(this.emit, reader.value(dagField(def, "Value"), type), type);
    return [value, dagsField(def, "Conditions").map((condition) => reader.value(condition))];
  }

  /** Whether two values have the same bits. */
  same(a: Node, b: Node): Node {
    const bits = (value: Node) => reinterpret(this.emit, value, intType(a.type.bits));
    return this.emit.icmp(IntCondition.Eq, bits(a), bits(b));
  }

  /** Whether the target has an operation changes no value. */
  isLegal(): boolean {
    return true;
  }

  intrinsic(id: number): Intrinsic {
    return this.subject.kit.table.intrinsic(id);
  }

  evaluate(formula: Formula, root: Node): Node {
    return planFormula(formula, (id) => this.intrinsic(id))(root, this, this.emit) as Node;
  }

  /** The rewrite that gives a call its meaning. */
  definitionOf(call: Node): Rewrite | undefined {
    const fits = (type: string, node: Node | undefined) => type === OPEN || (node && typeName(node.type) === type);
    return this.subject.definitions.get(call.imm)?.find(({ pattern, checks, conditions }) => {
      if (pattern.kind !== "node" || !fits(pattern.type, call)) return false;
      if (!pattern.args.every(({ type }, index) => fits(type, call.args[index]))) return false;
      return (
        checks.every((check) => planCheck(check)(call)) &&
        conditions.every((each) => this.evaluate(each, call).imm === -1)
      );
    });
  }

  expand(call: Node): readonly [Node, Node[]] | undefined {
    if (!this.expansions.has(call)) {
      if (this.expansions.size > MAX_CALLS) throw new Unstated("its intrinsics are defined by each other");
      const rewrite = this.definitionOf(call);
      const mode = (call.aux as Intrinsic).has(Property.KeepsDenormals) ? KEEPING : this.modes.get(call);
      this.expansions.set(call, rewrite && this.record(() => this.evaluate(rewrite.formula, call), mode));
    }
    return this.expansions.get(call);
  }

  register(def: Def, wanted: Type | undefined): Node {
    const value = this.registerNamed(stringField(def, "AsmName"));
    return wanted ? this.view(value, wanted) : value;
  }

  registerNamed(name: string): Node {
    const fixed = this.stated("FixedValue", name).at(-1);
    if (fixed) return this.reader(fixed, {}).value(dagField(fixed, "Value"));
    return this.registers.get(name)?.() ?? this.arbitrary(name, `nothing states what ${name} holds`);
  }

  arbitrary(name: string, why: string): Node {
    this.gaps.push(why);
    return this.unknown(name, i64);
  }

  /** The register that holds a value. `rest` has the bits that this leaves free. */
  held(value: Node, rest: Node = undef(i64)): Node {
    const def = this.stated("Representation", typeName(value.type)).at(-1);
    return def ? this.reader(def, { a: value, r: rest }).value(dagField(def, "Write")) : value;
  }

  view(register: Node, type: Type): Node {
    // An assembler takes a float by its value.
    if (
      register.op === Op.Const &&
      register.type.kind === Kind.Float &&
      type.kind === Kind.Float &&
      register.type !== type
    )
      return floatConstant(type, floatValue(register));
    const def = register.type === type ? undefined : this.stated("Representation", typeName(type)).at(-1);
    if (!def) return reinterpret(this.emit, register, type);
    const { emit } = this;
    const rest = reinterpret(emit, register, intType(Math.max(register.type.bits, 64)));
    const value = this.reader(def, { r: rest }).value(dagField(def, "Read"), type);
    const again = this.held(value, rest);
    return emit.select(this.same(again, rest), value, undef(type));
  }

  private meaningOf(
    kind: keyof Kit<unknown>["hooks"],
    index: number,
    classes: readonly string[],
  ): [HookCall, Def | undefined] {
    const { kit, statements } = this.subject;
    const call = kit.table.calls[kind][index];
    return [call, statements.ofHook(classes, call, kind, this.setting.subtarget)];
  }
}
