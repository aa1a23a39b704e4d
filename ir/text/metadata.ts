// Reads the little metadata that is kept: kernel annotations, module flags, the marks on instructions, and source lines.

import { floatValue, isSmall } from "../core/constants.js";
import { ATOMIC_MARKS, Flag, MAX_UNROLL_COUNT, unrollHint } from "../core/flags.js";
import { type CallInfo, Func, isNode, type Node, type ParamAttributes, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { Kind, Space } from "../core/types.js";
import { memoized } from "../support/memo.js";
import { NOWHERE } from "../support/sources.js";
import { type Lexer, Token } from "./lexer.js";
import { type Outline, skipMetadata } from "./outline.js";
import type { ConstantReader } from "./read-constants.js";
import { LineReader } from "./read-lines.js";

/** A string, a constant, or the position of another node. */
type Item = string | Node | number | undefined;

const KEPT_FLAGS = /^(?:nvvm-reflect|amdhsa_code_object_version$|amdgpu_code_object_version$)/;
const BOUND = /^(maxntid|reqntid|cluster_dim_?)([xyz])$|^(?:minctasm|maxnreg|maxclusterrank)$/;
const GRID_CONSTANT = { gridConstant: true };
const VERSIONS = [400, 500, 600];
const LOOSE_ULPS = 2.5;
/** Clang's names, by the place of their flag. Any other type may alias all. */
const TYPE_PLACES = new Map<Item, number>(
  Object.entries({ short: 0, int: 1, long: 2, "long long": 2, _Float16: 3, half: 3, float: 4, double: 5 }),
);
const TYPE_ROOTS: readonly Item[] = ["Simple C++ TBAA", "Simple C/C++ TBAA"];

export class MetadataReader {
  private lines: LineReader | undefined = undefined;

  constructor(
    private readonly lex: Lexer,
    private readonly constants: ConstantReader,
    private readonly outline: Outline,
  ) {}

  /** Reads one `!name !node`, and returns the flag that it stands for, or 0. A `!dbg` goes to the position `owner`. */
  attachment(owner = NOWHERE): number {
    const { lex } = this;
    const { start, end } = lex;
    if (!lex.eat(Token.MetadataName)) lex.expected("metadata, such as '!dbg !7'");
    if (end - start === 7 && lex.text.startsWith("!fpmath", start)) return this.isLoose(this.node()) ? Flag.Loose : 0;
    if (end - start === 5 && lex.text.startsWith("!tbaa", start)) return this.accessType(this.node());
    if (end - start === 10 && lex.text.startsWith("!llvm.loop", start)) return this.unrolling(this.node());
    if (end - start === 18 && lex.text.startsWith("!noalias.addrspace", start))
      return this.excludesPrivate(this.node()) ? Flag.NotPrivate : 0;
    if (end - start === 4 && owner !== NOWHERE && lex.text.startsWith("!dbg", start)) {
      this.attachLine(owner, this.node());
      return 0;
    }
    skipMetadata(lex);
    if (lex.text.startsWith("!amdgpu.", start)) return ATOMIC_MARKS.get(lex.text.slice(start, end)) ?? 0;
    return end - start === 15 && lex.text.startsWith("!invariant.load", start) ? Flag.Invariant : 0;
  }

  /** Parameters are on their function's line. */
  shareLine({ at, params }: Func): void {
    const node = this.lines?.attached.get(at);
    if (node !== undefined) for (const param of params) this.attachLine(param.at, node);
  }

  private attachLine(owner: number, node: number | undefined): void {
    if (node === undefined) return;
    if (!this.lines) {
      this.lines = new LineReader(this.lex.text, this.outline.metadata);
      this.lex.sources.setLines(this.lines.lineAt);
    }
    this.lines.attached.set(owner, node);
  }

  /** Reads `!absolute_symbol`. A range of more than one address fixes nothing. */
  absoluteAddress(): number | undefined {
    const [start, end] = this.attachedNumbers();
    return start >= 0 && end === start + 1 ? start : undefined;
  }

  /** Reads one `!name !node` of integers. */
  attachedNumbers(): number[] {
    this.lex.next();
    return this.numbers(this.node(true));
  }

  /** Reads one `!name !node` or `metadata !node` of strings. Any other item gives an empty one. */
  attachedStrings(): string[] {
    this.lex.next();
    const position = this.node();
    return position === undefined ? [] : this.tuple(position).map((item) => (typeof item === "string" ? item : ""));
  }

  private numbers(position: number | undefined): number[] {
    const items = position === undefined ? [] : this.tuple(position);
    return items.map((item) => (isNode(item) && isSmall(item) ? item.imm : Number.NaN));
  }

  moduleFlags(): Map<string, number> {
    const flags = new Map<string, number>();
    for (const [, key, value] of this.named("llvm.module.flags")) {
      if (typeof key === "string" && KEPT_FLAGS.test(key) && isNode(value)) flags.set(key, value.imm);
      if (typeof key === "string" && key.endsWith("_code_object_version") && !VERSIONS.includes(flags.get(key) ?? 500))
        this.failAt("llvm.module.flags", `"${key}" is ${flags.get(key)}, and only 400, 500 and 600 are known`);
    }
    // The runtime would need the formats, to print what the kernel leaves in its buffer.
    if (this.named("llvm.printf.fmts").length > 0)
      this.failAt("llvm.printf.fmts", "'!llvm.printf.fmts' is not supported: AMDGPU code has no buffered printf");
    return flags;
  }

  /** Marks kernels, their launch bounds and parameters, and managed variables. */
  applyAnnotations(): void {
    for (const [subject, ...pairs] of this.named("nvvm.annotations")) {
      const global = isNode(subject) ? subject.aux : undefined;
      for (let i = 0; i + 1 < pairs.length; i += 2) {
        const [key, value] = [pairs[i], pairs[i + 1]];
        if (global instanceof Variable) global.isManaged ||= key === "managed" && isNode(value) && value.imm !== 0;
        if (!(global instanceof Func) || typeof key !== "string") continue;
        if (isNode(value) && isSmall(value)) annotate(global, key, value.imm);
        else if (key === "grid_constant" && typeof value === "number") {
          for (const place of this.tuple(value)) if (isNode(place)) amend(global.params[place.imm - 1], GRID_CONSTANT);
        }
      }
    }
  }

  /** Reads `!callalign`. */
  withCallAlignments(info: CallInfo): CallInfo {
    this.lex.next();
    const all = [info.result, ...info.params];
    for (const item of this.tuple(this.node(true) as number)) {
      const [place, slotAlign] = isNode(item) ? placeAndAlignment(item.imm) : [];
      if (place !== undefined && slotAlign && place < all.length) all[place] = { ...all[place], slotAlign };
    }
    return { ...info, result: all[0], params: all.slice(1) };
  }

  /** The node lists half-open ranges of address spaces. */
  private readonly excludesPrivate = this.question((position) =>
    this.numbers(position).some((first, i, all) => i % 2 === 0 && first <= Space.Private && Space.Private < all[i + 1]),
  );

  /** A tag's second item is the type of the access, and a type's is its parent. */
  private readonly accessType = memoized((tag: number | undefined): number => {
    if (tag === undefined) return 0;
    const second = (items: Item[]) => (typeof items[1] === "number" ? this.tuple(items[1]) : []);
    const type = second(this.tuple(tag));
    const place = TYPE_PLACES.get(type[0]);
    const isClangs = second(type)[0] === "omnipotent char" && TYPE_ROOTS.includes(second(second(type))[0]);
    return place !== undefined && isClangs ? Flag.FirstType << place : 0;
  });

  private readonly isLoose = this.question((position) => {
    const [ulps] = this.tuple(position);
    return isNode(ulps) && ulps.op === Op.Const && ulps.type.kind === Kind.Float && floatValue(ulps) >= LOOSE_ULPS;
  });

  private readonly hintFlags = memoized((hint: number) => unrollFlags(this.tuple(hint)));
  private readonly unrolling = memoized((loop: number | undefined): number => {
    const hints = (loop === undefined ? [] : this.tuple(loop)).map((hint) =>
      typeof hint === "number" && hint !== loop ? this.hintFlags(hint) : 0,
    );
    return hints.includes(Flag.NoUnroll) ? Flag.NoUnroll : hints.reduce((a, b) => Math.max(a, b), 0);
  });

  /** Instructions share their nodes, and loops their hints, so each is read once. Where there is no node, the answer is no. */
  private question(ask: (position: number) => boolean): (position: number | undefined) => boolean {
    return memoized((position) => position !== undefined && ask(position));
  }

  private failAt(name: string, message: string): never {
    return this.lex.fail(message, this.outline.namedMetadata.get(name));
  }

  private named(name: string): Item[][] {
    const position = this.outline.namedMetadata.get(name);
    if (position === undefined) return [];
    return [...new Set(this.tuple(position, true))].map((item) => (typeof item === "number" ? this.tuple(item) : []));
  }

  /** Steps over a node or a reference to one, and returns where the node is, if it is anywhere. */
  private node(mustExist = false): number | undefined {
    const { lex } = this;
    const position = lex.is(Token.MetadataId) ? this.outline.metadata.get(lex.value) : lex.start;
    if (position === undefined && mustExist) lex.fail(`the metadata '${lex.spelling}' is not defined`);
    skipMetadata(lex);
    return position;
  }

  private tuple(position: number, mustExist = false): Item[] {
    const { lex } = this;
    return lex.detour(position, () => {
      const items: Item[] = [];
      lex.eatWord("distinct");
      if (!lex.eat(Token.Bang) || !lex.eat(Token.OpenBrace) || lex.is(Token.CloseBrace)) return items;
      do items.push(this.item(mustExist));
      while (lex.eat(Token.Comma));
      lex.expect(Token.CloseBrace);
      return items;
    });
  }

  private item(mustExist: boolean): Item {
    const { lex } = this;
    if (lex.eatWord("null")) return undefined;
    if (lex.is(Token.Bang) && lex.peek() !== Token.OpenBrace) {
      lex.next();
      return lex.string();
    }
    const isMetadata = lex.is(Token.Bang) || lex.is(Token.MetadataId) || lex.is(Token.MetadataName);
    return isMetadata ? this.node(mustExist) : this.constants.mentioning(() => this.constants.typed());
  }
}

function unrollFlags([key, count]: Item[]): number {
  if (key === "llvm.loop.unroll.disable") return Flag.NoUnroll;
  if (key === "llvm.loop.unroll.full" || key === "llvm.loop.unroll.enable") return Flag.Unroll;
  const isCount = key === "llvm.loop.unroll.count" && isNode(count) && count.imm > 0;
  return isCount ? unrollHint(Math.min(count.imm, MAX_UNROLL_COUNT)) : 0;
}

/** NVVM's older form of `alignstack`. The result's place is 0, and the parameters follow it. */
function placeAndAlignment(value: number): [place?: number, align?: number] {
  const align = value & 0xffff;
  return (align & (align - 1)) === 0 ? [value >>> 16, align] : [];
}

function amend(param: Node | undefined, more: ParamAttributes): void {
  if (param) param.aux = { ...(param.aux as ParamAttributes), ...more };
}

function annotate(fn: Func, key: string, value: number): void {
  if (key === "kernel") fn.isKernel ||= value !== 0;
  const [place, slotAlign] = key === "align" ? placeAndAlignment(value) : [];
  if (slotAlign && place === 0) fn.resultAttributes = { ...fn.resultAttributes, slotAlign };
  else if (slotAlign && place) amend(fn.params[place - 1], { slotAlign });
  const match = BOUND.exec(key === "cluster_max_blocks" ? "maxclusterrank" : key);
  if (!match) return;
  const [whole, family, axis] = match;
  const name = `nvvm.${family?.replace(/_$/, "") ?? whole}`;
  const sizes = (family && fn.attributes.get(name)?.split(",")) || [];
  const index = axis ? "xyz".indexOf(axis) : 0;
  while (sizes.length < index) sizes.push("1");
  sizes[index] = `${value}`;
  fn.attributes = new Map(fn.attributes).set(name, sizes.join(","));
}
