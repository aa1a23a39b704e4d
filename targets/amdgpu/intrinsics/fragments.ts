// NVVM's `wmma` of 16 by 16 by 16, which the builder's fragments are. It doesn't say which of a warp's 32 lanes holds which
// element, so they are laid out as the processor's matrix instruction wants them. A lane is in column `lane % 16` of the
// sum and of the right factor, and in one of two halves. A factor has eight elements to a lane, or all sixteen of a line.

import { constant } from "../../../ir/core/constants.js";
import type { Intrinsic } from "../../../ir/core/intrinsics.js";
import type { Func, Module, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { bf16, f16, f32, i16, i32, i64, type Type, vectorType } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { rewrite } from "../../../ir/edit/emitter.js";
import { tabulate } from "../../../ir/support/lists.js";
import type { Isa } from "../isa/isa.js";
import { activeLanes, amdgcn, placeInWave } from "./lanes.js";
import { WordEmitter } from "./words.js";

const PREFIX = "llvm.nvvm.wmma.m16n16k16.";
const MOVE = /^(?:load\.([ab])\.(row|col)(\.stride)?\.(b?f16)|(load\.c|store\.d)\.(row|col)(\.stride)?\.f32)$/;
const PRODUCT = /^mma\.(?:row|col)\.(?:row|col)\.(f32\.f32|bf16)$/;
const SIZE = 16;
/** ds_swizzle's pattern for the lane that is 16 away. */
const OTHER_HALF = 0x401f;

const range = (length: number) => tabulate(length, (index) => index);

export function lowerFragments(module: Module, isaOf: (fn: Func) => Isa): void {
  const isOurs = ({ aux }: Node) => (aux as Intrinsic).name.startsWith(PREFIX);
  for (const fn of module.functions) {
    if (!fn.nodesWith(Trait.Intrinsic).some(isOurs)) continue;
    const emit = new FragmentEmitter(fn, module, isaOf(fn));
    rewrite(emit, (node) => (isOurs(node) ? emit.lower(node) : node), Trait.Intrinsic);
  }
}

class FragmentEmitter extends WordEmitter {
  /** How many words of a factor the instruction for one warp takes, if there is one. */
  private readonly wmmaWords = (
    this.isa.find("V_WMMA_F32_16X16X16_F16") ?? this.isa.find("V_WMMA_F32_16X16X16_F16_split")
  )?.form.values[1].dwords;

  lower(call: Node): Node | undefined {
    const name = (call.aux as Intrinsic).name.slice(PREFIX.length);
    const [, types] = PRODUCT.exec(name) ?? [];
    if (types) return this.struct(call.type, this.multiply(call.args, types === "bf16" ? bf16 : f16));
    const [found, role, order, strided, element, move, sumOrder, sumStrided] = MOVE.exec(name) ?? [];
    if (!found) return call;
    const { args, type } = call;
    const stride = (strided ?? sumStrided) ? args[args.length - 1] : constant(i32, SIZE);
    if (role) {
      const words = this.loadFactor(args[0], stride, role, order, element === "f16");
      return this.struct(
        type,
        type.fields.map((field, index) => this.join([words[index % words.length]], field)),
      );
    }
    const [column, half] = this.place16();
    const places = range(8).map((item) => {
      const row = this.wmmaWords === 8 ? this.sum(half, 1, 2 * item) : this.sum(half, 8, item);
      return sumOrder === "row"
        ? this.address(args[0], stride, row, column, 4)
        : this.address(args[0], stride, column, row, 4);
    });
    if (move === "load.c")
      return this.struct(
        type,
        places.map((place) => this.load(f32, place, 4)),
      );
    for (const [item, place] of places.entries()) this.store(args[1 + item], place, 4);
    return undefined;
  }

  private place16(): [column: Node, half: Node] {
    const lane = this.make(Op.LaneId, i32, []);
    return [this.binary(Op.And, lane, 15), this.binary(Op.LShr, lane, 4)];
  }

  private sum(value: Node, times: number, more: Node | number): Node {
    return this.binary(Op.Add, this.binary(Op.Mul, value, times), more);
  }

  private address(pointer: Node, stride: Node, line: Node, along: Node, size: number): Node {
    const start = this.offset(pointer, this.binary(Op.Mul, this.resize(this.binary(Op.Mul, line, stride), i64), size));
    return this.offset(start, this.binary(Op.Mul, this.resize(along, i64), size));
  }

  /** NVVM has eight words for halves, and four for bfloats. */
  private loadFactor(pointer: Node, stride: Node, role: string, order: string, hasEight: boolean): Node[] {
    const [column, half] = this.place16();
    const isByFours = role === "a" && this.wmmaWords === undefined;
    const isWhole = hasEight && this.wmmaWords !== 4;
    // Each is a row or a column, where its run along the depth starts, and how long that is.
    const runs: [Node, Node, number][] = isByFours
      ? [0, 4].map((rows) => [
          this.binary(Op.Add, this.sum(half, 8, this.binary(Op.And, column, 3)), rows),
          this.binary(Op.And, column, 12),
          4,
        ])
      : [isWhole ? [column, constant(i32, 0), 16] : [column, this.binary(Op.Mul, half, 8), 8]];
    return runs.flatMap(([line, first, length]) => {
      if ((role === "a") === (order === "row")) {
        const place = this.address(pointer, stride, line, first, 2);
        return this.split(this.load(vectorType(i32, length / 2), place, Math.min(2 * length, 16)));
      }
      const elements = range(length).map((k) =>
        this.load(i16, this.address(pointer, stride, this.binary(Op.Add, first, k), line, 2), 2),
      );
      return this.split(this.struct(vectorType(i16, length), elements));
    });
  }

  /** All of a line, from the halves that two lanes have. */
  private whole(words: Node[]): Node[] {
    if (words.length === 8) return words;
    const others = words.map((word) => this.call(amdgcn("ds.swizzle"), i32, [word, constant(i32, OTHER_HALF)]));
    const isFirst = this.icmp(IntCondition.Eq, this.place16()[1], 0);
    const pick = (a: Node[], b: Node[]) => a.map((word, index) => this.select(isFirst, word, b[index]));
    return [...pick(words, others), ...pick(others, words)];
  }

  private multiply(args: readonly Node[], element: Type): Node[] {
    const sums = args.slice(-8);
    const words = args.slice(0, -8).flatMap((arg) => this.split(arg));
    const [left, right] = [words.slice(0, words.length / 2), words.slice(words.length / 2)];
    const { wmmaWords } = this;
    if (wmmaWords !== undefined) {
      const type = vectorType(element === f16 ? f16 : i16, 2 * wmmaWords);
      const factors = [left, right].map((each) => this.join(wmmaWords === 8 ? this.whole(each) : each, type));
      return this.product(`wmma.f32.16x16x16.${element.format.name}`, factors, sums);
    }
    const line = this.whole(right);
    if (!this.isa.find("V_MFMA_F32_4X4X4BF16_1K")) return this.byLanes(left, line, sums, element);

    // A matrix instruction writes every lane's registers, so it can't run while the wave's other warp waits elsewhere.
    const threads = [0, 1, 2]
      .map((axis) => this.make(Op.BlockDim, i32, [], axis))
      .reduce((a, b) => this.binary(Op.Mul, a, b));
    const hasAll = this.icmp(IntCondition.Eq, activeLanes(this, 64), -1);
    const [together, apart, after] = range(3).map(() => this.fn.addBlock());
    this.branch(this.binary(Op.Or, hasAll, this.icmp(IntCondition.Eq, threads, 32)), together, apart);
    this.block = together;
    const quick = this.byBlocks(left, line, sums, element);
    this.jump(after);
    this.block = apart;
    const slow = this.byLanes(left, line, sums, element);
    this.jump(after);
    this.block = after;
    return quick.map((value, item) => this.append(Op.Phi, f32, [value, slow[item]]));
  }

  private product(name: string, factors: Node[], sums: Node[], modifiers: number[] = []): Node[] {
    const type = vectorType(f32, sums.length);
    const args = [...factors, this.struct(type, sums), ...modifiers.map((value) => constant(i32, value))];
    const result = this.call(amdgcn(name), type, args);
    return sums.map((_, item) => this.make(Op.ExtractElement, f32, [result, constant(i32, item)]));
  }

  /** Four lanes make a block of 4 by 4. Each of a half's four blocks lends its part of the left factor to all in turn. */
  private byBlocks(left: Node[], line: Node[], sums: Node[], element: Type): Node[] {
    const [name, type] = element === f16 ? ["f16", vectorType(f16, 4)] : ["bf16.1k", vectorType(i16, 4)];
    let quads = [sums.slice(0, 4), sums.slice(4)];
    for (const turn of range(4)) {
      quads = quads.map((quad, which) => {
        const factors = [this.join(left.slice(2 * which), type), this.join(line.slice(2 * turn), type)];
        return this.product(`mfma.f32.4x4x4${name}`, factors, quad, [2, turn, 0]);
      });
    }
    return quads.flat();
  }

  /** The same turns as a loop, with no matrix instruction. */
  private byLanes(left: Node[], line: Node[], sums: Node[], element: Type): Node[] {
    const halfStart = this.binary(Op.And, placeInWave(this), -16);
    const floatsIn = (word: Node) => {
      const pair = this.join([word], vectorType(element, 2));
      return [0, 1].map((at) =>
        this.cast(Op.FPExt, this.make(Op.ExtractElement, element, [pair, constant(i32, at)]), f32),
      );
    };
    const [loop, after] = range(2).map(() => this.fn.addBlock());
    this.jump(loop);
    this.block = loop;
    const [[lender], rest, totals] = [[constant(i32, 0)], line, sums].map((values) =>
      values.map((value) => this.append(Op.Phi, value.type, [value])),
    );
    const depth = rest.slice(0, 2).flatMap(floatsIn);
    const next = totals.map((total, item) => {
      const address = this.sum(this.binary(Op.Add, halfStart, lender), 4, 4 * (item % 4));
      const words = left.slice(2 * (item >> 2)).slice(0, 2);
      const row = words.flatMap((word) => floatsIn(this.call(amdgcn("ds.bpermute"), i32, [address, word])));
      return row.reduce((so, value, k) => this.make(Op.Fma, f32, [value, depth[k], so]), total);
    });
    const further = this.binary(Op.Add, lender, 4);
    lender.args.push(further);
    for (const [index, word] of rest.entries()) word.args.push(rest[(index + 2) % rest.length]);
    for (const [item, total] of totals.entries()) total.args.push(next[item]);
    this.branch(this.icmp(IntCondition.Ne, further, SIZE), loop, after);
    this.block = after;
    return next;
  }
}
