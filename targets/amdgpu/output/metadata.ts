// What the runtime reads to launch each kernel, as the map that a note holds, and as YAML. The keys of each map
// stand in the order that the note has them.

import type { Func } from "../../../ir/core/module.js";
import { Space } from "../../../ir/core/types.js";
import { mapList } from "../../../ir/support/lists.js";
import { detached } from "../../../ir/support/sources.js";
import type { Argument } from "../abi/arguments.js";
import { hiddenArgumentsOf } from "../abi/hidden.js";
import type { KernelAbi } from "../abi/kernel.js";

export interface Resources {
  readonly sgprs: number;
  /** With the AGPRs. */
  readonly vgprs: number;
  readonly agprs: number;
  readonly scratchBytes: number;
  readonly hasDynamicStack: boolean;
  readonly spilledSgprs: number;
  readonly spilledVgprs: number;
}

const ANY_COUNT = 2 ** 32 - 1;

const SPACE_NAMES: Readonly<Record<number, string>> = {
  [Space.Generic]: "generic",
  [Space.Global]: "global",
  [Space.Constant]: "constant",
};

/** What is undefined is left out. */
type Entries = Readonly<Record<string, string | number | boolean | readonly number[] | undefined>>;

export type KernelMetadata = Readonly<Record<string, Entries[string] | readonly Entries[]>>;

export interface ModuleMetadata {
  readonly "amdhsa.kernels": readonly KernelMetadata[];
  readonly "amdhsa.target": string;
  readonly "amdhsa.version": readonly number[];
}

function argumentEntries({ name, type, offset, size, space, pointeeAlign }: Argument): Entries {
  const isShared = space === Space.Shared;
  const spaceName = isShared ? "local" : space === undefined ? undefined : SPACE_NAMES[space];
  return {
    ".address_space": spaceName,
    ".name": detached(name),
    ".offset": offset,
    ".pointee_align": isShared ? pointeeAlign : undefined,
    ".size": size,
    ".type_name": detached(type),
    ".value_kind": isShared ? "dynamic_shared_pointer" : spaceName ? "global_buffer" : "by_value",
  };
}

/** For an image or a sampler, the runtime passes the address of a descriptor that it has made. */
function objectEntries({ name, offset, size }: Argument, type: string, access: string | undefined): Entries {
  return {
    ".access": access || undefined,
    ".name": detached(name),
    ".offset": offset,
    ".size": size,
    ".type_name": type,
    ".value_kind": type === "sampler_t" ? "sampler" : "image",
  };
}

export function kernelMetadata(symbol: string, fn: Func, abi: KernelAbi, used: Resources): KernelMetadata {
  const { isa, args, lds, maxThreads, requiredBlock } = abi;
  const { attributes } = fn;
  const types = attributes.get("amdgpu-opencl-types")?.split(",");
  const accesses = attributes.get("amdgpu-opencl-access")?.split(",");
  const entries = mapList(args.explicit, (each, i) =>
    types?.[i] ? objectEntries(each, types[i], accesses?.[i]) : argumentEntries(each),
  );
  for (const { kind, offset, size } of hiddenArgumentsOf(abi, fn))
    entries.push({ ".offset": args.hiddenStart + offset, ".size": size, ".value_kind": kind });
  const isUniform = ["", "true"].includes(attributes.get("uniform-work-group-size") ?? "false");
  const groups = /^(\d{1,10}),(\d{1,10}),(\d{1,10})$/.exec(attributes.get("amdgpu-max-num-workgroups") ?? "");
  const mostGroups = (axis: number) =>
    groups && Number(groups[axis + 1]) < ANY_COUNT ? Number(groups[axis + 1]) : undefined;
  return {
    ".agpr_count": isa.family.hasAgprs ? used.agprs : undefined,
    ".args": entries,
    ".group_segment_fixed_size": lds.bytes,
    ".kernarg_segment_align": args.alignment,
    ".kernarg_segment_size": args.bytes,
    ".kind": attributes.has("device-init") ? "init" : attributes.has("device-fini") ? "fini" : undefined,
    ".max_flat_workgroup_size": maxThreads,
    ".max_num_workgroups_x": mostGroups(0),
    ".max_num_workgroups_y": mostGroups(1),
    ".max_num_workgroups_z": mostGroups(2),
    ".name": symbol,
    ".private_segment_fixed_size": used.scratchBytes,
    ".reqd_workgroup_size": requiredBlock,
    ".sgpr_count": used.sgprs,
    ".sgpr_spill_count": used.spilledSgprs,
    ".symbol": `${symbol}.kd`,
    ".uniform_work_group_size": isUniform && args.version >= 5 ? 1 : undefined,
    ".uses_dynamic_stack": used.hasDynamicStack || undefined,
    ".vgpr_count": used.vgprs,
    ".vgpr_spill_count": used.spilledVgprs,
    ".wavefront_size": isa.waveSize,
  };
}

export function moduleMetadata(target: string, version: number, kernels: readonly KernelMetadata[]): ModuleMetadata {
  return { "amdhsa.kernels": kernels, "amdhsa.target": target, "amdhsa.version": [1, version < 5 ? 1 : 2] };
}

// The text has them in an order for reading.
const ARGUMENT_KEYS = [
  ".name",
  ".type_name",
  ".offset",
  ".size",
  ".value_kind",
  ".access",
  ".address_space",
  ".pointee_align",
];
const KERNEL_KEYS = `.name .symbol .kernarg_segment_size .kernarg_segment_align .group_segment_fixed_size
  .private_segment_fixed_size .uses_dynamic_stack .wavefront_size .sgpr_count .vgpr_count .agpr_count .sgpr_spill_count
  .vgpr_spill_count .max_flat_workgroup_size .reqd_workgroup_size .uniform_work_group_size .max_num_workgroups_x .max_num_workgroups_y
  .max_num_workgroups_z .kind`.split(/\s+/);

/** The keys whose values are users' own texts. */
const NAMES = new Set([".name", ".symbol", ".type_name", ".access"]);

/** The tag keeps a name such as `n` or `1` from being read as a truth or a number. */
function nameText(value: string): string {
  const escaped = (character: string) => `\\U${(character.codePointAt(0) as number).toString(16).padStart(8, "0")}`;
  return `!str "${value.replace(/[^\w <>[\]{}(),.$*-]/gu, escaped)}"`;
}

function entryText(key: string, value: Entries[string]): string {
  if (typeof value === "object") return `${key}: [${value.join(", ")}]`;
  return `${key}: ${NAMES.has(key) ? nameText(value as string) : value}`;
}

const listText = (items: readonly string[]) => (items.length > 0 ? `\n${items.join("")}` : " []\n");

function entriesText(entries: KernelMetadata, keys: readonly string[], between: string): string {
  let text = "";
  for (const key of keys)
    if (entries[key] !== undefined) text += `${text && between}${entryText(key, entries[key] as Entries[string])}`;
  return text;
}

function kernelText(entries: KernelMetadata): string {
  const args = (entries[".args"] as Entries[]).map((each) => `      - { ${entriesText(each, ARGUMENT_KEYS, ", ")} }\n`);
  return `  - ${entriesText(entries, KERNEL_KEYS, "\n    ")}\n    .args:${listText(args)}`;
}

export function metadataText(metadata: ModuleMetadata): string {
  return `---
${entryText("amdhsa.version", metadata["amdhsa.version"])}
${entryText("amdhsa.target", metadata["amdhsa.target"])}
amdhsa.kernels:${listText(metadata["amdhsa.kernels"].map(kernelText))}...
`;
}
