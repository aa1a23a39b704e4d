// Refuses a wrong call from untyped JavaScript, where a misspelled option would silently change the arithmetic.

import { Module } from "../ir/core/module.js";
import { fail } from "../ir/support/diagnostics.js";

export const OPTION_CHOICES = {
  fpContract: ["off", "on", "fast"],
  div: ["approx", "full", "ieee"],
  sqrt: ["approx", "ieee"],
  ftz: [true, false],
  optimize: [true, false],
} as const;

/** IR as text, as the bytes of a file of text or bitcode, or as a module. */
export type Input = string | Uint8Array | Module;

export function isInput(value: unknown): value is Input {
  return typeof value === "string" || value instanceof Uint8Array || value instanceof Module;
}

type MaybeTarget = { readonly open?: unknown } | undefined;

export function checkTarget(target: MaybeTarget): void {
  if (typeof target?.open !== "function") fail('the target must be a value such as nvptx({ cpu: "sm_90" })');
}

export function checkOptions(input: unknown, target: MaybeTarget, options: object): void {
  if (!isInput(input)) fail("the input must be IR as a string or a Uint8Array, or a module");
  checkTarget(target);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || name === "file") continue;
    if (name === "link") {
      if (!Array.isArray(value) || !value.every(isInput))
        fail("the option link must be an array of modules or texts, or of bitcode as Uint8Arrays");
      continue;
    }
    if (name === "printAfter") {
      if (value?.constructor !== Object || Object.values(value).some((print) => typeof print !== "function"))
        fail("the option printAfter must have a function for each pass, as { legalize: console.log } does");
      continue;
    }
    if (!Object.hasOwn(OPTION_CHOICES, name)) fail(`there is no option named ${name}`);
    const choices: readonly unknown[] = OPTION_CHOICES[name as keyof typeof OPTION_CHOICES];
    if (!choices.includes(value)) fail(`the option ${name} must be one of ${choices.join(", ")}`);
  }
}
