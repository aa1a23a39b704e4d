import { describe, expect, test } from "vitest";
import { cloneModule } from "../../ir/edit/clone.js";
import { linkModule } from "../../ir/link/link.js";
import { parseModule, printModule, verifyModule } from "../../src/ir.js";
import { prepare } from "../passes/simplified.js";
import { errorOf, everyForm, repeat } from "./samples.js";

describe("a clone", () => {
  test("is the same module, with the same locations", () => {
    const module = parseModule(everyForm, { file: "every-form.ll" });
    const copy = cloneModule(module);
    verifyModule(copy);
    expect(printModule(copy)).toBe(printModule(module));
    const places = ({ functions, sources }) =>
      functions.flatMap(({ blocks }) => blocks.flatMap(({ nodes }) => nodes.map(({ at }) => sources.locate(at))));
    expect(places(copy)).toEqual(places(module));
  });

  test("names its own globals, and can be changed alone", () => {
    const module = parseModule(everyForm);
    const before = printModule(module);
    const copy = cloneModule(module);
    for (const global of [...copy.variables, ...copy.functions]) global.name = `copy.${global.name}`;
    expect(printModule(copy).match(/ptr(?: addrspace\(\d\))? @(?!"?copy\.)/g)).toBe(null);
    prepare(copy, () => 0);
    expect(printModule(module)).toBe(before);
  });
});

function linked(main: string, library: string) {
  const [into, from] = [parseModule(main, { file: "main.ll" }), parseModule(library, { file: "library.ll" })];
  const before = printModule(from);
  linkModule(into, from);
  verifyModule(into);
  expect(printModule(from)).toBe(before);
  return into;
}

const heads = (module) => printModule(module).match(/^(?:@|define|declare).*?(?= {$|$)/gm);
const calling = (name: string) =>
  `declare i32 @${name}()\ndefine i32 @main() { %r = call i32 @${name}() ret i32 %r }\n`;

describe("linking", () => {
  test("brings in what is used, and what that uses, as internal", () => {
    const library = `@table = constant [1 x ptr] [ptr @leaf]
      @spare = global i32 0
      declare i32 @outside()
      define i32 @leaf() { %r = call i32 @outside() ret i32 %r }
      define linkonce_odr i32 @used() "target-cpu"="sm_20" { %f = load ptr, ptr @table %r = call i32 %f() ret i32 %r }
      define i32 @unused() { ret i32 0 }
      define i32 @only.declared() { ret i32 0 }`;
    expect(heads(linked(`${calling("used")}declare i32 @only.declared()`, library))).toEqual([
      "@table = internal constant [1 x ptr] [ptr @leaf], align 8",
      "define internal i32 @used()",
      "define i32 @main()",
      "declare i32 @only.declared()",
      "define internal i32 @leaf()",
      "declare i32 @outside()",
    ]);
  });

  test("lets the module's own definitions serve the library", () => {
    const library = "define weak i32 @hook() { ret i32 1 }\ndefine i32 @used() { %r = call i32 @hook() ret i32 %r }";
    const printed = printModule(linked(`${calling("used")}define i32 @hook() { ret i32 2 }`, library));
    expect(printed).toContain("ret i32 2");
    expect(printed).not.toContain("ret i32 1");
  });

  test("keeps internal names apart", () => {
    const main = `${calling("used")}@n = internal global i32 1\n@m = internal global i32 2\n@hidden = external global i32
      @keep = global [3 x ptr] [ptr @n, ptr @m, ptr @hidden]`;
    const library = `@n = internal global i32 3, align 4\n@m = external global i32\n@hidden = internal global i32 4
      define i32 @used() { %r = load i32, ptr @n store i32 %r, ptr @m ret i32 %r }`;
    const module = linked(main, library);
    expect(heads(module).slice(0, 6)).toEqual([
      "@n = internal global i32 1",
      "@m.2 = internal global i32 2",
      "@hidden = external global i32",
      "@keep = global [3 x ptr] [ptr @n, ptr @m.2, ptr @hidden], align 16",
      "@n.1 = internal global i32 3, align 4",
      "@m = external global i32",
    ]);
    expect(printModule(module)).toContain("%r = load i32, ptr @n.1, align 4\n  store i32 %r, ptr @m,");
  });

  test("gives a declared variable the library's type and value", () => {
    const main = "@t = external constant [0 x i8]\n@use = global ptr getelementptr (i8, ptr @t, i64 1)";
    expect(heads(linked(main, '@t = constant [2 x i8] c"ab"'))[0]).toBe(
      '@t = internal constant [2 x i8] c"ab", align 1',
    );
  });

  test("keeps locations in the library's file, through a clone too", () => {
    const module = cloneModule(linked(calling("used"), "\ndefine i32 @used() {\n  ret i32 0\n}"));
    const [used, main] = module.functions.map(({ blocks }) => module.sources.locate(blocks[0].terminator.at));
    expect(used).toEqual({ file: "library.ll", line: 3, column: 3, lineText: "  ret i32 0" });
    expect(main).toMatchObject({ file: "main.ll", line: 2 });
  });

  test("leaves one __nvvm_reflect, which is then answered", () => {
    const asking = (name: string) => `@key = private constant [2 x i8] c"k\\00"
      define i32 @${name}() { %r = call i32 @llvm.nvvm.reflect(ptr @key) ret i32 %r }\n`;
    for (const own of ["", asking("own")]) {
      const module = linked(own + calling("used"), asking("used"));
      prepare(module, () => 7);
      expect(printModule(module)).toContain("@used() {\n0:\n  ret i32 7");
      expect(printModule(module)).not.toContain("reflect");
    }
  });

  test("counts on an extension only if the module's calls make it", () => {
    const main = "declare signext i8 @f(i8, i8 zeroext)\n@use = global ptr @f";
    const library = "define i8 @f(i8 signext %a, i8 zeroext %b) { ret i8 %a }";
    expect(heads(linked(main, library))[1]).toBe("define internal signext i8 @f(i8 %a, i8 zeroext %b)");
  });

  test("follows a long chain of calls", () => {
    const chain = repeat(20_000, (i) => `define i32 @f${i}() { %r = call i32 @f${i + 1}() ret i32 %r }`);
    const into = parseModule(calling("f0"));
    linkModule(into, parseModule(`${chain}\ndeclare i32 @f20000()`));
    expect(into.functions.length).toBe(20_002);
  });

  test.for([
    ["define float @used(i8 %a) { ret float 0.0 }", "a function of type 'float (i8)'"],
    ["@used = addrspace(1) global i32 0", "a variable in address space 1"],
  ])("refuses %s for a function that gives i32", ([library, sort]) => {
    const [diagnostic] = errorOf(() => linked(calling("used"), `\n${library}`)).diagnostics;
    expect(diagnostic).toMatchObject({
      message: `'@used' is a function of type 'i32 ()' here, but ${sort} in the library`,
      location: { file: "main.ll", line: 1 },
      notes: [{ location: { file: "library.ll", line: 2 } }],
    });
  });

  test("takes another layout, unless what the library keeps in memory lies differently in it", () => {
    const library = (type: string) =>
      `target datalayout = "e-i64:32"\ndefine i32 @used() {\n%p = alloca ${type}\nret i32 0 }`;
    expect(heads(linked(calling("used"), library("{ i64, i64 }")))).toContain("define internal i32 @used()");
    expect(errorOf(() => linked(calling("used"), library("[2 x { i32, i64 }]"))).message).toContain(
      "library.ll:3:1: error: the library and the module lay out '{ i32, i64 }' differently",
    );
  });
});
