// Barriers, and the instructions that a warp's lanes do together. Operands are read on arrival.

import { closureOf, PAY } from "../../cpu/blocks.js";
import { js } from "../../cpu/generate.js";
import { lanesWhere, lowestLane, shuffleSource } from "../../cpu/shuffle.js";
import { type AfterMeeting, WARP_SIZE } from "../../cpu/threads.js";
import type { Decoder, Family } from "../decoder.js";
import { GARBAGE, type Handler, type PtxThread } from "../thread.js";
import { B32, PRED } from "../types.js";
import { readBig } from "../values.js";
import { REDUCTIONS } from "./memory.js";

type Meet = <T>(r: Int32Array, thread: PtxThread, value: T, after?: AfterMeeting<T>, source?: number) => void;

/** Takes `.sync` and the member mask, which is the last operand. Without them, the converged lanes meet. */
function decodeMeeting(decoder: Decoder, checksMask = false): Meet {
  const { mnemonic } = decoder.instruction;
  if (!decoder.has("sync")) return (_, thread, value, after) => thread.meetConverged(value, after ?? (() => {}));
  const mask = decoder.source(B32);
  if (!checksMask) return (r, thread, value, after) => thread.meetWarp(mnemonic, r[mask], value, after);
  return (r, thread, value, after, source) =>
    thread.meetWarp(mnemonic, r[mask], value, (values, members) => {
      thread.checkMask(r[mask], members, source);
      after?.(values, members);
    });
}

const BARRIER_REDUCTIONS: Record<string, (votes: number, threads: number) => number> = {
  popc: (votes) => votes,
  and: (votes, threads) => Number(votes === threads),
  or: (votes) => Number(votes > 0),
};

function decodeBarrier(decoder: Decoder): Handler {
  if (decoder.has("warp")) {
    const meet = decodeMeeting(decoder);
    return (r, thread) => meet(r, thread, 0);
  }
  decoder.ignore(/^(cta|aligned)$/);
  const kind = decoder.required("sync", "arrive", "red");
  if (kind === "arrive") {
    const [id, count] = decoder.sources(B32, 2);
    return (r, thread) => thread.arriveAtBarrier(r[id], r[count]);
  }
  if (kind === "sync") {
    const [id, count] = decoder.sources(B32, decoder.operandsLeft > 1 ? 2 : 1);
    return js`${PAY} t.waitAtBarrier(r[${id}], ${count === undefined ? js`undefined` : js`r[${count}]`});`;
  }
  const reduce = decoder.pickRequired(BARRIER_REDUCTIONS);
  const d = decoder.destination(decoder.type(reduce === BARRIER_REDUCTIONS.popc ? "u32" : "pred"));
  const [id, count] = decoder.sources(B32, decoder.operandsLeft > 2 ? 2 : 1);
  const vote = decoder.source(PRED);
  return (r, thread) =>
    thread.waitAtBarrier(r[id], count === undefined ? undefined : r[count], r[vote] !== 0, (votes, threads) => {
      r[d] = reduce(votes, threads);
    });
}

const VOTES: Record<string, (ballot: number, members: number) => number> = {
  ballot: (ballot) => ballot,
  all: (ballot, members) => Number(ballot === members),
  any: (ballot) => Number(ballot !== 0),
  uni: (ballot, members) => Number(ballot === 0 || ballot === members),
};

export const COLLECTIVE: Family = {
  bar: decodeBarrier,
  barrier: decodeBarrier,
  shfl(decoder) {
    const mode = decoder.required("up", "down", "bfly", "idx");
    const [d, p] = decoder.destinationPair(decoder.type("b32"), PRED);
    const [a, b, c] = decoder.sources(B32, 3);
    const meet = decodeMeeting(decoder, true);
    return (r, thread) => {
      const source = shuffleSource(mode, thread.lane, r[b], r[c]);
      meet(
        r,
        thread,
        r[a],
        (values) => {
          r[d] = values[source < 0 ? thread.lane : source] ?? GARBAGE;
          r[p] = Number(source >= 0);
        },
        source,
      );
    };
  },
  vote(decoder) {
    const decide = decoder.pickRequired(VOTES);
    const d = decoder.destination(decoder.type(decide === VOTES.ballot ? "b32" : "pred"));
    const a = decoder.source(PRED);
    const meet = decodeMeeting(decoder, true);
    return (r, thread) =>
      meet(r, thread, r[a], (values, members) => {
        r[d] = decide(lanesWhere(values, members, Boolean), members);
      });
  },
  match(decoder) {
    const needsAll = decoder.required("any", "all") === "all";
    const type = decoder.type("b32 b64");
    const [d, p] = decoder.destinationPair(B32, PRED);
    const a = decoder.source(type);
    const meet = decodeMeeting(decoder);
    return (r, thread) =>
      meet(r, thread, readBig(r, a, type.bits, false), (values, members) => {
        const same = lanesWhere(values, members, (value) => value === values[thread.lane]);
        r[d] = needsAll && same !== members ? 0 : same;
        r[p] = Number(same === members);
      });
  },
  redux(decoder) {
    const { types, update } = decoder.pickRequired(REDUCTIONS);
    const type = decoder.type(types.startsWith("b") ? "b32" : "u32 s32");
    const [d, a, term] = [decoder.destination(type), decoder.source(type), decoder.frame.temporary("term")];
    const accumulate = closureOf(update(type, d, d, term));
    const meet = decodeMeeting(decoder);
    return (r, thread) =>
      meet(r, thread, r[a], (values, members) => {
        r[d] = r[a];
        for (let lane = 0; lane < WARP_SIZE; lane++) {
          if (lane === thread.lane || !((members >>> lane) & 1)) continue;
          r[term] = values[lane];
          accumulate(r, thread);
        }
      });
  },
  elect(decoder) {
    const [d, p] = decoder.destinationPair(B32, PRED);
    const meet = decodeMeeting(decoder);
    return (r, thread) =>
      meet(r, thread, 0, (_, members) => {
        r[d] = lowestLane(members);
        r[p] = Number(lowestLane(members) === thread.lane);
      });
  },
  activemask(decoder) {
    const d = decoder.destination(decoder.type("b32"));
    const meet = decodeMeeting(decoder);
    return (r, thread) =>
      meet(r, thread, 0, (_, members) => {
        r[d] = members;
      });
  },
};
