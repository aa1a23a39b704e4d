// How to read records that are written against LLVM's own Target.td. Their rules can be listed and checked, but match
// LLVM's DAG and call its C++, and so select nothing here.

import type { Dag, Def, Records, Value } from "../../tablegen/records.js";
import { rulesIn } from "../compile.js";
import type { Dialect, Emission, Mode } from "../dialect.js";
import { dagField, dagsField, defsField, operatorOf, stringField } from "../fields.js";
import type { HookKind } from "../hook-calls.js";
import type { Inference } from "../inference.js";
import type { Operators } from "../operators.js";
import { matchKey } from "../patterns.js";
import type { RuleSet } from "../rule.js";
import { type Tree, TreeReader } from "../tree.js";
import { formsOf } from "./forms.js";
import { CodeRegistry } from "./hooks.js";
import { LlvmNodes } from "./nodes.js";
import { LlvmOutput } from "./output.js";
import { modesOf } from "./types.js";

export function isLlvmTarget(records: Records): boolean {
  const add = records.defs.get("add");
  return add?.field("Opcode")?.kind === "string" && stringField(add, "Opcode") === "ISD::ADD";
}

export function compileLlvmRules(records: Records): { ruleSet: RuleSet; operators: Operators } {
  const dialect = new LlvmDialect(records);
  const all = rulesIn(records, dialect);
  // LLVM makes no commuted form that another pattern already has.
  const written = new Set(all.filter(({ commuted }) => !commuted).map(matchKey));
  const rules = all.filter((rule) => !rule.commuted || !written.has(matchKey(rule)));
  return { ruleSet: { ...dialect.hooks.calls, rules, instructions: [], registerClasses: [] }, operators: dialect };
}

class LlvmDialect extends LlvmNodes implements Dialect {
  readonly hooks = new CodeRegistry();
  readonly modes: readonly Mode[];
  readonly formsOf = formsOf;

  constructor(records: Records) {
    super(records);
    this.modes = modesOf(records);
  }

  sourcesOf(def: Def): Tree[] {
    const reader = new TreeReader(def, this);
    if (def.isA("Pattern")) {
      const dag = dagField(def, "PatternToMatch");
      return isDropped(dag) || dagsField(def, "ResultInstrs").length === 0 ? [] : reader.read(dag);
    }
    // Whatever follows an instruction's first dag only names its implicit results.
    const dags: Dag[] = def.isA("Instruction") ? dagsField(def, "Pattern") : [];
    if (dags.length === 0 || dags.some(isDropped)) return [];
    const source = operatorOf(dags[0], def).name === "set" ? dags[0].args.at(-1) : undefined;
    return source ? reader.read(source.value, source.name) : reader.read(dags[0]);
  }

  predicatesOf(def: Def): Def[] {
    return defsField(def, "Predicates").filter((predicate) => stringField(predicate, "CondString") !== "");
  }

  hookIndex(kind: HookKind, hook: Def): number {
    return this.hooks.indexOf(kind, hook);
  }

  emissionOf(def: Def, source: Tree, inference: Inference): Emission {
    const reader = new LlvmOutput(def, source, inference, this.hooks, this.registers);
    return def.isA("Pattern") ? reader.readResults(dagsField(def, "ResultInstrs")) : reader.readOwn();
  }
}

function isDropped(value: Value): boolean {
  if (value.kind !== "dag") return value.kind === "def" && value.def.name === "null_frag";
  return isDropped(value.operator) || value.args.some((arg) => isDropped(arg.value));
}
