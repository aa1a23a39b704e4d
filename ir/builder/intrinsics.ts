// A call of any intrinsic by its name. The reader's recipes make the node, so a name means here what it does in a text.

import { undef } from "../core/constants.js";
import { bundledIntrinsic, findBySuffixedName, type Intrinsic } from "../core/intrinsics.js";
import { Block, NO_ATTRIBUTES, type Node } from "../core/module.js";
import { Op, TYPINGS, Typing } from "../core/ops.js";
import { typeNamed, typesInSuffix, WILDCARDS } from "../core/type-names.js";
import { i1, i8, i32, i64, ptr, structType, type Type, voidType } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import { findRecipe } from "../text/intrinsics.js";
import { TWINS } from "../text/twins.js";
import { type Body, isPlain } from "./body.js";

interface Types {
  /** Undefined where only the user can tell. */
  readonly result: Type | undefined;
  /** What a plain value is taken for, where that is known. */
  readonly params: readonly (Type | undefined)[];
}

export function callIntrinsic(body: Body, name: string, given: readonly unknown[], stated: unknown): Node {
  const { read, least, most, isUnknown } = findRecipe(body.text(name, "its name"));
  if (isUnknown && (stated === undefined || !name.startsWith("llvm.")))
    body.fail(`doesn't know '${name}'; for one that your own patterns declare, give the type of its result`);
  const known = Array.from(body.list(given, "arguments"), (each) =>
    isPlain(each) ? undefined : body.value(each).type,
  );
  const wanted = stated === undefined ? undefined : body.resultType(stated);
  if (!read) return undef(wanted ?? voidType);
  const record = findBySuffixedName(name, bundledIntrinsic);
  const { result, params } = isUnknown
    ? { result: wanted, params: [] }
    : record
      ? ofRecord(record, name, known, wanted)
      : ofOperation(name, known, wanted);
  const type =
    wanted ??
    result ??
    body.fail(`needs the type of the result of '${name}': end its name in its types, as in '.i32', or give it`);
  const args = given.map((each, index) => body.valueOr(params[index] ?? (typeof each === "boolean" ? i1 : i32), each));
  const fail = (message: string) => body.fail(`can't call '${name}', which ${message}`);
  if (args.length < least || args.length > most)
    fail(`takes ${least} argument${least === 1 ? "" : "s"}, not ${args.length}`);
  // It is made apart, so that a fault leaves nothing in the function.
  const emit = new Emitter(body.fn, new Block(-1));
  const node = read(emit, { type, args, params: args.map(() => NO_ATTRIBUTES), flags: 0, fail });
  return body.emit(node.op, node.type, node.args, node);
}

/** An overloaded type is in the name, or else that of the result or of an argument which has it. */
function ofRecord(
  record: Intrinsic,
  name: string,
  known: readonly (Type | undefined)[],
  wanted: Type | undefined,
): Types {
  const results = record.results.map((_, index) => (record.results.length > 1 ? wanted?.fields[index] : wanted));
  const seen = [...results, ...known];
  const declared = [...record.results, ...record.params];
  const suffixes = typesInSuffix(name.slice(record.name.length));
  const overloads = declared
    .flatMap((each, place) => (Object.hasOwn(WILDCARDS, each) ? [place] : []))
    .map(
      (place, number) =>
        suffixes[number] ?? seen[place] ?? seen.find((type, at) => type && declared[at] === `${number}`),
    );
  let next = 0;
  const types = declared.map((each) =>
    Object.hasOwn(WILDCARDS, each) ? overloads[next++] : /^\d/.test(each) ? overloads[Number(each)] : typeNamed(each),
  );
  const fields = types.slice(0, results.length);
  const result = !fields.every((type) => type !== undefined)
    ? undefined
    : fields.length > 1
      ? structType(fields)
      : (fields[0] ?? voidType);
  return { result, params: types.slice(results.length) };
}

function ofOperation(name: string, known: readonly (Type | undefined)[], wanted: Type | undefined): Types {
  const [suffix] = typesInSuffix(/(\.(v\d+)?(i|f|bf|p)\d+)*$/.exec(name)?.[0] ?? "");
  const own = known.find(Boolean) ?? suffix ?? wanted;
  const twin = findBySuffixedName(name, (stem) => {
    const found = TWINS.find((each) => `llvm.${each.name}` === stem);
    return found && { ...found, overloads: 2 };
  });
  if (name.startsWith("llvm.is.fpclass")) return { result: own?.withScalar(i1), params: [own] };
  if (name.startsWith("llvm.mem"))
    return { result: voidType, params: [ptr, name.startsWith("llvm.memset") ? i8 : ptr, i64] };
  if (!twin) return { result: own, params: [own] };
  if (twin.op === Op.Reduce) return { result: own?.scalar, params: [own?.scalar] };
  const typing = TYPINGS[twin.op];
  const params = known.map(() => own);
  if (typing === Typing.Overflow) return { result: own && structType([own, own.withScalar(i1)]), params };
  if (typing === Typing.Cast || typing === Typing.ThreeWay) return { result: suffix, params };
  return { result: twin.arity === 0 ? voidType : own, params };
}
