import { expect, test } from "vitest";
import { recordsAsJson, recordsAsText } from "../../src/tablegen/print.js";
import { evaluate, summary } from "./evaluating.js";
import { PRELUDE, PROGRAMS, VALUES } from "./examples.js";

test.each(VALUES)("%s x = %s", (type, expression, value) => {
  expect(summary(`${PRELUDE} def T { ${type} x = ${expression}; }`)[0]).toBe(`T: x=${value}`);
});

test.each(PROGRAMS)("%s", (_, text, records) => {
  expect(summary(text).filter((line) => !line.startsWith("anonymous_"))).toEqual(records);
});

test("operators evaluate only the operands that they need", () => {
  const text =
    "class C<int z> { list<int> x = [!if(z, !div(1, z), 7), !and(z, !div(1, z)), !cond(1: 8, 1: !div(1, z))]; } def A : C<0>;";
  expect(summary(text)).toEqual(["A: x=[7, 0, 8]"]);
});

test("an include is tried beside its includer, then in each folder", () => {
  const files = {
    "lib/a.td": 'include "b.td" include "c.td"',
    "lib/b.td": "def B;",
    "more/b.td": "def Wrong;",
    "more/c.td": "#ifdef C\ndef C;\n#endif",
  };
  expect(summary('include "lib/a.td"', files, { includeFolders: ["more"], defines: ["C"] })).toEqual(["B:", "C:"]);
});

test("a byte-order mark, CRLF and tabs change nothing", () => {
  const text = "#ifndef X\ndef A { // é\n code c = [{a\nb}];\n}\n#endif\n";
  expect(summary(`\uFEFF${text.replaceAll("\n", "\r\n").replaceAll(" ", "\t")}`)).toEqual(["A: c=[{a\nb}]"]);
});

test("dump speaks at each instantiation", () => {
  const dumps: string[] = [];
  const onDump = (message, { line }) => dumps.push(`${line} ${message}`);
  evaluate(
    'dump "é";\nclass C<int n> { dump "n=" # n; }\nmulticlass M { dump NAME; def : C<1>; }\ndefm X : M;',
    {},
    { onDump },
  );
  expect(dumps).toEqual(["1 é", "3 X", "2 n=1"]);
});

const SAMPLE = `class K { bits<2> r; bits<3> e = { r, 1 }; }
multiclass M { def a : K; }
multiclass N { defm n : M; }
defm X : N;
def : K { dag d = (Xna:$o -9007199254740993:$x, ["é"], ?); }`;

test("the engine reads defs, values and origins", () => {
  const records = evaluate(SAMPLE);
  const [first, second] = records.derivedFrom("K");
  expect([...records.defs.keys()]).toEqual(["Xna", "anonymous_0"]);
  expect([first.anonymous, second.anonymous, first.isA("K"), first.isA("M")]).toEqual([false, true, true, false]);
  expect([first.location, ...first.madeBy].map(({ line }) => line)).toEqual([2, 3, 4]);
  expect(first.field("e")).toEqual({ kind: "bits", bits: [1, { field: "r", index: 0 }, { field: "r", index: 1 }] });
  expect(first.field("d")).toBeUndefined();
  expect(second.field("d")).toEqual({
    kind: "dag",
    operator: { kind: "def", def: first },
    name: "o",
    args: [
      { value: { kind: "int", value: -9007199254740993n }, name: "x" },
      { value: { kind: "list", items: [{ kind: "string", value: "é" }] } },
      { value: { kind: "unset" } },
    ],
  });
  expect(records.derivedFrom("None")).toEqual([]);
});

test("text and JSON", () => {
  const records = evaluate(SAMPLE);
  expect([...recordsAsText(records)][1]).toBe(
    "def Xna {\t// K\n  bits<2> r = { ?, ? };\n  bits<3> e = { r{1}, r{0}, 1 };\n}\n",
  );
  const json = [...recordsAsJson(records)].join("");
  expect(json).toContain('[[-9007199254740993,"x"],[["é"],null],[null,null]]');
  expect(JSON.parse(json).Xna["!locs"]).toEqual(["main.td:2", "main.td:3", "main.td:4"]);
});
