// A function's instructions in a short form that doesn't depend on the names that passes give.

import type { Module } from "../../ir/core/module.js";
import { printModule } from "../../ir/text/printer.js";
import { simplified } from "./simplified.js";

/** The lines of `@f`. Each value is called by its rank, `%1`, `%2`, …; intrinsics lose `call` and `llvm.`. */
export function listing(module: Module): string[] {
  const body = /^define [^@]*@f\(.*\n((?:.*\n)*?)}/m.exec(printModule(module))[1];
  const names = new Map(Array.from(body.matchAll(/^ {2}(%\S+) = /gm), ([, name], index) => [name, `%${index + 1}`]));
  return body
    .replace(/%[\w.]+/g, (name) => names.get(name) ?? name)
    .replace(/^ {2}(%\d+ = )?/gm, "")
    .replace(/call \S+ @llvm\./g, "")
    .replace(/, align \d+/g, "")
    .replace(/ptr addrspace\((\d)\)/g, "ptr$1")
    .split("\n")
    .slice(1)
    .filter(Boolean);
}

/** `head` is a definition up to its body, and `|` separates the lines. */
export function moduleOf(head: string, body: string, rest = ""): string {
  return `define ${head} {\nentry:\n${body.replaceAll("|", "\n")}\n}\n${rest}`;
}

export function after(head: string, body: string, rest = ""): string {
  return listing(simplified(moduleOf(head, body, rest))).join(" | ");
}

export function count(text: string, word: string): number {
  return text.split(word).length - 1;
}
