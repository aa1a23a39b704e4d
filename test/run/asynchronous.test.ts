// The PTX simulator's asynchronous copies and mbarriers.

import { expect, test } from "vitest";
import { kernel, simulate } from "./kernel.js";

const DECLARATIONS = `.shared .align 16 .b32 tile[8]; .shared .align 8 .b64 full, empty;
.global .align 16 .b32 source[8] = {1, 2, 3, 4, 5, 6, 7, 8};`;

const run = (body: string, options = {}) => simulate(kernel(body, DECLARATIONS), options);
const show = (offset = 0) => `ld.shared.v4.b32 {r0, r1, r2, r3}, [tile+${offset}]; st.v4.b32 [out], {r0, r1, r2, r3};`;
const copy = (offset = 0, more = "") => `cp.async.cg.shared.global [tile+${offset}], [source+${offset}], 16${more};`;
const COMMIT = "cp.async.commit_group;";
const init = (count: number) => `mbarrier.init.shared.b64 [full], ${count};`;
const wait = (name: string, parity: string | number) =>
  `{ L: mbarrier.try_wait.parity.shared.b64 p, [${name}], ${parity}; @!p bra L; }`;
const expecting = (bytes: number) => `mbarrier.arrive.expect_tx.shared.b64 _, [full], ${bytes};`;
const bulkLoad = (size = 32, offset = 0) =>
  `cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile+${offset}], [source], ${size}, [full];`;
const BULK_STORE = `st.shared.v4.b32 [tile], {4, 3, 2, 1}; fence.proxy.async.shared::cta;
  cp.async.bulk.global.shared::cta.bulk_group [out], [tile], 16; cp.async.bulk.commit_group;`;

test.for([
  ["wait_all covers what is not committed", `${copy()} cp.async.wait_all; ${show()}`, [1, 2, 3, 4]],
  [
    "the older group is done",
    `${copy(16)} ${COMMIT} ${copy()} ${COMMIT} cp.async.wait_group 1; ${show(16)}`,
    [5, 6, 7, 8],
  ],
  ["an empty group counts", `${copy()} ${COMMIT} ${COMMIT} cp.async.wait_group 1; ${show()}`, [1, 2, 3, 4]],
  ["a short source is padded with zeros", `${copy(0, ", 5")} cp.async.wait_all; ${show()}`, [1, 2, 0, 0]],
  [
    "an ignored source is not read",
    `setp.eq.u32 p, t, 0; cp.async.ca.shared.global [tile], [0], 16, p; cp.async.wait_all; ${show()}`,
    [0, 0, 0, 0],
  ],
  [
    "a cache policy is no size",
    `createpolicy.fractional.L2::evict_last.b64 d0, 1.0;
    cp.async.cg.shared.global.L2::cache_hint [tile], [source], 16, d0; cp.async.wait_all; ${show()}`,
    [1, 2, 3, 4],
  ],
  [
    "the bytes beside a copy are free",
    "cp.async.ca.shared.global [tile], [source], 4; st.shared.b32 [tile+4], 9; ld.shared.b32 r0, [tile+4]; st.b32 [out], r0;",
    [9, 0, 0, 0],
  ],
  [
    "an mbarrier tracks earlier copies",
    `${init(1)} ${copy()} cp.async.mbarrier.arrive.noinc.shared.b64 [full]; ${wait("full", 0)} ${show()}`,
    [1, 2, 3, 4],
  ],
  ["a bulk load", `${init(1)} ${expecting(32)} ${bulkLoad()} ${wait("full", 0)} ${show(16)}`, [5, 6, 7, 8]],
  ["a bulk store", `${BULK_STORE} cp.async.bulk.wait_group.read 0; st.shared.b32 [tile], 0;`, [4, 3, 2, 1]],
  [
    "a state tells the pending count and the phase, and a drop lasts",
    `${init(3)} mbarrier.arrive_drop.noComplete.shared.b64 d0, [full], 2; mbarrier.pending_count.b64 r0, d0;
    mbarrier.test_wait.shared.b64 p, [full], d0; selp.u32 r1, 1, 0, p; mbarrier.arrive.shared.b64 _, [full];
    mbarrier.test_wait.shared.b64 p, [full], d0; selp.u32 r2, 1, 0, p; mbarrier.arrive.shared.b64 d1, [full];
    mbarrier.test_wait.shared.b64 p, [full], d1; selp.u32 r3, 1, 0, p; st.v4.b32 [out], {r0, r1, r2, r3};`,
    [3, 0, 1, 1],
  ],
] as const)("%s", async ([, body, words]) => {
  expect(await run(body)).toEqual(words);
});

test("a producer and its consumers take many turns, and waiting doesn't use up the step limit", async () => {
  const body = `setp.eq.u32 q, t, 0; @q ${init(1)} @q mbarrier.init.shared.b64 [empty], 31; bar.sync 0;
    mov.u32 r4, 0; mov.u32 r5, 0;
    TURN: and.b32 r6, r4, 1; @q bra PRODUCE;
      ${wait("full", "r6")} ld.shared.b32 r0, [tile+8]; add.u32 r5, r5, r0; mbarrier.arrive.shared.b64 _, [empty]; bra NEXT;
    PRODUCE: xor.b32 r6, r6, 1; ${wait("empty", "r6")} ${expecting(32)} ${bulkLoad()}
    NEXT: add.u32 r4, r4, 1; setp.lt.u32 p, r4, 200; @p bra TURN;
    st.b32 [out], r5;`;
  expect((await run(body, { block: 32, stepLimit: 500_000 }))[4 * 31]).toBe(600);
});

const EARLY = "of the destination of the asynchronous copy that thread (0,0,0) began on line";

test.for([
  [copy(), show(), `16-byte read ${EARLY} 9, before the wait for it`],
  [`${copy()} cp.async.wait_group 0;`, show(), EARLY],
  [`${copy()} ${COMMIT} cp.async.wait_group 1;`, show(), EARLY],
  [
    `${copy()} ${COMMIT} cp.async.bulk.wait_group 0; bar.sync 0;`,
    "cvta.shared.u64 d0, tile; ld.u8 r0, [d0+15];",
    EARLY,
  ],
  [copy(), "st.shared.b32 [tile], 0;", `4-byte write ${EARLY}`],
  [`${init(1)} ${expecting(32)} ${bulkLoad()}`, show(), EARLY],
  [`${init(1)} ${expecting(16)} ${bulkLoad(16)} ${bulkLoad(16, 16)} ${wait("full", 0)}`, show(16), EARLY],
  [BULK_STORE, "st.shared.b32 [tile], 0;", "write of the source of the asynchronous copy"],
  [`${BULK_STORE} cp.async.bulk.wait_group.read 0;`, "ld.global.b32 r0, [out];", EARLY],
  ["", copy(0, ", 17"), "a copy of 16 bytes can't read 17"],
  ["", copy(8), "misaligned"],
  ["", "cp.async.cg.shared.global [tile], [source], 8;", "copies 16 bytes, not 8"],
  [init(1), bulkLoad(24), "a multiple of 16, not 24"],
  [init(1), bulkLoad(32, 16), "out-of-bounds 32-byte write"],
  ["", expecting(0), "there is no mbarrier here"],
  [`${init(1)} mbarrier.inval.shared.b64 [full];`, expecting(0), "there is no mbarrier here"],
  ["", "mbarrier.init.b64 [out], 1;", "must be in shared memory"],
  ["", init(0), "count must be from 1"],
  [init(1), "mbarrier.arrive.shared.b64 _, [full], 2;", "pending count must be from 0"],
  [init(1), "mbarrier.arrive.noComplete.shared.b64 _, [full], 1;", "completes the mbarrier's phase"],
  [`${init(1)} ${expecting(48)} ${bulkLoad()}`, wait("full", 0), "still waiting for an mbarrier's phase"],
])("after %j, %j is a located error", async ([before, body, message]) => {
  const error = await run(`${before}\n${body}`).catch((thrown) => thrown);
  expect(error.diagnostics[0].message).toContain(message);
  expect(error.diagnostics[0].location.lineText).toContain(body);
});
