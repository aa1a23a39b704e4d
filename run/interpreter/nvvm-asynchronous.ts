// NVVM's intrinsics for asynchronous copies and `mbarrier`, whose meanings are in run/nvidia.

import type { Node } from "../../ir/core/module.js";
import { Fault } from "../cpu/memory.js";
import { arriveAfterCopies, copyAsync, copyBulk, groupsOf } from "../nvidia/async-copies.js";
import { initializeMbarrier, invalidateMbarrier, mbarrierAt, pendingCountOf } from "../nvidia/mbarriers.js";
import type { Pointer } from "../nvidia/warp.js";
import { numberOperand, pointerOperand } from "./nvvm-operands.js";
import type { Decoder, Decoding, IrThread } from "./thread.js";

const pointers = (decoder: Decoder, node: Node, count: number) =>
  Array.from({ length: count }, (_, index) => pointerOperand(decoder, node, index));

const copying =
  (size: number): Decoding =>
  (decoder, node) => {
    const [to, from] = pointers(decoder, node, 2);
    const sourceSize = numberOperand(decoder, node, 2, size);
    return (r, thread) => copyAsync(thread, to(r), from(r), size, sourceSize(r));
  };

/** `multicastAt` is the index of the operand that asks for one. */
const loadingBulk =
  (multicastAt = Infinity): Decoding =>
  (decoder, node) => {
    const [to, mbarrier, from] = pointers(decoder, node, 3);
    const [size, multicasts] = [3, multicastAt].map((index) => numberOperand(decoder, node, index));
    return (r, thread) => {
      if (multicasts(r)) throw new Fault("the interpreter can't copy to the other blocks of a cluster");
      copyBulk(thread, to(r), from(r), size(r), mbarrier(r));
    };
  };

const storingBulk: Decoding = (decoder, node) => {
  const [to, from] = pointers(decoder, node, 2);
  const [size, mask] = [numberOperand(decoder, node, 2), numberOperand(decoder, node, 5, -1)];
  return (r, thread) => copyBulk(thread, to(r), from(r), size(r), undefined, mask(r));
};

const waiting =
  (bulk: boolean, onlySources = false): Decoding =>
  (decoder, node) => {
    const left = numberOperand(decoder, node, 0);
    return (r, thread) => groupsOf(thread, bulk).wait(left(r), onlySources);
  };

/** The operand after the pointer is 1 if there is none. */
const onMbarrier =
  (act: (thread: IrThread, pointer: Pointer, operand: number) => unknown): Decoding =>
  (decoder, node) => {
    const [pointer, operand] = [pointerOperand(decoder, node, 0), numberOperand(decoder, node, 1, 1)];
    return (r, thread) => {
      r[node.id] = BigInt(Number(act(thread, pointer(r), operand(r)) ?? 0));
    };
  };

const arriving = (drops: boolean, how?: "expects" | "mustNotComplete") =>
  onMbarrier((thread, pointer, operand) => {
    const mbarrier = mbarrierAt(thread, pointer);
    if (how === "expects") mbarrier.expect(operand);
    return mbarrier.arrive({
      count: how === "expects" ? 1 : operand,
      drops,
      mustNotComplete: how === "mustNotComplete",
    });
  });

const testing = onMbarrier((thread, pointer, state) => mbarrierAt(thread, pointer).test(thread, state));
const nothing: Decoding = () => () => {};

const DECODINGS = new Map<string, Decoding>([
  ...["ca.global.4", "ca.global.8", "ca.global.16", "cg.global.16"].flatMap((form) =>
    ["", ".s"].map((end) => [`cp.async.${form}${end}`, copying(Number(form.split(".")[2]))] as const),
  ),
  ["cp.async.commit.group", () => (_, thread) => groupsOf(thread, false).commit()],
  ["cp.async.wait.group", waiting(false)],
  ["cp.async.wait.all", () => (_, thread) => groupsOf(thread, false).waitForAll()],
  ["cp.async.mbarrier.arrive", onMbarrier((thread, pointer) => arriveAfterCopies(thread, pointer, false))],
  ["cp.async.mbarrier.arrive.noinc", onMbarrier((thread, pointer) => arriveAfterCopies(thread, pointer, true))],
  ["cp.async.bulk.global.to.cta", loadingBulk()],
  ["cp.async.bulk.global.to.cluster", loadingBulk(6)],
  ["cp.async.bulk.cta.to.cluster", loadingBulk()],
  ["cp.async.bulk.cta.to.global", storingBulk],
  ["cp.async.bulk.cta.to.global.bytemask", storingBulk],
  ["cp.async.bulk.commit.group", () => (_, thread) => groupsOf(thread, true).commit()],
  ["cp.async.bulk.wait.group", waiting(true)],
  ["cp.async.bulk.wait.group.read", waiting(true, true)],
  ["cp.async.bulk.prefetch.L2", nothing],
  ["mbarrier.init", onMbarrier(initializeMbarrier)],
  ["mbarrier.inval", onMbarrier(invalidateMbarrier)],
  ["mbarrier.arrive", arriving(false)],
  ["mbarrier.arrive.noComplete", arriving(false, "mustNotComplete")],
  ["mbarrier.arrive.expect.tx", arriving(false, "expects")],
  ["mbarrier.arrive.drop", arriving(true)],
  ["mbarrier.arrive.drop.noComplete", arriving(true, "mustNotComplete")],
  ["mbarrier.arrive.drop.expect.tx", arriving(true, "expects")],
  ["mbarrier.expect.tx", onMbarrier((thread, pointer, bytes) => mbarrierAt(thread, pointer).expect(bytes))],
  ["mbarrier.complete.tx", onMbarrier((thread, pointer, bytes) => mbarrierAt(thread, pointer).complete(bytes))],
  ["mbarrier.test.wait", testing],
  ["mbarrier.try.wait", testing],
  [
    "mbarrier.pending.count",
    (decoder, node) => {
      const state = numberOperand(decoder, node, 0);
      return (r) => {
        r[node.id] = BigInt(pendingCountOf(state(r)));
      };
    },
  ],
]);

/** What the operands' types tell too, and what concerns only ordering or a time limit. */
const NEEDLESS = /\.(shared|relaxed|parity|tl|(scope|space)\.\w+)\b/g;
/** Threads run one at a time, grids one after another, and there are no caches, counters or limits on registers. */
const WITHOUT_EFFECT = /^(?!.*tensormap)(fence|griddepcontrol|setmaxnreg|prefetchu?|applypriority|discard|pm\.event)\./;

/** By the name without `llvm.nvvm.`. */
export function asynchronousDecoding(name: string): Decoding | undefined {
  return WITHOUT_EFFECT.test(name) ? nothing : DECODINGS.get(name.replace(NEEDLESS, ""));
}
