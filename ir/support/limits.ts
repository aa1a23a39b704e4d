// How large a module may be. V8 aborts when its heap is full, so the limits follow from the heap's size.

/** Just short of V8's longest string. */
export const MAX_TEXT_LENGTH = 511 * 2 ** 20;

/** For each MiB of the heap past those that Node and the compiler itself take. */
const INSTRUCTIONS = { function: 1500, module: 3000 };
const RESERVED_MIB = 64;
const BROWSER_MIB = 4096;

/** Any heap that Node starts in holds this many, so most compiles needn't ask. */
export const ALWAYS_FITS = 20_000;

interface Host {
  readonly process?: { getBuiltinModule?(name: string): { getHeapStatistics(): { heap_size_limit: number } } };
}

let heapMib: number | undefined;

/** Why a function or a module of that many instructions can't be compiled, if it can't. */
export function excess(what: keyof typeof INSTRUCTIONS, count: number): string | undefined {
  if (heapMib === undefined) {
    const bytes = (globalThis as Host).process?.getBuiltinModule?.("v8").getHeapStatistics().heap_size_limit;
    heapMib = bytes ? Math.floor(bytes / 2 ** 20) : BROWSER_MIB;
  }
  const limit = Math.max(INSTRUCTIONS[what] * (heapMib - RESERVED_MIB), ALWAYS_FITS);
  if (count <= limit) return undefined;
  const advice = "split it, or give Node a larger --max-old-space-size";
  return `a ${what} may have at most ${limit} instructions in a heap of ${heapMib} MiB; ${advice}`;
}
