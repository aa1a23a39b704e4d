// What the runtime learns of a kernel from the metadata note: its name, its launch bounds and where its arguments go.

import { fail } from "../../ir/support/diagnostics.js";
import type { CodeObject, ObjectKernel } from "../../targets/amdgpu/object/read.js";
import type { Kernel, Triple } from "../backend.js";
import type { KernelParameter } from "../device.js";

export interface Argument {
  readonly name: string;
  /** Its .value_kind, such as by_value or hidden_block_count_x. */
  readonly kind: string;
  readonly type: string;
  readonly offset: number;
  readonly size: number;
  readonly pointeeAlign: number;
}

export interface KernelMetadata {
  readonly signature: Omit<Kernel, "launch">;
  readonly code: ObjectKernel;
  readonly explicit: readonly Argument[];
  readonly hidden: readonly Argument[];
  readonly kernargBytes: number;
  readonly waveSize: 32 | 64;
}

const MAX_KERNARG_BYTES = 2 ** 20;

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const isText = (value: unknown): value is string => typeof value === "string";
const isList = (value: unknown): value is unknown[] => Array.isArray(value);
const isTriple = (value: unknown): value is Triple => isList(value) && value.length === 3 && value.every(isCount);

export function readKernels(object: CodeObject, file: string): KernelMetadata[] {
  const refuse = (cause: string): never => fail(`${file}: ${cause}`);
  const optional = <T>(map: unknown, key: string, fits: (value: unknown) => value is T): T | undefined => {
    const value = (map as Record<string, unknown> | null | undefined)?.[key];
    return value === undefined || fits(value) ? value : refuse(`the metadata's ${key} has the wrong type`);
  };
  const required = <T>(map: unknown, key: string, fits: (value: unknown) => value is T): T =>
    optional(map, key, fits) ?? refuse(`the metadata lacks ${key}`);

  if (object.metadata === undefined)
    refuse("the code object has no metadata note, which says how to launch its kernels");
  const descriptors = new Map(object.kernels.map((kernel) => [`${kernel.name}.kd`, kernel]));
  return required(object.metadata, "amdhsa.kernels", isList).map((kernel) => {
    const name = required(kernel, ".name", isText);
    const symbol = required(kernel, ".symbol", isText);
    const code = descriptors.get(symbol) ?? refuse(`kernel '${name}' has no descriptor named ${symbol}`);
    const kernargBytes = required(kernel, ".kernarg_segment_size", isCount);
    if (kernargBytes > MAX_KERNARG_BYTES) refuse(`kernel '${name}' has more than 1 MiB of arguments`);
    const all = (optional(kernel, ".args", isList) ?? []).map((argument) => ({
      name: optional(argument, ".name", isText) ?? "",
      kind: required(argument, ".value_kind", isText),
      type: optional(argument, ".type_name", isText) ?? "",
      offset: required(argument, ".offset", isCount),
      size: required(argument, ".size", isCount),
      pointeeAlign: optional(argument, ".pointee_align", isCount) || 1,
    }));
    if (all.some(({ offset, size }) => offset + size > kernargBytes))
      refuse(`an argument of kernel '${name}' lies outside its ${kernargBytes} bytes of arguments`);
    const waveSize = code.settings.wavefront_size32 ? 32 : 64;
    if (required(kernel, ".wavefront_size", isCount) !== waveSize)
      refuse(`the metadata and the descriptor of kernel '${name}' disagree about its wave size`);
    const explicit = all.filter(({ kind }) => !kind.startsWith("hidden_"));
    const signature = {
      name,
      parameters: explicit.map(parameterOf),
      maxThreads: required(kernel, ".max_flat_workgroup_size", isCount),
      requiredBlock: optional(kernel, ".reqd_workgroup_size", isTriple),
    };
    const hidden = all.filter((argument) => !explicit.includes(argument));
    return { signature, code, explicit, hidden, kernargBytes, waveSize };
  });
}

/** Only the optional type name, in IR's or OpenCL's spelling, says whether a value is an integer or a float. */
function parameterOf({ name, kind, size, type }: Argument): KernelParameter {
  if (kind === "global_buffer") return { name, size, kind: "pointer" };
  if (kind === "dynamic_shared_pointer") return { name, size, kind: "integer" };
  if (/^(half|float|double)$/.test(type)) return { name, size, kind: "float" };
  return { name, size, kind: /^(i\d+|u?(char|short|int|long))$/.test(type) ? "integer" : "bytes" };
}
