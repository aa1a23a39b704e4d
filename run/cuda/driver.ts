// The CUDA driver's functions, through the optional koffi. Handles and device pointers pass as 64-bit integers, and
// results come back through typed arrays.

import { fail } from "../../ir/support/diagnostics.js";

/** The parameters as cuda.h has them. Each function returns a CUresult. */
const FUNCTIONS = {
  cuInit: "unsigned int",
  cuGetErrorName: "int, _Out_ const char **",
  cuGetErrorString: "int, _Out_ const char **",
  cuDeviceGet: "void *, int",
  cuDeviceGetAttribute: "void *, int, int",
  cuDevicePrimaryCtxRetain: "void *, int",
  cuDevicePrimaryCtxRelease_v2: "int",
  cuCtxSetCurrent: "uint64_t",
  cuCtxGetLimit: "void *, int",
  cuCtxSetLimit: "int, size_t",
  cuCtxSynchronize: "",
  cuModuleLoadDataEx: "void *, const char *, unsigned int, void *, void *",
  cuModuleUnload: "uint64_t",
  cuModuleGetFunction: "void *, uint64_t, const char *",
  cuModuleGetGlobal_v2: "void *, void *, uint64_t, const char *",
  cuFuncSetAttribute: "uint64_t, int, int",
  cuMemAlloc_v2: "void *, size_t",
  cuMemFree_v2: "uint64_t",
  cuMemcpyHtoD_v2: "uint64_t, const void *, size_t",
  cuMemcpyDtoH_v2: "void *, uint64_t, size_t",
  cuLaunchKernel: `uint64_t, ${"unsigned int, ".repeat(7)}void *, void *, void *`,
  cuEventCreate: "void *, unsigned int",
  cuEventRecord: "uint64_t, void *",
  cuEventElapsedTime: "void *, uint64_t, uint64_t",
  cuEventDestroy_v2: "uint64_t",
};

export type DriverFunction = keyof typeof FUNCTIONS;
type NativeFunction = (...args: unknown[]) => number;

interface Koffi {
  load(path: string | null): { func(prototype: string): NativeFunction };
  address(memory: ArrayBufferView): bigint;
}

export interface Driver {
  /** Returns the CUresult, which is 0 for success. */
  attempt(name: DriverFunction, ...args: unknown[]): number;
  describe(status: number): string;
  /** Good for as long as the array is alive. */
  addressOf(memory: ArrayBufferView): bigint;
}

export async function importKoffi(): Promise<Koffi> {
  // Not a literal, so that a bundler for the browser leaves it alone.
  const name = "koffi";
  try {
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).default;
  } catch {
    fail("running on a GPU needs the optional package koffi: npm install koffi");
  }
}

export async function openDriver(path: string | undefined): Promise<Driver> {
  const koffi = await importKoffi();
  const file = path ?? (process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1");
  const functions = new Map<string, NativeFunction>();
  try {
    const library = koffi.load(file);
    for (const [name, parameters] of Object.entries(FUNCTIONS))
      functions.set(name, library.func(`int ${name}(${parameters})`));
  } catch (error) {
    fail(`there is no usable NVIDIA driver (${file}): ${(error as Error).message.split("\n")[0]}`);
  }
  const attempt: Driver["attempt"] = (name, ...args) => (functions.get(name) as NativeFunction)(...args);
  const text = (name: DriverFunction, status: number) => {
    const result = [null];
    attempt(name, status, result);
    return result[0];
  };
  return {
    attempt,
    describe: (status) =>
      `${text("cuGetErrorString", status) ?? "error"} (${text("cuGetErrorName", status) ?? status})`,
    addressOf: (memory) => koffi.address(memory),
  };
}
