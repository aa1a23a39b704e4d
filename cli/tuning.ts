// On a module of middling size, V8 spends more on optimising the compiler than the compile takes. Waiting longer before it
// optimises a function, and inlining only short ones, saves two fifths of the processor's time. The code is a quarter slower.

import { existsSync, statSync } from "node:fs";

/** In characters of all the modules. Less is done before V8 has optimised much, and more repays its best code. */
const LEAST = 1 << 14;
const MOST = 1 << 23;

/** About how many times longer a module is as text. */
const BITCODE_GROWTH = 4;

/** By Node's major version, since V8 complains of a flag that it lacks. */
const PATIENCE: Readonly<Record<number, string>> = { 20: "--interrupt-budget=800000" };

let mayTune = true;

/** V8 refuses bytecode that was made under other flags, so a process that will keep some changes none. */
export function leaveEngineAlone(): void {
  mayTune = false;
}

const textLengthOf = (file: string) =>
  existsSync(file) ? statSync(file).size * (file.endsWith(".bc") ? BITCODE_GROWTH : 1) : 0;

/** Call it before any work. V8 aborts if its limit on inlining changes while it optimises a function. */
export function tuneEngineFor(files: readonly string[]): void {
  const textLength = files.reduce((sum, file) => sum + textLengthOf(file), 0);
  if (!mayTune || textLength < LEAST || textLength > MOST) return;
  const patience = PATIENCE[Number.parseInt(process.versions.node, 10)] ?? "";
  process.getBuiltinModule?.("node:v8").setFlagsFromString(`--max-inlined-bytecode-size=50 ${patience}`);
}
