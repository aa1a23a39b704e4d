// RV32IM with the ILP32 convention, in the syntax of GNU as. RV32IM.td has the instructions, the rules and the convention;
// this has the registers' names, addresses, and the text of frames and variables.

import { readFileSync } from "node:fs";
import { defineTarget } from "dagsel";

const REGISTERS = `zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5
                   a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6`.split(/\s+/);

const fits = (offset) => offset >= -2048 && offset < 2048;
const lines = (...texts) => texts.flat().filter(Boolean).join("\n");

/** A base, and an offset of 12 bits. An alloca's value is its place in the frame. */
function address(node) {
  const [base, offset] = node.operands;
  if (node.operation === "alloca") return ["sp", node.value];
  return node.operation === "add" && offset.operation === "const" && fits(offset.value)
    ? [base, offset.value]
    : [node, 0];
}

/** What `use` makes of a base and an offset. One that is too large for 12 bits goes by way of t6. */
function reaching(base, offset, use) {
  if (fits(offset)) return use(base, offset);
  const low = (offset << 20) >> 20;
  return lines(`lui t6, ${(offset - low) >>> 12}`, `add t6, t6, ${base}`, use("t6", low));
}

const add = (to, offset, base) => reaching(base, offset, (near, low) => `addi ${to}, ${near}, ${low}`);
const access = (name) => (register, offset, _bank, base) =>
  reaching(base, offset, (near, low) => `${name} ${register}, ${low}(${near})`);
const moveStack = (bytes) => bytes !== 0 && add("sp", bytes, "sp");

const declare = ({ symbol, linkage }) =>
  ({ external: `.globl ${symbol}`, weak: `.weak ${symbol}`, internal: "" })[linkage];

const heading = (own, usual, flags, least, type) => [
  own.section ? `.section ${own.section}, "${flags}"` : `.section ${usual}`,
  declare(own),
  `.balign ${Math.max(own.align, least)}`,
  `.type ${own.symbol}, @${type}`,
  `${own.symbol}:`,
];

function variable(data) {
  const { symbol, size, isConstant, isZero } = data;
  const contents = (part) => (typeof part === "string" ? `.word ${part}` : `.byte ${part.join(", ")}`);
  return lines(
    heading(data, isConstant ? ".rodata" : isZero ? ".bss" : ".data", isConstant ? "a" : "aw", 1, "object"),
    isZero ? `.zero ${size}` : data.parts.map(contents),
    `.size ${symbol}, ${size}`,
  ).replace(/^(?=.*[^:]$)/gm, "\t");
}

/** With `libm: false`, dagsel writes sin, exp and their kin itself. */
export default function riscv({ libm = true } = {}) {
  return defineTarget({
    name: "riscv32",
    file: "RV32IM.td",
    patterns: readFileSync(new URL("RV32IM.td", import.meta.url), "utf8"),
    defines: libm ? ["LIBM"] : [],
    hooks: { complexPatterns: { address } },
    pointer: "i32",
    banks: { GPR: { registers: REGISTERS } },
    offsetReach: 2047,
    packsVariables: true,
    keepsSymbols: true,
    comment: "#",
    printMethods: { memory: (base, offset) => `${offset}(${base})` },
    syntax: {
      copy: (to, from) => `mv ${to}, ${from}`,
      swap: (a, b) => lines(`mv t6, ${a}`, `mv ${a}, ${b}`, `mv ${b}, t6`),
      spill: access("sw"),
      reload: access("lw"),
      address: add,
      jump: (label, distance) => (distance < 2 ** 20 ? `j ${label}` : `jump ${label}, t6`),
      call: (symbol) => `call ${symbol}`,
      callIndirect: (register) => `jalr ${register}`,
      enter: (_symbol, frame, own) => lines(heading(own, ".text", "ax", 4, "function"), moveStack(-frame)),
      leave: (frame) => lines(moveStack(frame), "ret"),
      tailCall: (symbol, frame) => lines(moveStack(frame), `tail ${symbol}`),
      end: (symbol) => `.size ${symbol}, .-${symbol}`,
      declare: (symbol) => (symbol.linkage === "weak" ? `\t${declare(symbol)}` : ""),
      variable,
    },
  });
}
