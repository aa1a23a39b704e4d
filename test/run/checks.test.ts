// Races and their like, on each CPU device. The right twin of each wrong kernel must be silent.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator, interpreter, ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";

const DEVICES = {
  ir: (text, options) => [interpreter(options), text],
  sm_90: (text, options) => [ptxSimulator(options), compile(text, nvptx({ cpu: "sm_90" })).assembly],
  gfx1100: (text, options) => [amdgpuSimulator(options), compile(text, amdgpu({ cpu: "gfx1100" })).object()],
};

const kernel = (body: string) => `@s = addrspace(3) global [128 x i32] undef
define ptx_kernel void @k(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %u = xor i32 %t, 64
  %mine = getelementptr i32, ptr addrspace(3) @s, i32 %t
  %other = getelementptr i32, ptr addrspace(3) @s, i32 %u
  %slot = getelementptr [128 x i32], ptr %out, i32 %b, i32 %t
  %flag = getelementptr i32, ptr %out, i32 1000
  %isFirst = icmp eq i32 %t, 0
  ${body}
  br label %done
done:
  ret void
}`;

const BARRIER = "call void @llvm.nvvm.barrier0()";
const WRITE = "store i32 %t, ptr addrspace(3) %mine";
const READ = "%v = load i32, ptr addrspace(3) %other\nstore i32 %v, ptr %slot";

/** The last block to finish reads what the first wrote. */
const lastBlock = (fence: string) => `br i1 %isFirst, label %one, label %done
  one:
  store i32 7, ptr %slot
  ${fence}
  %n = atomicrmw add ptr %flag, i32 1 monotonic
  %isLast = icmp eq i32 %n, 3
  br i1 %isLast, label %last, label %done
  last:
  %v = load i32, ptr %out
  %sum = getelementptr i32, ptr %flag, i32 1
  store i32 %v, ptr %sum`;

const locked = (release: string) => `br i1 %isFirst, label %spin, label %done
  spin:
  %pair = cmpxchg ptr %flag, i32 0, i32 1 acquire monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %inside, label %spin
  inside:
  %v = load i32, ptr %out
  %w = add i32 %v, 1
  store i32 %w, ptr %out
  %old = atomicrmw xchg ptr %flag, i32 0 ${release}`;

const histogram = (barrier: string) => `store i32 0, ptr addrspace(3) %mine
  ${BARRIER}
  %n = atomicrmw add ptr addrspace(3) %other, i32 1 monotonic
  ${barrier}
  %v = load i32, ptr addrspace(3) %mine
  store i32 %v, ptr %slot`;

const counter = (barrier: string, place: string) => {
  const [pointer, clears] = place === "@s" ? ["ptr addrspace(3) @s", "%t"] : [`ptr ${place}`, "%id"];
  return `%id = or i32 %t, %b
  %clears = icmp eq i32 ${clears}, 0
  br i1 %clears, label %clear, label %count
  clear:
  store i32 0, ${pointer}
  br label %count
  count:
  ${barrier}
  %n = atomicrmw add ${pointer}, i32 1 monotonic`;
};

const shuffle = (name, mask) => `%${name} = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 ${mask}, i32 %t, i32 1, i32 31)
  store i32 %${name}, ptr %slot`;
const split = (bit, first, second) => `%bit = and i32 %t, ${bit}
  %c = icmp eq i32 %bit, 0
  br i1 %c, label %first, label %second
  first:
  ${first}
  br label %done
  second:
  ${second}`;

const element = (written) => `%array = alloca [64 x i32]
  %index = and i32 %t, 63
  %here = getelementptr i32, ptr %array, i32 %index
  %far = load volatile i32, ptr %slot
  %next = add i32 %far, ${written ? 0 : 1}
  %j = xor i32 %index, %next
  %there = getelementptr i32, ptr %array, i32 %j
  store i32 1, ptr %here
  %v = load i32, ptr %there
  store i32 %v, ptr %slot`;

const divide = (plus) =>
  `%z = load i32, ptr %slot\n%d = add i32 %z, ${plus}\n%q = udiv i32 %t, %d\nstore i32 %q, ptr %slot`;

const divideInLoop = (guard) => `%d = load i32, ptr %slot
  %n = add i32 %d, 40
  br label %loop
  loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %may = ${guard}
  br i1 %may, label %body, label %latch
  body:
  %q = udiv i32 %i, %d
  store volatile i32 %q, ptr %slot
  br label %latch
  latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
  unreached:`;

const CASES: Record<string, [kind: string, wrong: string, right: string]> = {
  "a missing barrier": ["data race", `${WRITE}\n${READ}`, `${WRITE}\n${BARRIER}\n${READ}`],
  "a write after a read": [
    "data race",
    `${WRITE}\n${BARRIER}\n${READ}\nstore i32 -1, ptr addrspace(3) %mine`,
    `${WRITE}\n${BARRIER}\n${READ}\n${BARRIER}\nstore i32 -1, ptr addrspace(3) %mine`,
  ],
  "blocks that write one place": ["data race", "store i32 %b, ptr %flag", "store i32 5, ptr %flag"],
  "neighbouring bytes": [
    "data race",
    "%i = and i32 %t, 63\n%p = getelementptr [512 x i8], ptr %out, i32 %b, i32 %i\n%v = trunc i32 %t to i8\nstore i8 %v, ptr %p",
    "%p = getelementptr [512 x i8], ptr %out, i32 %b, i32 %t\n%v = trunc i32 %t to i8\nstore i8 %v, ptr %p",
  ],
  "a counter with no fence": ["data race", lastBlock(""), lastBlock("fence seq_cst")],
  "a lock that doesn't release": ["data race", locked("monotonic"), locked("release")],
  "a plain read of what atomics add to": ["data race", histogram(""), histogram(BARRIER)],
  "a counter that is cleared with no barrier": ["data race", counter("", "@s"), counter(BARRIER, "@s")],
  "a counter that one block clears for all": ["data race", counter(BARRIER, "%flag"), counter(BARRIER, "@s")],
  "a guess that no atomic follows": [
    "data race",
    "%v = load i32, ptr %flag\nstore i32 %v, ptr %slot\nbr i1 %isFirst, label %done, label %on\non:\n%p = getelementptr i32, ptr %flag, i32 %u\nstore i32 %b, ptr %p",
    "%v = load i32, ptr %flag\n%w = add i32 %v, 1\n%pair = cmpxchg ptr %flag, i32 %v, i32 %w monotonic monotonic",
  ],
  "shared memory that nothing wrote": [
    "uninitialised read",
    `${BARRIER}\nstore volatile i32 0, ptr addrspace(3) @s\n${BARRIER}\n${READ}`,
    `${WRITE}\n${BARRIER}\n${READ}`,
  ],
  "private memory that nothing wrote": ["uninitialised read", element(false), element(true)],
  "a divisor of zero": ["division by zero", divide(0), divide(3)],
  "a divisor of zero in a loop": [
    "division by zero",
    divideInLoop("icmp ult i32 %d, 5"),
    divideInLoop("icmp ne i32 %d, 0"),
  ],
  "a shuffle from a lane that has exited": [
    "absent lane",
    split(1, shuffle("x", -1), ""),
    split(16, shuffle("x", 0xffff), ""),
  ],
  "a shuffle in both arms": [
    "absent lane",
    split(1, shuffle("x", -1), `store volatile i32 1, ptr %slot\n${shuffle("y", -1)}\nstore volatile i32 2, ptr %slot`),
    split(16, shuffle("x", 0xffff), shuffle("y", -65536)),
  ],
};

describe.each(Object.keys(DEVICES))("%s", (name) => {
  async function warningsOf(body, options = {}) {
    const warnings = [];
    const [device, code] = DEVICES[name](kernel(body), { warn: (each) => warnings.push(each), ...options });
    await runKernel(device, code, [new Int32Array(2048)], { grid: 4, block: 128 });
    return warnings;
  }

  test.each(Object.keys(CASES))("%s", async (title) => {
    const [kind, wrong, right] = CASES[title];
    // Machine code for AMDGPU doesn't show where its fences were, nor which turns of a loop need a reciprocal that is found before it.
    const isSeen = name !== "gfx1100" || !/fence|release|loop/.test(title);
    if (isSeen)
      expect(new Set((await warningsOf(wrong)).map(({ message }) => message.split(":")[0]))).toEqual(new Set([kind]));
    for (const seed of [undefined, 1, 2]) expect(await warningsOf(right, { seed })).toEqual([]);
  });

  test("a race is told once, with both threads; strict makes it a fault, and no checks nothing", async () => {
    const [, racy] = CASES["a missing barrier"];
    const [warning, ...others] = await warningsOf(racy);
    expect(others).toEqual([]);
    expect(warning.message).toMatch(/^data race: thread \(64,0,0\) of block \(0,0,0\).* writes byte 256 of /);
    expect(warning.notes[0].message).toMatch(/^thread \(0,0,0\) of block \(0,0,0\).* read it/);
    await expect(warningsOf(racy, { strict: true })).rejects.toThrow(/error: data race/);
    expect(await warningsOf(racy, { checks: false })).toEqual([]);
  });

  test("an unrolled race crowds out no other warning", async () => {
    const turn = (i) => `%v${i} = load i32, ptr addrspace(3) %other
      %w${i} = add i32 %v${i}, %t
      store i32 %w${i}, ptr addrspace(3) %mine
      store volatile i32 %w${i}, ptr %slot
      ${BARRIER}`;
    const turns = Array.from({ length: 120 }, (_, i) => turn(i)).join("\n");
    const last = "%d = xor i32 %t, 5\n%q = udiv i32 %w119, %d\nstore i32 %q, ptr %slot";
    const messages = (await warningsOf(`${WRITE}\n${BARRIER}\n${turns}\n${last}`)).map(({ message }) => message);
    expect(messages).toHaveLength(102);
    expect(messages).toContain("data race: there are more than these 100");
    expect(messages).toContainEqual(expect.stringMatching(/^division by zero/));
  });

  test.runIf(name !== "gfx1100")("a load that an optimiser took from under its condition is no race", async () => {
    const body = (use) => `br i1 %isFirst, label %write, label %read
      write:
      store i32 3, ptr addrspace(3) @s
      br label %read
      read:
      %v = load i32, ptr addrspace(3) @s
      %w = add i32 %v, 1
      %r = ${use}
      store i32 %r, ptr %slot`;
    expect(await warningsOf(body("select i1 %isFirst, i32 %w, i32 0"))).toEqual([]);
    expect(await warningsOf(body("select i1 %isFirst, i32 %w, i32 0\nstore i32 %w, ptr %slot"))).toHaveLength(1);
  });

  test.runIf(name !== "gfx1100")("setting a bit field may read what nothing wrote", async () => {
    const body = (place) => `%v = load i32, ptr addrspace(3) %mine
      %kept = and i32 %v, -256
      %w = or i32 %kept, %t
      store i32 %w, ${place}`;
    expect(await warningsOf(body("ptr addrspace(3) %mine"))).toEqual([]);
    expect(await warningsOf(body("ptr %slot"))).toHaveLength(1);
  });

  test("a seed changes the order of the threads, and repeats it", async () => {
    const body = "%n = atomicrmw add ptr %flag, i32 1 monotonic\nstore i32 %n, ptr %slot";
    const order = async (seed) => {
      const [device, code] = DEVICES[name](kernel(body), { seed });
      return [...(await runKernel(device, code, [new Int32Array(2048)], { grid: 4, block: 128 }))[0].slice(0, 512)];
    };
    const [plain, one, again, two] = await Promise.all([undefined, 1, 1, 2].map(order));
    expect(again).toEqual(one);
    expect(new Set([plain, one, two].map(String)).size).toBe(3);
    expect(one.toSorted((a, b) => a - b)).toEqual(plain);
  });
});

test("progress counts the blocks that have ended", async () => {
  const seen = new Set();
  const device = interpreter({ onProgress: (ended, blocks) => seen.add(`${ended}/${blocks}`) });
  await runKernel(device, kernel(BARRIER), [new Int32Array(1)], { grid: 2 });
  expect([...seen]).toEqual(["0/2", "1/2", "2/2"]);
});
