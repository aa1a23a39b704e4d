// The 64-byte kernel descriptor, to and from its settings. A setting is named as its .amdhsa_ directive is, less that prefix.

import { fail, type Location } from "../../../ir/support/diagnostics.js";
import { once } from "../../../ir/support/memo.js";
import type { Feature } from "../isa/features.generated.js";
import type { Isa } from "../isa/isa.js";
import { VGPRS } from "../isa/operands.js";
import type { Family } from "../isa/table.js";

export const DESCRIPTOR_BYTES = 64;
/** The byte at which it holds the distance from itself to the kernel's first instruction. */
export const ENTRY_FIELD = 16;
export const ENTRY_ALIGNMENT = 256;

export type Settings = Readonly<Record<string, number>>;

const RSRC3 = 44;
const RSRC1 = 48;
const RSRC2 = 52;
const PROPERTIES = 56;

type Has = (family: Family) => boolean;
const always: Has = () => true;
const manualScratch: Has = (family) => !family.hasArchitectedScratch;
const has =
  (feature: Feature): Has =>
  (family) =>
    family[feature];

type Field = readonly [name: string, word: number, bit: number, width: number, byDefault?: number, has?: Has];

const EXCEPTIONS = [
  "fp_ieee_invalid_op",
  "fp_denorm_src",
  "fp_ieee_div_zero",
  "fp_ieee_overflow",
  "fp_ieee_underflow",
  "fp_ieee_inexact",
  "int_div_zero",
];

/** The settings that are stored as they are. */
const FIELDS: readonly Field[] = [
  ["group_segment_fixed_size", 0, 0, 32],
  ["private_segment_fixed_size", 4, 0, 32],
  ["kernarg_size", 8, 0, 32],
  ["user_sgpr_count", RSRC2, 1, 5],
  ["user_sgpr_private_segment_buffer", PROPERTIES, 0, 1, 0, manualScratch],
  ["user_sgpr_dispatch_ptr", PROPERTIES, 1, 1],
  ["user_sgpr_queue_ptr", PROPERTIES, 2, 1],
  ["user_sgpr_kernarg_segment_ptr", PROPERTIES, 3, 1],
  ["user_sgpr_dispatch_id", PROPERTIES, 4, 1],
  ["user_sgpr_flat_scratch_init", PROPERTIES, 5, 1, 0, manualScratch],
  ["user_sgpr_private_segment_size", PROPERTIES, 6, 1],
  ["user_sgpr_kernarg_preload_length", PROPERTIES, 16, 7, 0, has("hasArgumentPreload")],
  ["user_sgpr_kernarg_preload_offset", PROPERTIES, 23, 9, 0, has("hasArgumentPreload")],
  ["wavefront_size32", PROPERTIES, 10, 1, 0, has("hasWave32")],
  ["uses_dynamic_stack", PROPERTIES, 11, 1],
  ["system_sgpr_private_segment_wavefront_offset", RSRC2, 0, 1, 0, manualScratch],
  ["enable_private_segment", RSRC2, 0, 1, 0, has("hasArchitectedScratch")],
  ["system_sgpr_workgroup_id_x", RSRC2, 7, 1, 1],
  ["system_sgpr_workgroup_id_y", RSRC2, 8, 1],
  ["system_sgpr_workgroup_id_z", RSRC2, 9, 1],
  ["system_sgpr_workgroup_info", RSRC2, 10, 1],
  ["system_vgpr_workitem_id", RSRC2, 11, 2],
  ["float_round_mode_32", RSRC1, 12, 2],
  ["float_round_mode_16_64", RSRC1, 14, 2],
  ["float_denorm_mode_32", RSRC1, 16, 2],
  ["float_denorm_mode_16_64", RSRC1, 18, 2, 3],
  ["dx10_clamp", RSRC1, 21, 1, 1, has("hasIeeeMode")],
  ["round_robin_scheduling", RSRC1, 21, 1, 0, has("hasRoundRobin")],
  ["ieee_mode", RSRC1, 23, 1, 1, has("hasIeeeMode")],
  ["fp16_overflow", RSRC1, 26, 1, 0, has("hasHalfOverflowMode")],
  ["tg_split", RSRC3, 16, 1, 0, has("hasSplitGroups")],
  ["workgroup_processor_mode", RSRC1, 29, 1, 1, has("hasWorkgroupProcessors")],
  ["memory_ordered", RSRC1, 30, 1, 1, has("hasWorkgroupProcessors")],
  ["forward_progress", RSRC1, 31, 1, 1, has("hasWorkgroupProcessors")],
  ["shared_vgpr_count", RSRC3, 0, 4, 0, has("hasSharedVgprs")],
  ["inst_pref_size", RSRC3, 4, 6, 0, (family) => family.hasPrefetchSize && !family.hasLongPrefetch],
  ["inst_pref_size", RSRC3, 4, 8, 0, has("hasLongPrefetch")],
  ...EXCEPTIONS.map((name, index): Field => [`exception_${name}`, RSRC2, 24 + index, 1]),
];

/** The settings from which the register counts are worked out. */
const COUNTS: Readonly<Record<string, Has>> = {
  next_free_vgpr: always,
  next_free_sgpr: always,
  accum_offset: has("hasAgprs"),
  reserve_vcc: always,
  reserve_flat_scratch: (family) => manualScratch(family) && family.hasFlatInstructions,
  reserve_xnack_mask: has("hasFlatInstructions"),
};

/** How many SGPRs each input takes, in the order in which they are packed from s0. */
const USER_SGPRS: Settings = {
  user_sgpr_private_segment_buffer: 4,
  user_sgpr_dispatch_ptr: 2,
  user_sgpr_queue_ptr: 2,
  user_sgpr_kernarg_segment_ptr: 2,
  user_sgpr_dispatch_id: 2,
  user_sgpr_flat_scratch_init: 2,
  user_sgpr_private_segment_size: 1,
  user_sgpr_kernarg_preload_length: 1,
};
const MAX_USER_SGPRS = 16;

interface Layout {
  readonly fields: readonly { name: string; word: number; bit: number; most: number; byDefault: number }[];
  readonly names: readonly string[];
}

const layouts = new Map<Family, Layout>();

function layoutOf(family: Family): Layout {
  return once(layouts, family, () => {
    const fields = FIELDS.filter(([, , , , , exists = always]) => exists(family)).map(
      ([name, word, bit, width, byDefault = 0]) => ({ name, word, bit, most: 2 ** width - 1, byDefault }),
    );
    return {
      fields,
      names: [...fields.map(({ name }) => name), ...Object.keys(COUNTS).filter((name) => COUNTS[name](family))],
    };
  });
}

export const settingNames = (family: Family): readonly string[] => layoutOf(family).names;

/** The SGPRs that a wave is given for VCC, the XNACK mask and the scratch address, above those that it numbers. */
export function hiddenSgprs(family: Family, vcc: boolean, flatScratch: boolean, xnack: boolean): number {
  if (!family.hasFlatInstructions && flatScratch) return 4;
  if (family.hasHiddenSgprs) {
    if (flatScratch || family.hasArchitectedScratch) return 6;
    if (xnack) return 4;
  }
  return vcc ? 2 : 0;
}

const vgprGranule = (family: Family, wave32: boolean) => (family.hasAgprs || wave32 ? 8 : 4);
const blocks = (count: number, granule: number) => Math.ceil(Math.max(count, 1) / granule) - 1;

/** The entry's distance is left as 0. `locate` says where a setting was made, for an error about it. */
export function encodeDescriptor(
  { family, waveSize }: Isa,
  settings: Settings,
  locate: (setting: string) => Location | undefined = () => undefined,
): Uint8Array {
  const known = settingNames(family);
  const refuse = (name: string, why: string): never => fail(`.amdhsa_${name} ${why}`, locate(name));
  for (const name in settings) if (!known.includes(name)) refuse(name, `is not a setting of ${family.processor}`);
  const read = (name: string, most: number, byDefault?: number, least = 0) => {
    const value = settings[name] ?? byDefault ?? refuse(name, "is missing");
    return value >= least && value <= most ? value : refuse(name, `must be from ${least} to ${most}`);
  };
  const view = new DataView(new ArrayBuffer(DESCRIPTOR_BYTES));
  const put = (word: number, bit: number, value: number) =>
    view.setUint32(word, view.getUint32(word, true) | (value << bit), true);

  let inputs = 0;
  for (const name in USER_SGPRS) inputs += USER_SGPRS[name] * (settings[name] ?? 0);
  const isWave32 = Number(waveSize === 32);
  for (const { name, word, bit, most, byDefault } of layoutOf(family).fields) {
    const usual = name === "user_sgpr_count" ? inputs : name === "wavefront_size32" ? isWave32 : byDefault;
    put(word, bit, read(name, most, usual));
  }
  read("user_sgpr_count", MAX_USER_SGPRS, inputs, inputs);
  if (read("wavefront_size32", 1, isWave32) !== isWave32) {
    refuse("wavefront_size32", `disagrees with the code, which is assembled for wave${waveSize} (see --wave)`);
  }

  const vgprs = read("next_free_vgpr", family.hasAgprs ? 2 * VGPRS : VGPRS);
  put(RSRC1, 0, blocks(vgprs, vgprGranule(family, waveSize === 32)));
  if (family.hasAgprs) {
    const offset = read("accum_offset", Math.min(VGPRS, 4 * (blocks(vgprs, 4) + 1)), undefined, 4);
    if (offset % 4 !== 0) refuse("accum_offset", "must be a multiple of 4");
    put(RSRC3, 0, blocks(offset, 4));
  }
  const reserves = (name: string, byDefault: boolean) => read(`reserve_${name}`, 1, Number(byDefault)) === 1;
  const xnack = reserves("xnack_mask", family.targetFeatures.includes("xnack"));
  const hidden = hiddenSgprs(family, reserves("vcc", true), reserves("flat_scratch", true), xnack);
  const sgprs = read("next_free_sgpr", family.sgprs) + hidden;
  if (!family.hasFixedSgprs) put(RSRC1, 6, blocks(sgprs, 8));
  return new Uint8Array(view.buffer);
}

/** The register counts are the largest that encode the same, so they say what a wave may use. */
export function decodeDescriptor(family: Family, bytes: Uint8Array): Settings {
  const view = new DataView(bytes.buffer, bytes.byteOffset, DESCRIPTOR_BYTES);
  const take = (word: number, bit: number, width: number) => (view.getUint32(word, true) >>> bit) % 2 ** width;
  const settings = Object.fromEntries(
    layoutOf(family).fields.map(({ name, word, bit, most }) => [name, take(word, bit, Math.log2(most + 1))]),
  );
  settings.next_free_vgpr = (take(RSRC1, 0, 6) + 1) * vgprGranule(family, settings.wavefront_size32 === 1);
  if (family.hasAgprs) settings.accum_offset = (take(RSRC3, 0, 6) + 1) * 4;

  const given = family.hasFixedSgprs ? family.sgprs : (take(RSRC1, 6, 4) + 1) * 8;
  // A kernel that does not set the scratch address up has no need of registers for it.
  const flatScratch = !COUNTS.reserve_flat_scratch(family) || settings.user_sgpr_flat_scratch_init === 1;
  const hidden = family.hasFixedSgprs
    ? 0
    : hiddenSgprs(family, true, flatScratch, family.targetFeatures.includes("xnack"));
  settings.next_free_sgpr = Math.min(family.sgprs, given - hidden);
  if (!flatScratch && settings.next_free_sgpr + hidden > given - 8) settings.reserve_flat_scratch = 0;
  return settings;
}
