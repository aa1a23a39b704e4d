// On a module of middling size, V8 spends more on optimising the compiler than the compile takes. Waiting longer before it
// optimises a function, and inlining only short ones, saves two fifths of the processor's time. The code is a quarter slower.

/** In characters. A smaller module is done before V8 has optimised much, and a larger one repays its best code. */
const LEAST = 1 << 14;
const MOST = 1 << 23;

/** By Node's major version, since V8 complains of a flag that it lacks. */
const PATIENCE: Readonly<Record<number, string>> = { 20: "--interrupt-budget=800000" };

let mayTune = true;

/** V8 refuses bytecode that was made under other flags, so a process that will keep some changes none. */
export function leaveEngineAlone(): void {
  mayTune = false;
}

export function tuneEngineFor(textLength: number): void {
  if (!mayTune || textLength < LEAST || textLength > MOST) return;
  const patience = PATIENCE[Number.parseInt(process.versions.node, 10)] ?? "";
  process.getBuiltinModule?.("node:v8").setFlagsFromString(`--max-inlined-bytecode-size=50 ${patience}`);
}
