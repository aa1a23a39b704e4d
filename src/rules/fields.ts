// Reading a record's fields by their expected kind, and reporting a fault at the record's line.

import { fail } from "../../ir/support/diagnostics.js";
import type { Dag, Def, Value } from "../tablegen/records.js";

export function failAt(def: Def, message: string): never {
  const notes = def.madeBy.map((location) => ({ message: "made by this defm", location }));
  fail(def.anonymous ? message : `${def.name}: ${message}`, def.location, notes);
}

function expect<K extends Value["kind"]>(def: Def, name: string, value: Value | undefined, kind: K) {
  if (value?.kind !== kind) failAt(def, `the field ${name} needs a value of kind ${kind}`);
  return value as Extract<Value, { kind: K }>;
}

/** An absent or unset field reads as empty or zero, here and below. */
function stated(def: Def, name: string): Value | undefined {
  const value = def.field(name);
  return value?.kind === "unset" ? undefined : value;
}

export function stringField(def: Def, name: string): string {
  const value = stated(def, name);
  return value ? expect(def, name, value, "string").value : "";
}

export function intField(def: Def, name: string): number {
  const value = stated(def, name);
  return value ? Number(expect(def, name, value, "int").value) : 0;
}

function listField<K extends Value["kind"]>(def: Def, name: string, kind: K) {
  const value = stated(def, name);
  return value ? expect(def, name, value, "list").items.map((item) => expect(def, name, item, kind)) : [];
}

export function stringsField(def: Def, name: string): string[] {
  return listField(def, name, "string").map(({ value }) => value);
}

export function intsField(def: Def, name: string): number[] {
  return listField(def, name, "int").map(({ value }) => Number(value));
}

export function defsField(def: Def, name: string): Def[] {
  return listField(def, name, "def").map((item) => item.def);
}

export function dagsField(def: Def, name: string): Dag[] {
  return listField(def, name, "dag");
}

export function defField(def: Def, name: string): Def {
  return expect(def, name, def.field(name), "def").def;
}

export function dagField(def: Def, name: string): Dag {
  return expect(def, name, def.field(name), "dag");
}

export function operatorOf(dag: Dag, owner: Def): Def {
  if (dag.operator.kind !== "def") failAt(owner, "a dag's operator must be a record");
  return dag.operator.def;
}
