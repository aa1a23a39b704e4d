// The quick forms of the ops give the bits that their computations do. A listener for poison turns the quick forms off.

import { expect, test } from "vitest";
import { typeNamed } from "../../ir/core/type-names.js";
import { interpreter, probedInterpreter } from "../../run/interpreter/index.js";
import { sample } from "../prove/harness.js";
import { runKernel } from "./run-kernel.js";

const INTEGERS = ["i1", "i7", "i16", "i32", "i41", "i64"];
const FLOATS = ["half", "bfloat", "float", "double"];
const SHORT = { half: "f16", bfloat: "bf16", float: "f32", double: "f64" };
const typeOf = (name) => typeNamed(SHORT[name] ?? name);
const ROWS = 192;

const each = (words: string, make) => words.split(" ").map(make);
const call = (name, type, count) =>
  `call ${type} @llvm.${name}(${["%a", "%b", "%c"].slice(0, count).map((it) => `${type} ${it}`)})`;

function linesFor(type: string): [result: string, text: string][] {
  const { bits } = typeOf(type);
  const casts = (ops, types) => types.flatMap((to) => each(ops, (op) => [to, `${op} ${type} %a to ${to}`]));
  const [narrower, wider] = [-1, 1].map((sign) =>
    (FLOATS.includes(type) ? FLOATS : INTEGERS).filter((other) => Math.sign(typeOf(other).bits - bits) === sign),
  );
  const common = [[type, `select i1 %truth, ${type} %a, ${type} %b`]];
  if (FLOATS.includes(type))
    return [
      ...common,
      ...each("fadd fsub fmul fdiv frem", (op) => [type, `${op} ${type} %a, %b`]),
      ...each("oeq one olt uge uno", (how) => ["i1", `fcmp ${how} ${type} %a, %b`]),
      ...each("fabs sqrt floor rint", (name) => [type, call(name, type, 1)]),
      ...each("minnum maximum", (name) => [type, call(name, type, 2)]),
      [type, call("fma", type, 3)],
      [type, `fneg ${type} %a`],
      ...casts("fptosi fptoui", INTEGERS),
      ...casts("fptrunc", narrower),
      ...casts("fpext", wider),
    ];
  return [
    ...common,
    ...each("add sub mul udiv sdiv urem srem and or xor shl lshr ashr", (op) => [type, `${op} ${type} %a, %b`]),
    ...each("add mul shl ashr", (op) => [type, `${op} ${type} %a, 1`]),
    ...each("eq ne slt sge sgt sle ult uge ugt ule", (how) => ["i1", `icmp ${how} ${type} %a, %b`]),
    ...each("smin smax umin umax", (name) => [type, call(name, type, 2)]),
    ...each("fshl fshr", (name) => [type, call(name, type, 3)]),
    ...casts("sitofp uitofp", FLOATS),
    ...casts("trunc", narrower),
    ...casts("sext zext", wider),
    ["ptr", `getelementptr [5 x { i8, i32 }], ptr %wild, ${type} %a, ${type} %b, i32 1`],
  ];
}

test.each([...INTEGERS, ...FLOATS])("on %s", async (type) => {
  const lines = linesFor(type);
  const code = `define ptx_kernel void @k(ptr %in, ptr %out) {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    ${[..."abc"].map((name, at) => `%p${name} = getelementptr [3 x i64], ptr %in, i32 %t, i32 ${at}\n%${name} = load ${type}, ptr %p${name}`).join("\n")}
    %truth = trunc i32 %t to i1
    %wild = load ptr, ptr %pc
    ${lines
      .map(
        ([result, text], at) => `%r${at} = ${text}
          %q${at} = getelementptr [${ROWS} x i64], ptr %out, i32 ${at}, i32 %t
          store ${result} %r${at}, ptr %q${at}`,
      )
      .join("\n")}
    ret void
  }`;
  const inputs = BigUint64Array.from({ length: 3 * ROWS }, () => sample(typeOf(type)));
  const run = async (device) =>
    (await runKernel(device, code, [inputs, new BigUint64Array(ROWS * lines.length)], { block: ROWS }))[1];
  const quick = await run(interpreter({ checks: false }));
  const plain = await run(probedInterpreter({ onPoison() {} }, { checks: false }));
  const at = quick.findIndex((bits, index) => bits !== plain[index]);
  expect(at < 0 || `${lines[Math.floor(at / ROWS)][1]} of ${inputs.slice(3 * (at % ROWS)).slice(0, 3)}`).toBe(true);
});
