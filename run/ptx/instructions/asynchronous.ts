// The spelling of asynchronous copies and `mbarrier`. What they do is in run/nvidia, which the interpreter shares.

import { Space } from "../../cpu/memory.js";
import { arriveAfterCopies, copyAsync, copyBulk, groupsOf } from "../../nvidia/async-copies.js";
import { initializeMbarrier, invalidateMbarrier, mbarrierAt, pendingCountOf } from "../../nvidia/mbarriers.js";
import { decodePlace, type Place, SPACE_MODIFIERS, skipCachePolicy } from "../addresses.js";
import type { Decoder, Family } from "../decoder.js";
import type { Handler } from "../thread.js";
import { B32, B64, PRED, typeNamed } from "../types.js";
import { writeInteger } from "../values.js";

function decodeConstant(decoder: Decoder): number {
  const operand = decoder.next();
  return operand.kind === "integer" && operand.value >= 0n
    ? Number(operand.value)
    : decoder.fail("expected a count", operand);
}

function decodeMbarrier(decoder: Decoder): Place {
  decoder.ignore(/^(relaxed|acquire|release|cta|cluster)$/);
  return decodePlace(decoder, decoder.pick(SPACE_MODIFIERS) ?? Space.Generic);
}

/** Takes the optional operand that says how much of the source is read: a size, or a predicate for none. */
function decodeSourceSize(decoder: Decoder, size: number, hasPolicy: boolean): (r: Int32Array) => number {
  const operand = decoder.operandsLeft > Number(hasPolicy) ? decoder.peek() : undefined;
  if (!operand) return () => size;
  const binding = operand.kind === "name" ? decoder.bindingOf(operand) : undefined;
  const isPredicate = binding?.kind === "variable" && binding.type === PRED;
  const slot = decoder.source(isPredicate ? PRED : B32);
  return isPredicate ? (r) => (r[slot] ? 0 : size) : (r) => r[slot] >>> 0;
}

function decodeCopy(decoder: Decoder): Handler {
  const sizes = decoder.required("ca", "cg") === "ca" ? [4, 8, 16] : [16];
  decoder.required("shared", "shared::cta");
  decoder.required("global");
  decoder.ignore(/^L2::\d+B$/);
  const [to, from] = [decodePlace(decoder, Space.Shared), decodePlace(decoder, Space.Global)];
  const size = decodeConstant(decoder);
  if (!sizes.includes(size))
    decoder.fail(`'${decoder.instruction.mnemonic}' copies ${sizes.join(" or ")} bytes, not ${size}`);
  const sourceSize = decodeSourceSize(decoder, size, decoder.instruction.mnemonic.includes("cache_hint"));
  skipCachePolicy(decoder);
  return (r, thread) => copyAsync(thread, to.pointer(r), from.pointer(r), size, sourceSize(r));
}

function decodeBulkCopy(decoder: Decoder): Handler {
  if (decoder.has("prefetch")) {
    decoder.ignore(/^(L2|global)$/);
    decodePlace(decoder, Space.Global);
    decoder.source(B32);
    skipCachePolicy(decoder);
    return () => {};
  }
  const [to, from] = [0, 1].map(() => decodePlace(decoder, decoder.pickRequired(SPACE_MODIFIERS)));
  const size = decoder.source(B32);
  const isStore = to.space === Space.Global;
  decoder.required(isStore ? "bulk_group" : "mbarrier::complete_tx::bytes");
  const mbarrier = isStore ? undefined : decodePlace(decoder, Space.Shared);
  skipCachePolicy(decoder);
  const mask = decoder.has("cp_mask") ? decoder.source(typeNamed("b16")) : decoder.frame.constant(-1n);
  return (r, thread) => copyBulk(thread, to.pointer(r), from.pointer(r), r[size] >>> 0, mbarrier?.pointer(r), r[mask]);
}

function decodeAsync(decoder: Decoder): Handler {
  decoder.required("async");
  const bulk = decoder.has("bulk");
  if (decoder.has("commit_group")) return (_, thread) => groupsOf(thread, bulk).commit();
  if (decoder.has("wait_group")) {
    const [left, onlySources] = [decodeConstant(decoder), bulk && decoder.has("read")];
    return (_, thread) => groupsOf(thread, bulk).wait(left, onlySources);
  }
  if (bulk) return decodeBulkCopy(decoder);
  if (decoder.has("wait_all")) return (_, thread) => groupsOf(thread, false).waitForAll();
  if (!decoder.has("mbarrier")) return decodeCopy(decoder);
  decoder.required("arrive");
  decoder.type("b64");
  const [counts, place] = [decoder.has("noinc"), decodeMbarrier(decoder)];
  return (r, thread) => arriveAfterCopies(thread, place.pointer(r), counts);
}

const arrive =
  (drops: boolean) =>
  (decoder: Decoder): Handler => {
    const [expects, mustNotComplete] = [decoder.has("expect_tx"), decoder.has("noComplete")];
    const [d, place] = [decoder.destination(B64), decodeMbarrier(decoder)];
    const [none, one] = [decoder.frame.constant(0n), decoder.frame.constant(1n)];
    const operand = expects || decoder.operandsLeft > 0 ? decoder.source(B32) : one;
    const [bytes, count] = expects ? [operand, one] : [none, operand];
    return (r, thread) => {
      const mbarrier = mbarrierAt(thread, place.pointer(r));
      mbarrier.expect(r[bytes] >>> 0);
      writeInteger(r, d, mbarrier.arrive({ count: r[count] >>> 0, drops, mustNotComplete }));
    };
  };

const wait =
  (mayHaveTimeLimit: boolean) =>
  (decoder: Decoder): Handler => {
    const [p, place] = [decoder.destination(PRED), decodeMbarrier(decoder)];
    const state = decoder.source(decoder.has("parity") ? B32 : B64);
    if (mayHaveTimeLimit && decoder.operandsLeft > 0) decoder.source(B32);
    return (r, thread) => {
      r[p] = Number(mbarrierAt(thread, place.pointer(r)).test(thread, r[state]));
    };
  };

const transactions =
  (method: "expect" | "complete") =>
  (decoder: Decoder): Handler => {
    const [place, bytes] = [decodeMbarrier(decoder), decoder.source(B32)];
    return (r, thread) => mbarrierAt(thread, place.pointer(r))[method](r[bytes] >>> 0);
  };

/** The first that is named counts: `.expect_tx` may follow `.arrive`. */
const MBARRIER_OPERATIONS: Family = {
  init(decoder) {
    const [place, count] = [decodeMbarrier(decoder), decoder.source(B32)];
    return (r, thread) => initializeMbarrier(thread, place.pointer(r), r[count] >>> 0);
  },
  inval(decoder) {
    const place = decodeMbarrier(decoder);
    return (r, thread) => invalidateMbarrier(thread, place.pointer(r));
  },
  arrive: arrive(false),
  arrive_drop: arrive(true),
  expect_tx: transactions("expect"),
  complete_tx: transactions("complete"),
  test_wait: wait(false),
  try_wait: wait(true),
  pending_count(decoder) {
    const [d, state] = [decoder.destination(B32), decoder.source(B64)];
    return (r) => {
      r[d] = pendingCountOf(r[state]);
    };
  },
};

export const ASYNCHRONOUS: Family = {
  cp: decodeAsync,
  mbarrier(decoder) {
    decoder.type("b64");
    return decoder.pickRequired(MBARRIER_OPERATIONS)(decoder);
  },
};
