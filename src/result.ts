// A compile's last step. Its result may be kept for long, so it holds no piece of the input's text.

import { type Diagnostic, fail } from "../ir/support/diagnostics.js";
import { detached } from "../ir/support/sources.js";
import type { Backend, CompileResult, Kernel, KernelParam, Output } from "./target.js";

export function finish(backend: Backend, earlier: readonly Diagnostic[]): CompileResult {
  const output = withinStringLimit(() => backend.finish());
  const warnings = [...earlier, ...output.warnings].map(ownWarning);
  return resultOf({ ...output, kernels: output.kernels.map(ownKernel), warnings });
}

function resultOf({ assembly, ...rest }: Output): CompileResult {
  if (typeof assembly === "string") return { assembly, ...rest };
  let text: string | undefined;
  return {
    get assembly() {
      text ??= withinStringLimit(assembly);
      return text;
    },
    ...rest,
  };
}

function withinStringLimit<T>(print: () => T): T {
  try {
    return print();
  } catch (error) {
    if (!(error instanceof RangeError && /string length/.test(error.message))) throw error;
    return fail("the assembly would pass 511 MiB; fill the largest variables from the host");
  }
}

function ownKernel({ name, symbol, params, sharedBytes }: Kernel): Kernel {
  return { name: detached(name), symbol: detached(symbol), params: params.map(ownParam), sharedBytes };
}

function ownParam({ name, type, size, align, offset }: KernelParam): KernelParam {
  return { name: detached(name), type, size, align, offset };
}

const ownWarning = (warning: Diagnostic): Diagnostic => JSON.parse(JSON.stringify(warning));
