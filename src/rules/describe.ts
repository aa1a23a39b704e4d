// Rules as text, in the notation of the `.td` files.

import type { HookCalls, Pattern } from "./rule.js";

export function describePattern(pattern: Pattern, calls: HookCalls): string {
  const tests = pattern.tests.map((test) => `<${calls.nodeTests[test].record}>`).join("");
  const names = pattern.names.map((name) => `:$${name.replace(/^\d+\./, "")}`).join("");
  if (pattern.kind === "any") return `${pattern.type}${tests}${names}`;
  if (pattern.kind === "integer") return `${pattern.value}${names}`;
  if (pattern.kind === "complex") return `${calls.complexPatterns[pattern.complex].record}${names}`;
  const head = `${pattern.operator}${pattern.type === "void" ? "" : `.${pattern.type}`}${tests}${names}`;
  if (pattern.args.length === 0) return head;
  return `(${head} ${pattern.args.map((arg) => describePattern(arg, calls)).join(", ")})`;
}
