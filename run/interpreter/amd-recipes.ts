// AMD's intrinsics that are one instruction. Their arguments go into the registers of a spare wave, and the simulator's
// meaning of the instruction does the rest.

import { unsignedValue } from "../../ir/core/constants.js";
import { Property } from "../../ir/core/intrinsic-records.js";
import { type Intrinsic, instructionsOf } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { type Recipe, STAND_INS } from "../../ir/core/recipe-records.js";
import { once } from "../../ir/support/memo.js";
import { type Operand, type Register, register } from "../../targets/amdgpu/isa/instruction.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { Counters } from "../amdgpu/checks/counters.js";
import { meaningOf } from "../amdgpu/decode-cache.js";
import { EXEC, Site } from "../amdgpu/site.js";
import { type Block, Wave } from "../amdgpu/wave.js";
import { Team } from "../checks/order.js";
import { Fault } from "../cpu/memory.js";
import { bufferDecoding } from "./amd-buffers.js";
import { INTEGER_JOINS, laneOp, siteOf } from "./computations.js";
import type { Decoding } from "./thread.js";
import { packer, unpacker, type Value } from "./values.js";

/** Each operand has so many registers to itself. */
const ROOM = 32;
/** Denormals are kept, and the IEEE and DX10 bits are set. */
const MODE = 0x3f0;

const waves = new Map<Isa, Wave>();

function spareWave(isa: Isa): Wave {
  const layout = { size: isa.waveSize, vgprs: 8 * ROOM, agprs: 0, scratchBytes: 0 };
  // All that these instructions ask of a block.
  const block = { image: { object: { family: isa.family } }, team: new Team(0, 0) };
  const wave = once(waves, isa, () => new Wave(block as Block, 0, isa.waveSize, layout, new Counters(isa.family)));
  wave.mode = MODE;
  return wave;
}

const wordOf = (bits: bigint, word: number) => Number(BigInt.asIntN(32, bits >> BigInt(32 * word)));

/** From each lane's arguments, by operand, to each lane's result. */
type Compute = (lanes: readonly Readonly<Record<string, bigint>>[]) => bigint[];

function computeOf(isa: Isa, call: Node, recipe: Recipe): Compute {
  const name = instructionsOf(recipe, call).find((each) => isa.find(each));
  if (!name) throw new Fault(`${isa.family.processor} has no ${recipe.record[0]} at these types; choose another cpu`);
  const opcode = isa.opcode(name);
  const { values, numbers } = opcode.form;
  const operands: Record<string, Operand> = Object.fromEntries(
    numbers.map((each) => [each.name, recipe.fixed?.[each.name] ?? each.default]),
  );
  const stated = new Set(Object.keys(recipe.fixed ?? {}));
  for (const index of recipe.record[4]) {
    const [given, shift = 0] = recipe.operands[index];
    const field = numbers.some((each) => each.name === given) ? given : STAND_INS[given];
    operands[field] =
      (stated.has(field) ? Number(operands[field]) : 0) | (Number(unsignedValue(call.args[index])) << shift);
    stated.add(field);
  }
  for (const { name: operand, index, takesVgpr, dwords, tiedTo } of values) {
    const shares = tiedTo !== undefined && operands[tiedTo];
    operands[operand] = shares || register(takesVgpr ? "v" : "s", index * (takesVgpr ? ROOM : 4), dwords);
  }
  // A product of halves keeps the other half of its addend.
  if (recipe.manner === "matrix" && !operands.old) operands.src2 = operands.vdst;
  const run = meaningOf(new Site(isa, { opcode, operands }, 0, 0));
  const result = operands[values[0].name] as Register;
  return (lanes) => {
    const wave = spareWave(isa);
    wave.write(
      register("s", EXEC, 2),
      lanes.reduce((mask, _, lane) => mask | (1n << BigInt(lane)), 0n),
    );
    // The first lane's are set last, and are the scalar operands.
    for (const lane of [...wave.activeLanes()].reverse()) {
      for (const [operand, bits] of Object.entries(lanes[lane])) {
        const place = operands[operand] as Register;
        for (let word = 0; word < place.dwords; word++) {
          if (place.file === "s") wave.scalars[place.index + word] = wordOf(bits, word);
          else wave.row(place, word)[lane] = wordOf(bits, word);
        }
      }
    }
    run(wave);
    return lanes.map((_, lane) => {
      let bits = 0n;
      for (let word = result.dwords - 1; word >= 0; word--)
        bits =
          (bits << 32n) | BigInt((result.file === "s" ? wave.word(result, word) : wave.row(result, word)[lane]) >>> 0);
      return values[0].type === "i1" ? (bits >> BigInt(lane)) & 1n : bits;
    });
  };
}

/** What the words of `old` and `src0` give, one after another. Without `old`, a lane that gets nothing keeps its own. */
const byWords =
  (compute: Compute, words: number): Compute =>
  (lanes) =>
    Array.from({ length: words }, (_, word) => BigInt(32 * word))
      .map((shift) =>
        compute(
          lanes.map(({ src0, old = src0, ...rest }) => ({ ...rest, src0: src0 >> shift, vdst: old >> shift })),
        ).map((bits) => bits << shift),
      )
      .reduce((low, high) => low.map((bits, lane) => bits | high[lane]));

const instruction =
  (recipe: Recipe): Decoding =>
  ({ setting: { layout }, isa, slot }, call) => {
    const { id, type, args } = call;
    const width = layout.bitsOf(type.scalar) * (type.length || 1);
    const whole = computeOf(isa, call, recipe);
    const compute = recipe.manner === "words" ? byWords(whole, Math.ceil(width / 32)) : whole;
    const inputs = args.flatMap((arg, index) =>
      recipe.record[4].includes(index)
        ? []
        : { name: recipe.operands[index][0], at: slot(arg), pack: packer(layout, arg.type) },
    );
    const read = (r: Value[]) => Object.fromEntries(inputs.map(({ name, at, pack }) => [name, pack(r[at])]));
    const unpack = unpacker(layout, type);
    const resultOf = (bits: bigint) => unpack(BigInt.asUintN(width, bits));
    if (!(call.aux as Intrinsic).has(Property.Convergent))
      return (r) => {
        r[id] = resultOf(compute([read(r)])[0]);
      };
    const results = new WeakMap<object, bigint[]>();
    return (r, thread) =>
      thread.meetAmong(isa.waveSize, read(r), (lanes, lane) => {
        if (recipe.manner === "matrix" && Object.keys(lanes).length < isa.waveSize)
          throw new Fault(`${recipe.record[0]} needs all ${isa.waveSize} lanes of the wave`);
        const all = results.get(lanes) ?? compute(lanes);
        results.set(lanes, all);
        r[id] = resultOf(all[lane]);
      });
  };

const JOINS: Readonly<Record<string, Op>> = {
  ...INTEGER_JOINS,
  sub: Op.Sub,
  fadd: Op.FAdd,
  fsub: Op.FSub,
  fmin: Op.MinNum,
  fmax: Op.MaxNum,
};

/** A difference starts from zero. */
const reduction =
  (name: string): Decoding =>
  ({ setting, isa, slot }, call) => {
    const join = laneOp(JOINS[name], siteOf(setting, call, call.type, call.type));
    const value = slot(call.args[0]);
    return (r, thread) =>
      thread.meetAmong(isa.waveSize, r[value] as bigint, (lanes) => {
        r[call.id] = [...(name.endsWith("sub") ? [0n] : []), ...Object.values(lanes)].reduce((a, b) => join(a, b, 0n));
      });
  };

export function recipeDecoding(recipe: Recipe): Decoding | undefined {
  const { manner, record } = recipe;
  if (manner === "reduction") return reduction(record[0].slice("llvm.amdgcn.wave.reduce.".length));
  if (manner.endsWith("buffer")) return bufferDecoding(recipe);
  const touchesNothing = (record[3] & (Property.Reads | Property.Writes)) === 0;
  return touchesNothing && ["plain", "words", "matrix"].includes(manner) ? instruction(recipe) : undefined;
}
