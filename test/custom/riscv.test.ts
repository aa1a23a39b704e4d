// examples/riscv, against clang, llc and llvm-mc: its code links with theirs, and runs under qemu.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkRules, compile, extendTarget, selectedRules, verifyRules } from "dagsel";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import riscv from "../../examples/riscv/target.mjs";
import { needs, runPeer } from "../peers.js";

const target = riscv();
const linesOf = (text: string) => compile(text, target).assembly.match(/(?<=\t)\w.*/g);

test("a leaf has no frame, and a call that ends a function is a jump", () => {
  expect(linesOf("define i32 @f(i32 %a, i32 %b) {\n%r = add i32 %a, %b\nret i32 %r\n}")).toEqual([
    "add a0, a0, a1",
    "ret",
  ]);
  const divide = "define i64 @f(i64 %a, i64 %b) {\n%r = sdiv i64 %a, %b\nret i64 %r\n}";
  expect(linesOf(divide)).toEqual(["tail __divdi3"]);
  expect(selectedRules("define i32 @f(i32 %a) {\n%r = add i32 %a, 1\nret i32 %r\n}", target)[0].rule).toBe("ADDI");
});

test("a function keeps the alignment that it asks for", () => {
  const ir = ['@f() nounwind section ".a" align 256', "@g() align 2"].map(
    (head) => `define void ${head} {\nret void\n}`,
  );
  expect(compile(ir.join("\n"), target).assembly.match(/(?<=\.balign )\d+/g)).toEqual(["256", "4"]);
});

test.each([
  ['define void @f() {\ncall void asm "nop", ""()\nret void\n}', "inline assembly"],
  ['define void @f() "interrupt"="machine" {\nret void\n}', "'interrupt' is not supported"],
  ['@g = global i32 0, section "a\\0Ab"', "the section of @g"],
  ["define void @f(ptr %p) {\nstore x86_fp80 0xK0, ptr %p\nret void\n}", "x86_fp80"],
])("%j is refused at its place", (text, cause) => {
  expect(() => compile(text, target)).toThrow(new RegExp(`^<input>:\\d+:\\d+: error: .*${cause}`));
});

test("no rule is dead or missing, and each is proved or is an instruction's own", async () => {
  expect(checkRules(target)).toEqual([]);
  const verdicts = await verifyRules(target, { only: ["RV32IM.td"], jobs: 1, timeout: 60 });
  const patterns = "def WRONG : Pat<(brcond (icmp_sgt i32:$a, 5)), (BGE $a, ZERO, taken)>;";
  expect(await verifyRules(extendTarget(target, { patterns }), { only: ["WRONG"], jobs: 1 })).toMatchObject([
    { verdict: "wrong" },
  ]);
  expect(verdicts.length).toBeGreaterThan(100);
  expect(verdicts.filter(({ verdict }) => verdict !== "proved" && verdict !== "given")).toEqual([]);
});

describe("beside LLVM", () => {
  const folder = mkdtempSync(join(tmpdir(), "dagsel-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  beforeEach((context) => needs(context, "clang-22", "llc-22", "llvm-mc-22", "ld.lld-22", "qemu-riscv32"));

  const MC = ["-triple=riscv32", "-mattr=+m"];
  const made = new Map<string, string>();
  /** The path of what a program makes. */
  function make(program: string, args: string[], input?: string): string {
    const key = [program, ...args, input].join(" ");
    if (!made.has(key)) {
      made.set(key, join(folder, `${made.size}`));
      runPeer(program, [...args, "-o", made.get(key)], input);
    }
    return made.get(key);
  }
  const clang = (file: string, flags: string) =>
    make("clang-22", [...`--target=riscv32-unknown-elf -march=rv32im -w -I${folder} ${flags}`.split(" "), file]);
  const irOf = (file: string, level: string) => readFileSync(clang(file, `${level} -S -emit-llvm`), "utf8");
  const ours = (ir: string, options = {}, machine = target) =>
    make("llvm-mc-22", [...MC, "-filetype=obj"], compile(ir, machine, options).assembly);
  const theirs = (ir: string) => make("llc-22", ["-O2", "-filetype=obj"], ir);
  function run(...objects: string[]): string {
    const runtime = clang(
      "examples/riscv/runtime.c",
      "-march=rv32imfd -mabi=ilp32 -ffreestanding -fno-math-errno -O1 -c",
    );
    return runPeer("qemu-riscv32", [make("ld.lld-22", [...objects, runtime])]);
  }
  const sizeOf = (object: string) => Number(/\.text\s+(\d+)/.exec(runPeer("llvm-size-22", ["-A", object]))[1]);

  const SIDES = ["test/custom/riscv/callers.c", "test/custom/riscv/callees.c"];

  test.for([
    ["-O0", false],
    ["-O0", true],
    ["-O2", true],
  ])("calls go both ways at %s, simplified: %s", ([level, optimize]) => {
    const [callers, callees] = SIDES.map((file) => theirs(irOf(file, "-O2")));
    const expected = run(callers, callees);
    expect(expected).toMatch(/\n1\.5\n$/);
    expect(run(ours(irOf(SIDES[0], level), { optimize }), callees)).toBe(expected);
    expect(run(callers, ours(irOf(SIDES[1], level), { optimize }))).toBe(expected);
  });

  test("and with few registers, some of which carry arguments but are not allocated", () => {
    const withheld = "t0 t2 t3 t4 t5 a1 a4 a5 a6 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11".split(" ");
    const cramped = extendTarget(target, { patterns: withheld.map((name) => `def : Register<"${name}">;`).join("") });
    const irs = SIDES.map((file) => irOf(file, "-O2"));
    expect(run(...irs.map((ir) => ours(ir, {}, cramped)))).toBe(run(...irs.map(theirs)));
  });

  test("the code is within 1.25 times the size of llc's", () => {
    for (const ir of SIDES.map((file) => irOf(file, "-O2")))
      expect(sizeOf(ours(ir))).toBeLessThan(1.25 * sizeOf(theirs(ir)));
  });

  test.for([
    [2, "-O0"],
    [3, "-O1"],
    [4, "-O2"],
  ])("csmith's program %i gives clang's checksum at %s", ([seed, level], context) => {
    if (spawnSync("csmith", ["--version"], { cwd: folder }).error) needs(context, "csmith");
    const file = join(folder, `${seed}.c`);
    spawnSync("csmith", ["--seed", `${seed}`, "--no-argc", "--max-funcs", "4", "-o", file], { cwd: folder });
    const library = "int printf(const char *, ...); float fabsf(float); double fabs(double);\n#define assert(x)\n";
    for (const header of ["assert", "math", "stdio", "string"]) writeFileSync(join(folder, `${header}.h`), library);
    const ir = irOf(file, `${level} -ffreestanding -I/usr/include/csmith`);
    expect(run(theirs(ir))).toMatch(/^checksum = \w+\n$/);
    expect(run(ours(ir))).toBe(run(theirs(ir)));
  });

  test("a branch that can't reach is relaxed", () => {
    const stores = "store volatile i32 %i, ptr @cell\n".repeat(1100);
    const ir = `@cell = global i32 0
      define i32 @main() {
      entry:
        br label %loop
      loop:
        %i = phi i32 [0, %entry], [%next, %latch]
        %odd = trunc i32 %i to i1
        br i1 %odd, label %latch, label %long
      long:
        ${stores}
        br label %latch
      latch:
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, 6
        br i1 %more, label %loop, label %end
      end:
        %last = load volatile i32, ptr @cell
        %r = sub i32 %last, 4
        ret i32 %r
      }`;
    // The assembler would relax it too, and the code would then be longer than its lines.
    expect(sizeOf(ours(ir))).toBe(4 * linesOf(ir).length);
    expect(run(ours(ir))).toBe("");
  });

  test("each instruction has llvm-mc's bytes", () => {
    const operations = "add sub xor or and mul sdiv udiv srem urem shl lshr ashr".split(" ");
    const arithmetic = operations.flatMap((name, i) =>
      ["%b", "21"].map((b, k) => `define i32 @f${i}_${k}(i32 %a, i32 %b) {\n%r = ${name} i32 %a, ${b}\nret i32 %r\n}`),
    );
    const modules = [...SIDES.map((file) => irOf(file, "-O2")), arithmetic.join("\n")];
    const encodings = (text: string) =>
      Array.from(text.matchAll(/encoding: \[(.*)\]/g), ([, bytes]) => bytes.split(","));
    const bitsOf = (byte: string) =>
      byte === "A"
        ? "AAAAAAAA"
        : byte[1] === "b"
          ? byte.slice(2)
          : Number.parseInt(byte, 16).toString(2).padStart(8, "0");
    for (const ir of modules) {
      const { assembly, listing } = compile(ir, target);
      const got = encodings(listing());
      const wanted = encodings(runPeer("llvm-mc-22", [...MC, "--show-encoding"], assembly));
      const isPlain = (_, index: number) => !wanted[index].join().includes("A");
      expect(got.filter(isPlain)).toEqual(wanted.filter(isPlain));
      // Where bits wait for an address, llvm-mc's listing hides the others too, so those come from its object.
      const bytes = runPeer("llvm-objdump-22", ["-s", "-j", ".text", ours(ir)])
        .match(/(?<=^ \w{4} ).{35}/gm)
        .join("")
        .match(/\w\w/g);
      const bits = got.flat().map(bitsOf);
      const masked = bytes.map((byte, at) =>
        bitsOf(`0x${byte}`).replace(/./g, (bit, i) => (bits[at][i] === "A" ? "A" : bit)),
      );
      expect(bits).toEqual(masked);
    }
  });
});
