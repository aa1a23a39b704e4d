import { describe, expect, it } from "vitest";
import { evaluateTableGen } from "../../src/tablegen/evaluate.js";
import { recordsAsJson } from "../../src/tablegen/print.js";

const BUNDLED: Record<string, string> = {
  "lib/Base.td": `
    class Instruction;
    class Flags<int n> { int N = n; }
    class ByName<string name> { int N = !cast<Flags>(name).N; }
    multiclass Two { def _a : Flags<1>; }
    def ADD : Instruction;
    def pair : Flags<2>;
    defvar Pure = 3;
    deftype Word = int;
    include "More.td"`,
  "lib/More.td": "def late : Flags<!add(pair.N, Pure)>; defm made : Two;",
};

function evaluate(text: string, files: Record<string, string> = {}) {
  return evaluateTableGen("main.td", {
    read: (path) => ({ ...BUNDLED, ...files, "main.td": text })[path],
    includeFolders: ["", "lib"],
    isBundled: (path) => path.startsWith("lib/"),
  });
}

const BASE = 'include "Base.td"\n';
const json = (text: string) => JSON.parse([...recordsAsJson(evaluate(text))].join(""));

describe("a user's names", () => {
  it.each([
    ['class Flags<string s> { string V = s; } def x : Flags<"mine">;', "mine"],
    ["def pair { int K = 7; } def x { int V = pair.K; }", 7],
    ["defvar pair = 7; def x { int V = pair; }", 7],
    ["def Pure { int K = 7; } def x { int V = Pure.K; }", 7],
    ["defvar Pure = 7; def x { int V = Pure; }", 7],
    ["class C; defset list<C> pair = { def y : C; } def x { int V = !size(pair); }", 1],
    ['multiclass Two { def "" { int V = 7; } } defm x : Two;', 7],
    ['multiclass A { def a; } multiclass Flags { def "" { int V = 7; } } defm x : A, Flags;', 7],
    ['deftype Flags = string; def x { Flags V = "s"; }', "s"],
    ["class Word { int V = 7; } def x : Word;", 7],
    ['class C { int K = 7; } class D { int V = !cast<C>("pair").K; } def pair : C; def x : D;', 7],
    ["class C { int K = 7; } def pair : C { C Self = pair; } def x { int V = pair.Self.K; }", 7],
  ])("hide the bundled ones, before the include or after it: %s", (text, value) => {
    for (const whole of [BASE + text, `${text}\n${BASE}`]) {
      expect(json(whole)).toMatchObject({ x: { V: value }, late: { N: 5 }, made_a: { N: 1 } });
    }
  });

  it("hide only from there on, and not from the bundled classes", () => {
    const text = `${BASE} def x { int V = pair.N; } def pair; def y : ByName<"pair">;
      def z { int Count = !size(!instances<Flags>("pair")); int Has = !exists<Flags>("pair"); }`;
    expect(json(text)).toMatchObject({ x: { V: 2 }, y: { N: 2 }, z: { Count: 0, Has: 0 } });
  });

  it("are not mistaken for the bundled classes", () => {
    const text = `${BASE} class Flags; def pair : Flags;`;
    const records = evaluate(text);
    expect(records.defs.get("pair")?.isA("Flags")).toBe(false);
    expect(records.derivedFrom("Flags").map(({ location }) => location.file)).not.toContain("main.td");
    expect(records.derivedFrom("Flags").map(({ name }) => name)).toEqual(["pair", "late", "made_a"]);
    expect(json(text)["!instanceof"].Flags).toEqual(["pair"]);
  });

  it("leave a bundled file its own includes", () => {
    const files = { "lib/deep/Top.td": 'include "Base.td"', "Base.td": "def mine;" };
    expect([...evaluate('include "deep/Top.td"', files).defs.keys()]).toContain("pair");
  });

  it.each([
    [`${BASE} def pair; def pair;`, "the record 'pair' is defined twice"],
    [`${BASE} class Flags<int a>; class Flags<int a>;`, "the class 'Flags' is defined twice"],
    [`${BASE} defvar Pure = 1; defvar Pure = 2;`, "'Pure' is defined twice"],
    [`${BASE} def ADD;`, "the record 'ADD' is defined twice"],
    [`def ADD;\n${BASE}`, "the record 'ADD' is defined twice"],
    [`${BASE} def x { Instruction I = !cast<Instruction>("pair"); }`, "the record pair is not of class Instruction"],
  ])("are refused in %s", (text, message) => expect(() => evaluate(text)).toThrow(message));
});
