// Records a compile's choices. An untraced compile pays nothing for this.

import { CONSTANT, type Module, type Node } from "../../ir/core/module.js";
import { typeName } from "../../ir/core/type-names.js";
import { fail } from "../../ir/support/diagnostics.js";
import { NOWHERE } from "../../ir/support/sources.js";
import { FunctionPrinter } from "../../ir/text/printer.js";
import { type CompileOptions, loadModule } from "../compile.js";
import { printingAfter } from "../dump.js";
import type { Listener } from "../machine/facts.js";
import type { MachineFunction, Origin } from "../machine/machine.js";
import { checkOptions, checkTarget, type Input } from "../options.js";
import { runPipeline } from "../pipeline.js";
import { operatorName } from "../rules/operators.js";
import type { Wanted } from "../rules/picking.js";
import type { SelectionWatcher } from "../select/selection.js";
import type { Observer, Target } from "../target.js";
import type { Trace, TraceFunction, TraceInstruction, TraceLine, TraceNode, TraceRewrite } from "./format.js";
import { Inquiry } from "./inquiry.js";
import { type Narrowing, narrowed } from "./narrow.js";
import { RewriteLog } from "./rewrites.js";
import { RuleBook } from "./rules.js";
import { ValueNames } from "./value-names.js";

export interface TraceOptions extends CompileOptions, Narrowing {
  /** Also find the better rules that lost, and the first test that each failed. */
  readonly why?: boolean;
  /** Only the lines that the rules of these names, or in the files of these names, might have taken, each with why they did not. */
  readonly only?: readonly Wanted[];
}

/** Compiles the input, and tells which rule chose each instruction. */
export function trace(input: Input, target: Target, options: TraceOptions = {}): Trace {
  checkTarget(target);
  return traceWith(new RuleBook(target.table), input, target, options).trace;
}

/** The same, with the rules told of as that book does. `applied` has the rewrites that left no line, too. */
export function traceWith(
  rules: RuleBook,
  input: Input,
  target: Target,
  { why = false, only, function: name, line, ...options }: TraceOptions,
): { trace: Trace; applied: TraceRewrite[] } {
  checkOptions(input, target, options);
  if (name !== undefined && typeof name !== "string") fail("the option function must be a name");
  const inquiry = only && new Inquiry(target.table, only);
  const recorder = new Recorder(rules, new RewriteLog(target.table, why, inquiry), why, inquiry);
  recorder.after = options.printAfter && printingAfter(target, options.printAfter);
  const module = loadModule(input, options);
  const first = module.functions.find(({ blocks }) => blocks.length > 0);
  const { warnings } = runPipeline(module, target, options, recorder);
  const { cpu, functions } = recorder;
  if (first && functions.length === 0) {
    const cause = warnings.at(-1)?.message ?? "it is not visible outside the module, and nothing calls it";
    module.sources.fail(`no code is selected for @${first.name}: ${cause}`, first.at);
  }
  const whole: Trace = { version: 1, target: target.name, cpu, ir: recorder.lines(), functions };
  const part = narrowed(whole, { function: name, line }, only !== undefined);
  const applied =
    part === whole
      ? [...recorder.rewrites.applied.values()].flatMap((byName) => [...byName.values()])
      : part.ir.flatMap(({ rewrites = [] }) => rewrites);
  return { trace: part, applied };
}

type Choice = Omit<TraceInstruction, "assembly" | "instruction" | "variant" | "registerClasses">;

class Recorder implements Observer {
  cpu = "";
  after: Observer["after"];
  private readonly ir: TraceLine[] = [];
  readonly functions: TraceFunction[] = [];
  /** Whatever an instruction becomes keeps its position, so that leads back to its line. */
  private readonly lineAt = new Map<number, number>();
  private readonly choices = new Map<Origin, Choice>();
  private readonly names = new ValueNames();
  readonly watcher: SelectionWatcher = {
    chose: (rule, node, judge) => {
      this.inquiry?.chose(rule, node, judge);
      return this.why ? this.rules.losers(rule, node, judge) : [];
    },
  };

  constructor(
    private readonly rules: RuleBook,
    readonly rewrites: RewriteLog,
    private readonly why: boolean,
    private readonly inquiry: Inquiry | undefined,
  ) {}

  lines(): TraceLine[] {
    const lines = [...this.ir];
    for (const [at, index] of this.lineAt) {
      const told = this.rewrites.at(at);
      const answers = this.inquiry?.answersAt(at, told.rewrites) ?? [];
      lines[index] = { ...lines[index], ...told, ...(answers.length > 0 && { answers }) };
    }
    return lines;
  }

  prepared({ functions, sources }: Module, cpu: string): void {
    this.cpu = cpu;
    const add = (kind: TraceLine["kind"], text: string, at = NOWHERE) => {
      const place = sources.locate(at);
      if (at !== NOWHERE && !this.lineAt.has(at)) this.lineAt.set(at, this.ir.length);
      const source = sources.lineBehind(at);
      this.ir.push({
        kind,
        text,
        ...(place && { location: { file: place.file, line: place.line } }),
        ...(source && { source: { file: source.file, line: source.line } }),
      });
    };
    for (const fn of functions.filter(({ blocks }) => blocks.length > 0)) {
      const printer = new FunctionPrinter(fn);
      this.names.add(fn, printer);
      add("function", `@${fn.name}`, fn.at);
      for (const param of fn.params) add("parameter", printer.instruction(param), param.at);
      for (const block of fn.blocks) {
        add("block", `${printer.nameOf(block)}:`);
        for (const node of block.nodes) {
          add("instruction", printer.instruction(node), node.at);
          this.inquiry?.meet(node);
        }
      }
    }
  }

  listenerFor({ source }: MachineFunction): Listener {
    const printer = new FunctionPrinter(source);
    const traced = source.blocks.map((block) => ({
      name: printer.nameOf(block),
      instructions: [] as TraceInstruction[],
    }));
    this.functions.push({ name: source.name, blocks: traced });
    const text = this.names.within(source);
    return (block, origin, assembly, facts) => {
      traced[block.source.id].instructions.push({ assembly, ...facts, ...this.choiceOf(origin, text) });
    };
  }

  private choiceOf(origin: Origin, text: (node: Node) => string): Choice {
    let choice = this.choices.get(origin);
    if (choice) return choice;
    const { cause, lost } = origin;
    const covered = [...new Set(origin.covers)];
    const lines = new Set(covered.flatMap(({ at }) => this.lineAt.get(at) ?? []));
    const rewrites = [
      ...new Set(covered.flatMap(({ at }) => (this.lineAt.has(at) && this.rewrites.at(at).rewrites) || [])),
    ];
    const byRule = typeof cause === "number";
    if (byRule && covered[0]?.id !== CONSTANT)
      for (const node of covered.slice(1)) this.inquiry?.fold(node, this.rules.describe(cause).name);
    choice = {
      choice: this.choices.size,
      ...(byRule ? { rule: this.rules.describe(cause) } : { purpose: cause }),
      covers: [...lines].sort((a, b) => a - b),
      ...(rewrites.length > 0 && { rewrites }),
      nodes: byRule ? graphOf(covered, text) : [],
      ...(byRule && this.why && { lost: lost.map(([rule, reason]) => ({ rule: this.rules.describe(rule), reason })) }),
    };
    this.choices.set(origin, choice);
    return choice;
  }
}

/** A constant's rule covers the constant alone; the user that follows it says only where it is needed. */
function graphOf(covered: readonly Node[], text: (node: Node) => string): TraceNode[] {
  const [root] = covered;
  if (root.id === CONSTANT)
    return [{ operation: operatorName(root), type: typeName(root.type), operands: [text(root)] }];
  return covered.map((node) => ({
    operation: operatorName(node),
    type: typeName(node.type),
    operands: node.args.map((arg) => (covered.includes(arg) ? covered.indexOf(arg) : text(arg))),
  }));
}
