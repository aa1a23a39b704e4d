import { describe, expect, test } from "vitest";
import { after, count } from "./listing.js";

const BARRIER = "call void @llvm.nvvm.barrier0()";
const DECLARED = `declare void @llvm.nvvm.barrier0()
declare void @other(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
@shared = internal addrspace(3) global [8 x i32] undef
@first = external addrspace(3) global [0 x i32]
@second = external addrspace(3) global [0 x i32]
@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]
@filled = addrspace(4) externally_initialized constant i32 0`;

describe("a second load", () => {
  const loads = (between: string, load = "load i32, ptr %p") => {
    const body = `%a = ${load} | ${between} | %b = ${load} | %r = mul i32 %a, %b | ret i32 %r`;
    return count(after("i32 @f(ptr %p, ptr %q, ptr noalias %own, ptr addrspace(3) %s)", body, DECLARED), "load");
  };
  test.each([
    ["store i32 1, ptr %own"],
    ["%n = getelementptr i8, ptr %p, i64 4 | store i32 1, ptr %n"],
    ["store i32 1, ptr %p"],
  ])("goes after %s", (between) => expect(loads(between)).toBe(1));
  test.each([
    ["store i32 1, ptr %q"],
    ["store i32 1, ptr addrspace(3) %s"],
    ["%n = getelementptr i8, ptr %p, i64 3 | store i8 1, ptr %n"],
    ["store volatile i32 1, ptr %p"],
    ["fence acquire"],
    ["%n = atomicrmw add ptr %own, i32 1 acquire"],
    ["call void @other(ptr null)"],
    [BARRIER],
    [
      "br label %again | again: | %n = atomicrmw xchg ptr %q, i8 1 acquire | %c = trunc i8 %n to i1 | br i1 %c, label %again, label %out | out:",
    ],
  ])("stays after %s", (between) => expect(loads(between)).toBe(2));
  test("stays if it is volatile or atomic", () => {
    expect(loads("", "load volatile i32, ptr %p")).toBe(2);
    expect(loads("", "load atomic i32, ptr %p monotonic, align 4")).toBe(2);
  });
  test("knows that declared shared arrays overlap, and defined ones don't", () => {
    expect(loads("store i32 1, ptr addrspace(3) @second", "load i32, ptr addrspace(3) @first")).toBe(2);
    expect(loads("store i32 1, ptr addrspace(3) @shared", "load i32, ptr addrspace(4) @filled")).toBe(1);
  });
  test("takes an unknown address space to reach anything", () => {
    const between = "%n = addrspacecast ptr %q to ptr addrspace(7) | store i32 1, ptr addrspace(7) %n";
    expect(loads(between, "load i32, ptr addrspace(3) %s")).toBe(2);
  });
});

test("a constant is read when compiling, unless the host may fill it", () => {
  const read = (address: string) =>
    after("i32 @f()", `%r = load i32, ptr addrspace(4) ${address} | ret i32 %r`, DECLARED);
  expect(read("getelementptr (i32, ptr addrspace(4) @table, i32 1)")).toBe("ret i32 6");
  expect(read("@filled")).toBe("load i32, ptr4 @filled | ret i32 %1");
});

describe("an alloca", () => {
  const run = (body: string) =>
    after("i32 @f(i32 %x, i1 %c, ptr %p)", `%a = alloca [2 x i32] | ${body} | ret i32 %r`, DECLARED);
  test("becomes phis", () => {
    const loop = "store i32 0, ptr %a | br label %l | l: | %v = load i32, ptr %a | %r = add i32 %v, %x";
    expect(run(`${loop} | store i32 %r, ptr %a | br i1 %c, label %l, label %z | z:`)).toBe(
      "br label %l | l: | phi i32 [ 0, %entry ], [ %2, %l ] | add i32 %1, %x | br i1 %c, label %l, label %z | z: | ret i32 %2",
    );
  });
  test("is cut where its accesses are", () => {
    expect(run("store i64 u0x500000007, ptr %a | %g = getelementptr i32, ptr %a, i32 1 | %r = load i32, ptr %g")).toBe(
      "ret i32 5",
    );
    expect(run("call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 8, i1 false) | %r = load i32, ptr %a")).toBe(
      "ret i32 16843009",
    );
    expect(run("call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 8, i1 false) | %r = load i32, ptr %a")).toBe(
      "load i32, ptr %p | ret i32 %1",
    );
  });
  test("goes once the alloca that held its address has", () => {
    expect(
      run(
        "%h = alloca ptr | store ptr %a, ptr %h | %q = load ptr, ptr %h | store i32 %x, ptr %q | %r = load i32, ptr %a",
      ),
    ).toBe("ret i32 %x");
  });
  test.each([
    ["call void @other(ptr %a) | %r = load i32, ptr %a"],
    ["store ptr %a, ptr %p | %r = load i32, ptr %a"],
    ["%r = load volatile i32, ptr %a"],
    ["%g = getelementptr i32, ptr %a, i32 %x | store i32 1, ptr %g | %r = load i32, ptr %a"],
  ])("stays for %s", (body) => expect(run(body)).toMatch(/^alloca .*load (volatile )?i32, ptr5 %1/));
});

describe("address spaces", () => {
  const SHARED = "addrspacecast (ptr addrspace(3) @shared to ptr)";
  const kernel = (body: string) => after("ptx_kernel void @f(ptr %p, i1 %c)", `${body} | ret void`, DECLARED);
  test("a kernel's parameters are global, and a function's are not", () => {
    expect(kernel("store i32 1, ptr %p")).toContain("store i32 1, ptr1 %1");
    expect(after("void @f(ptr %p)", "store i32 1, ptr %p | ret void")).toContain("store i32 1, ptr %p");
  });
  test("a pointer from memory, or from two spaces, stays generic", () => {
    expect(kernel("%q = load ptr, ptr %p | store i32 1, ptr %q")).toContain("store i32 1, ptr %");
    expect(kernel(`%q = select i1 %c, ptr %p, ptr ${SHARED} | store i32 1, ptr %q`)).toContain("store i32 1, ptr %");
  });
  test("a pointer inside a kernel's argument is global, unless the kernel may have changed it", () => {
    const BY_VALUE = "@f(ptr byval({ i32, ptr }) %s)";
    const field = "%at = getelementptr i8, ptr %s, i32 8 | %q = load ptr, ptr %at";
    const isGlobal = (head, body) =>
      after(head, `${body} | store i32 1, ptr %q | ret void`, DECLARED).includes("store i32 1, ptr1");
    expect(isGlobal(`ptx_kernel void ${BY_VALUE}`, field)).toBe(true);
    expect(isGlobal("ptx_kernel void @f({ i32, ptr } %s)", "%q = extractvalue { i32, ptr } %s, 1")).toBe(true);
    expect(isGlobal(`ptx_kernel void ${BY_VALUE}`, `call void @other(ptr %s) | ${field}`)).toBe(false);
    expect(isGlobal(`ptx_kernel void ${BY_VALUE}`, `${field.replace("%q", "%r")} | %q = load ptr, ptr %r`)).toBe(false);
    expect(isGlobal(`void ${BY_VALUE}`, field)).toBe(false);
  });
  test("a pointer keeps its space through a struct, in a local too", () => {
    const body = `%view = alloca {i64, ptr} | %a = insertvalue {i64, ptr} undef, i64 1, 0 | %b = insertvalue {i64, ptr} %a, ptr %p, 1
      store {i64, ptr} %b, ptr %view | %c = load {i64, ptr}, ptr %view | %q = extractvalue {i64, ptr} %c, 1
      store i32 1, ptr %q | ret void`;
    expect(after("ptx_kernel void @f(ptr %p)", body)).toBe(
      "addrspacecast ptr %p to ptr1 | store i32 1, ptr1 %1 | ret void",
    );
  });
  test("a kernel's argument that it changes needs no memory, and its pointers stay global", () => {
    const got = after(
      "ptx_kernel void @f(ptr byval({ i32, ptr }) %s)",
      `%at = getelementptr i8, ptr %s, i32 8 | %old = load ptr, ptr %at | %new = getelementptr i32, ptr %old, i32 1
      store ptr %new, ptr %at | ${BARRIER} | %q = load ptr, ptr %at | store i32 1, ptr %q | ret void`,
      DECLARED,
    );
    expect([count(got, "alloca"), count(got, "store"), count(got, "store i32 1, ptr1")]).toEqual([0, 1, 1]);
  });
  test.each([
    ["ptr %p, i32 1", "global", "true"],
    ["ptr %p, i32 1", "shared", "false"],
    [`ptr ${SHARED}, i32 1`, "shared", "true"],
    [`ptr ${SHARED}, i32 1`, "global", "false"],
    ["ptr %maybe, i32 0", "shared", "%"],
    ["ptr %maybe, i32 0", "global", "%"],
  ])("whether %s is %s is %s", (place, space, answer) => {
    const got = kernel(`%s = load ptr addrspace(3), ptr %p | %maybe = addrspacecast ptr addrspace(3) %s to ptr
      %q = getelementptr i32, ${place} | %is = call i1 @llvm.nvvm.isspacep.${space}(ptr %q) | store i1 %is, ptr %p`);
    expect(got).toContain(`store i1 ${answer}`);
  });
  test("an intrinsic takes a pointer in any space that its record lists", () => {
    const load = (pointer: string) =>
      kernel(`%m = call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p0(ptr ${pointer}) | store i32 %m, ptr %p`);
    expect(load(SHARED)).toContain("b16.p3(ptr3 @shared)");
    expect(load("%p")).toContain("b16.p0(ptr %p)");
  });
  test("a loop keeps its space", () => {
    const phi = `%q = phi ptr [ ${SHARED}, %entry ], [ %n, %l ]`;
    const got = kernel(
      `br label %l | l: | ${phi} | store i32 1, ptr %q | %n = getelementptr i32, ptr %q, i32 1 | br i1 %c, label %l, label %z | z:`,
    );
    expect(got).toContain("phi ptr3");
    expect(got).not.toContain("addrspacecast");
  });
  test("a global pointer that is wanted as a generic one too goes round its loop once", () => {
    const got = kernel(`br label %l | l: | %q = phi ptr [ %p, %entry ], [ %n, %l ] | store ptr %q, ptr %q
      %n = getelementptr i64, ptr %q, i32 1 | br i1 %c, label %l, label %z | z:`);
    expect(count(got, "phi")).toBe(1);
    expect(got).toContain("addrspacecast ptr1 %2 to ptr | store ptr %3, ptr1 %2");
  });
  test("a test for null sees the generic pointer, since shared memory has an address 0", () => {
    const got = kernel(
      `%q = select i1 %c, ptr null, ptr ${SHARED} | %z = icmp eq ptr %q, null | store i1 %z, ptr %p | store i32 1, ptr %q`,
    );
    expect(got).toContain("icmp eq ptr %");
    expect(got).toContain("store i32 1, ptr3");
  });
});

describe("guarded accesses to neighbours", () => {
  const access = (n: number) => `%j${n} = add nsw i32 %i, ${n} | %q${n} = getelementptr i32, ptr %p, i32 %j${n}
    store i32 1, ptr %q${n}`;
  const bases = (body: string) =>
    after("void @f(ptr %p, i32 %i, i1 %c, i1 %d)", `${body} | z: | ret void`)
      .split(/ \| (?=\w+:)/)
      .map((block) => count(block, "ptr %p, "));
  const second = `b: | br i1 %d, label %two, label %z | two: | ${access(2)} | br label %z`;
  test("share one base, above the first guard", () => {
    expect(bases(`br i1 %c, label %one, label %b | one: | ${access(1)} | br label %b | ${second}`)).toEqual([
      1, 0, 0, 0, 0,
    ]);
  });
  test("but not in a loop that the first one leaves", () => {
    const loop = `br label %l | l: | %x = load volatile i1, ptr null | br i1 %x, label %one, label %m
      m: | %y = load volatile i1, ptr null | br i1 %y, label %l, label %b`;
    expect(bases(`${loop} | one: | ${access(1)} | br label %b | ${second}`).slice(0, 3)).toEqual([0, 0, 0]);
  });
});

describe("a load is invariant", () => {
  const isInvariant = (head: string, more = "", load = "load") =>
    after(head, `%v = ${load} i32, ptr addrspace(1) %p | store i32 %v, ptr %q | ${more} | ret void`, DECLARED).includes(
      "invariant",
    );
  const KERNEL = "ptx_kernel void @f(ptr addrspace(1) noalias %p, ptr %q)";
  test("through a kernel's noalias parameter that is only read", () => expect(isInvariant(KERNEL)).toBe(true));
  test("not without noalias, nor outside a kernel, nor if volatile", () => {
    expect(isInvariant(KERNEL.replace("noalias", "readonly"))).toBe(false);
    expect(isInvariant(KERNEL.replace("ptx_kernel ", "").replace("noalias", "noalias readonly"))).toBe(false);
    expect(isInvariant(KERNEL, "", "load volatile")).toBe(false);
  });
  test.each([
    ["%g = getelementptr i32, ptr addrspace(1) %p, i32 %v | store i32 0, ptr addrspace(1) %g"],
    ["%n = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic"],
    ["%g = addrspacecast ptr addrspace(1) %p to ptr | call void @other(ptr %g)"],
    ["%i = ptrtoint ptr addrspace(1) %p to i64 | store i64 %i, ptr %q"],
  ])("not beside %s", (more) => expect(isInvariant(KERNEL, more)).toBe(false));
});

describe("neighbouring accesses", () => {
  const HEAD = "i32 @f(ptr %p, ptr %q)";
  const NEXT = "%n = getelementptr i32, ptr %p, i32 1";
  const loads = (align: number, between = "") =>
    after(
      HEAD,
      `${NEXT} | %a = load i32, ptr %p, align ${align} | ${between} | %b = load i32, ptr %n | %r = mul i32 %a, %b | ret i32 %r`,
      DECLARED,
    );
  const stores = (between: string) =>
    after(HEAD, `${NEXT} | store i32 1, ptr %p, align 8 | ${between} | store i32 2, ptr %n | ret i32 %r`, DECLARED);
  test("merge where the whole is aligned", () => {
    expect(loads(8)).toContain("load <2 x i32>");
    expect(loads(4)).not.toContain("<2 x i32>");
    expect(stores("%r = add i32 0, 0")).toContain("store <2 x i32>");
  });
  test("don't move past what may touch them", () => {
    expect(loads(8, "store i32 0, ptr %q")).not.toContain("<2 x i32>");
    expect(loads(8, BARRIER)).not.toContain("<2 x i32>");
    expect(stores("%r = load i32, ptr %q")).not.toContain("<2 x i32>");
  });
});
