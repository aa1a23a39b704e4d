// What the runtime reads to launch each kernel, as the map that a note holds, and as YAML.

import type { Func } from "../../../ir/core/module.js";
import { Space } from "../../../ir/core/types.js";
import { detached } from "../../../ir/support/sources.js";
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

type Value = string | number | readonly number[];
type Entries = Readonly<Record<string, Value>>;

export type KernelMetadata = Readonly<Record<string, Value | readonly Entries[]>>;

export interface ModuleMetadata {
  readonly "amdhsa.version": readonly number[];
  readonly "amdhsa.target": string;
  readonly "amdhsa.kernels": readonly KernelMetadata[];
}

function argumentEntries({ name, type, offset, size, space, pointeeAlign }: Argument): Entries {
  const entries: Record<string, Value> = {
    ".name": detached(name),
    ".type_name": detached(type),
    ".offset": offset,
    ".size": size,
    ".value_kind": "by_value",
  };
  if (space === Space.Shared) {
    entries[".value_kind"] = "dynamic_shared_pointer";
    entries[".address_space"] = "local";
    entries[".pointee_align"] = Number(pointeeAlign);
  } else if (space !== undefined && space in SPACE_NAMES) {
    entries[".value_kind"] = "global_buffer";
    entries[".address_space"] = SPACE_NAMES[space];
  }
  return entries;
}

function hiddenEntries(abi: KernelAbi, fn: Func): Entries[] {
  return hiddenArgumentsOf(abi, fn).map(({ kind, offset, size }) => ({
    ".offset": abi.args.hiddenStart + offset,
    ".size": size,
    ".value_kind": `hidden_${kind}`,
  }));
}

/** The attributes that tell the runtime how, or when, to launch the kernel. */
function addLaunchEntries(entries: Record<string, unknown>, { attributes }: Func, version: number): void {
  const isUniform = ["", "true"].includes(attributes.get("uniform-work-group-size") ?? "false");
  if (isUniform && version >= 5) entries[".uniform_work_group_size"] = 1;
  const groups = /^(\d{1,10}),(\d{1,10}),(\d{1,10})$/.exec(attributes.get("amdgpu-max-num-workgroups") ?? "") ?? [];
  for (const [axis, most] of groups.slice(1).map(Number).entries()) {
    if (most < ANY_COUNT) entries[`.max_num_workgroups_${"xyz"[axis]}`] = most;
  }
  const kind = ["init", "fini"].find((each) => attributes.has(`device-${each}`));
  if (kind) entries[".kind"] = kind;
}

export function kernelMetadata(symbol: string, fn: Func, abi: KernelAbi, used: Resources): KernelMetadata {
  const { isa, args, lds, maxThreads, requiredBlock } = abi;
  const entries: Record<string, Value | Entries[]> = {
    ".name": symbol,
    ".symbol": `${symbol}.kd`,
    ".kernarg_segment_size": args.bytes,
    ".kernarg_segment_align": args.alignment,
    ".group_segment_fixed_size": lds.bytes,
    ".private_segment_fixed_size": used.scratchBytes,
    ".wavefront_size": isa.waveSize,
    ".sgpr_count": used.sgprs,
    ".vgpr_count": used.vgprs,
    ".sgpr_spill_count": used.spilledSgprs,
    ".vgpr_spill_count": used.spilledVgprs,
    ".max_flat_workgroup_size": maxThreads,
  };
  if (requiredBlock) entries[".reqd_workgroup_size"] = requiredBlock;
  addLaunchEntries(entries, fn, args.version);
  entries[".args"] = [...args.explicit.map(argumentEntries), ...hiddenEntries(abi, fn)];
  return entries;
}

export function moduleMetadata(target: string, version: number, kernels: readonly KernelMetadata[]): ModuleMetadata {
  return { "amdhsa.version": [1, version < 5 ? 1 : 2], "amdhsa.target": target, "amdhsa.kernels": kernels };
}

/** The keys whose values are users' own texts. */
const NAMES = new Set([".name", ".symbol", ".type_name"]);

/** The tag keeps a name such as `n` or `1` from being read as a truth or a number. */
function nameText(value: string): string {
  const escaped = (character: string) => `\\U${(character.codePointAt(0) as number).toString(16).padStart(8, "0")}`;
  return `!str "${value.replace(/[^\w <>[\]{}(),.$*-]/gu, escaped)}"`;
}

function entryText(key: string, value: Value): string {
  if (typeof value === "object") return `${key}: [${value.join(", ")}]`;
  return `${key}: ${NAMES.has(key) ? nameText(value as string) : value}`;
}

const listText = (items: readonly string[]) => (items.length > 0 ? `\n${items.join("")}` : " []\n");

function argumentText(entries: Entries): string {
  let text = "";
  for (const key in entries) text += `${text && ", "}${entryText(key, entries[key])}`;
  return `      - { ${text} }\n`;
}

function kernelText(entries: KernelMetadata): string {
  let text = "";
  for (const key in entries) {
    if (key !== ".args") text += `${text ? "    " : "  - "}${entryText(key, entries[key] as Value)}\n`;
  }
  return `${text}    .args:${listText((entries[".args"] as Entries[]).map(argumentText))}`;
}

export function metadataText(metadata: ModuleMetadata): string {
  return `---
${entryText("amdhsa.version", metadata["amdhsa.version"])}
${entryText("amdhsa.target", metadata["amdhsa.target"])}
amdhsa.kernels:${listText(metadata["amdhsa.kernels"].map(kernelText))}...
`;
}
