// A thread's place in the launch, and how it works with the others.

import { constant, undef } from "../core/constants.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { type Type as IrType, i1, i32, intType, Kind, vectorType, voidType } from "../core/types.js";
import { ShuffleMode, VARIANT_NAMES, VoteMode } from "../core/variants.js";
import type { Body } from "./body.js";
import { numbered } from "./call.js";
import type { Operand, Value } from "./values.js";

/** The axis is x by default. */
type Coordinate = (axis?: "x" | "y" | "z") => Value<"i32">;

interface WarpOptions {
  /** A bit for each lane that takes part; all 32 by default. */
  readonly mask?: Operand<"i32">;
}

export interface Threads {
  readonly threadId: Coordinate;
  readonly blockId: Coordinate;
  readonly blockDim: Coordinate;
  readonly gridDim: Coordinate;
  /** `blockId * blockDim + threadId`. */
  readonly globalId: Coordinate;
  /** The thread's place in its group of 32. */
  laneId(): Value<"i32">;
  /** Waits for the whole block, and orders its memory accesses. */
  barrier(): void;
  /** Another lane's value: that of lane `lane`, of the one so far below or above, or of the one whose id differs in those bits. */
  shuffle<L extends string>(
    mode: "idx" | "up" | "down" | "bfly",
    value: Value<L>,
    lane: Operand<"i32">,
    options?: WarpOptions & { readonly width?: number },
  ): Value<L>;
  vote(mode: "all" | "any" | "uni", predicate: Operand<"i1">, options?: WarpOptions): Value<"i1">;
  /** Each lane's predicate, as a bit. */
  ballot(predicate: Operand<"i1">, options?: WarpOptions): Value<"i32">;
}

const WARP = 32;
const AXES = numbered(VARIANT_NAMES[Op.ThreadId]);
const SHUFFLE_MODES = numbered(VARIANT_NAMES[Op.WarpShuffle]);
const VOTE_MODES = { all: VoteMode.All, any: VoteMode.Any, uni: VoteMode.Uni };

export function threads(body: Body): Threads {
  const coordinate = (op: Op, axis = "x") => body.emit(op, i32, [], { imm: body.choice(axis, AXES, "axis") });
  const cast = (op: Op, value: Node, type: IrType) => (value.type === type ? value : body.emit(op, type, [value]));

  /** Shuffles move 32 bits, so any other value goes as one or more such words. */
  function byWords(value: Node, move: (word: Node) => Node): Node {
    const { type } = value;
    const isPointer = type.kind === Kind.Pointer;
    if (type.bits === 0 && !isPointer) body.fail(`can't move a value of type '${type}'`);
    const exact = intType(body.layout.bitsOf(type));
    const count = Math.ceil(exact.bits / 32);
    const padded = intType(count * 32);
    const bits = cast(Op.ZExt, cast(isPointer ? Op.PtrToInt : Op.BitCast, value, exact), padded);
    const moved = count === 1 ? move(bits) : eachLane(cast(Op.BitCast, bits, vectorType(i32, count)), move);
    return cast(isPointer ? Op.IntToPtr : Op.BitCast, cast(Op.Trunc, cast(Op.BitCast, moved, padded), exact), type);
  }

  function eachLane(words: Node, move: (word: Node) => Node): Node {
    let result = undef(words.type);
    for (let lane = 0; lane < words.type.length; lane++) {
      const index = constant(i32, lane);
      const word = move(body.emit(Op.ExtractElement, i32, [words, index]));
      result = body.emit(Op.InsertElement, words.type, [result, word, index]);
    }
    return result;
  }

  function vote(imm: VoteMode, type: IrType, predicate: unknown, options: WarpOptions | undefined): Node {
    const { mask = -1 } = body.options(options, "mask");
    return body.emit(Op.Vote, type, [body.operand(i32, mask), body.operand(i1, predicate)], { imm });
  }

  return {
    threadId: (axis) => body.result(coordinate(Op.ThreadId, axis)),
    blockId: (axis) => body.result(coordinate(Op.BlockId, axis)),
    blockDim: (axis) => body.result(coordinate(Op.BlockDim, axis)),
    gridDim: (axis) => body.result(coordinate(Op.GridDim, axis)),
    globalId(axis) {
      const first = body.emit(Op.Mul, i32, [coordinate(Op.BlockId, axis), coordinate(Op.BlockDim, axis)]);
      return body.make(Op.Add, i32, [first, coordinate(Op.ThreadId, axis)]);
    },
    laneId: () => body.make(Op.LaneId, i32, []),
    barrier: () => void body.emit(Op.Barrier, voidType, []),

    shuffle(mode, value, lane, options) {
      const imm = body.choice(mode, SHUFFLE_MODES, "mode");
      const { mask = -1, width = WARP } = body.options(options, "mask", "width");
      // The bits of a lane's id that pick its segment, and then the last lane that may be read (for `up`, the first).
      const clamp = ((WARP - body.powerOfTwo(width, "a width", WARP)) << 8) | (imm === ShuffleMode.Up ? 0 : WARP - 1);
      const [members, source] = [body.operand(i32, mask), body.operand(i32, lane)];
      const move = (word: Node) =>
        body.emit(Op.WarpShuffle, i32, [members, word, source, constant(i32, clamp)], { imm });
      return body.result(byWords(body.value(value), move));
    },

    vote: (mode, predicate, options) =>
      body.result(vote(body.choice(mode, VOTE_MODES, "mode"), i1, predicate, options)),
    ballot: (predicate, options) => body.result(vote(VoteMode.Ballot, i32, predicate, options)),
  };
}
