// The ops and intrinsics that ask where a thread is, or make it meet others.

import { type Intrinsic, recipeOf, refusalOf, UNKNOWN } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { f32 } from "../../ir/core/types.js";
import { VARIANT_NAMES, VoteMode } from "../../ir/core/variants.js";
import { js, type Source } from "../cpu/generate.js";
import { Fault, Space } from "../cpu/memory.js";
import { lanesWhere, lowestLane, type ShuffleMode, shuffleSource } from "../cpu/shuffle.js";
import { WARP_SIZE } from "../cpu/threads.js";
import { CLUSTER_SCALARS, CLUSTER_TRIPLES } from "../nvidia/cluster-registers.js";
import { recipeDecoding } from "./amd-recipes.js";
import { INTEGER_JOINS, laneOp, siteOf } from "./computations.js";
import { countOnes, truth } from "./integers.js";
import { asynchronousDecoding } from "./nvvm-asynchronous.js";
import { matrixDecoding } from "./nvvm-matrices.js";
import type { Decoder, Decoding, IrThread } from "./thread.js";
import { garbage, type Value } from "./values.js";

/** It may call `give` at once, or when the others have come. */
type Action = (thread: IrThread, operands: bigint[], give: (result: bigint | number) => void) => void;

const acting =
  (make: (node: Node, decoder: Decoder) => Action): Decoding =>
  (decoder, node) => {
    const { id, type } = node;
    const action = make(node, decoder);
    const slots = node.args.map(decoder.slot);
    const width = decoder.setting.layout.bitsOf(type);
    return (r, thread) => {
      const operands = slots.map((slot) => r[slot] as bigint);
      action(thread, operands, (result) => {
        r[id] = BigInt.asUintN(width, BigInt(result));
      });
    };
  };

const doing = (action: Action) => acting(() => action);

const asking = (read: (thread: IrThread, axis: number, operands: bigint[]) => bigint | number) =>
  acting(
    ({ imm }) =>
      (thread, operands, give) =>
        give(read(thread, imm, operands)),
  );

const shuffle = acting(({ imm }, { setting }) => {
  const mode = VARIANT_NAMES[Op.WarpShuffle]?.[imm] as ShuffleMode;
  return (thread, [mask, value, lane, clamp], give) =>
    thread.meetWarp(`shuffle.${mode}`, Number(mask), value, (values, members) => {
      const source = shuffleSource(mode, thread.lane, Number(lane), Number(clamp));
      thread.checkMask(Number(mask), members, source);
      const result = source < 0 ? value : values[source];
      if (result === undefined) setting.onPoison?.("a shuffle from a lane that takes no part", thread);
      give(result ?? garbage(32));
    });
});

const VOTES: Record<VoteMode, (ballot: number, members: number) => bigint | number> = {
  [VoteMode.All]: (ballot, members) => truth(ballot === members),
  [VoteMode.Any]: (ballot) => truth(ballot !== 0),
  [VoteMode.Uni]: (ballot, members) => truth(ballot === 0 || ballot === members),
  [VoteMode.Ballot]: (ballot) => ballot,
};

const vote = acting(
  ({ imm }) =>
    (thread, [mask, value], give) =>
      thread.meetWarp(`vote.${VARIANT_NAMES[Op.Vote]?.[imm]}`, Number(mask), value, (values, members) => {
        thread.checkMask(Number(mask), members);
        give(VOTES[imm as VoteMode](lanesWhere(values, members, Boolean), members));
      }),
);

const reduction = (name: string, op: Op) =>
  acting((node, { setting }) => {
    const join = laneOp(op, siteOf(setting, node, node.type, node.type));
    return (thread, [value, mask], give) =>
      thread.meetWarp(`redux.${name}`, Number(mask), value, (values) => give(values.reduce((a, b) => join(a, b, 0n))));
  });

const counting = (result: (votes: number, threads: number) => bigint | number) =>
  doing((thread, operands, give) => {
    const [id, count] = operands.slice(0, -1).map(Number);
    thread.waitAtBarrier(id, count, operands.at(-1) !== 0n, (votes, threads) => give(result(votes, threads)));
  });

const BARRIER_REDUCTIONS = {
  popc: counting((votes) => votes),
  and: counting((votes, threads) => truth(votes === threads)),
  or: counting((votes) => truth(votes > 0)),
};

const match = doing((thread, [mask, value], give) =>
  thread.meetWarp("match", Number(mask), value, (values, members) =>
    give(lanesWhere(values, members, (other) => other === value)),
  ),
);

/** For the intrinsics that give an i32 and a truth. */
const meetingForPair =
  (name: string, decide: (values: readonly Value[], members: number, lane: number) => [number, boolean]): Decoding =>
  ({ slot }, { id, args }) => {
    const [mask, value = mask] = args.map(slot);
    return (r, thread) =>
      thread.meetWarp(name, Number(r[mask]), r[value], (values, members) => {
        const [word, holds] = decide(values, members, thread.lane);
        r[id] = [BigInt(word >>> 0), truth(holds)];
      });
  };

const matchAll = meetingForPair("match.all", (values, members, lane) =>
  values.every((value) => value === values[lane]) ? [members, true] : [0, false],
);

const elect = meetingForPair("elect", (_, members, lane) => [lowestLane(members), lowestLane(members) === lane]);

const GIVING_PAIRS = new Map([
  ["match.all.sync.i32p", matchAll],
  ["match.all.sync.i64p", matchAll],
  ["elect.sync", elect],
]);

const below = ({ lane }: IrThread) => (1n << BigInt(lane)) - 1n;
const upTo = (thread: IrThread) => below(thread) * 2n + 1n;
const isIn = (space: Space) => asking(({ memory }, _, [address]) => truth(memory.spaceOf(Number(address)) === space));
const clock = asking(({ block, fuel }) => block.steps - fuel);

const REGISTERS: Record<string, Decoding> = {
  warpsize: asking(() => WARP_SIZE),
  warpid: asking(({ index }) => Math.floor(index / WARP_SIZE)),
  nwarpid: asking(() => 64),
  smid: asking(() => 0),
  nsmid: asking(() => 1),
  dynamic_smem_size: asking(({ block }) => block.shape.sharedBytes),
  "lanemask.eq": asking(({ lane }) => 2 ** lane),
  "lanemask.lt": asking(below),
  "lanemask.le": asking(upTo),
  "lanemask.ge": asking((thread) => ~below(thread)),
  "lanemask.gt": asking((thread) => ~upTo(thread)),
  clock,
  clock64: clock,
  globaltimer: clock,
  "globaltimer.lo": clock,
  gridid: asking(() => 1),
  ...Object.fromEntries(["tid", "ntid", "ctaid", "nctaid"].map((name) => [`${name}.w`, asking(() => 0)])),
};
for (const [name, read] of Object.entries(CLUSTER_SCALARS)) REGISTERS[name.replace("_", ".")] = asking(read);
for (const [name, read] of Object.entries(CLUSTER_TRIPLES))
  for (const [index, axis] of [..."xyzw"].entries())
    REGISTERS[`${name.replace("_", ".")}.${axis}`] = asking((thread) => read(thread)[index] ?? 0);

/** Among the lanes of a wave that have come. Without `pick` it only waits for them. */
const inWave =
  (pick?: (values: readonly Value[], operands: bigint[], size: number) => Value): Decoding =>
  ({ isa: { waveSize }, slot }, { id, args }) => {
    const slots = args.map(slot);
    return (r, thread) => {
      const operands = slots.map((each) => r[each] as bigint);
      thread.meetAmong(waveSize, operands, (lanes) => {
        const shared = lanes.map((each) => each[0]);
        if (pick) r[id] = pick(shared, operands, waveSize);
      });
    };
  };

const waveBallot = acting(
  (_, { isa: { waveSize } }) =>
    (thread, [vote], give) =>
      thread.meetAmong(waveSize, vote, (votes) =>
        give(votes.reduce<bigint>((mask, each, lane) => (each ? mask | (1n << BigInt(lane)) : mask), 0n)),
      ),
);

const readLane = inWave(
  (values, [own, lane], size) => values[Number(lane) % size] ?? (typeof own === "bigint" ? 0n : own),
);

/** The first active lane says what goes where. */
const writeLane: Decoding = ({ isa: { waveSize }, slot }, { id, args }) => {
  const [value, lane, kept] = args.map(slot);
  return (r, thread) =>
    thread.meetAmong(waveSize, [r[value], r[lane]], (lanes, own) => {
      const [[given, to]] = Object.values(lanes);
      r[id] = Number(to) % waveSize === own ? given : r[kept];
    });
};

/** How many of the mask's 32 lanes, from `first` on, are below this one. */
const countBelow = (first: bigint) =>
  acting(
    (_, { isa: { waveSize } }) =>
      ({ index }, [mask, start], give) =>
        give(countOnes(mask & (((1n << BigInt(index % waveSize)) - 1n) >> first)) + start),
  );

/** By the name without `llvm.`, and without `.aligned`, which is only a promise. */
const INTRINSICS: Partial<Record<string, Decoding>> = {
  ...Object.fromEntries(Object.entries(REGISTERS).map(([name, read]) => [`nvvm.read.ptx.sreg.${name}`, read])),
  ...Object.fromEntries(
    Object.entries(INTEGER_JOINS).map(([name, op]) => [`nvvm.redux.sync.${name}`, reduction(name, op)]),
  ),
  "nvvm.isspacep.global": isIn(Space.Global),
  "nvvm.isspacep.shared": isIn(Space.Shared),
  "nvvm.isspacep.shared.cluster": isIn(Space.Shared),
  "nvvm.is_explicit_cluster": asking(({ block }) => truth(block.shape.cluster !== undefined)),
  "nvvm.isspacep.const": isIn(Space.Constant),
  "nvvm.isspacep.local": isIn(Space.Local),
  "nvvm.barrier.cta.sync.all": doing((thread, [id]) => thread.waitAtBarrier(Number(id))),
  "nvvm.barrier.cta.sync.count": doing((thread, [id, count]) => thread.waitAtBarrier(Number(id), Number(count))),
  "nvvm.barrier.cta.arrive.count": doing((thread, [id, count]) => thread.arriveAtBarrier(Number(id), Number(count))),
  ...Object.fromEntries(
    Object.entries(BARRIER_REDUCTIONS).flatMap(([name, reduce]) =>
      ["all", "count"].map((who) => [`nvvm.barrier.cta.red.${name}.${who}`, reduce]),
    ),
  ),
  "nvvm.bar.warp.sync": doing((thread, [mask]) => thread.meetWarp("bar.warp.sync", Number(mask), 0)),
  "nvvm.activemask": doing((thread, _, give) => thread.meetConverged(0, (_, members) => give(members))),
  "nvvm.match.any.sync.i32": match,
  "nvvm.match.any.sync.i64": match,
  // No debugger is there to stop for.
  debugtrap: doing(() => {}),
  stacksave: asking(({ memory }) => memory.local.mark),
  stackrestore: doing(({ memory }, [mark]) => memory.local.release(Number(mark))),
  "dagsel.alloca": asking(({ memory }, _, [size, align]) =>
    memory.local.allocate(Number(size), Number(align), "an alloca"),
  ),
  "nvvm.nanosleep": doing((thread) => thread.poll()),
  "nvvm.exit": doing((thread) => thread.exit()),
  "amdgcn.implicitarg.ptr": asking(({ launch }) => BigInt(launch.inputs.hidden)),
  "amdgcn.kernarg.segment.ptr": asking(({ launch }) => BigInt(launch.inputs.segment)),
  "amdgcn.dispatch.ptr": asking(({ launch }) => BigInt(launch.inputs.packet)),
  "amdgcn.dispatch.id": asking(() => 0n),
  "amdgcn.lds.kernel.id": asking(({ launch }) => launch.kernelId),
  "amdgcn.endpgm": doing((thread) => thread.exit()),
  "amdgcn.s.sleep": doing((thread) => thread.poll()),
  "amdgcn.s.sendmsg": doing(({ launch }, [kind, event]) => {
    if (kind !== 1n) throw new Fault("the interpreter sends no message but an interrupt");
    launch.inputs.hostcalls?.interrupt(Number(event));
  }),
  "amdgcn.s.setprio": doing(() => {}),
  "amdgcn.s.waitcnt": doing(() => {}),
  "amdgcn.s.nop": doing(() => {}),
  "amdgcn.s.memtime": clock,
  "amdgcn.s.memrealtime": clock,
  readsteadycounter: clock,
  "amdgcn.mbcnt.lo": countBelow(0n),
  "amdgcn.mbcnt.hi": countBelow(32n),
  "amdgcn.wavefrontsize": acting(
    (_, { isa: { waveSize } }) =>
      (_thread, _, give) =>
        give(waveSize),
  ),
  "amdgcn.wave.barrier": inWave(),
  "amdgcn.readlane": readLane,
  "amdgcn.writelane": writeLane,
  "amdgcn.wave.shuffle": readLane,
  "amdgcn.readfirstlane": inWave((values) => Object.values(values)[0]),
  "amdgcn.ballot": waveBallot,
  "amdgcn.ds.bpermute": acting(
    (_, { isa: { waveSize, family } }) =>
      (thread, [address, value], give) =>
        thread.meetAmong(waveSize, value, (values, lane) => {
          const reach = family.hasHalfWavePermute ? 31 : waveSize - 1;
          give(values[(lane & ~reach) | (Number(address >> 2n) & reach)] ?? 0n);
        }),
  ),
};

/** The table's others are for scalars. */
const ANY_TYPE = /^amdgcn\.((read\w*|write)lane|wave\.shuffle)$/;

export function decodingOf({ aux, type, imm }: Node): Decoding | undefined {
  const name = (aux as Intrinsic).name.slice("llvm.".length).replace(".aligned", "");
  if (Object.hasOwn(INTRINSICS, name)) return type.length === 0 || ANY_TYPE.test(name) ? INTRINSICS[name] : undefined;
  // An f32 approximation has a meaning as well.
  const recipe = type === f32 ? (aux as Intrinsic).recipe : recipeOf(aux as Intrinsic);
  if (recipe) return recipeDecoding(recipe);
  if (imm === UNKNOWN || !name.startsWith("nvvm.")) return undefined;
  const rest = name.slice("nvvm.".length);
  return GIVING_PAIRS.get(rest) ?? matrixDecoding(rest) ?? asynchronousDecoding(rest);
}

const along =
  (triple: Source): Decoding =>
  ({ home }, node) =>
    home(node).put(js`${triple}[${node.imm}]`);

export const COOPERATION: Partial<Record<Op, Decoding>> = {
  [Op.ThreadId]: along(js`t.id`),
  [Op.BlockId]: along(js`t.block.id`),
  [Op.BlockDim]: along(js`t.block.shape.block`),
  [Op.GridDim]: along(js`t.block.shape.grid`),
  [Op.LaneId]: ({ home }, node) => home(node).put(js`t.lane`),
  [Op.Barrier]: () => (_, thread) => thread.waitAtBarrier(0),
  [Op.WarpShuffle]: shuffle,
  [Op.Vote]: vote,
  [Op.Intrinsic]: (decoder, node) => {
    const { name } = node.aux as Intrinsic;
    const decoding = decodingOf(node);
    if (!decoding)
      throw new Fault(
        node.imm === UNKNOWN
          ? refusalOf(name)
          : `the interpreter can't run ${name}: no Rewrite gives it a meaning here`,
      );
    return decoding(decoder, node);
  },
};
