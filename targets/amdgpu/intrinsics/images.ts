// Loads, stores and samples through an image's descriptor.

import { isValue } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { argumentsOf, policyOf } from "./buffers.js";
import { emitInstruction } from "./call.js";
import { Channels, resized } from "./channels.js";
import { type Manner, opcodeAmong } from "./plain.js";

export const image: Manner = (emit, call, recipe) => {
  const { instruction, record, operands, fixed } = recipe;
  const { vdata, dmask, srsrc, ssamp, unorm, failure, policy } = argumentsOf(call, recipe);
  const address = call.args.filter((_, at) => operands[at][0] === "vaddr");
  if (address.some(({ type }) => emit.bitsIn(type) !== 32)) emit.refuse("takes coordinates of 32 bits");
  if (emit.wordsIn(srsrc.type) !== 8 || (ssamp && emit.wordsIn(ssamp.type) !== 4))
    emit.refuse("needs 256 bits for an image's descriptor, and 128 for a sampler's");
  if (!isValue(failure, 0)) emit.refuse("can't tell whether a texel is resident");

  const channels = new Channels(emit, (vdata ?? call).type);
  const gathers = instruction.includes("GATHER");
  const named = [1, 2, 4, 8].filter((bit) => dmask.imm & bit).length;
  if (dmask.imm >>> 4 || named === 0 || (gathers && named > 1)) emit.refuse(`can't have the mask ${dmask.imm}`);
  if (gathers && channels.areShort) emit.refuse("gathers only channels of 32 bits");
  const registers = gathers ? 4 : channels.registersFor(named);
  const name = `${instruction}_V${registers}_A${address.length}`;
  const opcode = opcodeAmong(emit, name, `${name}_PARTS`);

  const words = address.flatMap((part) => emit.split(part));
  const places = opcode.form.values
    .filter((value) => value.name.startsWith("vaddr"))
    .map(({ name, dwords }): [string, Node[]] => [name, words.splice(0, dwords)]);
  // Without a sampler, coordinates count texels.
  const options = { ...fixed, unorm: unorm ? unorm.imm & 1 : 1, d16: Number(channels.areShort), dmask: dmask.imm };
  const loaded = emitInstruction(emit, {
    name: record[0],
    opcode,
    properties: record[3],
    operands: {
      ...(vdata && { vdata: resized(channels.split(vdata), registers) }),
      ...Object.fromEntries(places),
      srsrc: emit.split(srsrc),
      ...(ssamp && { ssamp: emit.split(ssamp) }),
      ...Object.fromEntries(
        Object.entries(options).filter(([key]) => opcode.form.numbers.some(({ name }) => name === key)),
      ),
      ...policyOf(emit, opcode, policy),
    },
    access: { op: vdata ? Op.Store : Op.Load, isVolatile: policy.imm < 0 },
  });
  return vdata ? undefined : channels.join(loaded);
};
