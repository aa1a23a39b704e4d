// Lists the C++ in LLVM's files as hooks. It is never run: each is an opaque test, equal only to one of the same text.

import type { Def, Value } from "../../tablegen/records.js";
import { defsField, stringField } from "../fields.js";
import { HOOK_FIELDS, type HookKind } from "../hook-calls.js";
import type { HookCall } from "../rule.js";

/** The fields of a fragment from which llvm-tblgen writes a test's C++ itself. */
const BUILT_IN_TESTS = [
  ..."IsLoad IsStore IsAtomic".split(" "),
  ..."HasNoUse HasOneUse IsUnindexed IsNonExtLoad IsAnyExtLoad IsSignExtLoad IsZeroExtLoad IsTruncStore".split(" "),
  ..."MemoryVT ScalarMemoryVT AddressSpaces MinAlignment".split(" "),
  ..."Monotonic Acquire Release AcquireRelease SequentiallyConsistent AcquireOrStronger ReleaseOrStronger"
    .split(" ")
    .map((ordering) => `IsAtomicOrdering${ordering}`),
];

const codeIn = (def: Def, field: string) => stringField(def, field).trim().replace(/\s+/g, " ");

function spell(value: Value): string {
  if (value.kind === "list") return `[${value.items.map(spell).join(", ")}]`;
  return value.kind === "def" ? value.def.name : value.kind === "int" ? String(value.value) : "?";
}

/** All that a fragment asks of its root; empty if nothing. */
export function testOf(fragment: Def): string {
  const fields = BUILT_IN_TESTS.flatMap((name) => {
    const value = fragment.field(name);
    return value && value.kind !== "unset" ? `${name} = ${spell(value)};` : [];
  });
  return [...fields, codeIn(fragment, "PredicateCode"), codeIn(fragment, "ImmediateCode")].join(" ").trim();
}

/** A hardware mode states its condition in one of two ways, and the default mode holds when no other does. */
function conditionOf(def: Def): string {
  if (!def.isA("HwMode")) return codeIn(def, "CondString");
  const conditions = defsField(def, "Predicates").map(conditionOf);
  return conditions.join(" && ") || def.name;
}

export class CodeRegistry {
  readonly calls: Record<HookKind, HookCall[]> = { features: [], nodeTests: [], transforms: [], complexPatterns: [] };
  private readonly byDef = new Map<Def, number>();
  private readonly byCode = new Map<string, number>();

  indexOf(kind: HookKind, def: Def): number {
    let index = this.byDef.get(def);
    if (index !== undefined) return index;
    const code =
      kind === "nodeTests" ? testOf(def) : kind === "features" ? conditionOf(def) : codeIn(def, HOOK_FIELDS[kind]);
    // A ! governs the whole condition only if no operator follows it.
    const negated = kind === "features" && /^!(?:[\w.:]|->|\(\w*\))+$/.test(code);
    const record = def.anonymous && kind === "features" ? code : def.name;
    const call = { hook: code.slice(Number(negated)), argument: 0, negated, record, description: record };
    const key = `${kind} ${def.anonymous || kind === "features" ? code : def.name}`;
    index = this.byCode.get(key) ?? this.calls[kind].push(call) - 1;
    this.byCode.set(key, index);
    this.byDef.set(def, index);
    return index;
  }
}
