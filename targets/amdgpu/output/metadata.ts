// What the runtime reads to launch each kernel, as the YAML that an assembler turns into a note.

import { Space } from "../../../ir/types.js";
import { type Argument, type Arguments, Hidden } from "../abi/arguments.js";
import type { KernelAbi } from "../abi/kernel.js";
import type { Isa } from "../isa/isa.js";

export interface Resources {
  readonly sgprs: number;
  readonly vgprs: number;
  readonly scratchBytes: number;
  readonly spilledSgprs: number;
  readonly spilledVgprs: number;
}

const axes = (kind: string, offset: number, size: number) =>
  ["x", "y", "z"].map((axis, index) => [`${kind}_${axis}`, offset + index * size, size] as const);

const HIDDEN = [
  ...axes("block_count", Hidden.BlockCount, 4),
  ...axes("group_size", Hidden.GroupSize, 2),
  ...axes("remainder", Hidden.Remainder, 2),
  ...axes("global_offset", Hidden.GlobalOffset, 8),
  ["grid_dims", Hidden.GridDims, 2],
  ["dynamic_lds_size", Hidden.DynamicLdsSize, 4],
] as const;
/** Only gfx803 has no registers for these. */
const GFX803_HIDDEN = [
  ["private_base", Hidden.PrivateBase, 4],
  ["shared_base", Hidden.SharedBase, 4],
  ["queue_ptr", Hidden.QueuePointer, 8],
] as const;

const SPACE_NAMES: Readonly<Record<number, string>> = {
  [Space.Generic]: "generic",
  [Space.Global]: "global",
  [Space.Constant]: "constant",
};

/** The tag keeps a name such as `n` or `1` from being read as a truth or a number. */
function text(value: string): string {
  const escaped = (character: string) => `\\U${(character.codePointAt(0) as number).toString(16).padStart(8, "0")}`;
  return `!str "${value.replace(/[^\w <>[\]{}(),.$*-]/gu, escaped)}"`;
}

function argumentLine({ name, type, offset, size, space, pointeeAlign }: Argument): string {
  let kind = "by_value";
  if (space === Space.Shared) kind = `dynamic_shared_pointer, .address_space: local, .pointee_align: ${pointeeAlign}`;
  else if (space !== undefined && space in SPACE_NAMES) kind = `global_buffer, .address_space: ${SPACE_NAMES[space]}`;
  return `      - { .name: ${text(name)}, .type_name: ${text(type)}, .offset: ${offset}, .size: ${size}, .value_kind: ${kind} }\n`;
}

function hiddenLines({ usesHidden, hiddenStart }: Arguments, { family }: Isa): string {
  let lines = "";
  for (const [kind, offset, size] of !usesHidden
    ? []
    : family.generation < 9
      ? [...HIDDEN, ...GFX803_HIDDEN]
      : HIDDEN) {
    lines += `      - { .offset: ${hiddenStart + offset}, .size: ${size}, .value_kind: hidden_${kind} }\n`;
  }
  return lines;
}

export function kernelMetadata(symbol: string, abi: KernelAbi, used: Resources): string {
  const { isa, args, lds, maxThreads, requiredBlock } = abi;
  const argumentLines = args.explicit.map(argumentLine).join("") + hiddenLines(args, isa);
  const required = requiredBlock ? `    .reqd_workgroup_size: [${requiredBlock.join(", ")}]\n` : "";
  return `  - .name: ${text(symbol)}
    .symbol: ${text(`${symbol}.kd`)}
    .kernarg_segment_size: ${args.bytes}
    .kernarg_segment_align: ${args.alignment}
    .group_segment_fixed_size: ${lds.bytes}
    .private_segment_fixed_size: ${used.scratchBytes}
    .wavefront_size: ${isa.waveSize}
    .sgpr_count: ${used.sgprs}
    .vgpr_count: ${used.vgprs}
    .sgpr_spill_count: ${used.spilledSgprs}
    .vgpr_spill_count: ${used.spilledVgprs}
    .max_flat_workgroup_size: ${maxThreads}
${required}    .args:${argumentLines ? `\n${argumentLines}` : " []\n"}`;
}

export function moduleMetadata(target: string, kernels: readonly string[]): string {
  return `\t.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: ${target}
amdhsa.kernels:${kernels.length > 0 ? `\n${kernels.join("")}` : " []\n"}...
\t.end_amdgpu_metadata
`;
}
