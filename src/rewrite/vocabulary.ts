// What the records in a `Rewrite` mean, and the types that it is checked over.

import { TYPE_NAME, WILDCARDS } from "../../ir/core/type-names.js";
import { failAt, stringField } from "../rules/fields.js";
import type { TypeSystem, ValueType } from "../rules/inference.js";
import { valueType } from "../rules/machine.js";
import { leaf, type Operation, type Tree, type Vocabulary } from "../rules/tree.js";
import type { Def, Records } from "../tablegen/records.js";

/** A rewrite holds for types without number. Enough of them stand here that only what it says can leave a single one. */
const SAMPLES = "i1 i2 i8 i16 i32 i64 i128 i256 f16 f32 f64 v2i16 v3i16 v2f16 v3f16 v2i32 v3i32 v2f32 v3f32 ptr".split(
  " ",
);

const POINTER = /^ptr\d*$/;
const KINDS: Readonly<Record<string, ValueType["kind"]>> = { anyint: "integer", anyfloat: "float", anyptr: "other" };

/** The wildcard for types that are all of one kind. */
export function wildcardOf(types: readonly ValueType[]): string | undefined {
  return Object.keys(KINDS).find((name) => types.every(({ kind }) => kind === KINDS[name]));
}

export function rewriteTypesIn(records: Records): TypeSystem {
  const declared = records.derivedFrom("ValueType").map(({ name }) => name);
  const all = [...new Set([...SAMPLES, ...declared.filter((name) => TYPE_NAME.test(name) || POINTER.test(name))])].map(
    valueType,
  );
  const named = (name: string) =>
    all.filter((type) =>
      Object.hasOwn(WILDCARDS, name) ? type.kind === (KINDS[name] ?? type.kind) : type.name === name,
    );
  return { all, legal: all, named, isAddress: ({ kind, lanes }) => kind !== "float" && lanes === 0 };
}

/** The operators that are no operations of the IR, with how many operands each takes; -1 is any number. */
const OPERATORS: Readonly<
  Record<string, readonly [operands: number, signature?: string[][], alike?: [number, number][]]>
> = {
  SDNodeXForm: [1],
  FP: [0, [["anyfloat"]]],
  Polynomial: [1, [["anyfloat"]], [[0, 1]]],
  Flags: [-1],
  Access: [-1],
  COPY: [1],
  bit_width: [1, [["anyint"]]],
  fraction_bits: [1, [["anyint"], ["anyfloat"]]],
  exponent_bias: [1, [["anyint"], ["anyfloat"]]],
  keeps_denormals: [1, [["i1"], ["anyfloat"]]],
  flushes_denormals: [1, [["i1"], ["anyfloat"]]],
  legal: [1, [["i1"]]],
};

export const operatorKind = (def: Def): string | undefined =>
  Object.keys(OPERATORS).find((name) => def.name === name || def.isA(name));

export class RewriteVocabulary implements Vocabulary {
  constructor(private readonly operations: Pick<Vocabulary, "operationOf">) {}

  operationOf(def: Def): Operation | undefined {
    const name = operatorKind(def);
    if (name === undefined) return this.operations.operationOf(def);
    const [operands, signature = [], alike] = OPERATORS[name];
    return {
      name,
      results: 1,
      operands,
      constraints: [],
      alike,
      signature,
      commutes: false,
      weight: 5,
    };
  }

  leafOf(def: Def): Tree | undefined {
    return def.isA("ValueType") ? leaf({ kind: "any" }, this.typesOf(def)) : undefined;
  }

  typesOf(def: Def): string[] | undefined {
    const { name } = def;
    if (name === "untyped") return undefined;
    return TYPE_NAME.test(name) || POINTER.test(name) || name in KINDS
      ? [name]
      : failAt(def, "a rewrite cannot have this type");
  }

  hasTest(fragment: Def): boolean {
    return stringField(fragment, "PredicateCode") !== "";
  }
}
