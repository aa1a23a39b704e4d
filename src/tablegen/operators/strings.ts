// The operators on strings, and pasting. A result is code if a string that it is made from is.

import { asText } from "../conversions.js";
import type { Int } from "../integers.js";
import { Regex } from "../regex.js";
import { BIT, elementOf, INT, isNumeric, STRING } from "../types.js";
import { asString, Code, type Datum, isList, type List, Rec, show, showBriefly } from "../values.js";
import {
  aList,
  anInt,
  aResolved,
  aString,
  type Call,
  failAt,
  type Operand,
  type Operators,
  strict,
  VARIADIC,
} from "./call.js";

function join(texts: readonly string[], separator: string, call: Call, sources: List): Datum {
  let length = separator.length * Math.max(texts.length - 1, 0);
  for (const text of texts) length += text.length;
  call.context.allowString(length, call.position);
  call.context.spend(4 * texts.length, call.position);
  const joined = texts.join(separator);
  return sources.some((source) => source instanceof Code) ? new Code(joined) : joined;
}

const aText: Operand<string> = {
  wanted: "a string, an integer or a record",
  accepts: (type) => type.kind !== "list" && type.kind !== "dag",
  take: asText,
};
export const PASTE = strict<string[]>(
  [aText],
  STRING,
  (texts, call, values) => join(texts, "", call, values),
  VARIADIC,
);

const aTextList: Operand<List> = {
  ...aList,
  wanted: "a list of strings or integers",
  accepts: (type) =>
    type.kind === "list" && (isNumeric(type.element) || ["string", "any"].includes(elementOf(type).kind)),
};

function startIn(text: string, start: Int, call: Call): number {
  if (start < 0 || start > text.length) failAt(call, `the start ${start} is outside 0...${text.length}`);
  return Number(start);
}

/** Only ASCII letters have a case. */
function recase(letters: RegExp, change: (run: string) => string) {
  return strict([aString], STRING, ([text], call) => {
    call.context.allowString(text.length, call.position);
    call.context.spend(4 * text.length, call.position);
    return text.replace(letters, change);
  });
}

/** A test of strings against a pattern, within the limits. */
export function matcher(pattern: string, call: Call): (text: string) => boolean {
  const regex = new Regex(pattern, (cause) => failAt(call, `bad regular expression ${showBriefly(pattern)}: ${cause}`));
  call.context.spend(100 * pattern.length + 8 * regex.size, call.position);
  return (text) => {
    call.context.spend(2 * regex.size * (text.length + 1), call.position);
    return regex.test(text);
  };
}

function substitute([target, replacement, value]: Datum[], call: Call): Datum | undefined {
  const [from, to, text] = [asString(target), asString(replacement), asString(value)];
  if (text === undefined || from === undefined) return value === target ? replacement : value;
  if (to === undefined) return undefined;
  call.context.spend(text.length, call.position);
  return from === "" ? text : join(text.split(from), to, call, []);
}

export const STRINGS: Operators = {
  strconcat: strict<string[]>(
    [aString, aString],
    STRING,
    (texts, call, values) => join(texts, "", call, values),
    VARIADIC,
  ),
  interleave: strict([aTextList, aString], STRING, ([items, separator], call) => {
    const texts = items.map(asText);
    return texts.every((text) => text !== undefined) ? join(texts, separator, call, items) : undefined;
  }),
  substr: strict(
    [aString, anInt, anInt],
    STRING,
    ([text, start, length = text.length], call, values) => {
      const from = startIn(text, start, call);
      if (length < 0) failAt(call, `the length ${length} is negative`);
      return join([text.slice(from, from + Number(length))], "", call, values);
    },
    { least: 2 },
  ),
  find: strict(
    [aString, aString, anInt],
    INT,
    ([text, wanted, start = 0], call) => {
      call.context.spend(text.length, call.position);
      return text.indexOf(wanted, startIn(text, start, call));
    },
    { least: 2 },
  ),
  tolower: recase(/[A-Z]+/g, (run) => run.toLowerCase()),
  toupper: recase(/[a-z]+/g, (run) => run.toUpperCase()),
  match: strict([aString, aString], BIT, ([text, pattern], call) => Number(matcher(pattern, call)(text))),
  subst: strict([aResolved, aResolved, aResolved], (call) => call.args[2].type, substitute),
  repr: strict([aResolved], STRING, ([value], call) => {
    const text = value instanceof Rec ? value.describe() : show(value);
    call.context.spend((isList(value) ? 8 : 2) * text.length, call.position);
    return join([text], "", call, []);
  }),
};
