// Reads `Intrinsic` records. The build runs this first, so it imports nothing that needs the bundled ones.

import { type IntrinsicRecord, type IntrinsicRecords, Property } from "../../ir/core/intrinsic-records.js";
import { TYPE_NAME, WILDCARDS } from "../../ir/core/type-names.js";
import type { Def, Records } from "../tablegen/records.js";
import { defField, defsField, failAt, intField, intsField, stringField, stringsField } from "./fields.js";

/** Without one of these, it may read and write any memory. */
const MEMORY: Readonly<Record<string, number>> = {
  IntrNoMem: 0,
  IntrReadMem: Property.Reads,
  IntrWriteMem: Property.Writes,
};

/** The other properties are only hints. */
const PROPERTIES: Readonly<Record<string, number>> = {
  IntrHasSideEffects: Property.Writes,
  IntrNoReturn: Property.Writes,
  IntrConvergent: Property.Convergent,
  IntrDivergent: Property.Divergent,
  IntrUniform: Property.Uniform,
  IntrFollowsMode: Property.FollowsMode,
  IntrKeepsDenormals: Property.KeepsDenormals,
  IntrKeepsHalfDenormals: Property.KeepsHalfDenormals,
  Commutative: Property.Commutative,
};

export function intrinsicNameOf(def: Def): string {
  const stated = stringField(def, "LLVMName");
  if (!stated && !def.name.startsWith("int_"))
    failAt(def, "an Intrinsic's name must start with int_, as int_acme_scale does");
  const name = stated || `llvm.${def.name.slice("int_".length).replaceAll("_", ".")}`;
  return /^llvm(\.\w+)+$/.test(name) ? name : failAt(def, `"${name}" must be llvm and further words, parted by dots`);
}

export function propertiesOf(def: Def): number {
  const stated = defsField(def, "IntrProperties");
  let properties = Property.Reads | Property.Writes;
  for (const { name } of stated) properties &= MEMORY[name] ?? -1;
  for (const { name } of stated) properties |= PROPERTIES[name] ?? 0;
  return properties;
}

export function readIntrinsic(def: Def): IntrinsicRecord {
  const stated = defsField(def, "IntrProperties");
  let properties = propertiesOf(def);
  const paramDefs = defsField(def, "ParamTypes");
  if (paramDefs.at(-1)?.name === "vararg") properties |= Property.Variadic;
  const fixed = properties & Property.Variadic ? paramDefs.slice(0, -1) : paramDefs;
  const [results, params] = [defsField(def, "RetTypes"), fixed].map((types) => types.map((type) => typeIn(def, type)));
  const overloads = [...results, ...params].filter((type) => Object.hasOwn(WILDCARDS, type)).length;
  const loose = [...results, ...params].find((type) => Number(type) < 0 || Number(type) >= overloads);
  if (loose) failAt(def, `MatchType<${loose}> names no overloaded type; it has ${overloads}`);
  const immediates = stated.filter((each) => each.isA("ImmArg")).map((each) => intField(each, "ArgNo"));
  if (immediates.some((index) => !(index in params))) failAt(def, "an ImmArg names an argument that it lacks");
  if (properties & Property.Commutative && params.length < 2) failAt(def, "it needs two arguments to be Commutative");
  return [intrinsicNameOf(def), results, params, properties, immediates];
}

export function typeIn(intrinsic: Def, type: Def): string {
  if (type.isA("MatchType")) return String(intField(type, "Number"));
  const { name } = type;
  const isKnown = TYPE_NAME.test(name) || /^ptr\d*$/.test(name) || Object.hasOwn(WILDCARDS, name);
  return isKnown ? name : failAt(intrinsic, `${name} cannot stand there in a signature`);
}

export function readIntrinsicRecords(records: Records): IntrinsicRecords {
  return {
    intrinsics: records.derivedFrom("Intrinsic").map(readIntrinsic),
    spellings: records
      .derivedFrom("Spelling")
      .map((def) => [
        stringField(defField(def, "Operation"), "Opcode"),
        intrinsicNameOf(defField(def, "Call")),
        intsField(def, "Constants"),
      ]),
    advice: records
      .derivedFrom("Advice")
      .flatMap((def) => stringsField(def, "Prefixes").map((prefix) => [prefix, stringField(def, "Text")] as const)),
  };
}
