// For callers in untyped JavaScript, where a misspelled option would otherwise be ignored in silence.

import { fail } from "./diagnostics.js";

export function checkOptionNames(what: string, options: unknown, names: readonly string[]): void {
  const known = () => names.join(", ");
  if (typeof options !== "object" || options === null) fail(`${what} takes an object with any of ${known()}`);
  for (const name of Object.keys(options)) {
    if (!names.includes(name)) fail(`${what} has no option named ${name}; it has ${known()}`);
  }
}
