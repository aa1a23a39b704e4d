// A variant runs only the bundled statements that it needs, and compiles only its own rules. That must not show.

import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { extendTarget } from "../../src/index.js";
import { compileRules } from "../../src/rules/compile.js";
import { describePattern, describeRule, placesOf } from "../../src/rules/describe.js";
import { compareRanks } from "../../src/rules/patterns.js";
import { evaluateLayers } from "../../src/tablegen/bundle.js";
import { evaluateTableGen } from "../../src/tablegen/evaluate.js";
import { recordsAsText } from "../../src/tablegen/print.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";

const NVPTX = "patterns/nvptx/NVPTX.td";
const AMDGPU = "patterns/amdgpu/select/Select.td";

function evaluateWhole(main: string, layers: Record<string, string> = {}) {
  const texts = { ...layers, root: [main, ...Object.keys(layers)].map((file) => `include "${file}"\n`).join("") };
  return evaluateTableGen("root", {
    read: (path) => texts[path] ?? (existsSync(path) ? readFileSync(path, "utf8") : undefined),
    includeFolders: ["patterns"],
    isBundled: (path) => path.startsWith("patterns/"),
  });
}

const extended = (base, layers: Record<string, string>) =>
  Object.entries(layers).reduce((target, [file, patterns]) => extendTarget(target, { file, patterns }), base);
const unnumbered = (text: string) => text.replace(/anonymous_\d+/g, "anonymous");

/** All that a table says, with each index replaced by what it stands for. */
function contents({ rules, rewrites, instructions, registerClasses, intrinsics, ...calls }) {
  const plain = (item) => JSON.stringify({ ...item, location: undefined });
  const transform = (key, value) => (key === "transform" ? calls.transforms[value].record : value);
  return {
    rules: rules.map((rule) => describeRule(rule, calls, (index) => ({ name: plain(instructions[index]) }))),
    records: new Set(rules.map(({ anonymous }) => anonymous)).size,
    rewrites: rewrites.map(({ pattern, features, isUsers, ...rest }) => [
      describePattern(pattern, calls),
      features.map((index) => calls.features[index].record),
      JSON.stringify(rest, transform),
    ]),
    instructions: instructions.map(plain).sort(),
    registerClasses: registerClasses.map(plain),
    calls: Object.values(calls).map((list) => list.map(plain).sort()),
    intrinsics,
  };
}

const ANYWHERE = `include "Target.td"
  def int_acme_scale : Intrinsic<[i32], [i32], [IntrNoMem]>;
  def SCALE : Rewrite<(int_acme_scale i32:$a), (add (shl $a, 2), $a)>;
  def : Rewrite<(mul $a, 0), (COPY 0)> { let AddedComplexity = 20; }
  class Access<int n> { int N = n; }
  def pair : Access<3>;
  defvar Pure = pair.N;`;

test.each([
  [
    "NVPTX",
    NVPTX,
    nvptx,
    `def ADD_ZERO : Pat<(int_acme_scale i32:$a), (ADD_i32_ri $a, Pure)>;
    def : Pat<(add i32:$a, i32:$b), (ADD_i32_rr $b, $a)>;
    foreach t = [i16, i32, i64] in if !exists<Instruction>("XOR_" # t # "_ri") then
      def : Pat<(sub t:$a, FitsSigned<t, 4>:$n), (!cast<Instruction>("XOR_" # t # "_ri") $a, $n)>;
    foreach each = !instances<Instruction>("^(AND|OR)_i32_rr$") in def : Pat<(mul i32:$a, 7), (each $a, $a)>;
    def Mine : RegisterClass<[i32], 32, "%m">;
    def NEW : Instruction {
      let OutOperandList = (outs Int32Regs:$d); let InOperandList = (ins Mine:$a); let AsmString = "new $d, $a;";
      let Pattern = [(set i32:$d, (mul i32:$a, 11))]; let Predicates = [Predicate<"hasSM(71)">];
    }`,
  ],
  [
    "AMDGPU",
    AMDGPU,
    amdgpu,
    `def : Pat<(int_acme_scale i32:$a), (V_ADD3_U32_e64 $a, $a, Pure)>, Requires<[OnGFX9]>;
    def : ScalarPat<(mul i32:$a, 3), (S_ADD_U32 $a, $a)>;
    multiclass Both { foreach t = ["I32", "U32"] in if !exists<Instruction>("V_SAD_" # t # "_e64") then
      def t : Pat<(mul i32:$a, 5), (E64<"V_SAD_" # t>.Is $a, $a, $a)>, Requires<[On<[GFX11, VI]>]>; }
    defset list<Pat> Mine = { let AddedComplexity = 7 in defm SAD : Both; }
    assert !eq(!size(Mine), 1), "";
    def : Pat<(Contractible<fadd> (Modified<f32>:$a), f32:$b), (V_MAX_F32_e64 $a, $b)>;`,
  ],
])(
  "a variant of a variant of %s has the table that a whole evaluation gives",
  (_, main, make, patterns) => {
    const layers = { "a.td": ANYWHERE, "b.td": patterns, "c.td": "def : Pat<(int_acme_scale i32:$a), (COPY $a)>;" };
    const { table, kit } = extended(make(), layers);
    const whole = compileRules(evaluateWhole(main, layers), kit.hooks);
    const layerOf = (rule) => Object.keys(layers).indexOf(placesOf(rule)[0].file);
    const ranked = (rules) => rules.toSorted((a, b) => compareRanks(a, b) || layerOf(b) - layerOf(a));
    const { calls, registerClasses, packed } = table;
    const [rules, rewrites, instructions] = [table.rules(), table.rewrites.all(), table.instructions()];
    expect(rules.filter(({ file }) => file === "b.td").length).toBeGreaterThan(3);
    expect(
      contents({ ...calls, rules, rewrites, instructions, registerClasses, intrinsics: packed.intrinsics }),
    ).toEqual(contents({ ...whole, rules: ranked(whole.rules), rewrites: ranked(whole.rewrites) }));
  },
  60_000,
);

test.each([
  [NVPTX, nvptx],
  [AMDGPU, amdgpu],
])(
  "every record of %s is the same when the last is wanted first",
  (main, make) => {
    const whole = evaluateWhole(main);
    const names = [...whole.defs.values()].filter(({ name }) => !name.startsWith("anonymous_")).map(({ name }) => name);
    const text = names.map((name) => `assert !initialized(${name}), "";`).reverse();
    const lazy = evaluateLayers(JSON.parse(make().kit.bundle), [
      { path: "a", read: () => text.join(""), texts: new Map() },
    ]);
    const named = (records) =>
      [...recordsAsText(records)].filter((each) => !each.startsWith("def anonymous_")).map(unnumbered);
    const [found, wanted] = [named(lazy), named(whole)];
    expect(found.length).toBe(wanted.length);
    expect(found.find((record, index) => record !== wanted[index])).toBeUndefined();
  },
  60_000,
);

test.each([
  "def : Pat<(mul i32:$a, 9), (NONE $a)>;",
  'def : Pat<(mul i32:$a, 9), (!cast<Instruction>("NONE") $a)>;',
  'def : Pat<(mul i32:$a, 9), (!cast<Instruction>("mul") $a)>;',
  "def : Pat<(mul i32:$a, 9), (ADD_i64_rr $a, $a)>;",
  'def : Pat<(mul i32:$a, ImmLeaf<i32, "none">), (COPY $a)>;',
  'def X : Where<add, 9, "hasOneUse", "">;',
  "def ADD_i32_rr : Instruction;",
  'include "nvptx/Registers.td"',
])(
  "%s is refused as a whole evaluation refuses it",
  (patterns) => {
    const fault = (attempt: () => unknown) => {
      try {
        attempt();
      } catch (error) {
        return unnumbered(error.message);
      }
    };
    const expected = fault(() => compileRules(evaluateWhole(NVPTX, { "a.td": patterns }), nvptx().kit.hooks));
    expect(expected).toMatch(/\.td:\d+:\d+: error/);
    expect(fault(() => extended(nvptx(), { "a.td": patterns }))).toBe(expected);
  },
  60_000,
);

describe("a user's files", () => {
  const base = amdgpu();
  const rule = (name: string) => `def ${name} : Pat<(mul i32:$a, 9), (COPY $a)>;`;
  const has = ({ table }, name: string) => table.rules().some((each) => each.name === name);

  test.each([
    [{ file: "patterns/Common.td", patterns: rule("MINE") }],
    [{ file: "patterns/mine.td", patterns: 'include "Common.td"' }],
    [{ patterns: 'include "Common.td"', includeFolders: ["lib"] }],
  ])("go before bundled ones of the same name: %o", (source) => {
    const read = (path) => (/^(lib|patterns)\/Common.td$/.test(path) ? rule("MINE") : undefined);
    expect(has(extendTarget(base, { ...source, read }), "MINE")).toBe(true);
  });

  test("stay as a variant read them, and are read afresh for the next", () => {
    const files = { "one.td": rule("ONE"), "two.td": rule("TWO") };
    const first = extendTarget(base, { patterns: 'include "one.td"', read: (path) => files[path] });
    expect(has(extendTarget(first, { patterns: 'include "two.td"' }), "TWO")).toBe(true);
    Object.assign(files, { "one.td": "broken", "two.td": rule("EDITED") });
    const second = extendTarget(first, { patterns: 'include "two.td"' });
    expect(["ONE", "TWO", "EDITED"].filter((name) => has(second, name))).toEqual(["ONE", "EDITED"]);
  });

  test("may not define a name twice between them", () => {
    expect(() => extended(base, { "a.td": "def pair;", "b.td": "def pair;" })).toThrow(/^b\.td:1:5: .*defined twice/);
  });

  test("may have a class that is named like one of ours, which makes no rules", () => {
    const patterns = "class Rewrite<int n>; class Intrinsic<int n>; def a : Rewrite<1>; def b : Intrinsic<1>;";
    const { table } = extendTarget(base, { patterns });
    expect([table.rewrites.all(), table.intrinsics.size]).toEqual([base.table.rewrites.all(), 0]);
  });

  test("may leave a rule out twice", () => {
    const once = extendTarget(extendTarget(base, { patterns: rule("ONE") }), { without: ["ONE"] });
    expect(has(extendTarget(once, { without: ["ONE"] }), "ONE")).toBe(false);
  });
});
