// Branches are tidied and lengthened without changing where a wave goes.

import fc from "fast-check";
import { expect, test } from "vitest";
import { assemble } from "../../targets/amdgpu/assembler/assemble.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { codeOf, expectEdits, finishCode, finished, linesOf } from "./late.js";

const WORK = "s_mov_b32 s0, 1";
const VECTOR = "v_mov_b32 v0, 1";

test.each([
  ["a jump to the next block goes", `-s_branch a; a:; ${WORK}`],
  ["a branch round a jump is inverted", `a:; ${WORK}; -s_cbranch_scc0 b; -s_branch a; +s_cbranch_scc1 a; b:`],
  [
    "a jump to a jump goes straight",
    `a:; ${WORK}; -s_cbranch_vccz b; +s_cbranch_vccz a; -s_branch c; -b:; -s_branch a; c:`,
  ],
  ["a jump to the end is the end", `s_cbranch_scc0 a; ${WORK}; -s_branch b; +s_endpgm; a:; ${WORK}; b:`],
  ["a little vector work is not skipped", `-s_cbranch_execz a; ${VECTOR}; a:`],
  ["much is", `s_cbranch_execz a; ${`${VECTOR}; `.repeat(7)}a:`],
  ["and so is scalar work", `s_cbranch_execz a; ${WORK}; a:`],
  ["a lane read", "s_cbranch_execz a; v_readfirstlane_b32 s0, v0; a:"],
  ["a lane write", "s_cbranch_execz a; v_writelane_b32 v0, s0, 1; a:"],
  ["and a store", "s_cbranch_execz a; global_store_dword v[0:1], v2, off; a:"],
])("%s", (_, example) => expectEdits("gfx900", example));

/** The marks that a wave passes. Each mark sets the flags afresh, from the seed. */
function marksPassed(lines: string[], seed: number, most: number): string[] {
  const labels = new Map(lines.map((line, at) => [line, at]));
  const marks: string[] = [];
  let flags = seed;
  for (let at = 0, idle = 0; marks.length < most; at++) {
    if (idle++ > lines.length) return [...marks, "spins"];
    const [mnemonic, operand] = lines[at].split(" ");
    if (mnemonic === "s_endpgm") break;
    if (mnemonic === "s_movk_i32") {
      marks.push(lines[at]);
      [flags, idle] = [(Math.imul(flags, 1664525) + 1013904223) >>> 0, 0];
    }
    const [, flag, sense] = /^s_cbranch_(scc|vcc|exec)(.*)/.exec(mnemonic) ?? [];
    const isSet = (flags >> (20 + ["scc", "vcc", "exec"].indexOf(flag))) & 1;
    if (mnemonic === "s_branch" || (flag && isSet === Number(sense === "1" || sense === "nz")))
      at = labels.get(`${operand}:`);
  }
  return marks;
}

const BRANCHES = [
  "s_branch",
  ...["scc0", "scc1", "vccz", "vccnz", "execz", "execnz"].map((sense) => `s_cbranch_${sense}`),
];

test("any flow graph keeps its paths", () => {
  const branch = fc.tuple(fc.constantFrom(...BRANCHES), fc.nat(5)).map(([mnemonic, to]) => `${mnemonic} b${to}`);
  const line = fc.oneof(branch, branch, fc.constant("mark"), fc.constantFrom("mark", "mark", VECTOR, "s_endpgm"));
  const blocks = fc.array(fc.array(line, { maxLength: 3 }), { minLength: 6, maxLength: 6 });
  const property = fc.property(blocks, fc.nat(), (bodies, seed) => {
    const lines = [...bodies.flatMap((body, at) => [`b${at}:`, ...body]), "s_endpgm"].map((text, at) =>
      text === "mark" ? `s_movk_i32 s0, 0x${at.toString(16)}` : text,
    );
    expect(marksPassed(finished("gfx1100", lines), seed, 30)).toEqual(marksPassed(lines, seed, 30));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("branches across 600 KiB are all in reach, keep their paths, and split nothing that is bound together", () => {
  const isa = isaOf("gfx1100");
  const count = 50;
  const skeleton = Array.from({ length: count }, (_, at) => [
    `b${at}:`,
    `s_movk_i32 s0, 0x${at.toString(16)}`,
    `s_cbranch_scc1 b${(17 * at + 30) % count}`,
    `s_cbranch_vccz b${(7 * at + 3) % count}`,
  ]);
  const loads = Array.from({ length: 20 }, (_, to) => `global_load_b32 v${to}, v[20:21], off`);
  const filler = new Array(70).fill(["s_getpc_b64 s[2:3]", "s_add_u32 s2, s2, b0@rel32@lo+4", ...loads]).flat();
  const code = codeOf(isa, [...skeleton.flatMap(([label, ...rest]) => [label, ...filler, ...rest]), "s_endpgm"]);
  finishCode(code);

  const lines = linesOf(code);
  const text = lines.join("\n");
  expect(text).toMatch(/_hop\d+:/);
  expect(assemble(isa, text, "a.s").sections.get(".text").size).toBeGreaterThan(600 * 1024);
  expect(text.match(/s_getpc.*\ns_add_u32/g)).toHaveLength(70 * count);
  expect(text.match(/s_clause 0x13(\nglobal_load.*){20}/g)).toHaveLength(70 * count);
  const flow = lines.filter((line) => /^s_(c?branch|movk|endpgm)|:$/.test(line));
  for (let seed = 0; seed < 10; seed++) {
    expect(marksPassed(flow, seed, 300)).toEqual(marksPassed([...skeleton.flat(), "s_endpgm"], seed, 300));
  }
});
