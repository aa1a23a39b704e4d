import { expect, test } from "vitest";
import { interpreter } from "../../run/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { Random } from "../fuzz/random.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { after, count, moduleOf } from "./listing.js";
import { simplified } from "./simplified.js";

const HEAD = "i32 @f(ptr %p, i32 %n, i1 %other)";
const LOAD = "load volatile i32, ptr %p";

/** Two arms meet, and `rest` ends in `%again`, on which the join branches. */
const rejoined = (rest: string) => `%c = icmp sgt i32 %n, 0 | br i1 %c, label %a, label %j
  a: | %x = ${LOAD} | br label %j
  j: | %v = phi i32 [ %x, %a ], [ 0, %entry ] | ${rest} | br i1 %again, label %y, label %z
  y: | store volatile i32 %v, ptr %p | br label %z
  z: | ret i32 %v`;

test.each([
  ["%again = phi i1 [ true, %a ], [ false, %entry ]", 1],
  ["%again = phi i1 [ %c, %a ], [ %c, %entry ]", 1],
  ["%again = icmp sle i32 %n, 0", 1],
  ["%tag = phi i8 [ 2, %a ], [ 7, %entry ] | %again = icmp eq i8 %tag, 2", 1],
  ["%again = icmp sle i32 %n, 1", 2],
  ["%again = phi i1 [ %other, %a ], [ false, %entry ]", 2],
  ["%again = phi i1 [ true, %a ], [ false, %entry ] | call void @llvm.nvvm.barrier0()", 2],
])("a join with '%s' leaves %i branches", (rest, branches) => {
  expect(count(after(HEAD, rejoined(rest)), "br i1")).toBe(branches);
});

test("an iterator's loop is seen to count, and so is unrolled", () => {
  const body = `br label %h
    h: | %left = phi i32 [ 3, %entry ], [ %fewer, %b ] | %more = icmp sgt i32 %left, 0 | br i1 %more, label %next, label %got
    next: | %less = add i32 %left, -1 | %x = load i32, ptr %p | br label %got
    got: | %fewer = phi i32 [ %less, %next ], [ %left, %h ] | %item = phi i32 [ %x, %next ], [ 0, %h ]
    br i1 %more, label %b, label %z
    b: | %q = getelementptr i32, ptr %p, i32 %item | store i32 %item, ptr %q | br label %h | z: | ret i32 %fewer`;
  const got = after(HEAD, body);
  expect([count(got, "br "), count(got, "store"), got.endsWith("ret i32 0")]).toEqual([0, 3, true]);
});

/** Each of eight threads goes round until `ask` gives it `%mine`, and then does the `work` in that turn. */
async function inTurns(ask: string, work: string, exit = "br i1 %done, label %z, label %h") {
  const body = `%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() | %own = getelementptr i32, ptr %out, i32 %t | br label %h
    h: | ${ask} | br i1 %mine, label %a, label %j
    a: | ${work} | br label %j
    j: | %done = phi i1 [ true, %a ], [ false, %h ] | ${exit}
    z: | ret void`;
  const text = moduleOf("ptx_kernel void @k(ptr %out, ptr %lock)", body);
  const [out] = await runOnAmdgpu("gfx1100", text, [new Int32Array(8), new Int32Array(1)], { block: 8 });
  return [...out];
}

const BY_KEY = `%key = and i32 %t, 3 | %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %key)
  %mine = icmp eq i32 %first, %key`;
const VOTE = "%peers = call i32 @llvm.amdgcn.ballot.i32(i1 true) | store i32 %peers, ptr %own";
const PEERS = [0x11, 0x22, 0x44, 0x88, 0x11, 0x22, 0x44, 0x88];
const COUNT = "%n = load i32, ptr %out | %more = add i32 %n, 1 | store i32 %more, ptr %out";

test.each([
  "br i1 %done, label %z, label %h",
  "br i1 %done, label %y, label %l | y: | br i1 %done, label %z, label %l | l: | br label %h",
  `%odd = or i32 %t, 1 | br i1 %done, label %y, label %l | y: | %x = sdiv i32 7, %odd | br label %m
    l: | %w = load i32, ptr %own | br label %m
    m: | %leaves = phi i1 [ true, %y ], [ false, %l ] | %v = phi i32 [ %x, %y ], [ %w, %l ]
    br i1 %leaves, label %e, label %h | e: | store i32 %v, ptr %lock | br label %z`,
])("a vote before exit %# counts the lanes of one turn", async (exit) => {
  expect(await inTurns(BY_KEY, VOTE, exit)).toEqual(PEERS);
});

test("a vote between the join and a branch that it would settle counts the lanes of one turn", async () => {
  const exit = `%status = phi i32 [ 0, %a ], [ 5, %h ] | %kept = phi i32 [ %seen, %a ], [ %t, %h ]
    br i1 %done, label %y, label %h
    y: | ${VOTE} | store i32 %kept, ptr %lock | %ok = icmp eq i32 %status, 0 | br i1 %ok, label %z, label %h`;
  expect(await inTurns(BY_KEY, "%seen = load i32, ptr %lock", exit)).toEqual(PEERS);
});

test.each(["store atomic i32 0, ptr %lock release, align 4", "store i32 0, ptr %lock"])(
  "a lock that '%s' releases in the turn that takes it lets a whole wave through",
  async (release) => {
    const ask = "%old = atomicrmw xchg ptr %lock, i32 1 acquire | %mine = icmp eq i32 %old, 0";
    expect((await inTurns(ask, `${COUNT} | ${release}`))[0]).toBe(8);
  },
);

test("lanes that take a turn each count one after another", async () => {
  const ask = "%first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %t) | %mine = icmp eq i32 %first, %t";
  expect((await inTurns(ask, COUNT))[0]).toBe(8);
});

test.each(["load volatile", "load"])("a %s sees what its own turn stored", async (load) => {
  const ask = `${BY_KEY} | store i32 %first, ptr %lock | fence syncscope("wavefront") acq_rel`;
  const exit = `%kept = phi i32 [ %seen, %a ], [ 0, %h ] | br i1 %done, label %y, label %h
    y: | store i32 %kept, ptr %own | br label %z`;
  expect(await inTurns(ask, `%seen = ${load} i32, ptr %lock`, exit)).toEqual([0, 1, 2, 3, 0, 1, 2, 3]);
});

/** Blocks that branch on a few conditions, which are sometimes set anew. Each thread sums up its way through them. */
function program(random: Random): string {
  const blocks = 4 + random.below(8);
  const lines = [];
  for (let b = 0; b < blocks; b++) {
    const flag = `%flag${Number(random.oneIn(4))}`;
    lines.push(`b${b}:`, `%s${b} = load i32, ptr %sum`);
    // Mostly, even blocks fork and join, and odd ones are their arms.
    const isArm = b % 2 === 1;
    if (random.oneIn(2)) lines.push(`%m${b} = mul i32 %s${b}, ${2 * b + 3}`, `store i32 %m${b}, ptr %sum`);
    if (random.oneIn(isArm ? 2 : 8)) lines.push(`store i32 %s${b}, ptr %own`);
    if (random.oneIn(isArm ? 2 : 8)) lines.push(`store i1 ${random.word("true false %odd")}, ptr ${flag}`);
    const tests = [
      `load i1, ptr ${flag}`,
      `icmp ${random.word("ult uge")} i32 %t, 3`,
      `icmp ${random.word("slt sge")} i32 %s${b}, 40`,
    ];
    const later = (usual) => `label %b${Math.min(blocks, b + (random.oneIn(6) ? 1 + random.below(4) : usual))}`;
    const jump = isArm && !random.oneIn(6) ? later(1) : `i1 %c${b}, ${later(1)}, ${later(2)}`;
    lines.push(`%c${b} = ${random.pick(tests)}`, `br ${jump}`);
  }
  return `define ptx_kernel void @k(ptr %out) {
    %sum = alloca i32\n%turns = alloca i32\n%flag0 = alloca i1\n%flag1 = alloca i1
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %own = getelementptr [2 x i32], ptr %out, i32 %t
    %odd = trunc i32 %t to i1
    %first = add i32 %t, 1
    store i32 %first, ptr %sum\nstore i32 0, ptr %turns\nstore i1 %odd, ptr %flag0\nstore i1 false, ptr %flag1
    br label %b0
    ${lines.join("\n")}
  b${blocks}:
    %done = load i32, ptr %turns\n%turned = add i32 %done, 1\nstore i32 %turned, ptr %turns
    %more = icmp ult i32 %done, %t
    br i1 %more, label %b${random.below(3)}, label %end
  end:
    %total = load i32, ptr %sum\n%last = getelementptr i32, ptr %own, i32 1\nstore i32 %total, ptr %last
    ret void
  }`;
}

test("random flow keeps its meaning", async () => {
  let threaded = 0;
  for (let seed = 0; seed < 200; seed++) {
    const text = program(new Random(seed));
    const isSettled = ({ terminator, succs }) => succs.length === 2 && terminator.args[0].id < 0;
    const module = simplified(text, {
      after(pass, fn) {
        if (pass === "thread-jumps" && fn.blocks.some(isSettled)) threaded++;
      },
    });
    const run = (code) => runKernel(interpreter(), code, [new Int32Array(12)], { block: 6 });
    expect(await run(module), text).toEqual(await run(text));
  }
  expect(threaded).toBeGreaterThan(15);
});
