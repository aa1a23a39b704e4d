import { expect, test } from "vitest";
import { DagselError, ModuleBuilder, types } from "../../src/ir.js";
import { build, run } from "./build.js";

const { i32, i64, f32, ptr } = types;
const nothing = () => {};

function leaked(make) {
  let kept: unknown;
  build({ x: i32 }, (b, args, m) => (kept = make(b, args, m)));
  return kept;
}

/** Something made in one arm of an `if`. */
function fromArm(b, make) {
  let kept: unknown;
  b.if(true, () => (kept = make()));
  return kept;
}

const CALLS: [string, (b, params, m) => unknown][] = [
  ["'add' needs operands of type 'i32', not 'i64'", (b, { n, wide }) => b.add(n, wide)],
  ["'add' needs integers, not 'float'", (b, { x }) => b.add(x, x)],
  ["'add' takes 2 operands, not 3", (b, { n }) => b.add(n, n, n)],
  ["'fneg' takes 1 operand, not 0", (b) => b.fneg()],
  ["'add' can't tell the type of 1: make it with 'constant'", (b) => b.add(1, 2)],
  ["'add' needs a value, not an object", (b, { n }) => b.add(n, { replacement: "x", type: "Literal" })],
  ["'add' needs a value, not undefined", (b, { n }) => b.add(n, undefined)],
  ["'add' needs a value, not \"1\"", (b, { n }) => b.add(n, "1")],
  ["'add' needs a value, not the variable 'v'; 'get' gives its value", (b) => b.add(b.variable(i32, 0, "v"), 1)],
  ["'add' needs a value of type 'i32', not 1.5", (b, { n }) => b.add(n, 1.5)],
  ["'add' can't fit 4294967296 in 'i32'", (b, { n }) => b.add(n, 2 ** 32)],
  ["'add' needs a bigint: 9007199254740992 may be rounded", (b, { wide }) => b.add(wide, 2 ** 53)],
  ["'add' has no flag \"fast\"; it has nuw, nsw", (b, { n }) => b.add(n, n, "fast")],
  ["'icmp' has no condition \"lt\"; it has eq, ne, slt", (b, { n }) => b.icmp("lt", n, n)],
  ["'zext' can't turn 'i64' into 'i32': it makes an integer wider", (b, { wide }) => b.zext(wide, i32)],
  ["'select' needs a condition of type 'i1', not 'i32'", (b, { n }) => b.select(n, n, n)],
  ["'load' needs a type, not a value of type 'ptr'", (b, { p }) => b.load(p)],
  ["'load' can't take 'void'", (b, { p }) => b.load(types.void, p)],
  ["'load' has no option \"aligned\"", (b, { p }) => b.load(i32, p, { aligned: 4 })],
  ["'load' needs an alignment that is a power of two, not 3", (b, { p }) => b.load(i32, p, { align: 3 })],
  ["'load' can't have this ordering", (b, { p }) => b.load(i32, p, { ordering: "release" })],
  ["'load' can have a scope only with an ordering", (b, { p }) => b.load(i32, p, { scope: "block" })],
  ["'store' needs a pointer as its address, not 'i32'", (b, { p, n }) => b.store(p, n)],
  ["'store' can't tell the type of 0", (b, { p }) => b.store(0, p)],
  ["'gep' needs a constant to pick a field", (b, { p, n }) => b.gep(types.struct([i32]), p, [0, n])],
  ["'gep' finds no field 1 in '{ i32 }'", (b, { p }) => b.gep(types.struct([i32]), p, [0, 1])],
  ["'atomicrmw' needs an integer for 'add', not 'float'", (b, { p, x }) => b.atomicrmw("add", p, x)],
  ["'memcpy' needs a length from 0", (b, { p }) => b.memcpy(p, p, -1)],
  ["'shared' needs \"dynamic\", or a length from 1", (b, { n }) => b.shared(f32, n)],
  ["'constant' needs 2 members for '[2 x i32]', not 1", (b) => b.constant(types.array(i32, 2), [1])],
  ["'constant' needs a constant of this module", (b, { n }) => b.constant(types.vector(i32, 1), [n])],
  ["'extractelement' needs a vector", (b, { n }) => b.extractelement(n, 0)],
  ["'extractvalue' needs an index into '{ i32 }'", (b) => b.extractvalue(b.poison(types.struct([i32])), 1)],
  ["'threadId' has no axis 0; it has x, y, z", (b) => b.threadId(0)],
  ["'shuffle' needs a width that is a power of two", (b, { n }) => b.shuffle("up", n, 1, { width: 3 })],
  ["'printf' has a format for 2 arguments, but got 1", (b, { n }) => b.printf("%d %d", n)],
  ["'printf' can't print a value of type 'float' with '%d'", (b, { x }) => b.printf("%d", x)],
  ["'printf' can't print a value of type 'i64' with '%d'; use '%lld'", (b, { wide }) => b.printf("%d", wide)],
  ["'printf' doesn't know the conversion '%n'", (b, { p }) => b.printf("%n", p)],
  ["'@f' takes 1 argument, but this call has 2", (b, _, m) => b.call(m.function("f", { a: i32 }, i32), [1, 2])],
  ["'@f' needs 'i32' as its argument 1", (b, { x }, m) => b.call(m.function("f", { a: i32 }, i32), [x])],
  ["'call' can't call the kernel 'other'", (b, _, m) => b.call(m.kernel("other", {}), [])],
  ["'call' needs a function of the module, not \"f\"", (b) => b.call("f", [])],
  ["can't use the result of a 'void' call", (b, _, m) => b.freeze(b.call(m.function("f", {}, types.void), []))],
  ["needs the type of the result of 'llvm.lround'", (b) => b.intrinsic("llvm.lround", [b.constant(types.f32, 1)])],
  ["'not' needs integers", (b) => b.not(b.constant(types.f32, 1))],
  ['has no field "z"; it has x', (b) => b.extractvalue(b.poison(types.struct({ x: types.i32 })), "z")],
  ["needs the field 'x'", (b) => b.constant(types.struct({ x: types.i32 }), {})],
  ["a count from 1 to 63", (b) => b.for({ to: 3, unroll: 0 }, () => {})],
  ["'intrinsic' doesn't know 'llvm.nope'", (b) => b.intrinsic("llvm.nope", [])],
  ["'asm' has constraints for 1 out and 1 in, not 1 out and 0 in", (b) => b.asm(i32, "", "=r,r", [])],
  ["'set' needs a value of type 'i32', not a value of type 'float'", (b, { x }) => b.variable(i32, 0).set(x)],
  ["'if' needs a value of type 'i1', not a value of type 'i32'", (b, { n }) => b.if(n, nothing)],
  ["'if' can't wait for an async function", (b) => b.if(true, async () => {})],
  ["'while' needs a function that builds the code, not a value", (b, { n }) => b.while(b.icmp("eq", n, 0), nothing)],
  ["'for' counts in integers, not in 'float'", (b, { x }) => b.for({ to: x }, nothing)],
  ["'for' needs a value of type 'i32'", (b, { n, wide }) => b.for({ from: n, to: wide }, nothing)],
  ["'for' needs a value, not undefined", (b) => b.for({}, nothing)],
  ["'for' can't count to 2147483648 in a signed 'i32'", (b) => b.for({ to: 2 ** 31 }, nothing)],
  ["'for' would never end with a step of 0", (b) => b.for({ to: 1, step: 0 }, nothing)],
  ["'break' is not inside a loop", (b) => b.break()],
  ["'continue' is not inside that loop", (b) => b.for({ to: 1 }, (i) => b.continue(i))],
  ["'return' can't give a value: 'k' has no result", (b) => b.return(1)],
  ["'barrier' would never run: control doesn't get past the 'return'", (b) => [b.return(), b.barrier()]],
  ["'barrier' would never run: control doesn't get past the 'if'", (b) => [b.if(true, b.return, b.trap), b.barrier()]],
  ["'abs' can't use a value of type 'i32' from the block 'then'", (b) => b.abs(fromArm(b, b.laneId))],
  ["'get' can't use a variable from the block 'then'", (b) => fromArm(b, () => b.variable(i32, 0)).get()],
  ["'abs' can't use a value of type 'i32' from another module", (b) => b.abs(leaked((_, { x }) => x))],
  [
    "from another module in 'k'",
    (b) =>
      b.load(
        i32,
        leaked((_b, _args, m) => m.global("g", i32)),
      ),
  ],
  ["from 'k' in 'f'", (_, { n }, m) => m.function("f", {}, i32).define((b) => b.return(n))],
  ["'barrier' can't be used here: it belongs to 'k', which is finished", () => leaked((b) => b).barrier()],
  ["another function is being defined", (b, _, m) => m.function("f", {}, types.void).define(() => b.barrier())],
  ["'jump' can't use the block 'far' of another function", (b) => b.jump(leaked((other) => other.block("far")))],
  ["'begin' can't leave the block 'entry', which has no terminator yet", (b) => b.begin(b.block())],
  ["'switch' has the case 1 twice", (b, { n }, _, to = b.block()) => b.switch(n, Array(2).fill([1, to]), to)],
  ["'f' can reach its end without returning", (_, __, m) => m.function("f", {}, i32).define(nothing)],
  ["'return' needs a value of type 'i32'", (_, __, m) => m.function("f", {}, i32).define((b) => b.return())],
  ["'define' can't give 'f' a second body", (_, __, m) => m.kernel("f", {}).define(nothing).define(nothing)],
  ["'global' can't use the name 'k' again", (_, __, m) => m.global("k", i32)],
  ["'function' can't use the name 'llvm.sin.f32'", (_, __, m) => m.function("llvm.sin.f32", {}, f32)],
  ["'kernel' needs its parameters as an object", (_, __, m) => m.kernel("f", [i32])],
  ["'kernel' can't name a parameter '0'", (_, __, m) => m.kernel("f", { a: i32, 0: f32 })],
  ["'kernel' has no pointer parameter \"a\"", (_, __, m) => m.kernel("f", { a: i32 }, { noalias: ["a"] })],
  ["'finish' can't be called while a function is being defined", (_, __, m) => m.finish()],
  ["'at' needs a line from 1", (b) => b.at({ file: "f", line: 0, column: 1 }, nothing)],
  ["'vector' needs integers, floats or pointers as lanes", () => types.vector(types.struct([]), 2)],
  ["'int' needs a width from 1 to 1024, not 0", () => types.int(0)],
];

function faultOf(work: () => unknown) {
  try {
    work();
  } catch (error) {
    expect(error).toBeInstanceOf(DagselError);
    return error;
  }
  throw new Error("nothing was refused");
}

test.each(CALLS)("at the call: %s", (message, misuse) => {
  let fault: Error;
  const m = new ModuleBuilder();
  const stop = new Error("stop");
  const define = (b, params) => {
    fault = faultOf(() => misuse(b, params, m));
    throw stop;
  };
  expect(() => m.kernel("k", { n: i32, wide: i64, x: f32, p: ptr }).define(define)).toThrow(stop);
  expect(fault.message).toContain(message);
});

const line = (number: number) => ({ file: "toy.k", line: number, column: 2 });

test("a fault has the innermost location, or its function's", () => {
  const faultIn = (define) => faultOf(() => new ModuleBuilder().kernel("k", {}, { location: line(1) }).define(define));
  expect(faultIn((b) => b.at(line(2), () => b.at(line(3), b.break))).message).toMatch(/^toy.k:3:2: error: 'break'/);
  expect(faultIn((b) => [b.at(line(2), b.barrier), b.break()]).message).toMatch(/^toy.k:1:2: /);
});

test("a block that is never begun is told at the branch", () => {
  const { message } = faultOf(() => build({}, (b) => b.at(line(7), () => b.jump(b.block("away")))));
  expect(message).toBe("toy.k:7:2: error: 'k' branches to the block 'away', but never begins it");
});

test("a later edge that goes round a definition is told at the use", () => {
  const define = (b) => {
    const [defines, uses, late] = ["defines", "uses", "late"].map((name) => b.block(name));
    b.branch(true, defines, late);
    b.begin(defines);
    const variable = b.variable(i32, 1, "v");
    b.jump(uses);
    b.begin(uses);
    b.at(line(4), variable.get);
    b.return();
    b.begin(late);
    b.jump(uses);
  };
  expect(faultOf(() => build({}, define)).message).toMatch(/^toy.k:4:2: error: 'get' can't use the variable 'v'/);
});

test("a module is finished only with all its kernels, and then takes no more", () => {
  const m = new ModuleBuilder();
  const kernel = m.kernel("k", {});
  expect(() => kernel.define((b) => b.break())).toThrow("not inside a loop");
  expect(() => m.finish()).toThrow("the kernel 'k' was never defined");
  kernel.define(nothing);
  m.finish();
  expect(() => m.global("g", i32)).toThrow("'global' can't add to a module that is finished");
});

test("a refused instruction leaves nothing behind", async () => {
  const module = build({ out: ptr }, (b, { out }) => {
    faultOf(() => b.store(out, b.constant(i32, 0)));
    b.store(b.constant(i32, 7), out);
  });
  expect(await run(module, [new Int32Array(1)])).toEqual([[7]]);
});
