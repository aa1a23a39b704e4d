// Attribute groups as text, and the lists that give one to a function, its result and each parameter.

import { quoted } from "../text/strings.js";
import type { BitRecord } from "./bitstream.js";
import { type Budget, damaged, itemOf, unknown } from "./faults.js";
import { type BitType, pointeeOf, TypeCode, type TypeTable } from "./types.js";
import { ATTRIBUTES } from "./words.js";

enum Form {
  Word,
  Integer,
  Key = 3,
  KeyAndValue,
  NoType,
  Type,
  Range,
  Ranges,
}

export interface Group {
  readonly id: number;
  /** Each attribute has a space before it. */
  readonly text: string;
  /** Before LLVM 9, `byval` left its type to the pointer. */
  readonly copiesPointee: boolean;
}

/** By place: the result's is 0, and the parameters follow it. */
export type AttributeList = ReadonlyMap<number, Group>;

export const FUNCTION_PLACE = 2 ** 32 - 1;
const LIST = 2;
const DENORMAL_MODES = ["ieee", "preservesign", "positivezero", "dynamic"];

/** By their numbers, of which 0 is the empty one's. */
export function readAttributeLists(
  groupRecords: readonly BitRecord[],
  listRecords: readonly BitRecord[],
  types: TypeTable,
  budget: Budget,
): AttributeList[] {
  const groups: [place: number, Group][] = [];
  for (const record of groupRecords) {
    const [id, place] = record.take(2);
    const all = record.each(() => budget.keep(readAttribute(record, types)));
    const text = all.map((each) => each && ` ${each}`).join("");
    groups[id] = [place, { id, text, copiesPointee: all.includes("byval") }];
  }
  const lists = listRecords.map((record) => {
    if (record.code !== LIST) unknown("list of attributes", record.code);
    return new Map(record.take().map((id) => itemOf(groups, id, "attribute group")));
  });
  return [new Map(), ...lists];
}

/** Before LLVM 14, only a pointer's own type told assembly what an operand in memory holds. */
export function elementTypeOf({ code, parts: [held] }: BitType): string {
  const isTyped = (code === TypeCode.Pointer || code === TypeCode.TypedPointer) && held !== undefined;
  return isTyped && held.code !== TypeCode.Function && held.code !== TypeCode.Opaque
    ? ` elementtype(${held.text})`
    : "";
}

export function attributesAt(list: AttributeList, place: number, type: BitType): string {
  const group = list.get(place);
  return group?.copiesPointee
    ? `${group.text} byval(${pointeeOf(type).text})`.replace(" byval", "")
    : (group?.text ?? "");
}

/** A word that LLVM 23 doesn't have is left out, as the text reader would skip it. So are the arguments of hints. */
function readAttribute(record: BitRecord, types: TypeTable): string {
  const form: Form = record.next();
  if (form === Form.Key) return readString(record);
  if (form === Form.KeyAndValue) return `${readString(record)}=${readString(record)}`;
  const word = ATTRIBUTES[record.next()] ?? "";
  switch (form) {
    case Form.Word:
    case Form.NoType:
      return word;
    case Form.Integer:
      return withInteger(word, record.next());
    case Form.Type: {
      const { text } = types.get(record.next());
      return word && `${word}(${text})`;
    }
    case Form.Range:
    case Form.Ranges: {
      const count = form === Form.Range ? 1 : record.next();
      const bits = record.next();
      for (let i = 0; i < count; i++) record.skipRange(bits);
      return word;
    }
    default:
      return unknown("form of attribute", form);
  }
}

function withInteger(word: string, value: number): string {
  if (word === "align" || word === "alignstack") return `${word}(${value})`;
  if (word !== "denormal_fpenv") return word;
  const [all, float] = [value, value >> 4].map(
    (bits) => `${DENORMAL_MODES[bits & 3]}|${DENORMAL_MODES[(bits >> 2) & 3]}`,
  );
  const stated = [value & 15 ? all : "", float === all ? "" : `float: ${float}`];
  return `${word}(${stated.filter(Boolean).join(", ")})`;
}

function readString(record: BitRecord): string {
  const end = record.operands.indexOf(0, record.at);
  if (end < 0) damaged("an attribute's string has no end");
  return quoted(record.bytes(end + 1 - record.at).subarray(0, -1));
}
