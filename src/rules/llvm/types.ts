// The value types of LLVM's files, in each of a machine's hardware modes.

import type { Def, Records } from "../../tablegen/records.js";
import type { Mode } from "../dialect.js";
import { defField, defsField, intField } from "../fields.js";
import type { TypeSystem, ValueType } from "../inference.js";

const POINTER = "iPTR";
const isAddress = ({ kind, lanes }: ValueType) => kind === "integer" && lanes === 0;

const WILDCARDS: Readonly<Record<string, (type: ValueType) => boolean>> = {
  [POINTER]: isAddress,
  pAny: isAddress,
  iAny: ({ kind }) => kind === "integer",
  fAny: ({ kind }) => kind === "float",
  vAny: ({ lanes }) => lanes !== 0,
  Any: () => true,
};

/** The names of the types that a record allows; undefined if it doesn't say. */
export function typesOf(def: Def): string[] | undefined {
  if (def.isA("ValueType")) return [def.name === "pAny" ? POINTER : def.name];
  if (def.isA("RegisterClass")) return defsField(def, "RegTypes").map(({ name }) => name);
  if (def.isA("RegClassByHwMode")) return [def.name];
  if (def.isA("RegisterOperand")) return typesOf(defField(def, "RegClass"));
  if (def.isA("Operand")) return typesOf(defField(def, "Type"));
  return def.isA("PointerLikeRegClass") ? [POINTER] : undefined;
}

/** The default mode, and each other that some type or register class tells from it. */
export function modesOf(records: Records): Mode[] {
  const varying = ["ValueTypeByHwMode", "RegClassByHwMode"].flatMap((name) => records.derivedFrom(name));
  const others = new Set(
    varying.flatMap((def) => defsField(def, "Modes")).filter(({ name }) => name !== "DefaultMode"),
  );
  const plain = records
    .derivedFrom("ValueType")
    .filter((def) => !varying.includes(def) && !def.isA("PtrValueType") && !Object.hasOwn(WILDCARDS, def.name));
  const types = new Map(plain.map((def) => [def.name, readType(def)]));
  const fallback = others.size > 0 ? records.defs.get("DefaultMode") : undefined;
  return [fallback, ...others].map((mode) => ({ types: typesIn(records, types, mode), predicate: mode }));
}

function typesIn(records: Records, types: ReadonlyMap<string, ValueType>, mode: Def | undefined): TypeSystem {
  let legal: ValueType[] = [];
  const named = (name: string): ValueType[] => {
    const type = types.get(name);
    if (type) return [type];
    if (Object.hasOwn(WILDCARDS, name)) return legal.filter(WILDCARDS[name]);
    const def = records.defs.get(name) as Def;
    if (def.isA("PtrValueType")) return named(`i${intField(def, "Size")}`);
    const modes = defsField(def, "Modes");
    const index =
      mode && modes.includes(mode) ? modes.indexOf(mode) : modes.findIndex((it) => it.name === "DefaultMode");
    return (index < 0 ? [] : (typesOf(defsField(def, "Objects")[index]) ?? [])).flatMap(named);
  };
  legal = [...new Set(records.derivedFrom("RegisterClass").flatMap((def) => (typesOf(def) ?? []).flatMap(named)))];
  return { all: [...types.values()], legal, named, pointer: POINTER };
}

function readType(def: Def): ValueType {
  const isVector = intField(def, "isVector") === 1;
  return {
    name: def.name,
    kind: intField(def, "isInteger") ? "integer" : intField(def, "isFP") ? "float" : "other",
    bits: intField(def, "Size"),
    lanes: isVector ? intField(def, "nElem") * (intField(def, "isScalable") ? -1 : 1) : 0,
    lane: isVector ? defField(def, "ElementType").name : def.name,
  };
}
