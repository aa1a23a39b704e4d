// Finds the records of patterns/Semantics.td that hold for one subtarget. A later one hides an earlier.

import { once } from "../../ir/support/memo.js";
import type { Kit } from "../../src/kit.js";
import { defField, defsField, stringField } from "../../src/rules/fields.js";
import { HookRegistry } from "../../src/rules/hook-calls.js";
import type { HookCall } from "../../src/rules/rule.js";
import { evaluateLayers } from "../../src/tablegen/bundle.js";
import type { Def, Records } from "../../src/tablegen/records.js";

/** Each class, with what names the subject of one of its records. */
const SUBJECTS = {
  Semantics: (def: Def) => defField(def, "Subject").name,
  HookMeaning: (def: Def) => stringField(def, "Hook"),
  Representation: (def: Def) => defField(def, "Type").name,
  FixedValue: (def: Def) => stringField(def, "Register"),
  BranchesOn: () => "",
  Precondition: (def: Def) => stringField(defField(def, "Subject"), "Opcode"),
};

export class Statements {
  private readonly records: Records;
  private readonly bySubject = new Map<string, Def[]>();

  constructor(private readonly kit: Kit<unknown>) {
    this.records = evaluateLayers(JSON.parse(kit.bundle), kit.layers ?? []).everyLayer;
    for (const [kind, subjectOf] of Object.entries(SUBJECTS)) {
      for (const def of this.records.derivedFrom(kind))
        once(this.bySubject, `${kind} ${subjectOf(def)}`, () => []).push(def);
    }
    // Bundled records are made as they are wanted, which may be after a user's.
    for (const defs of this.bySubject.values()) defs.sort((a, b) => Number(this.isUsers(a)) - Number(this.isUsers(b)));
  }

  instruction(name: string): Def {
    return this.records.named(name) as Def;
  }

  holds({ hook, argument, negated }: HookCall, subtarget: unknown): boolean {
    return this.kit.hooks.features[hook](argument, subtarget) !== negated;
  }

  all(kind: keyof typeof SUBJECTS, subject: string, subtarget: unknown): Def[] {
    return (this.bySubject.get(`${kind} ${subject}`) ?? []).filter((def) => {
      const registry = new HookRegistry(this.kit.hooks);
      for (const predicate of defsField(def, "Predicates")) registry.indexOf("features", predicate, def);
      return registry.calls.features.every((call) => this.holds(call, subtarget));
    });
  }

  /** A user's hook may have a bundled one's name, and then has only the meaning that the user gives it. */
  ofHook(
    classes: readonly string[],
    { hook }: HookCall,
    kind: keyof Kit<unknown>["hooks"],
    subtarget: unknown,
  ): Def | undefined {
    const name = hook.replace(/^bundled /, "");
    const isHidden = name !== hook;
    const isOwn = !isHidden && (this.kit.usersHooks?.includes(`${kind} ${name}`) ?? false);
    return this.all("HookMeaning", name, subtarget).findLast(
      (def) => classes.some((each) => def.isA(each)) && (isHidden || isOwn ? this.isUsers(def) === isOwn : true),
    );
  }

  private isUsers({ location }: Def): boolean {
    return this.kit.layers?.some(({ texts }) => texts.has(location.file)) ?? false;
  }
}
