// Calls a user's function, so that a fault in it names it.

import { DagselError, fail } from "../../ir/support/diagnostics.js";

export function callUser<T>(name: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (error instanceof DagselError) throw error;
    return fail(`${name} threw ${String(error)}`);
  }
}

/** For one that gives assembly. */
export function textFromUser(name: string, call: () => unknown): string {
  const text = callUser(name, call);
  return typeof text === "string"
    ? text
    : fail(`${name} must give a string, but gave ${Array.isArray(text) ? "an array" : typeof text}`);
}
