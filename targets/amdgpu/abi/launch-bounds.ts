// How large a function's blocks may be.

import type { Func, Module } from "../../../ir/core/module.js";

export interface LaunchBounds {
  /** The most threads in a block, and the block's shape if only one will do. */
  readonly maxThreads: number;
  readonly requiredBlock: readonly number[] | undefined;
}

const MAX_THREADS = 1024;

export function launchBounds({ sources }: Module, { attributes, at }: Func): LaunchBounds {
  const numbersOf = (attribute: string) => {
    const parts = attributes.get(attribute)?.split(",");
    if (parts && (parts.length > 3 || !parts.every((part) => /^\s*[1-9]\d{0,8}\s*$/.test(part)))) {
      sources.fail(`"${attribute}" must be up to three positive numbers`, at);
    }
    return parts?.map(Number);
  };
  const required = numbersOf("nvvm.reqntid");
  const shape = required ?? numbersOf("nvvm.maxntid");
  const most = shape?.reduce((a, b) => a * b) ?? numbersOf("amdgpu-flat-work-group-size")?.at(-1) ?? MAX_THREADS;
  return { maxThreads: Math.min(most, MAX_THREADS), requiredBlock: required && [...required, 1, 1].slice(0, 3) };
}
