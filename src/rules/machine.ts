// Reads a target's register classes and instructions from its records.

import { TYPE_NAME, typeName, typeNamed } from "../../ir/core/type-names.js";
import { Kind } from "../../ir/core/types.js";
import type { Dag, Def, Records } from "../tablegen/records.js";
import { readConstraints } from "./constraints.js";
import { dagField, defField, defsField, failAt, intField, stringField, stringsField } from "./fields.js";
import type { ValueType } from "./inference.js";
import type { Instruction, OperandInfo, RegisterClass } from "./rule.js";

export interface OperandDef {
  readonly name: string;
  /** A RegisterClass or an Operand. */
  readonly def: Def;
}

function valueTypeName(def: Def): string {
  if (!TYPE_NAME.test(def.name)) failAt(def, "a value type must be named like i32, f16 or v2f32");
  return def.name;
}

const KINDS: Partial<Record<Kind, ValueType["kind"]>> = { [Kind.Int]: "integer", [Kind.Float]: "float" };

export function valueType(name: string): ValueType {
  const { scalar, bits, length } = typeNamed(name);
  return { name, kind: KINDS[scalar.kind] ?? "other", bits, lanes: length, lane: typeName(scalar) };
}

/** The types that a ValueType, a RegisterClass or an Operand allows; undefined for any. */
export function typesOf(def: Def): string[] | undefined {
  if (takesRegister(def)) return defsField(def, "RegTypes").map(valueTypeName);
  if (def.isA("Operand")) return typesOf(defField(def, "Type"));
  return def.name === "untyped" ? undefined : [valueTypeName(def)];
}

export function takesRegister(operand: Def): boolean {
  return operand.isA("RegisterClass") || defsField(operand, "RegTypes").length > 0;
}

/** The type of a number that is given to an Operand. */
export function valueTypeOf(operand: Def): string | undefined {
  return typesOf(defField(operand, "Type"))?.[0];
}

function readOperands(instruction: Def, list: Dag): OperandDef[] {
  return list.args.map(({ value, name }, index) => {
    if (value.kind !== "def" || !value.def.isA("DAGOperand")) {
      failAt(instruction, `operand ${name ? `$${name}` : index} must be a RegisterClass or an Operand`);
    }
    if (!name) failAt(instruction, `operand ${index} needs a name`);
    return { name, def: value.def };
  });
}

export function resultsOf(instruction: Def): OperandDef[] {
  return readOperands(instruction, dagField(instruction, "OutOperandList"));
}

export function inputsOf(instruction: Def): OperandDef[] {
  return readOperands(instruction, dagField(instruction, "InOperandList"));
}

export function widthOf(operand: Def): number {
  return operand.isA("Operand") ? Math.max(dagField(operand, "MIOperandInfo").args.length, 1) : 1;
}

export function readRegisterClasses(records: Records): RegisterClass[] {
  return records.derivedFrom("RegisterClass").map((def) => ({
    name: def.name,
    types: typesOf(def) ?? [],
    bits: intField(def, "Size"),
    prefix: stringField(def, "Prefix"),
  }));
}

/** With `given`, it has just those inputs, and its text is the target's business. */
export function readInstruction(def: Def, classes: readonly RegisterClass[], given?: readonly string[]): Instruction {
  const results = resultsOf(def);
  const loose = results.find((result) => !result.def.isA("RegisterClass"));
  if (loose) failAt(def, `the result $${loose.name} must be in a register class`);
  const inputDefs = inputsOf(def);
  const namesOf = (list: OperandDef[]) => list.map(({ name }) => name);
  const { ties, earlyClobber } = readConstraints(def, namesOf(results), namesOf(inputDefs));
  const describe = ({ name, def: operand }: OperandDef): OperandInfo => {
    const tiedTo = ties.get(name);
    return {
      name,
      registerClass: classes.findIndex((registerClass) => registerClass.name === operand.name),
      width: widthOf(operand),
      printMethod: stringField(operand, "PrintMethod"),
      spellings: stringsField(operand, "Spellings"),
      ...(tiedTo !== undefined && { tiedTo }),
    };
  };
  const inputs = inputDefs.map(describe);
  const inputNamed = (name: string): OperandInfo =>
    inputs.find((input) => input.name === name) ?? {
      name,
      registerClass: -1,
      width: 1,
      printMethod: "",
      spellings: [],
    };
  const operands = [...results.map(describe), ...(given?.map(inputNamed) ?? inputs)];
  const twice = operands.find(({ name }, index) => operands.findIndex((other) => other.name === name) < index);
  if (twice) failAt(def, `two operands are named $${twice.name}`);
  const syntax = given ? [def.name] : readSyntax(def, operands);
  const variant = stringField(def, "Variant");
  const targetFlags = intField(def, "TSFlags");
  return {
    name: def.name,
    operands,
    resultCount: results.length,
    syntax,
    variant,
    targetFlags,
    ...(earlyClobber && { earlyClobber }),
  };
}

/** `$name` and `${name}` are operands, and `$$` is a dollar sign. */
function readSyntax(def: Def, operands: readonly OperandInfo[]): (string | number)[] {
  const pieces = stringField(def, "AsmString").split(/\$(\$|\w+|\{\w+\})/);
  return pieces
    .map((piece, index) => {
      if (index % 2 === 0 || piece === "$") return piece;
      const name = piece.replace(/[{}]/g, "");
      const operand = operands.findIndex((candidate) => candidate.name === name);
      return operand >= 0 ? operand : failAt(def, `the assembly text prints $${name}, which is not an operand`);
    })
    .filter((piece) => piece !== "");
}
