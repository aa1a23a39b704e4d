// The waits, cache instructions and cache bits round each kind of access, against what llc puts there.

import { expect, test } from "vitest";
import { makeAccess, ORDERING_NAMES, Ordering, Scope } from "../../ir/core/access.js";
import { Flag } from "../../ir/core/flags.js";
import { Op } from "../../ir/core/ops.js";
import { Space } from "../../ir/core/types.js";
import { unpackCounts } from "../../targets/amdgpu/isa/counters.js";
import type { Instruction } from "../../targets/amdgpu/isa/instruction.js";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { memorySequence } from "../../targets/amdgpu/late/memory-model.js";
import { needs, runPeer } from "../peers.js";
import { CPUS } from "./late.js";

const { Monotonic, Acquire, Release, AcqRel, SeqCst } = Ordering;
const SCOPES = { "": Scope.System, agent: Scope.Device, workgroup: Scope.Block, singlethread: Scope.Thread };
const SPACES = { 0: Space.Generic, 1: Space.Global, 3: Space.Shared };
const UPDATES = [Monotonic, Acquire, Release, AcqRel, SeqCst];

const KINDS = [
  [Op.Load, true, [Monotonic, Acquire, SeqCst], "%r = load atomic i32, POINTER ORDER, align 4"],
  [Op.Store, false, [Monotonic, Release, SeqCst], "store atomic i32 %v, POINTER ORDER, align 4"],
  [Op.AtomicRMW, true, UPDATES, "%r = atomicrmw xchg POINTER, i32 %v ORDER"],
  [Op.AtomicRMW, false, UPDATES, "atomicrmw add POINTER, i32 %v ORDER"],
  [Op.CmpXchg, true, UPDATES, "%c = cmpxchg POINTER, i32 0, i32 %v ORDER acquire\n%r = extractvalue {i32, i1} %c, 0"],
  [Op.Fence, false, UPDATES.slice(1), "fence ORDER"],
  [Op.Load, true, [Ordering.None], "%r = load volatile i32, POINTER"],
  [Op.Store, false, [Ordering.None], "store volatile i32 %v, POINTER"],
] as const;

const ACCESSES = KINDS.flatMap(([op, returns, orderings, template]) =>
  orderings.flatMap((ordering: Ordering) =>
    Object.entries(ordering === Ordering.None ? { "": Scope.System } : SCOPES).flatMap(([name, scope]) =>
      Object.entries(op === Op.Fence ? { 0: Space.Generic } : SPACES).map(([number, space]) => {
        const pointer = `ptr addrspace(${number}) %p`;
        const flags = ordering === Ordering.None ? Flag.Volatile : 0;
        const text = template
          .replace("POINTER", pointer)
          .replace("ORDER", `syncscope("${name}") ${ORDERING_NAMES[ordering]}`);
        return {
          pointer,
          text,
          returns,
          operation: { op, flags, imm: Acquire, access: makeAccess(4, ordering, scope, space) },
        };
      }),
    ),
  ),
);

/** As LLVM's machine IR adds them up. */
const CACHE_BITS = { glc: 1, slc: 2, dlc: 4, scc: 16, scope: 8 };
const bitsOf = (operands: Instruction["operands"]) =>
  Object.entries(CACHE_BITS).reduce((sum, [name, bit]) => sum + Number(operands[name] ?? 0) * bit, 0);

/** A word for each counter that is drained, or one for a cache instruction. */
function wordsOf(isa: Isa, name: string, immediate: number): string[] {
  if (name === "S_WAITCNT_VSCNT") return ["vscnt"];
  if (name.startsWith("S_WAIT_")) return [name];
  if (name !== "S_WAITCNT") return [`${name} ${immediate}`];
  return ["vmcnt", "lgkmcnt"].filter((counter) => unpackCounts(isa, "waitcnt", immediate)[counter] === 0);
}

function ourWords(isa: Isa, { operation, returns }): string[] {
  const { before, bits, after } = memorySequence(isa, operation, returns);
  const words = (list: readonly Instruction[]) =>
    list.flatMap(({ opcode, operands }) => wordsOf(isa, opcode.name, Number(operands.simm16 ?? bitsOf(operands))));
  return [...words(before), ...(operation.op === Op.Fence ? [] : [`access ${bitsOf(bits)}`]), ...words(after)];
}

function llcWords(isa: Isa, body: string): string[] {
  return [
    ...body.matchAll(
      /\b(S_WAITCNT(?:_VSCNT)?|S_WAIT_(?:LOAD|STORE|DS|KM)CNT|(?:BUFFER|GLOBAL|FLAT|DS)_\w+)(?:_soft)?\b(.*)/g,
    ),
  ].flatMap(([, name, rest]) => {
    const last = Number(/(\d+)(, implicit|$)/.exec(` ${rest}`.replace(/\$\w+/g, ""))?.[1] ?? 0);
    // gfx90a's write-back has no scope, though llc's machine IR gives it one.
    if (/^(S_|BUFFER_|GLOBAL_(INV|WB))/.test(name))
      return wordsOf(isa, name, name === "BUFFER_WBL2" && isa.family.processor === "gfx90a" ? 0 : last);
    // On an update, glc only asks for the result.
    return [`access ${name.includes("_RTN") ? last & ~1 : last}`];
  });
}

test.for(CPUS)("%s orders memory as llc does", (cpu, context) => {
  needs(context, "llc-22");
  const isa = isaOf(cpu);
  const module = ACCESSES.map(({ pointer, text, returns }, at) => {
    return `define i32 @f${at}(${pointer}, i32 %v) {\n${text}\nret i32 ${returns ? "%r" : "%v"}\n}`;
  });
  const flags = ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${cpu}`, "-stop-after=si-memory-legalizer"];
  const bodies = runPeer("llc-22", flags, module.join("\n"))
    .split(/^body:/m)
    .slice(1);
  expect(ACCESSES.map((access) => `${access.text}: ${ourWords(isa, access)}`)).toEqual(
    ACCESSES.map(({ text }, at) => `${text}: ${llcWords(isa, bodies[at])}`),
  );
});

test.each([
  ["gfx803", "vmcnt,lgkmcnt,barrier"],
  ["gfx900", "vmcnt,lgkmcnt,barrier"],
  ["gfx90a", "lgkmcnt,barrier"],
  ["gfx942", "lgkmcnt,barrier"],
  ["gfx1030", "vmcnt,lgkmcnt,vscnt,barrier,BUFFER_GL0_INV 0"],
  ["gfx1100", "vmcnt,lgkmcnt,vscnt,barrier,BUFFER_GL0_INV 0"],
])("a barrier on %s is %s", (cpu, words) => {
  const operation = { op: Op.Barrier, access: 0, flags: 0, imm: 0 };
  expect(`${ourWords(isaOf(cpu), { operation, returns: false })}`).toBe(words.replace("barrier", "access 0"));
});
