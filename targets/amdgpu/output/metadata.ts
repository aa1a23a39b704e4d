// What the runtime reads to launch each kernel, as the YAML that an assembler turns into a note.

import type { Func } from "../../../ir/module.js";
import { Space } from "../../../ir/types.js";
import type { Argument } from "../abi/arguments.js";
import { hiddenArgumentsOf } from "../abi/hidden.js";
import type { KernelAbi } from "../abi/kernel.js";

export interface Resources {
  readonly sgprs: number;
  readonly vgprs: number;
  readonly scratchBytes: number;
  readonly spilledSgprs: number;
  readonly spilledVgprs: number;
}

const ANY_COUNT = 2 ** 32 - 1;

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

function hiddenLines(abi: KernelAbi, fn: Func): string[] {
  return hiddenArgumentsOf(abi, fn).map(
    ({ kind, offset, size }) =>
      `      - { .offset: ${abi.args.hiddenStart + offset}, .size: ${size}, .value_kind: hidden_${kind} }\n`,
  );
}

/** The attributes that tell the runtime how, or when, to launch the kernel. */
function launchLines({ attributes }: Func, version: number): string[] {
  const isUniform = ["", "true"].includes(attributes.get("uniform-work-group-size") ?? "false");
  const groups = /^(\d{1,10}),(\d{1,10}),(\d{1,10})$/.exec(attributes.get("amdgpu-max-num-workgroups") ?? "") ?? [];
  return [
    ...(isUniform && version >= 5 ? [".uniform_work_group_size: 1"] : []),
    ...groups
      .slice(1)
      .flatMap((most, axis) =>
        Number(most) < ANY_COUNT ? [`.max_num_workgroups_${"xyz"[axis]}: ${Number(most)}`] : [],
      ),
    ...["init", "fini"].flatMap((kind) => (attributes.has(`device-${kind}`) ? [`.kind: ${kind}`] : [])).slice(0, 1),
  ].map((line) => `    ${line}\n`);
}

export function kernelMetadata(symbol: string, fn: Func, abi: KernelAbi, used: Resources): string {
  const { isa, args, lds, maxThreads, requiredBlock } = abi;
  const argumentLines = [...args.explicit.map(argumentLine), ...hiddenLines(abi, fn)].join("");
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
${required}${launchLines(fn, args.version).join("")}    .args:${argumentLines ? `\n${argumentLines}` : " []\n"}`;
}

export function moduleMetadata(target: string, version: number, kernels: readonly string[]): string {
  return `\t.amdgpu_metadata
---
amdhsa.version: [1, ${version < 5 ? 1 : 2}]
amdhsa.target: ${target}
amdhsa.kernels:${kernels.length > 0 ? `\n${kernels.join("")}` : " []\n"}...
\t.end_amdgpu_metadata
`;
}
