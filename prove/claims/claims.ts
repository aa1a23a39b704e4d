// What must be true for a rule to be right: for each instance, that the result refines the source.

import { constant } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { bf16, i1, Kind, type Type, voidType } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { HAS_MODE } from "../../ir/passes/denormal-modes.js";
import { planCheck, spread } from "../../src/rewrite/plan.js";
import { Phase, type Rewrite } from "../../src/rewrite/rewrite.js";
import { dagField } from "../../src/rules/fields.js";
import { operatorName } from "../../src/rules/operators.js";
import type { Pattern, Rule } from "../../src/rules/rule.js";
import type { Term } from "../logic/term.js";
import { closureOf, Terms } from "../logic/terms.js";
import { Floats, RELAXING } from "../meaning/floats.js";
import type { Lane } from "../meaning/lane.js";
import { laneTypes, type Reading, Side, type Value } from "../meaning/side.js";
import { Instance, type Subject } from "./instance.js";
import { Machine } from "./machine.js";
import { type Matched, match, SAMPLES, typingsOf } from "./patterns.js";

export interface Claim {
  readonly t: Terms;
  readonly instance: Instance;
  readonly matched: Matched;
  /** The inputs meet the rule's conditions. */
  readonly applies: Term;
  /** They do, and the result is not the source's for any values of `choices`. */
  readonly fails: Term;
  readonly choices: readonly Term[];
  /** The same for one likely way of choosing, which spares the solver a quantifier if it is false. */
  readonly failsGuessed: Term;
  /** The source may be approximate, so a result that differs from it needn't be wrong. */
  readonly isRough: boolean;
  readonly inputs: ReadonlyMap<Node, Value>;
  readonly source: Value;
  readonly result: Value;
  /** What must hold besides the values, by what it says if it doesn't. */
  readonly duties: readonly (readonly [Term, string])[];
  /** The bytes that the source reaches: before, after it, and after the result. */
  readonly memory: readonly Term[] | undefined;
}

/** The value of a side, and the nodes that it emits in order. */
type Outcome = readonly [Node | undefined, readonly Node[]];

/** From legalization on, a value is bits in a register, and nothing reasons from poison any more. */
const isEarly = ({ phases, pattern }: Rewrite) =>
  phases.some(
    (phase) =>
      [Phase.Alias, Phase.Library, Phase.Simplify].includes(phase) ||
      (phase === Phase.Expand && pattern.kind === "node" && pattern.operator.startsWith("llvm.")),
  );

/** It is an alias of an intrinsic, for all its operands or for one value of a mode among them. */
const definesCase = ({ phases, pattern, conditions }: Rewrite) =>
  phases.every((phase) => phase === Phase.Alias) &&
  conditions.length === 0 &&
  pattern.kind === "node" &&
  pattern.operator.startsWith("llvm.") &&
  pattern.args.every(({ kind }) => kind !== "node");

const isOperationAt = (pattern: Pattern, [first, ...rest]: readonly number[]): boolean =>
  pattern.kind === "node" && (first === undefined || isOperationAt(pattern.args[first], rest));

/** It copies some from the source, or uses a matched operation together with its own. */
const inheritsFlags = ({ formula, pattern }: Rewrite) =>
  formula.terms.some((term) =>
    term.kind === "matched"
      ? term.path.length > 0 && isOperationAt(pattern, term.path)
      : term.kind === "operation" && term.flags.some(([, paths]) => paths.length > 0),
  );

/** Each is "given" where the rule is itself what defines its source. */
export function* claimsOf(subject: Subject, rule: Rule | Rewrite, samples = SAMPLES): Generator<Claim | "given"> {
  const { kit } = subject;
  const rewrite = "formula" in rule ? rule : undefined;
  if (rewrite && definesCase(rewrite)) return yield "given";
  const settings = settingsFor(subject, rule);
  const isStrict = rewrite !== undefined && isEarly(rewrite);
  for (const typed of typingsOf(kit.table, rule.pattern, rewrite !== undefined && inheritsFlags(rewrite), samples)) {
    for (const setting of settings) {
      const instance = new Instance(subject, setting);
      const matched = match(instance, typed, isStrict);
      if (!matched || rewrite?.checks.some((check) => !planCheck(check)(matched.root))) break;
      if (rewrite && matched.root.op === Op.Intrinsic && instance.definitionOf(matched.root) === rewrite) {
        yield "given";
        return;
      }
      const outcome = rewrite ? rewritten(instance, matched, rewrite) : selected(instance, matched, rule as Rule);
      if (!outcome) continue;
      const types = [...matched.operations, ...outcome[1]]
        .flatMap((node) => [node, ...node.args])
        .map(({ type }) => type.scalar);
      // A function that computes with bfloats keeps its denormals.
      if (types.includes(bf16) && setting.name !== "") break;
      yield claimFor(instance, matched, outcome, isStrict);
      if (!types.some(({ kind }) => kind === Kind.Float)) break;
    }
  }
}

export function settingsFor({ kit, statements, settings }: Subject, { features }: Rule | Rewrite) {
  return settings.filter(({ subtarget }) =>
    features.every((index) => statements.holds(kit.table.calls.features[index], subtarget)),
  );
}

function rewritten(instance: Instance, { root }: Matched, { conditions, formula }: Rewrite): Outcome | undefined {
  for (const condition of conditions) {
    if (condition.terms.some(({ kind }) => kind === "legal")) continue;
    const [truth] = instance.record(() => instance.evaluate(condition, root));
    if (truth.op === Op.Const && truth.imm === 0) return undefined;
    instance.assumptions.push(truth);
  }
  const outcome = instance.record(() => spread(instance.evaluate(formula, root), root.type));
  for (const node of outcome[1])
    if (hasTrait(node.op, Trait.Division) && node.type.kind === Kind.Int)
      instance.record(() => oweDivision(instance, node));
  return outcome;
}

/** A division may trap, even where nothing needs its value. */
function oweDivision({ emit, obligations }: Instance, { op, type, args: [a, b] }: Node): void {
  const differs = (node: Node, value: bigint) => emit.icmp(IntCondition.Ne, node, constant(type, value));
  obligations.set(differs(b, 0n), "the rule against dividing by zero");
  if (op === Op.UDiv || op === Op.URem) return;
  const fits = emit.binary(Op.Or, differs(a, 1n << BigInt(type.bits - 1)), differs(b, -1n));
  obligations.set(fits, "the rule against dividing the lowest value by -1");
}

function selected(instance: Instance, matched: Matched, { output }: Rule): Outcome {
  const { root, operations } = matched;
  for (const node of operations) {
    for (const def of instance.stated("Precondition", operatorName(node)))
      for (const a of node.args) instance.assumptions.push(instance.reader(def, { a }).value(dagField(def, "Value")));
  }
  const machine = new Machine(instance, matched);
  return instance.record(() => {
    const registers = machine.run(output);
    const flag = root.op === Op.CondBr ? machine.branchRegister() : undefined;
    if (flag) return instance.emit.make(Op.CondBr, voidType, [instance.view(instance.registerNamed(flag), i1)]);
    // A rule for a value that nothing reads may give none.
    if (root.type === voidType || registers.length === 0) return undefined;
    if (root.type.kind !== Kind.Struct) return instance.view(registers[0], root.type);
    return instance.emit.struct(
      root.type,
      root.type.fields.map((field, index) => instance.view(registers[index], field)),
    );
  });
}

function claimFor(instance: Instance, matched: Matched, [value, nodes]: Outcome, isStrict: boolean): Claim {
  const t = new Terms();
  const { root, operations } = matched;
  const used = new Set([value, ...nodes.flatMap(({ args }) => args)]);
  for (const node of used) if (node && operations.includes(node)) for (const arg of node.args) used.add(arg);
  const shared = operations.filter((node) => used.has(node));
  const side = (reading: Omit<Reading, "expand" | "shared">, source?: Side) =>
    new Side(t, instance, { ...reading, shared, expand: (call) => instance.expand(call) }, source);
  const isFree = (list: readonly Node[]) =>
    list.some(({ op, flags }) => flags & RELAXING || op === Op.FMulAdd || op === Op.Intrinsic);
  // Flags let each side go several ways. Every way of the result's must be one of the source's.
  const ways = (list: readonly Node[]) => (isFree(list) ? [false, true] : [false]);
  const sources = [
    ...ways(operations).map((isRelaxed) => side({ name: "source", isRelaxed, isRough: isRelaxed })),
    ...(isFree(operations) ? [side({ name: "source", isRelaxed: true })] : []),
  ];
  const expected = sources.map((source) => source.of(root));
  const isRough = closureOf(expected.flat().map(({ bits }) => bits)).some(
    (term) => term.kind === "float" && term.isRough,
  );
  const [first] = sources;
  const results = ways(nodes).map((isRelaxed) =>
    side({ name: "result", isSettled: !isStrict, isRelaxed, isRough: true }, first),
  );
  for (const result of results) result.run(nodes);
  const got = results.map((result) => (value && value.type !== voidType ? result.of(value) : []));
  const types = laneTypes(root.type);
  // Where its instruction doesn't flush, what follows it does.
  const seen = (lane: Lane, type: Type) =>
    isFlushedByHand(instance, root.op, type) ? { ...lane, bits: new Floats(t, type).flushed(lane.bits) } : lane;
  const isAmong = (lanes: Value, values: readonly Value[]) =>
    t.any(
      ...values.map((wanted) =>
        t.all(...lanes.map((lane, at) => refines(t, types[at], seen(wanted[at], types[at]), seen(lane, types[at])))),
      ),
    );
  const [result] = results;
  const duties = [
    ...dutiesOf(t, first, result),
    ...[...instance.obligations].map(
      ([node, what]) => [t.equal(result.bitsOf(node), -1), `it breaks ${what}`] as const,
    ),
  ];
  const facts = side({ name: "fact", isSettled: true });
  const applies = t.all(
    ...instance.assumptions.map((node) => t.equal(facts.bitsOf(node), -1)),
    ...flushedByHand(t, instance, facts, operations),
  );
  // An instruction may have any operands where the value is poison anyway.
  const isMoot = t.any(
    first.isUndefined,
    first.window || types.length === 0 ? t.no : t.all(...expected[0].map(({ poison }) => poison)),
  );
  const failsFor = (values: readonly Value[]) =>
    t.all(
      applies,
      t.not(isMoot),
      t.not(t.all(...got.map((lanes) => isAmong(lanes, values)), ...duties.map(([truth]) => truth))),
    );
  const fails = failsFor(expected);
  const inputs = new Map([...instance.inputs.keys()].map((node) => [node, first.of(node)]));
  const [before, after] = [first.window, result.window];
  const memory = before && after && [t.variable("memory", before.bits), before.contents, after.contents];
  const choices = [...new Set(sources.flatMap((source) => source.choices))];
  const guess = got[0].length > 0 && choices.length > 0 ? t.join(got[0].map(({ bits }) => bits)) : undefined;
  const failsGuessed = guess ? failsFor([side({ name: "source", guess }).of(root)]) : fails;
  return {
    t,
    instance,
    matched,
    applies,
    fails,
    choices,
    failsGuessed,
    isRough,
    inputs,
    source: expected[0],
    result: got[0],
    duties,
    memory,
  };
}

function refines(t: Terms, type: Type, source: Lane, result: Lane): Term {
  const alike = [t.equal(source.bits, result.bits)];
  if (type.kind === Kind.Float) {
    const floats = new Floats(t, type);
    alike.push(t.all(source.anyNaN ?? t.no, floats.isNaN(source.bits), floats.isNaN(result.bits)));
    alike.push(t.all(source.anyZero ?? t.no, floats.isZero(source.bits), floats.isZero(result.bits)));
  }
  return t.any(source.poison, t.all(t.not(result.poison), t.any(...alike)));
}

function dutiesOf(t: Terms, source: Side, result: Side): (readonly [Term, string])[] {
  const namesOf = ({ events }: Side) => events.map(({ name }) => name).join(", ") || "nothing";
  if (namesOf(source) !== namesOf(result))
    return [[t.no, `it does ${namesOf(result)}, where the source does ${namesOf(source)}`]];
  const duties = source.events.flatMap(({ name, operands }, turn) =>
    operands.map((operand, index) => {
      const other = result.events[turn].operands[index];
      return [
        other?.width === operand.width ? t.equal(operand, other) : t.no,
        `its ${name} has another operand`,
      ] as const;
    }),
  );
  if (!source.window || !result.window) return duties;
  return [
    ...duties,
    [result.window.isKept, "it reaches other bytes of memory than the source does"],
    [t.equal(source.window.contents, result.window.contents), "it leaves other values in memory"],
  ];
}

/** Where no instruction would flush an operation's operands and result, an earlier pass has put flushes round it. */
function isFlushedByHand({ setting }: Instance, op: Op, type: Type): boolean {
  return HAS_MODE[op] === 1 && type.kind === Kind.Float && setting.flushes(type) && !setting.mode(op, type);
}

function flushedByHand(t: Terms, instance: Instance, facts: Side, operations: readonly Node[]): Term[] {
  return operations.flatMap(({ op, args }) =>
    args.flatMap((arg) => {
      const type = arg.type.scalar;
      if (!isFlushedByHand(instance, op, type)) return [];
      return facts.of(arg).map(({ bits }) => t.equal(new Floats(t, type).flushed(bits), bits));
    }),
  );
}
