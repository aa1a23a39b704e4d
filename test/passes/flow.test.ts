import { describe, expect, test } from "vitest";
import { after, count, listing, moduleOf } from "./listing.js";
import { prepared, simplified } from "./simplified.js";

test("a constant branch goes, with all that depends on it", () => {
  const body = `switch i32 2, label %a [ i32 2, label %b ] | a: | br label %z | b: | br label %z
    z: | %r = phi i32 [ 1, %a ], [ %x, %b ] | ret i32 %r`;
  expect(after("i32 @f(i32 %x)", body)).toBe("ret i32 %x");
});

test("a value is not reused where it may not have been computed", () => {
  const body = `br i1 %c, label %a, label %z | a: | %m = mul i32 %x, %x | store i32 %m, ptr %p | br label %z
    z: | %r = mul i32 %x, %x | ret i32 %r`;
  expect(count(after("i32 @f(i32 %x, i1 %c, ptr %p)", body), "mul")).toBe(2);
});

test("what threads do together is neither shared nor dropped", () => {
  const vote = "call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %c)";
  const body = `%a = ${vote} | br i1 %c, label %t, label %z | t: | %b = ${vote} | br label %z | z: | ret i32 %a`;
  const got = after("i32 @f(i1 %c)", body, "declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)");
  expect(got).toMatch(/^nvvm.vote.*br i1.*t: \| nvvm.vote/);
});

test("a dead cycle goes, and an endless loop stays", () => {
  const body = "br label %l | l: | %i = phi i32 [ 0, %entry ], [ %n, %l ] | %n = add i32 %i, 1 | br label %l";
  expect(after("void @f()", body)).toBe("br label %l | l: | br label %l");
});

describe("a branch that chooses a value", () => {
  const choose = (arm: string) =>
    after(
      "i32 @f(i32 %x, i1 %c, ptr %p)",
      `br i1 %c, label %t, label %z | t: | %y = ${arm} | br label %z
      z: | %r = phi i32 [ %y, %t ], [ 7, %entry ] | ret i32 %r`,
    );
  test("becomes a select, without the promises of its arm", () => {
    expect(choose("add nsw i32 %x, 1")).toBe("add i32 %x, 1 | select i1 %c, i32 %1, i32 7 | ret i32 %2");
  });
  test.each(["load i32, ptr %p", "udiv i32 9, %x", "atomicrmw add ptr %p, i32 1 monotonic"])("stays for %s", (arm) =>
    expect(choose(arm)).toMatch(/^br i1 %c/),
  );
  test("goes for each && of a chain", () => {
    const body = `br i1 %a, label %s, label %z | s: | br i1 %b, label %t, label %z | t: | br label %z
      z: | %r = phi i1 [ false, %entry ], [ false, %s ], [ %c, %t ] | ret i1 %r`;
    expect(after("i1 @f(i1 %a, i1 %b, i1 %c)", body)).toBe(
      "select i1 %b, i1 %c, i1 false | select i1 %a, i1 %1, i1 false | ret i1 %2",
    );
  });
});

test("counters that run together become one, which may wrap if either might", () => {
  const loop = (start: number, step: number) =>
    after(
      "i32 @f(i1 %c)",
      `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %n, %l ] | %j = phi i32 [ ${start}, %entry ], [ %m, %l ]
      %n = add nsw i32 %i, 2 | %m = add i32 %j, ${step} | br i1 %c, label %l, label %z | z: | %r = mul i32 %n, %m | ret i32 %r`,
    );
  expect(loop(0, 2)).toContain("l: | phi i32 [ 0, %entry ], [ %2, %l ] | add i32 %1, 2 | br");
  expect([loop(1, 2), loop(0, 3)].map((got) => count(got, "phi"))).toEqual([2, 2]);
});

describe("inlining", () => {
  const call = (head: string, body = "%y = mul i32 %x, 3 | ret i32 %y") =>
    after("i32 @f()", "%r = call i32 @g(i32 5) | ret i32 %r", moduleOf(head, body));
  test("takes a small function", () => expect(call("i32 @g(i32 %x)")).toBe("ret i32 15"));
  test.each([
    ["i32 @g(i32 %x) noinline"],
    ["weak i32 @g(i32 %x)"],
    ['i32 @g(i32 %x) "denormal-fp-math-f32"="preserve-sign"'],
  ])("leaves %s", (head) => expect(call(head)).toContain("call i32 @g"));
  test("takes what clang -O0 marks", () => expect(call("i32 @g(i32 %x) noinline optnone")).toBe("ret i32 15"));
  test("takes a longer function if that frees a local variable", () => {
    const steps = Array.from({ length: 60 }, (_, n) => `%v${n + 1} = call i32 @llvm.ctpop.i32(i32 %v${n})`).join("|");
    const callee = moduleOf("i32 @g(ptr %p)", `%v0 = load i32, ptr %p | ${steps} | ret i32 %v60`);
    const passing = (pointer: string) =>
      after(
        "i32 @f(ptr %q)",
        `%a = alloca i32 | store i32 7, ptr %a | %r = call i32 @g(ptr ${pointer}) | ret i32 %r`,
        callee,
      );
    expect(passing("%a")).toBe("ret i32 1");
    expect(passing("%q")).toContain("call i32 @g");
  });
  describe("a local variable that reaches a longer function through a wrapper", () => {
    const steps = Array.from({ length: 60 }, (_, n) => `%v${n + 1} = call i32 @llvm.ctpop.i32(i32 %v${n})`).join("|");
    const passing = (times: number, more = "", local = "%a = alloca i32") => {
      const body = `%v0 = load i32, ptr %p | ${steps} | ${more} | ret i32 %v60`;
      const wrapper = moduleOf("i32 @h(ptr %p)", "%r = call i32 @g(ptr %p) | ret i32 %r");
      const calls = Array.from({ length: times }, (_, n) => `%r${n} = call i32 @h(ptr %a)`).join("|");
      const caller = `${local} | store i32 7, ptr %a | ${calls} | ret i32 %r0`;
      return after("i32 @f()", caller, moduleOf("i32 @g(ptr %p)", body, `${wrapper}\ndeclare void @sink(ptr)`));
    };
    test("is freed", () => expect(passing(2)).toBe("ret i32 1"));
    test("stays if the calls are too many", () => expect(count(passing(100), "call i32 @g")).toBe(100));
    test.each([
      ["recursion", "store volatile i32 %v60, ptr null | call i32 @h(ptr null)", undefined],
      ["a label", 'call void asm sideeffect "again:", ""()', undefined],
      ["another call that keeps it", "", "%a = alloca i32 | call void @sink(ptr %a)"],
      ["no room for it in registers", "", "%a = alloca [1024 x i32]"],
    ])("stays where there is %s", (_, more, local) => {
      const body = passing(2, more, local);
      expect(body.match(/call i32 @[gh]\(ptr %/g)).toHaveLength(2);
    });
  });
  test("leaves recursion", () => {
    expect(count(call("i32 @g(i32 %x) alwaysinline", "%y = call i32 @g(i32 %x) | ret i32 %y"), "call")).toBe(1);
  });
  test("gives the callee its own copy of a byval argument", () => {
    const callee = moduleOf("internal void @g(ptr byval(i32) %p)", "store i32 9, ptr %p | ret void");
    const body =
      "%a = alloca i32 | store i32 1, ptr %a | call void @g(ptr byval(i32) %a) | %r = load i32, ptr %a | ret i32 %r";
    const module = simplified(moduleOf("i32 @f()", body, callee));
    expect(listing(module)).toEqual(["ret i32 1"]);
    expect(module.functions.map(({ name }) => name)).toEqual(["f"]);
  });
  test("takes each function that is called once, however much its hints have unrolled", () => {
    const loop = `br label %l | l: | %i = phi i32 [ 0, %entry ], [ %j, %l ] | ${"store volatile i32 %i, ptr %p |".repeat(10)}
      %j = add i32 %i, 1 | %c = icmp ult i32 %j, 4096 | br i1 %c, label %l, label %z, !llvm.loop !0 | z: | ret void`;
    const pairs = [0, 1, 2, 3].map((n) =>
      moduleOf(
        `void @f${n}(ptr %p)`,
        `call void @g${n}(ptr %p) | ret void`,
        moduleOf(`internal void @g${n}(ptr %p)`, loop),
      ),
    );
    const { functions } = simplified(`${pairs.join("\n")}\n!0 = !{!0, !1}\n!1 = !{!"llvm.loop.unroll.full"}`);
    expect(functions.map(({ name, nodeCount }) => [name[0], nodeCount > 40_000])).toEqual(Array(4).fill(["f", true]));
  });
  test("takes an alwaysinline function after much has been inlined for locals", () => {
    const reads = "load volatile i32, ptr %p |".repeat(390);
    const calls = "call void @g(ptr %a) |".repeat(10);
    const users = Array.from({ length: 30 }, (_, n) =>
      moduleOf(`void @u${n}()`, `%a = alloca i32 | ${calls} ret void`),
    );
    const must = moduleOf("void @must(ptr %p) alwaysinline", `${reads.repeat(12)} ret void`);
    const last = moduleOf("void @f(ptr %p)", `${"call void @must(ptr %p) |".repeat(8)} ret void`);
    const text = [moduleOf("void @g(ptr %p)", `${reads} ret void`), ...users, must, last].join("\n");
    expect(simplified(text).functions.at(-1)?.nodeCount).toBeGreaterThan(8 * 12 * 390);
  });
  test("stops at its budget when each function calls the next twice", () => {
    const twice = (n: number) => `call void @g${n}(ptr %p) | call void @g${n}(ptr %p) | ret void`;
    const chain = Array.from({ length: 40 }, (_, n) =>
      moduleOf(`internal void @g${n}(ptr %p) alwaysinline`, twice(n + 1)),
    );
    const text = moduleOf("void @f(ptr %p)", twice(0), `${chain.join("")}declare void @g40(ptr)`);
    expect(simplified(text).functions.reduce((sum, { nodeCount }) => sum + nodeCount, 0)).toBeLessThan(110_000);
  });
});

describe("preparation", () => {
  test.each(["__nvvm_reflect", "__nvvm_reflect_ocl"])(
    "answers %s, and forgets what only the other arm needs",
    (query) => {
      const body = `%a = call i32 @${query}(ptr @key) | %c = icmp sge i32 %a, 800 | br i1 %c, label %new, label %old
      new: | ret i32 1 | old: | %r = call i32 @missing() | ret i32 %r`;
      const rest = `@key = private constant [12 x i8] c"__CUDA_ARCH\\00"\ndeclare i32 @${query}(ptr)\ndeclare i32 @missing()`;
      const module = prepared(moduleOf("i32 @f()", body, rest));
      expect(listing(module)).toEqual(["br label %new", "new:", "ret i32 1"]);
      expect([...module.functions, ...module.variables].map(({ name }) => name)).toEqual(["f"]);
    },
  );
  test("puts generic variables in global memory", () => {
    const module = prepared(moduleOf("i32 @f()", "%r = load i32, ptr @v | ret i32 %r", "@v = global i32 0"));
    expect(listing(module)).toEqual(["addrspacecast ptr1 @v to ptr", "load i32, ptr %1", "ret i32 %2"]);
  });
  test("moves an alloca out of a loop unless its address may outlive the round", () => {
    const first = (use: string) =>
      listing(prepared(moduleOf("void @f(ptr %p)", `br label %l | l: | %a = alloca ptr | ${use} | br label %l`)))[0];
    expect(first("store ptr %p, ptr %a")).toContain("alloca");
    expect(first("store ptr %a, ptr %p")).toBe("br label %l");
  });
});

test("long and deep functions need no deep stack", () => {
  const DEPTH = 5000;
  const lines = (line: (n: number) => string) => Array.from({ length: DEPTH }, (_, n) => line(n)).join("|");
  const body = `%a = alloca i32 | store i32 0, ptr %a
    ${lines((n) => `br label %h${n} | h${n}:`)}
    %v = load i32, ptr %a | %r = add i32 %v, 1 | store i32 %r, ptr %a
    ${lines((n) => `br i1 %c, label %h${DEPTH - 1 - n}, label %z${n} | z${n}:`)} | ret i32 %r`;
  expect(count(after("i32 @f(i1 %c)", body), "phi")).toBe(DEPTH);
});
