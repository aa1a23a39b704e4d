// Kernels that between them use every method of the builder, with what each must leave in its buffers.

import { types } from "../../src/ir.js";

const { i1, i8, i16, i32, i64, f16, f32, f64, ptr } = types;
const range = (length: number, at: (i: number) => number) => Array.from({ length }, (_, i) => at(i));

/** Stores the values that `make` gives, in order. It gets those of `inputs`, loaded from memory so that nothing folds. */
function listing(type, Buffer, inputs, make) {
  const expected = [];
  return {
    params: { data: ptr },
    define(b, { data }, m) {
      const loaded = inputs.map((_, i) => b.load(type, b.gep(type, data, i)));
      const rows = make(b, loaded, m);
      for (const [i, [value]] of rows.entries()) b.store(value, b.gep(type, data, i));
      expected[0] = Array.from(Buffer.from(rows, ([, result]) => result));
    },
    args: () => [Buffer.from(expected[0], (_, i) => inputs[i] ?? 0)],
    expected,
  };
}

const integers = (inputs, make) => listing(i32, Int32Array, inputs, make);
const floats = (inputs, make) => listing(f32, Float32Array, inputs, make);

export const PROGRAMS = {
  saxpy: {
    params: { n: i32, a: f32, x: ptr, y: ptr },
    define(b, { n, a, x, y }) {
      const i = b.globalId().named("i");
      b.if(b.icmp("slt", i, n), () => {
        const place = b.gep(f32, y, i, "inbounds");
        b.store(b.fma(a, b.load(f32, b.gep(f32, x, i)), b.load(f32, place)), place);
      });
    },
    args: () => [3, 2, Float32Array.of(1, 2, 3, 4), Float32Array.of(10, 20, 30, 40)],
    shape: { grid: 2, block: 2 },
    expected: [
      [1, 2, 3, 4],
      [12, 24, 36, 40],
    ],
  },

  integers: integers([-7, 2, 2 ** 31 - 1], (b, [x, y, most]) => {
    const flag = (value) => b.zext(value, i32);
    const overflows = ["sadd", "uadd", "ssub", "usub", "smul", "umul"].map((op) => b[`${op}WithOverflow`](x, y));
    return [
      [b.add(x, y, "nsw"), -5],
      [b.sub(1, y), -1],
      [b.mul(x, 3n), -21],
      [b.sdiv(x, y), -3],
      [b.udiv(x, y), 2 ** 31 - 4],
      [b.srem(x, y), -1],
      [b.urem(x, y), 1],
      [b.and(x, 0xffff_ff0f), -247],
      [b.or(x, y, "disjoint"), -5],
      [b.xor(x, -1), 6],
      [b.shl(y, y, "nuw", "nsw"), 8],
      [b.lshr(x, 28), 15],
      [b.ashr(y, 1, "exact"), 1],
      [b.smin(x, y), -7],
      [b.smax(x, y), 2],
      [b.umin(x, y), 2],
      [b.umax(x, y), -7],
      [b.mulhs(x, y), -1],
      [b.mulhu(x, y), 1],
      [b.abs(x), 7],
      [b.ctlz(y), 30],
      [b.cttz(y), 1],
      [b.ctpop(x), 30],
      [b.bitreverse(y), 2 ** 30],
      [b.bswap(y), 2 ** 25],
      [b.fshl(y, x, 4), 47],
      [b.fshr(y, x, 28), 47],
      [b.saddSat(most, y), 2 ** 31 - 1],
      [b.uaddSat(x, 9), -1],
      [b.ssubSat(x, most), -(2 ** 31)],
      [b.usubSat(y, x), 0],
      [b.sshlSat(most, y), 2 ** 31 - 1],
      [b.ushlSat(x, y), -1],
      [b.scmp(x, y, i32), -1],
      [b.ucmp(x, y, i32), 1],
      ...overflows.map(([result], i) => [result, [-5, -9, -14][i >> 1]]),
      ...overflows.map(([, overflowed], i) => [flag(overflowed), Number(i === 5)]),
      [flag(b.icmp("ult", x, y)), 0],
      [b.select(b.icmp("slt", x, y), 5, y), 5],
      [b.sext(b.trunc(x, i8), i32), -7],
      [b.zext(b.trunc(x, types.int(3)), i32), 1],
      [b.trunc(b.ptrtoint(b.inttoptr(b.sext(y, i64), ptr), i64), i32), 2],
      [b.freeze(y), 2],
    ];
  }),

  floats: floats([-2.5, 4, 0, 1], (b, [x, y, zero, one]) => [
    [b.fadd(x, y, "fast"), 1.5],
    [b.fsub(1, y, "nnan", "ninf"), -3],
    [b.fmul(x, y), -10],
    [b.fdiv(x, y), -0.625],
    [b.frem(y, x), 1.5],
    [b.fneg(x), 2.5],
    [b.fabs(x), 2.5],
    [b.fma(x, y, 1), -9],
    [b.fmuladd(2, y, x), 5.5],
    [b.sqrt(y), 2],
    [b.minnum(x, Number.NaN), -2.5],
    [b.maxnum(x, y), 4],
    [b.minimum(x, Number.NaN), Number.NaN],
    [b.maximum(x, y), 4],
    [b.copysign(y, x), -4],
    [b.floor(x), -3],
    [b.ceil(x), -2],
    [b.ftrunc(x), -2],
    [b.rint(x), -2],
    [b.round(x), -3],
    [b.canonicalize(x), -2.5],
    [b.exp(zero), 1],
    [b.exp2(y), 16],
    [b.log(one), 0],
    [b.log2(y), 2],
    [b.sin(zero), 0],
    [b.cos(zero), 1],
    [b.tanh(b.fmul(y, 10)), 1],
    [b.pow(x, y), 39.0625],
    [b.rint(b.exp2Approx(y)), 16],
    [b.rint(b.log2Approx(y)), 2],
    [b.rint(b.sinApprox(y)), -1],
    [b.rint(b.cosApprox(one)), 1],
    [b.rint(b.sqrtApprox(y)), 2],
    [b.rint(b.fmul(b.rsqrtApprox(y), 10)), 5],
    [b.uitofp(b.fcmp("olt", x, y, "nnan"), f32), 1],
    [b.uitofp(b.isFpclass(x, 1 << 3), f32), 1],
    [b.sitofp(b.fptosi(x, i32), f32), -2],
    [b.uitofp(b.fptoui(y, i16), f32), 4],
    [b.sitofp(b.fptosiSat(b.fmul(x, 1000), i8), f32), -128],
    [b.uitofp(b.fptouiSat(x, i32), f32), 0],
    [b.fptrunc(b.fadd(b.fpext(b.fptrunc(x, f16), f64), 0.5), f32), -2],
    [b.bitcast(b.add(b.bitcast(y, i32), 1 << 23), f32), 8],
  ]),

  composites: integers([10, 2], (b, [x, two]) => {
    const lanes = b.insertelement(b.constant(types.vector(i32, 4), [1, 2, 3, 4]), x, 0);
    const record = types.struct([i8, types.array(i32, 2)]);
    const filled = b.insertvalue(b.insertvalue(b.poison(record), x, [1, 1]), 200, 0);
    const table = b.constant(types.struct([i1, types.array(i16, 2), ptr], { packed: true }), [true, [-3, 4], null]);
    return [
      [b.extractelement(b.add(lanes, 1), two), 4],
      [b.reduce("add", lanes), 19],
      [b.reduce("smin", b.shufflevector(lanes, 7, [0, 4])), 7],
      [b.fptosi(b.reduce("fmul", b.sitofp(lanes, types.vector(f32, 4))), i32), 240],
      [b.extractvalue(filled, [1, 1]), 10],
      [b.zext(b.extractvalue(filled, 0), i32), 200],
      [b.sext(b.extractvalue(table, [1, 0]), i32), -3],
    ];
  }),

  memory: integers([1, 5], (b, [one, five], m) => {
    const record = types.struct([i8, i64, types.array(i32, 3)]);
    const records = m.global("records", types.array(record, 2), { initial: [0, [1, -(2n ** 40n), [7, 8, 9]]] });
    const primes = m.global("string_0", types.array(i32, 4), { initial: Int32Array.of(2, 3, 5, 7), space: "constant" });
    const link = m.global("link", ptr, { initial: primes, align: 16 });
    const counter = m.global("counter", i32);
    const local = b.local(i32, 4, { align: 16 });
    const sized = b.local(i32, 5);
    const at = (array, index) => b.load(i32, b.gep(i32, array, index));
    b.memcpy(local, primes, 16, { align: 4 });
    b.memmove(b.gep(i32, local, 1), local, 8);
    b.memset(sized, 1, b.mul(five, 4));
    b.store(five, counter, { ordering: "release" });
    b.fence({ scope: "block" });
    const exchanges = [b.cmpxchg(counter, five, 6, { ordering: "acq_rel" }), b.cmpxchg(counter, five, 7)];
    return [
      [b.load(i32, b.gep(record, records, [one, 2, one])), 8],
      [b.trunc(b.ashr(b.load(i64, b.gep(record, records, [1, 1])), 38), i32), -4],
      [b.constant(i32, m.sizeOf(record)), 32],
      [at(b.load(ptr, link), 3), 7],
      [at(local, 2), 3],
      [at(sized, 4), 0x01010101],
      ...exchanges.map(([old], i) => [old, 5 + i]),
      ...exchanges.map(([, replaced], i) => [b.zext(replaced, i32), 1 - i]),
      [b.atomicrmw("sub", counter, one, { scope: "system" }), 6],
      [b.load(i32, b.addrspacecast(counter, types.pointer("global")), { volatile: true }), 5],
    ];
  }),

  calls: integers([10], (b, [ten], m) => {
    const fib = m.function("fib", { n: i32 }, i32, { inline: "never" });
    fib.define((b, { n }) => {
      b.if(
        b.icmp("slt", n, 2),
        () => b.return(n),
        () => b.return(b.add(b.call(fib, [b.sub(n, 1)]), b.call(fib, [b.sub(n, 2)]))),
      );
    });
    const root = m.function("root", { of: i32 }, i32, { export: true }).define((b, { of }) => {
      const guess = b.variable(i32, 0);
      b.while(
        () => true,
        () => {
          b.if(b.icmp("sge", b.mul(guess.get(), guess.get()), of), () => b.return(guess.get()));
          guess.set(b.add(guess.get(), 1));
        },
      );
    });
    b.if(b.icmp("eq", ten, 0), b.trap);
    return [
      [b.call(fib, [ten]), 55],
      [b.call(root, [50]), 8],
      [b.callIndirect(i32, b.select(b.icmp("eq", ten, 10), root.address, fib.address), [ten]), 4],
      [b.intrinsic("llvm.nvvm.mul24.i", [ten, 3]), 30],
    ];
  }),

  functions: integers([1], (b, [one]) => {
    b.assert(b.icmp("eq", one, 1));
    const half = b.fmul(b.sitofp(one, types.f32), 0.5);
    const thousandths = (value) => b.fptosi(b.round(b.fmul(value, 1000)), i32);
    const truths = { exp10: 10 ** 0.5, sinpi: 1, cospi: 0, erf: 0.5204999 };
    const names = "exp10 expm1 log10 log1p tan sinpi cospi asin acos atan sinh cosh erf".split(" ");
    const third = b.fdiv(b.sitofp(one, types.bf16), 3);
    return [
      ...names.map((name) => [thousandths(b[name](half)), Math.round(1000 * (truths[name] ?? Math[name](0.5)))]),
      [thousandths(b.atan2(half, -0.5)), 2356],
      [b.zext(b.bitcast(third, types.i16), i32), 0x3eab],
      [b.not(one), -2],
      [b.neg(one), -1],
    ];
  }),

  intrinsics: integers([6], (b, [six]) => {
    const real = b.sitofp(six, types.f32);
    const pair = b.constant(types.vector(i32, 2), [3, 4]);
    const room = b.local(i32, 2);
    b.intrinsic("llvm.memset", [room, 1, 8, false]);
    b.intrinsic("llvm.assume", [true]);
    const loaded = b.intrinsic("llvm.masked.load", [room, b.icmp("eq", pair, 4), pair], pair.type);
    return [
      [b.intrinsic("llvm.smax", [2, six]), 6],
      [b.intrinsic("llvm.ctlz.i32", [six, false]), 29],
      [b.intrinsic("llvm.fptosi.sat.i32.f32", [b.intrinsic("llvm.ldexp", [real, 2])]), 24],
      [b.intrinsic("llvm.lround", [real], i32), 6],
      [b.extractvalue(b.intrinsic("llvm.frexp.f32.i32", [real]), 1), 3],
      [b.extractvalue(b.intrinsic("llvm.uadd.with.overflow", [six, 1]), 0), 7],
      [b.intrinsic("llvm.vector.reduce.add", [loaded]), 0x01010104],
    ];
  }),

  fields: integers([5], (b, [five]) => {
    const point = types.struct({ x: i32, y: i32 });
    const line = types.struct({ from: point, to: point });
    const place = b.local(line, 1);
    const given = b.constant(line, { to: { x: 3, y: 4 }, from: [1, 2] });
    b.store(b.insertvalue(given, five, ["from", "y"]), place);
    return [
      [b.load(i32, b.gep(line, place, [0, "to", "x"])), 3],
      [b.extractvalue(b.extractvalue(b.load(line, place), "from"), "y"), 5],
    ];
  }),

  loops: integers([4], (b, [four]) => {
    const digits = (range, more = () => {}) => {
      const sum = b.variable(i32, 0, "sum");
      b.for(range, (i, loop) => {
        more(i, loop);
        sum.set(b.add(b.mul(sum.get(), 10), i));
      });
      return sum.get();
    };
    const inner = (i, outer) => b.for({ to: 3 }, (j) => b.if(b.icmp("eq", b.mul(i, j), 4), () => b.continue(outer)));
    return [
      [digits({ to: four }), 123],
      [digits({ from: 1, to: 10, step: four }), 159],
      [digits({ from: four, to: 0, step: -1 }), 4321],
      [digits({ from: four, to: four }), 0],
      [digits({ to: 9 }, (i) => b.if(b.icmp("sgt", i, four), () => b.break())), 1234],
      [digits({ to: 6 }, inner), 135],
    ];
  }),

  blocks: integers([2], (b, [two]) => {
    const sum = b.variable(i32, 1);
    const [a, c, dead, never, end] = ["a", "c", "dead", "never", "end"].map((name) => b.block(name));
    b.block("unused");
    b.switch(
      two,
      [
        [1, a],
        [2, c],
        [3n, c],
      ],
      never,
    );
    // Out of order, and with a loop that has two ways in.
    b.begin(dead);
    sum.set(b.add(sum.get(), 1000));
    b.jump(a);
    b.begin(never);
    b.unreachable();
    b.begin(a);
    sum.set(b.mul(sum.get(), 3));
    b.jump(c);
    b.begin(c);
    sum.set(b.add(sum.get(), 1));
    b.branch(b.icmp("slt", sum.get(), 20), a, end);
    b.begin(end);
    return [[sum.get(), 22]];
  }),

  oddNames: integers([1], (b, [one], m) => {
    const names = ["0", "0", "entry", "data", 'a "b"\n;', "π", "%r1"];
    const twice = m.function("2 × n", Object.fromEntries([["__proto__", i32]]), i32);
    twice.define((b, params) => b.return(b.shl(Object.values(params)[0], 1)));
    return names.map((name, i) => {
      const block = b.block(name);
      b.jump(block);
      b.begin(block);
      return [b.call(twice, [b.add(one, i).named(name)]), 2 * i + 2];
    });
  }),

  coordinates: {
    params: { out: ptr },
    define(b, { out }) {
      const digits = [b.threadId("y"), b.blockId("z"), b.blockDim("y"), b.gridDim("z"), b.laneId()];
      const number = digits.reduce((sum, digit) => b.add(b.mul(sum, 10), digit));
      b.store(number, b.gep(i32, out, b.add(b.mul(b.globalId("z"), 2), b.threadId("y"))));
    },
    args: () => [new Int32Array(6)],
    shape: { grid: [1, 1, 3], block: [1, 2] },
    expected: [[230, 10231, 1230, 11231, 2230, 12231]],
  },

  sharedArrays: {
    params: { out: ptr },
    define(b, { out }) {
      const id = b.threadId();
      const arrays = [b.shared(i32, 64), b.shared(i32, 64), b.shared(i32, "dynamic")];
      for (const [i, array] of arrays.entries()) b.store(b.mul(id, 10 ** i), b.gep(i32, array, id));
      b.barrier();
      const mirrored = arrays.map((array) => b.load(i32, b.gep(i32, array, b.sub(63, id))));
      const sum = mirrored.reduce((x, y) => b.add(x, y));
      b.store(sum, b.gep(i32, out, id));
    },
    args: () => [new Int32Array(64)],
    shape: { block: 64, sharedBytes: 256 },
    expected: [range(64, (i) => (63 - i) * 111)],
  },

  warps: {
    params: { out: ptr },
    define(b, { out }) {
      const lane = b.laneId();
      const place = b.gep(i32, out, lane);
      const odd = b.trunc(lane, i1);
      const rows = [
        b.shuffle("idx", lane, 3, { width: 8 }),
        b.sext(b.shuffle("up", b.trunc(lane, i8), 2, { width: 16 }), i32),
        b.fptosi(b.shuffle("down", b.sitofp(lane, f64), 1), i32),
        b.fptosi(b.shuffle("bfly", b.sitofp(lane, f32), 5), i32),
        b.zext(b.icmp("eq", b.shuffle("idx", place, 7), place), i32),
        b.ballot(odd),
        b.zext(b.and(b.vote("any", odd), b.xor(b.vote("all", odd, { mask: -1 }), true)), i32),
      ];
      for (const [row, value] of rows.entries()) b.store(value, b.gep(i32, place, row * 32));
    },
    args: () => [new Int32Array(7 * 32)],
    shape: { block: 32 },
    expected: [
      [
        (i) => (i & 24) + 3,
        (i) => (i % 16 < 2 ? i : i - 2),
        (i) => Math.min(i + 1, 31),
        (i) => i ^ 5,
        (i) => Number(i === 7),
        () => 0xaaaa_aaaa | 0,
        () => 1,
      ].flatMap((row) => range(32, row)),
    ],
  },
};

export function printing(b) {
  const small = b.constant(i8, -2);
  b.printf("héllo, 100%%\n");
  b.printf("%d %u %lld %.2f %s %c|%*d|%d\n", small, small, -(2n ** 40n), b.constant(f32, 1.5), "text", 65, 3, 7, small);
}

export const PRINTED = "héllo, 100%\n-2 254 -1099511627776 1.50 text A|  7|-2\n";
