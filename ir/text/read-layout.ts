// Checks what a text says about its encoding and its data layout, before anything relies on either.

import { MAX_ADDRESS_SPACE } from "../core/access.js";
import { AMDGPU_LAYOUT, DataLayout, DEFAULT_LAYOUT } from "../core/layout.js";
import { isAmdTriple } from "../core/triple.js";
import { detached } from "../support/sources.js";
import type { Lexer } from "./lexer.js";

/** Moves to the first token. */
export function startText(lex: Lexer): void {
  const head = lex.text.slice(0, 8);
  // The bytes after "BC", and those of the wrapper's magic number, aren't UTF-8.
  if (/^(?:BC[\xC0\uFFFD]|[\xDE\uFFFD][\xC0\uFFFD]\p{Cc}{2})/u.test(head)) {
    lex.fail("this is LLVM bitcode that was decoded as text; pass the file's bytes, as a Uint8Array", 0);
  }
  lex.seek(head.startsWith("\uFEFF") ? 1 : 0);
}

const UNSIZED_SPEC = /^(?:e|m:\w|[SPG]\d+|F[in]\d+|n\d+(?::\d+)*|ni(?::\d+)+|[as]\d*(?::\d+){1,2})$/;
const SIZED_SPEC = /^(?:[ifv][1-9]\d*|p[ue]*\d*:([1-9]\d*)):(\d+)(?::\d+){0,2}$/;

/** A program's modules nearly always have one layout. */
let latest = DEFAULT_LAYOUT;

/** The string at that position, if there is one, or else what the triple implies. */
export function readLayout(lex: Lexer, position: number, triple: string): DataLayout {
  let at = position + 1;
  const stated = position >= 0 ? lex.detour(position, () => lex.string()) : "";
  const text = stated || (isAmdTriple(triple) ? AMDGPU_LAYOUT : "");
  if (text === "") return DEFAULT_LAYOUT;
  if (text === latest.text) return latest;
  for (const spec of text.split("-")) {
    if (spec === "E") lex.fail("this layout is big-endian, and GPUs are not; compile for a GPU target", at);
    if (!isValid(spec)) lex.fail(`'${spec}' is not a valid part of a data layout; correct it, or delete the line`, at);
    at += spec.length + 1;
  }
  latest = new DataLayout(detached(text));
  return latest;
}

function isValid(spec: string): boolean {
  if (/^A\d+$/.test(spec)) return Number(spec.slice(1)) <= MAX_ADDRESS_SPACE;
  const match = SIZED_SPEC.exec(spec);
  if (!match) return UNSIZED_SPEC.test(spec);
  const pointerBits = Number(match[1] ?? 64);
  const align = Number(match[2]);
  return pointerBits % 8 === 0 && pointerBits <= 256 && align >= 8 && align < 2 ** 16 && (align & (align - 1)) === 0;
}
