// On a module of middling size, V8 spends more on optimising the compiler than the compile takes. Inlining only short
// functions saves a quarter of the processor's time for 2 MB of IR, but makes the optimised code a quarter slower.

/** In characters. A smaller module is done before V8 has optimised much, and a larger one repays its best code. */
const LEAST = 1 << 17;
const MOST = 1 << 23;

let mayTune = true;

/** V8 refuses bytecode that was made under other flags, so a process that will keep some changes none. */
export function leaveEngineAlone(): void {
  mayTune = false;
}

export function tuneEngineFor(textLength: number): void {
  if (!mayTune || textLength < LEAST || textLength > MOST) return;
  process.getBuiltinModule?.("node:v8").setFlagsFromString("--max-inlined-bytecode-size=50");
}
