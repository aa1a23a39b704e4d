// Reads the attributes of parameters and functions. It keeps those that change code and steps over the others.

import { NO_ATTRIBUTES, type ParamAttributes } from "../core/module.js";
import type { Type } from "../core/types.js";
import { SHADER_CONVENTIONS } from "./attribute-words.js";
import { type Lexer, Token } from "./lexer.js";
import type { TypeReader } from "./read-types.js";
import { NO_WORD } from "./words.js";

export const KEPT_WORDS = new Set([
  "noinline",
  "alwaysinline",
  "optnone",
  "naked",
  "noreturn",
  "returns_twice",
  "strictfp",
]);
const KEPT_STRINGS =
  /^(?:target-(?:cpu|features)$|interrupt$|denormal-fp-math|nvvm\.|dontcall-|amdgpu-|uniform-work-group-size$|device-(?:init|fini)$)|-fp-math$/;
const DENORMAL_MODES = /^(?:(?:ieee|preserve-sign|positive-zero|dynamic)?(?:,|$)){1,2}$/;
const KERNEL_CONVENTIONS = new Set(["ptx_kernel", "amdgpu_kernel", "spir_kernel"]);
const KERNEL_CONVENTION_NUMBERS = [71, 76, 91];
const SPACE = 32;

/** The number after `align`, in bytes. */
export function readAlignment(lex: Lexer): number {
  const { start } = lex;
  const align = lex.count("an alignment");
  const isValid = align <= 2 ** 30 ? align > 0 && (align & (align - 1)) === 0 : align === 2 ** 31 || align === 2 ** 32;
  if (!isValid) lex.fail("an alignment must be a power of two, up to 2^32", start);
  return align;
}

export class AttributeReader {
  /** Set on meeting a kernel's calling convention. Its `byref` parameters are then values, as `byval` ones are. */
  isKernel = false;
  private readonly groups = new Map<number, ReadonlyMap<string, string>>();

  constructor(
    private readonly lex: Lexer,
    private readonly types: TypeReader,
    private readonly groupPositions: ReadonlyMap<number, number>,
  ) {}

  /** What stands before a result's type, the calling convention included. */
  result(): ParamAttributes {
    this.isKernel = false;
    return this.lex.word.isAttribute || this.isNumberedConvention() ? this.list(false) : NO_ATTRIBUTES;
  }

  /** What follows a parameter's type. */
  parameter(): ParamAttributes {
    return this.lex.is(Token.Word) || this.lex.is(Token.String) ? this.list(true) : NO_ATTRIBUTES;
  }

  /** Reads one attribute of a function, or a group of them, if one is next. A call has nowhere to keep them. */
  ofFunction(into: Map<string, string> | undefined): boolean {
    const { lex } = this;
    if (lex.is(Token.AttributeGroup)) {
      if (into) for (const [key, value] of this.group(lex.value)) into.set(key, value);
      lex.next();
    } else if (lex.is(Token.String)) {
      const { start } = lex;
      const key = lex.string();
      const value = lex.eat(Token.Equals) ? lex.string() : "";
      if (key.startsWith("denormal-fp-math") && !DENORMAL_MODES.test(value)) {
        lex.fail(`"${key}" needs one or two of ieee, preserve-sign, positive-zero and dynamic`, start);
      }
      if (into && KEPT_STRINGS.test(key)) into.set(key, value);
    } else if (lex.word.isAttribute) {
      const { text } = lex.word;
      if (into && KEPT_WORDS.has(text)) into.set(text, "");
      lex.next();
      if (into && text === "denormal_fpenv") this.denormalModes(into);
      else if (lex.eat(Token.Equals) || lex.is(Token.OpenParen) || lex.is(Token.Integer)) lex.skip();
    } else return false;
    return true;
  }

  /** `denormal_fpenv(ieee, float: preservesign)` is the newer spelling of two string attributes. */
  private denormalModes(into: Map<string, string>): void {
    const { lex } = this;
    if (!lex.is(Token.OpenParen)) lex.expected("'('");
    const modes = lex.text.slice(lex.end, lex.groupEnd() - 1);
    lex.skip();
    for (const [, isFloat, out, input = out] of modes.matchAll(/(float\s*:\s*)?(\w+)(?:\s*\|\s*(\w+))?/g)) {
      into.set(`denormal-fp-math${isFloat ? "-f32" : ""}`, `${out},${input}`.replace(/sign|zero/g, "-$&"));
    }
  }

  private group(id: number): ReadonlyMap<string, string> {
    const known = this.groups.get(id);
    if (known) return known;
    const { lex } = this;
    const group = new Map<string, string>();
    const position = this.groupPositions.get(id);
    // A function that was pasted without its groups is still good.
    if (position !== undefined) {
      lex.detour(position + 1, () => {
        while (!lex.is(Token.CloseBrace)) {
          if (lex.is(Token.End) || lex.is(Token.AttributeGroup)) lex.expected("an attribute");
          if (!this.ofFunction(group)) lex.skip();
        }
      });
    }
    this.groups.set(id, group);
    return group;
  }

  private isNumberedConvention(): boolean {
    const { lex } = this;
    return lex.is(Token.Word) && lex.word === NO_WORD && /^cc\d+$/.test(lex.spelling);
  }

  /** A word that a later LLVM may have added. A constant such as `u0xFF` has no space after it. */
  private isUnknown(): boolean {
    const { lex } = this;
    if (!lex.is(Token.Word) || lex.word !== NO_WORD || /^(?:[usf]0x|blockaddress)/.test(lex.spelling)) return false;
    return lex.codes[lex.end] === SPACE || lex.codes[lex.end] === Token.OpenParen;
  }

  private list(afterType: boolean): ParamAttributes {
    const { lex } = this;
    let byval: Type | undefined;
    let pointee: Type | undefined;
    let align: number | undefined;
    let extend: ParamAttributes["extend"];
    let noalias = false;
    let readonly = false;
    let slotAlign: number | undefined;
    let gridConstant = false;
    for (;;) {
      const { text, isAttribute } = lex.word;
      const { start } = lex;
      if (lex.is(Token.String)) {
        if (lex.spelling === '"amdgpu-hidden-argument"')
          lex.refuse(`${lex.spelling} is not supported; read it through 'llvm.amdgcn.implicitarg.ptr'`, start);
        gridConstant ||= lex.spelling === '"nvvm.grid_constant"';
        this.ofFunction(undefined);
        continue;
      }
      if (!afterType && (text === "cc" || this.isNumberedConvention())) {
        lex.seek(lex.start + 2);
        const number = lex.count("a calling convention's number");
        if (Object.values(SHADER_CONVENTIONS).includes(number)) this.refuseShader(`cc ${number}`, start);
        this.isKernel = KERNEL_CONVENTION_NUMBERS.includes(number);
        continue;
      }
      if (!isAttribute && !(afterType && this.isUnknown())) break;
      lex.next();
      if (text === "align" || text === "alignstack") {
        const isEnclosed = lex.eat(Token.OpenParen);
        if (text === "align") align = readAlignment(lex);
        else slotAlign = readAlignment(lex);
        if (isEnclosed) lex.expect(Token.CloseParen);
      } else if (text === "byval" || (text === "byref" && this.isKernel)) byval = this.copiedType();
      else if (text === "elementtype") pointee = this.copiedType();
      else if (text === "signext" || text === "zeroext") extend = text;
      else if (text === "noalias") noalias = true;
      else if (text === "readonly" || text === "readnone") readonly = true;
      else if (lex.is(Token.OpenParen)) lex.skip();
      else if (!afterType && KERNEL_CONVENTIONS.has(text)) this.isKernel = true;
      else if (!afterType && Object.hasOwn(SHADER_CONVENTIONS, text)) this.refuseShader(text, start);
    }
    return byval || pointee || align || extend || noalias || readonly || slotAlign
      ? { byval, pointee, align, extend, noalias, readonly, slotAlign, gridConstant }
      : NO_ATTRIBUTES;
  }

  private refuseShader(convention: string, at: number): never {
    return this.lex.refuse(`'${convention}' is a shader's convention, which is not supported; use 'amdgpu_kernel'`, at);
  }

  private copiedType(): Type {
    const { lex, types } = this;
    if (!lex.eat(Token.OpenParen)) return types.pointee ?? lex.expected("the type after 'byval', in parentheses");
    const type = types.read();
    lex.expect(Token.CloseParen);
    return type;
  }
}
