// What the IR's tests share.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DagselError, parseModule, printModule } from "../../src/ir.js";

export const everyForm = readFileSync(join(import.meta.dirname, "every-form.ll"), "utf8");

export const reprint = (text: string) => printModule(parseModule(text));

export const inFunction = (body: string, rest = "") =>
  `define void @f(i32 %a, ptr %p, float %x, i1 %c) {\n${body}\nret void\n}\n${rest}`;

/** The printed instructions of `inFunction`, without the last. */
export function instructionsOf(body: string, rest = ""): string[] {
  const [, text] = /@f\(.*\n([\s\S]*?)^}/m.exec(reprint(inFunction(body, rest))) ?? [];
  return (text.match(/(?<=^ {2}).*/gm) ?? []).slice(0, -1);
}

export function errorOf(action: () => unknown): DagselError {
  try {
    action();
  } catch (error) {
    if (error instanceof DagselError) return error;
    throw error;
  }
  throw new Error("there was no error");
}

export const repeat = (count: number, part: (index: number) => string, separator = "\n") =>
  Array.from({ length: count }, (_, index) => part(index)).join(separator);
