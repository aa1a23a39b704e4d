// The first pass over a text finds where each top-level entity is and reads none, so that any may be used before its place.

import { type Lexer, Token } from "./lexer.js";
import type { Name } from "./names.js";

/** Each number is a position: that of a global's first token, and for the others that of the token after the `=`. */
export class Outline {
  layout = -1;
  triple = "";
  /** A function's bracket is never closed. Looking for each later one's end could then take quadratic time. */
  isDamaged = false;
  readonly types = new Map<Name, number>();
  readonly globals: number[] = [];
  readonly attributeGroups = new Map<number, number>();
  readonly metadata = new Map<number, number>();
  readonly namedMetadata = new Map<string, number>();
}

const ENTITY = "a top-level entity, such as 'define' or a global variable";
const OPENING_WORDS = new Set("define declare attributes target source_filename module uselistorder".split(" "));

function startsEntity(lex: Lexer): boolean {
  switch (lex.token) {
    case Token.End:
      return true;
    case Token.Word:
      return OPENING_WORDS.has(lex.word.text) && lex.peek() !== Token.OpenParen;
    case Token.Local:
    case Token.Global:
    case Token.MetadataId:
    case Token.MetadataName:
    case Token.Comdat:
    case Token.Summary:
      return lex.peek() === Token.Equals;
    default:
      return false;
  }
}

/** The outline stepped over whatever follows an entity, so each reader ends with this. */
export function expectEntity(lex: Lexer): void {
  if (!startsEntity(lex)) lex.expected(ENTITY);
}

export function readOutline(lex: Lexer): Outline {
  const outline = new Outline();
  while (!lex.is(Token.End)) {
    const { token, start, name, value } = lex;
    if (token === Token.Word) {
      readDirective(lex, outline);
      continue;
    }
    expectEntity(lex);
    const { end } = lex;
    lex.next();
    lex.next();
    if (token === Token.Global) {
      outline.globals.push(start);
      skipEntity(lex);
    } else if (token === Token.Local) {
      if (outline.types.has(name)) lex.fail(`the type '${lex.text.slice(start, end)}' is defined twice`, start);
      if (lex.word.text !== "type") lex.fail("an instruction must be inside a function: 'define … { … }'", start);
      outline.types.set(name, lex.start);
      skipEntity(lex);
    } else if (token === Token.MetadataId || token === Token.MetadataName) {
      if (token === Token.MetadataId) outline.metadata.set(value, lex.start);
      else outline.namedMetadata.set(lex.text.slice(start + 1, end), lex.start);
      skipMetadata(lex);
    } else if (token === Token.Comdat) {
      lex.expectWord("comdat");
      lex.next();
    } else skipEntity(lex);
  }
  return outline;
}

/** Steps over `!7`, `!{…}`, `!"text"` or `!DIThing(…)`. */
export function skipMetadata(lex: Lexer): void {
  if (lex.eat(Token.MetadataId)) return;
  lex.eatWord("distinct");
  if (lex.eat(Token.MetadataName)) {
    if (!lex.is(Token.OpenParen)) lex.expected("'('");
  } else if (!lex.eat(Token.Bang) || !(lex.is(Token.OpenBrace) || lex.is(Token.String))) lex.expected("metadata");
  lex.skip();
}

function skipEntity(lex: Lexer): void {
  while (!startsEntity(lex)) lex.skip();
}

function readDirective(lex: Lexer, outline: Outline): void {
  const { start } = lex;
  if (lex.eatWord("define")) {
    outline.globals.push(start);
    outline.isDamaged ||= !skipDefinition(lex);
    if (outline.isDamaged) skipToLikelyEntity(lex);
  } else if (lex.eatWord("declare")) {
    outline.globals.push(start);
    skipEntity(lex);
  } else if (lex.eatWord("attributes")) {
    const { value } = lex;
    if (!lex.eat(Token.AttributeGroup)) lex.expected("an attribute group, such as '#0'");
    lex.expect(Token.Equals);
    if (!lex.is(Token.OpenBrace)) lex.expected("'{'");
    outline.attributeGroups.set(value, lex.start);
    lex.skip();
  } else if (lex.eatWord("target")) {
    const isLayout = lex.eatWord("datalayout");
    if (!isLayout && !lex.eatWord("triple")) lex.expected("'triple' or 'datalayout'");
    lex.expect(Token.Equals);
    if (isLayout) outline.layout = lex.start;
    const text = lex.string();
    if (!isLayout) outline.triple = text;
  } else if (lex.eatWord("source_filename")) {
    lex.expect(Token.Equals);
    lex.string();
  } else if (lex.eatWord("module")) {
    lex.expectWord("asm");
    if (lex.is(Token.OpenParen)) lex.skip();
    do if (lex.string().trim()) lex.fail("'module asm' is not supported; use inline asm in a function", start);
    while (lex.is(Token.String));
  } else if (lex.eatWord("uselistorder") || lex.eatWord("uselistorder_bb")) skipEntity(lex);
  else lex.expected(ENTITY);
}

/** Returns false if a bracket is never closed. */
function skipDefinition(lex: Lexer): boolean {
  while (!lex.is(Token.Global) && !startsEntity(lex)) lex.next();
  while (!lex.is(Token.OpenBrace)) {
    if (startsEntity(lex)) return true;
    if (lex.is(Token.OpenParen) && lex.groupEnd() < 0) return false;
    if (lex.eat(Token.Bang) || lex.is(Token.OpenParen)) lex.skip();
    else lex.next();
  }
  const end = plainBodyEnd(lex) ?? lex.groupEnd();
  if (end >= 0) lex.seek(end);
  return end >= 0;
}

/** Most bodies end at their first `}`, alone on its line, which the engine's own searches find many times sooner. */
function plainBodyEnd({ text, end: start }: Lexer): number | undefined {
  const close = text.indexOf("}", start);
  if (text[close - 1] !== "\n") return undefined;
  const body = text.slice(start, close);
  return body.includes("{") || body.includes('"') || body.includes("/") ? undefined : close + 1;
}

/** Where the text is damaged this only has to move on: reading the function will then say what is wrong, and where. */
function skipToLikelyEntity(lex: Lexer): void {
  const nextEntity = /^(?:define |declare |attributes |[@!][^\s=]+ =|%[^\s=]+ = type )/gm;
  nextEntity.lastIndex = lex.end;
  lex.seek(nextEntity.exec(lex.text)?.index ?? lex.text.length);
}
