// A pointer that steps round a loop reaches what its index did.

import { expect, test } from "vitest";
import { interpreter } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { Random } from "../fuzz/random.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { runOnAmdgpu } from "./run.js";

const TURNS = 6;
const THREADS = 2;
const POINTS = Array.from({ length: TURNS * THREADS }, (_, n) => ({ turn: n % TURNS, thread: Math.floor(n / TURNS) }));
const OPERATIONS = { add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b, shl: (a, b) => a * 2 ** b };
const [signed, unsigned] = [(x) => (x << 24) >> 24, (x) => x & 255];

/** An index of eight bits, so that it often wraps. An operation that never does may say so. */
function program(random: Random): [text: string, given: number] {
  const given = random.below(24) - 8;
  const number = (value) => ({ text: value, values: POINTS.map(() => value) });
  const invariants = [
    { text: "%t", values: POINTS.map(({ thread }) => thread) },
    { text: "%given", values: POINTS.map(() => given) },
    number(random.pick([1, 2, 3, 5, -1, 100, -120])),
  ];
  const lines = [];
  const operation = (op, a, b, text = `%v${lines.length}`) => {
    const exact = (view) => a.values.map((x, n) => OPERATIONS[op](view(x), view(b.values[n])));
    const flag = (word, view) => (exact(view).every((x) => view(x) === x) && !random.oneIn(6) ? word : "");
    lines.push(`${text} = ${op} ${flag("nuw", unsigned)} ${flag("nsw", signed)} i8 ${a.text}, ${b.text}`);
    return { text, values: exact(signed).map(signed) };
  };
  const [start, step] = [random.pick(invariants), random.pick(invariants)];
  let index = { text: "%i", values: POINTS.map(({ turn }, n) => signed(start.values[n] + turn * step.values[n])) };
  const counter = index;
  operation("add", counter, step, "%next");
  for (let left = 1 + random.below(3); left > 0; left--) {
    const op = random.word("add add sub mul shl");
    const other = op === "shl" ? number(random.below(3)) : random.pick([...invariants, counter]);
    index = op === "shl" || random.oneIn(2) ? operation(op, index, other) : operation(op, other, index);
  }
  const extension = random.word(index.values.every((x) => x >= 0) ? "sext zext zext_nneg" : "sext zext");
  // Six tables are too many to have a pointer each.
  const tables = Array.from({ length: random.pick([1, 1, 6]) }, (_, n) => n);
  const each = (line) => tables.map(line).join("\n");
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %table, i32 %word) {
  entry:
    %id = call i32 @llvm.amdgcn.workitem.id.x()
    %t = trunc i32 %id to i8
    %given = trunc i32 %word to i8
    %middle = getelementptr i32, ptr addrspace(1) %table, i32 128
    ${each((n) => `%skip${n} = shl i32 %id, ${n}\n%table${n} = getelementptr i32, ptr addrspace(1) %middle, i32 %skip${n}`)}
    br label %loop
  loop:
    %i = phi i8 [ ${start.text}, %entry ], [ %next, %loop ]
    %turn = phi i32 [ 0, %entry ], [ %turned, %loop ]
    %hash = phi i32 [ 0, %entry ], [ %mixed, %loop ]
    ${lines.join("\n")}
    %wide = ${extension.replace("_", " ")} i8 ${index.text} to i64
    %sum0 = mul i32 %hash, 389
    ${each(
      (n) => `%p${n} = getelementptr i32, ptr addrspace(1) %table${n}, i64 %wide
      %x${n} = load i32, ptr addrspace(1) %p${n}
      %sum${n + 1} = add i32 %sum${n}, %x${n}`,
    )}
    %mixed = add i32 %sum${tables.length}, 1
    %turned = add i32 %turn, 1
    %more = icmp ult i32 %turned, ${TURNS}
    br i1 %more, label %loop, label %end, !llvm.loop !0
  end:
    %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
    store i32 %mixed, ptr addrspace(1) %own
    ret void
  }
  !0 = distinct !{!0, !1}
  !1 = !{!"llvm.loop.unroll.disable"}`;
  return [text, given];
}

test("on random indices, which may wrap", async () => {
  const target = amdgpu({ cpu: "gfx1100" });
  let stepping = 0;
  const printAfter = { "reduce-strength": (code) => (stepping += Number(/phi (ptr|i64)/.test(code))) };
  for (let seed = 0; seed < 150; seed++) {
    const [text, given] = program(new Random(seed));
    const args = [new Int32Array(THREADS), Int32Array.from({ length: 448 }, (_, n) => n), given];
    const [want] = await runKernel(interpreter(), text, args, { block: THREADS });
    expect((await runOnAmdgpu("gfx1100", text, args, { block: THREADS }))[0], text).toEqual(want);
    compile(text, target, { printAfter });
  }
  expect(stepping).toBeGreaterThan(20);
});

test("a step of -2^31 bytes keeps its sign", () => {
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p, i64 %by, i64 %end) {
  entry:
    br label %loop
  loop:
    %i = phi i64 [ 0, %entry ], [ %next, %loop ]
    %offset = mul i64 %i, -2147483648
    %at = getelementptr i8, ptr addrspace(1) %p, i64 %offset
    store i8 1, ptr addrspace(1) %at
    %next = add i64 %i, %by
    %more = icmp ne i64 %next, %end
    br i1 %more, label %loop, label %exit
  exit:
    ret void
  }`;
  let stepped = "";
  compile(text, amdgpu({ cpu: "gfx1100" }), { printAfter: { "reduce-strength": (code) => (stepped = code) } });
  expect(stepped).toContain("mul i64 %by, -2147483648");
});
