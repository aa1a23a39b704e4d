// What a kernel's head says about launching it, for the simulator and the GPU alike.

import type { Kernel } from "../backend.js";
import type { KernelParameter } from "../device.js";
import type { FunctionHead, Variable } from "./syntax.js";

export function signatureOf({ name, parameters, maxThreads, requiredBlock }: FunctionHead): Omit<Kernel, "launch"> {
  const describe = (parameter: Variable) => ({ name: parameter.name, kind: kindOf(parameter), size: parameter.size });
  return { name, parameters: parameters.map(describe), maxThreads, requiredBlock };
}

function kindOf({ type, size, isArray, isPointer }: Variable): KernelParameter["kind"] {
  if (isPointer) return "pointer";
  if (isArray || size * 8 !== type.bits || type.name === "f16x2") return "bytes";
  if (type.kind === "float") return "float";
  if (type.kind === "bits") return "bytes";
  return size === 8 ? "integer or pointer" : "integer";
}
