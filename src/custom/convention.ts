// The calling convention of a user's machine, before legalization. Arguments and results travel in registers, and an
// integer that is wider than any takes several, lowest first.

import { constant } from "../../ir/core/constants.js";
import { type CallInfo, Func, type Module, type Node, type ParamAttributes } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i1, intType, Kind, structType, type Type, voidType } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";

export function lowerCalls({ sources }: Module, fn: Func, classes: ReadonlyMap<Type, number>, word: Type): void {
  const emit = new Emitter(fn);
  const refuse = (what: string): never => sources.fail(`${what} is not supported on this target`, emit.at);
  const partsOf = (type: Type): Type[] => {
    if (type === voidType) return [];
    if (type !== i1 && classes.has(type)) return [type];
    if (type.kind === Kind.Pointer) return [word];
    if (type.kind !== Kind.Int) refuse(`passing or returning ${type}`);
    return new Array(Math.ceil(type.bits / word.bits)).fill(word);
  };
  const extended = (value: Node, { extend }: ParamAttributes = {}): Node => {
    if (!extend || value.type.kind !== Kind.Int) return value;
    const parts = partsOf(value.type);
    const filled = classes.get(parts[0]) === classes.get(word) ? intType(parts.length * word.bits) : value.type;
    return filled.bits > value.type.bits ? emit.cast(extend === "signext" ? Op.SExt : Op.ZExt, value, filled) : value;
  };
  const split = (value: Node): Node[] => {
    const parts = partsOf(value.type);
    if (value.type.kind === Kind.Pointer) return [emit.cast(Op.PtrToInt, value, word)];
    if (parts[0] === value.type) return [value];
    return parts.map((_, i) => emit.resize(i === 0 ? value : emit.binary(Op.LShr, value, i * word.bits), word));
  };
  const join = (parts: Node[], type: Type): Node => {
    if (type.kind === Kind.Pointer) return emit.cast(Op.IntToPtr, parts[0], type);
    if (parts[0].type === type) return parts[0];
    const whole = intType(parts.length * word.bits);
    const placed = parts.map((part, i) =>
      i === 0
        ? emit.resize(part, whole)
        : emit.binary(Op.Shl, emit.resize(part, whole), constant(whole, i * word.bits)),
    );
    return emit.resize(
      placed.reduce((low, high) => emit.binary(Op.Or, low, high)),
      type,
    );
  };
  const checkPlain = ({ byval }: ParamAttributes) => byval && refuse("a byval argument");

  emit.at = fn.at;
  const { params } = fn;
  fn.params = [];
  emit.atStart(() => {
    for (const param of params) {
      emit.at = param.at;
      checkPlain(param.aux as ParamAttributes);
      const parts = partsOf(param.type).map((type) =>
        Object.assign(fn.addParam(type), { at: param.at, name: param.name }),
      );
      param.replacement = join(parts, param.type);
    }
  });

  rewrite(emit, (node) => {
    const { op, type, args } = node;
    if (op === Op.Asm) refuse("inline assembly");
    if (op === Op.Ret) node.args = args.flatMap((value) => split(extended(value, fn.resultAttributes)));
    if (op !== Op.Call) return node;
    const [callee, ...values] = args;
    if (!(callee.aux instanceof Func)) refuse("an indirect call");
    const given = (node.aux as CallInfo).params;
    given.forEach(checkPlain);
    // What is defined here counts on no extension, and may have lost its parameters by now.
    const declared = (callee.aux as Func).blocks.length === 0 ? (callee.aux as Func).params : [];
    const wanted = (i: number) => (given[i]?.extend ? given[i] : (declared[i]?.aux as ParamAttributes | undefined));
    const results = partsOf(type);
    const call = emit.append(op, results.length > 1 ? structType(results) : (results[0] ?? voidType), [
      callee,
      ...values.flatMap((value, i) => split(extended(value, wanted(i)))),
    ]);
    call.aux = node.aux;
    if (results.length === 0) return undefined;
    return join(results.length > 1 ? results.map((_, i) => emit.extractValue(call, i)) : [call], type);
  });
}
