// The toy RISC machine as a target. Risc.td has its instructions; this has its hooks, its registers and its frames.

import { readFileSync } from "node:fs";
import { defineTarget, type PatternNode, type Target } from "dagsel";

const numbered = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => prefix + index);

/** A base and an offset. An alloca's value is its place in the frame. */
function address(node: PatternNode): [base: PatternNode | string, offset: bigint] {
  const [first, second] = node.operands;
  const adds = node.operation === "add" && second.operation === "const";
  const [base, offset] = adds ? [first, second.value as bigint] : [node, 0n];
  return base.operation === "alloca" ? ["sp", offset + (base.value as bigint)] : [base, offset];
}

export default function risc({ cpu = "risc" }: { cpu?: string } = {}): Target {
  return defineTarget({
    name: "risc",
    file: "Risc.td",
    patterns: readFileSync(new URL("Risc.td", import.meta.url), "utf8"),
    hooks: {
      features: { hasDivider: () => cpu !== "tiny" },
      complexPatterns: { address },
    },
    pointer: "i32",
    banks: { GPR: { registers: numbered("r", cpu === "tiny" ? 4 : 16), arguments: numbered("a", 8) } },
    linkRegister: "ra",
    printMethods: { memory: (base, offset) => `${offset}(${base})` },
    syntax: {
      copy: (to, from) => `add ${to}, ${from}, 0`,
      swap: (a, b) => [a, b, a].map((to) => `xor ${to}, ${a}, ${b}`).join("\n"),
      spill: (from, offset) => `st32 ${from}, ${offset}(sp)`,
      reload: (to, offset) => `ld32 ${to}, ${offset}(sp)`,
      jump: (label) => `beq zero, zero, ${label}`,
      call: (symbol) => `call ${symbol}`,
      enter: (symbol, frame) => `${symbol}:\nsub sp, sp, ${frame}`,
      leave: (frame) => `add sp, sp, ${frame}\nret`,
      variable: ({ symbol, align, parts }) =>
        [
          `\t.align ${align}`,
          `${symbol}:`,
          ...parts.map((part) => (typeof part === "string" ? `\t.word ${part}` : `\t.byte ${part.join(", ")}`)),
        ].join("\n"),
    },
  });
}
