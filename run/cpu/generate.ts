// JavaScript that the devices make, so that V8 compiles a kernel's blocks as it would hand-written loops.
//
// The only text is that of `js` templates in this package. Of what is put into one, a whole number becomes its digits and
// any other value a constant that the function closes over. So nothing from a kernel, not even a name, can become code.

export class Source {
  constructor(
    readonly texts: readonly string[],
    readonly values: readonly unknown[],
  ) {}

  includes(part: Source): boolean {
    return this === part || this.values.some((value) => value instanceof Source && value.includes(part));
  }
}

export const js = (texts: TemplateStringsArray, ...values: unknown[]) => new Source(texts, values);

export const NOTHING = js``;

export const all = (sources: readonly Source[]) => new Source(new Array(sources.length + 1).fill(" "), sources);

const words = new Int32Array(2);

/** Generated code reads the bits of a float or a bigint through these views of one small buffer. */
const VIEWS = {
  W: words,
  F: new Float32Array(words.buffer),
  D: new Float64Array(words.buffer),
  B: new BigUint64Array(words.buffer),
};

let made = 0;

/** The value of an expression. */
export function generate<T>(source: Source): T {
  const names = new Map<unknown, string>(Object.entries(VIEWS).map(([name, view]) => [view, name]));
  const spell = (value: unknown): string => {
    if (value instanceof Source)
      return value.values.reduce<string>((text, each, at) => text + spell(each) + value.texts[at + 1], value.texts[0]);
    if (typeof value === "boolean") return `${value}`;
    if (Object.is(value, -0)) return "(-0)";
    if (Number.isSafeInteger(value)) return (value as number) < 0 ? `(${value})` : `${value}`;
    if (!names.has(value)) names.set(value, `k${names.size}`);
    return names.get(value) as string;
  };
  const body = spell(source);
  // V8 would share what it learns among functions of one text, and then take no constant for granted.
  return new Function(...names.values(), `"use strict"; return ${body}; // ${made++}`)(...names.keys());
}
