// The operators that make dags, read their parts and replace them.

import { convert } from "../conversions.js";
import type { Int } from "../integers.js";
import { ANY, DAG, isNumeric, RECORD, STRING, type Type, typeText } from "../types.js";
import { asString, Dag, type Datum, isInt, type List, Rec, show, showBriefly, Unresolved } from "../values.js";
import {
  aDag,
  aList,
  anInt,
  anything,
  aString,
  type Call,
  either,
  failAt,
  type Operand,
  type Operators,
  orUnset,
  strict,
  VARIADIC,
} from "./call.js";

const aKey = either(anInt, aString);
const anOperator: Operand<Datum> = { ...anything, wanted: "a record", accepts: (type) => type.kind === "record" };
const aNameList: Operand<List> = {
  ...aList,
  wanted: "a list of strings",
  accepts: (type) => type.kind === "list" && (type.element === STRING || type.element === ANY),
};

function indexOf(dag: Dag, key: Int | string, call: Call): number {
  if (typeof key !== "string") {
    return key >= 0 && key < dag.args.length
      ? Number(key)
      : failAt(call, `there is no argument ${key} in ${showBriefly(dag)}`);
  }
  call.context.spend(dag.names.length, call.position);
  const index = dag.names.indexOf(key);
  return index >= 0 ? index : failAt(call, `there is no argument $${key} in ${showBriefly(dag)}`);
}

function changed(dag: Dag, parts: Partial<Pick<Dag, "operator" | "name" | "args" | "names">>, call: Call): Dag {
  const { operator, name, args, names } = { ...dag, ...parts };
  return call.context.sized(new Dag(operator, name, args, names), call.position);
}

function concatenate(dags: Dag[], call: Call): Datum | undefined {
  let operator: Datum = null;
  for (const dag of dags) {
    if (dag.operator instanceof Unresolved) return undefined;
    if (operator !== null && dag.operator !== null && dag.operator !== operator) {
      failAt(call, `the operators differ: ${showBriefly(operator)} and ${showBriefly(dag.operator)}`);
    }
    operator ??= dag.operator;
  }
  call.context.allowElements(
    dags.reduce((sum, dag) => sum + dag.args.length, 0),
    call.position,
  );
  const name = dags.find((dag) => dag.name !== undefined)?.name;
  const args: Datum[] = [];
  const names: (string | undefined)[] = [];
  for (const dag of dags) {
    for (const arg of dag.args) args.push(arg);
    for (const each of dag.names) names.push(each);
  }
  return call.context.sized(new Dag(operator, name, args, names), call.position);
}

function make([operator, args, names]: [Datum, List | null, List | null], call: Call): Datum | undefined {
  const given = args ?? names ?? failAt(call, "the arguments and the names are both unset");
  if (args && names && args.length !== names.length)
    failAt(call, `there are ${args.length} arguments and ${names.length} names`);
  if (names?.some((name) => name instanceof Unresolved)) return undefined;
  const dag = new Dag(
    operator,
    undefined,
    args ?? given.map(() => null),
    given.map((_, index) => asString(names?.[index] ?? null)),
  );
  return call.context.sized(dag, call.position);
}

function hasType(value: Datum, type: Type): boolean {
  return (isInt(value) && isNumeric(type)) || convert(value, type) !== undefined;
}

function operatorType(call: Call): Type {
  if (call.type === ANY) return RECORD;
  return call.type.kind === "record"
    ? call.type
    : failAt(call, `an operator is a record, never ${typeText(call.type)}`);
}

export const DAGS: Operators = {
  con: strict<Dag[]>([aDag, aDag], DAG, concatenate, VARIADIC),
  dag: strict([anOperator, orUnset(aList), orUnset(aNameList)], DAG, make),
  getdagop: strict(
    [aDag],
    operatorType,
    ([{ operator }], call) => {
      if (!(operator instanceof Rec) || hasType(operator, call.type)) return operator;
      return failAt(call, `the operator ${show(operator)} is not of class ${typeText(call.type)}`);
    },
    { typeArgument: "optional" },
  ),
  getdagopname: strict([aDag], STRING, ([dag]) => dag.name ?? null),
  getdagarg: strict(
    [aDag, aKey],
    (call) => call.type,
    ([dag, key], call) => {
      const arg = dag.args[indexOf(dag, key, call)];
      return hasType(arg, call.type) ? arg : null;
    },
    { typeArgument: "required" },
  ),
  getdagname: strict([aDag, anInt], STRING, ([dag, index], call) => dag.names[indexOf(dag, index, call)] ?? null),
  setdagop: strict([aDag, anOperator], DAG, ([dag, operator], call) => changed(dag, { operator }, call)),
  setdagopname: strict([aDag, orUnset(aString)], DAG, ([dag, name], call) =>
    changed(dag, { name: name ?? undefined }, call),
  ),
  setdagarg: strict([aDag, aKey, anything], DAG, ([dag, key, arg], call) =>
    changed(dag, { args: dag.args.with(indexOf(dag, key, call), arg) }, call),
  ),
  setdagname: strict([aDag, aKey, orUnset(aString)], DAG, ([dag, key, name], call) =>
    changed(dag, { names: dag.names.with(indexOf(dag, key, call), name ?? undefined) }, call),
  ),
};
