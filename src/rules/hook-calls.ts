// Numbers the hooks that records name, and refuses a name that the target has no hook for. No text is ever evaluated.

import { once } from "../../ir/support/memo.js";
import type { Def } from "../tablegen/records.js";
import { failAt, intField, stringField } from "./fields.js";
import type { HookCall, HookCalls } from "./rule.js";

export type HookKind = keyof HookCalls;

/** The hooks on offer, by kind and name. */
export type HookNames = Readonly<Record<HookKind, object>>;

export const HOOK_FIELDS: Record<HookKind, string> = {
  features: "CondString",
  nodeTests: "PredicateCode",
  transforms: "XFormFunction",
  complexPatterns: "SelectFunc",
};

export class HookRegistry {
  readonly calls: Record<HookKind, HookCall[]> = { features: [], nodeTests: [], transforms: [], complexPatterns: [] };
  private readonly indices = new Map<string, number>();

  constructor(
    private readonly available: HookNames | undefined,
    earlier?: HookCalls,
  ) {
    for (const kind of Object.keys(this.calls) as HookKind[])
      for (const call of earlier?.[kind] ?? []) this.add(kind, call);
  }

  indexOf(kind: HookKind, def: Def, user: Def): number {
    return this.add(kind, this.read(kind, stringField(def, HOOK_FIELDS[kind]).trim(), def, user));
  }

  /** Records that make the same call, in the same words, share an index, so that the automaton shares their test. */
  private add(kind: HookKind, call: HookCall): number {
    const { hook, argument, negated, record, description, alwaysFits } = call;
    const key = `${kind} ${negated} ${alwaysFits} ${hook} ${argument} ${description === record ? "" : description}`;
    return once(this.indices, key, () => this.calls[kind].push(call) - 1);
  }

  private read(kind: HookKind, text: string, def: Def, user: Def): HookCall {
    const [, not, hook, argument] = /^(!?)(\w+)(?:\((-?\d+)\))?$/.exec(text) ?? [];
    const record = def.anonymous ? text : def.name;
    if (!hook) failAt(user, `${record} must name a hook, as in "name" or "name(3)", but has "${text}"`);
    if (not && kind !== "features" && kind !== "nodeTests") failAt(user, `${record} negates a hook that is no test`);
    if (this.available && !Object.hasOwn(this.available[kind], hook)) {
      failAt(user, `${record} names the hook "${hook}", which is not among the target's ${kind}`);
    }
    const description = stringField(def, "Description") || record;
    const call = { hook, argument: Number(argument ?? 0), negated: not === "!", record, description };
    return kind === "complexPatterns" && intField(def, "AlwaysFits") ? { ...call, alwaysFits: true } : call;
  }
}
