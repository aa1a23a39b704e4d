// The interpreter against lli: one body of IR runs in both, on every combination of corner values.

import { describe, expect, test } from "vitest";
import { probedInterpreter } from "../../run/interpreter/index.js";
import { needs, runPeer } from "../peers.js";
import { runKernel } from "./run-kernel.js";

interface Form {
  operands: string[];
  result: string;
  /** Computes %r from %a, %b and %c. */
  body: string;
  /** Operands for which lli would trap, or for which more than one result is right. */
  avoids?: (...operands: bigint[]) => boolean;
}

const FLOAT_BITS = { half: 16, float: 32, double: 64 };
const FLOATS = Object.keys(FLOAT_BITS);
const FRACTION_BITS = { half: 10n, float: 23n, double: 52n };
const SLOT = 64;

const laneOf = (type: string) => /(\w+)>?$/.exec(type)[1];
const lanesOf = (type: string) => Number(/^<(\d+)/.exec(type)?.[1] ?? 1);
const widthOf = (type: string) => FLOAT_BITS[laneOf(type)] ?? Number(laneOf(type).slice(1));
const like = (type: string, lane: string) => type.replace(/\w+(?=>?$)/, lane);
const mangled = (type: string) =>
  (type.startsWith("<") ? `v${lanesOf(type)}` : "") + (laneOf(type) in FLOAT_BITS ? "f" : "i") + widthOf(type);

function corners(lane: string): bigint[] {
  const width = BigInt(widthOf(lane));
  const top = 1n << (width - 1n);
  const fraction = FRACTION_BITS[lane];
  const noise = 0x9e3779b97f4a7c15f39cc0605cedc8341082276bf3a27251f86c6a11d0c18e95n;
  if (!fraction)
    return [
      ...new Set([0n, 1n, 3n, -1n, -2n, top, top - 1n, width - 1n, noise].map((v) => BigInt.asUintN(Number(width), v))),
    ];
  const unit = 1n << fraction;
  const infinity = top - unit;
  const one = top / 2n - unit;
  const magnitudes = [
    0n,
    1n,
    one - unit,
    one + 1n,
    one + unit + unit / 4n,
    one + 8n * unit + (noise % unit),
    infinity - 1n,
    infinity,
  ];
  return [...magnitudes, top, top | (one + unit / 2n), top | (unit - 1n), top | infinity, infinity | (unit / 2n)];
}

/** Each row has the bits of every operand. A vector takes its lanes from successive combinations. */
function rowsOf({ operands, avoids }: Form): bigint[][] {
  const combinations = operands
    .reduce((rows, type) => rows.flatMap((row) => corners(laneOf(type)).map((value) => [...row, value])), [[]])
    .filter((row, index) => !avoids?.(...row) && (operands.length < 3 || index % 5 === 0));
  return combinations.map((_, first) =>
    operands.map((type, operand) => {
      let bits = 0n;
      for (let lane = lanesOf(type) - 1; lane >= 0; lane--)
        bits = (bits << BigInt(widthOf(type))) | combinations[(first + lane) % combinations.length][operand];
      return bits;
    }),
  );
}

const binary = (op: string, type: string, avoids?, result = type): Form => ({
  operands: [type, type],
  result,
  body: `%r = ${op} ${type} %a, %b`,
  avoids,
});

function intrinsic(name: string, result: string, operands: string[], more = "", avoids?): Form {
  const overloads = [...new Set([result, operands.at(-1)].map(mangled))];
  const args = operands.map((type, index) => `${type} %${"abc"[index]}`).join(", ");
  const suffix = /reduce|fpclass/.test(name) ? mangled(operands.at(-1)) : overloads.join(".");
  return { operands, result, body: `%r = call ${result} @llvm.${name}.${suffix}(${args}${more})`, avoids };
}

const cast = (op: string, from: string, to: string): Form => ({
  operands: [from],
  result: to,
  body: `%r = ${op} ${from} %a to ${to}`,
});

const words = (text: string) => text.split(" ");

function integerForms(type: string): Form[] {
  const width = widthOf(type);
  const flag = like(type, "i1");
  const traps = (a, b) => b === 0n || (a === 1n << BigInt(width - 1) && BigInt.asIntN(width, b) === -1n);
  const tooFar = (_, b) => b >= width;
  const overflow = (name: string, field: number): Form => ({
    operands: [type, type],
    result: field ? flag : type,
    body: `%o = call {${type}, ${flag}} @llvm.${name}.with.overflow.${mangled(type)}(${type} %a, ${type} %b)
      %r = extractvalue {${type}, ${flag}} %o, ${field}`,
  });
  return [
    ...words("add sub mul and or xor").map((op) => binary(op, type)),
    ...words("udiv sdiv urem srem").map((op) => binary(op, type, traps)),
    ...words("shl lshr ashr").map((op) => binary(op, type, tooFar)),
    ...words("eq ne slt sle sgt sge ult ule ugt uge").map((name) => binary(`icmp ${name}`, type, undefined, flag)),
    ...words("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat").map((name) =>
      intrinsic(name, type, [type, type]),
    ),
    ...words("sshl.sat ushl.sat").map((name) => intrinsic(name, type, [type, type], "", tooFar)),
    ...words("scmp ucmp").map((name) => intrinsic(name, like(type, "i5"), [type, type])),
    ...words("abs ctlz cttz").map((name) => intrinsic(name, type, [type], ", i1 false")),
    ...words(`ctpop bitreverse${width % 16 ? "" : " bswap"}`).map((name) => intrinsic(name, type, [type])),
    ...words("fshl fshr").map((name) => intrinsic(name, type, [type, type, type])),
    ...words("sadd uadd ssub usub smul umul").flatMap((name) => [overflow(name, 0), overflow(name, 1)]),
    ...words("zext sext").map((op) => cast(op, type, like(type, `i${width + 9}`))),
    ...(width > 1 ? [cast("trunc", type, like(type, `i${width >> 1}`))] : []),
    // Past 128 bits, lli gives garbage where the result should be an infinity.
    ...words("sitofp uitofp").flatMap((op) =>
      FLOATS.slice(width > 128 ? 2 : 0).map((to) => cast(op, type, like(type, to))),
    ),
    { operands: [flag, type, type], result: type, body: `%r = select ${flag} %a, ${type} %b, ${type} %c` },
  ];
}

function floatForms(type: string): Form[] {
  const width = widthOf(type);
  const flag = like(type, "i1");
  const zeros = (a, b) => BigInt.asUintN(width - 1, a | b) === 0n;
  const conditions = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
  const integers = words("i8 i32 i37 i64").map((lane) => like(type, lane));
  const others = FLOATS.filter((lane) => lane !== laneOf(type)).map((lane) => like(type, lane));
  return [
    ...words("fadd fsub fmul fdiv frem").map((op) => binary(op, type)),
    { operands: [type], result: type, body: `%r = fneg ${type} %a` },
    ...words(conditions).map((name) => binary(`fcmp ${name}`, type, undefined, flag)),
    ...words("fabs sqrt floor ceil trunc rint round").map((name) => intrinsic(name, type, [type])),
    ...words("minimum maximum copysign").map((name) => intrinsic(name, type, [type, type])),
    ...words("minnum maxnum").map((name) => intrinsic(name, type, [type, type], "", zeros)),
    intrinsic("fma", type, [type, type, type]),
    ...[3, 0x36, 0x2aa, 0x1cc, 0xf0].map((mask) => intrinsic("is.fpclass", flag, [type], `, i32 ${mask}`)),
    ...others.map((to) => cast(widthOf(to) > width ? "fpext" : "fptrunc", type, to)),
    ...words("fptosi fptoui").flatMap((op) =>
      integers.flatMap((to) => [cast(op, type, to), intrinsic(`${op}.sat`, to, [type])]),
    ),
  ];
}

function vectorForms(type: string): Form[] {
  const lane = laneOf(type);
  const isFloat = lane in FLOAT_BITS;
  const reductions = isFloat ? "fminimum fmaximum" : "add mul and or xor smin smax umin umax";
  const longer = `<4 x ${lane}>`;
  return [
    cast("bitcast", type, `i${widthOf(type) * lanesOf(type)}`),
    cast("bitcast", `i${widthOf(type) * lanesOf(type)}`, type),
    ...words(reductions).map((name) => intrinsic(`vector.reduce.${name}`, lane, [type])),
    ...(isFloat ? words("fadd fmul").map((name) => intrinsic(`vector.reduce.${name}`, lane, [lane, type])) : []),
    { operands: [type, "i2"], result: lane, body: `%r = extractelement ${type} %a, i2 %b` },
    {
      operands: [type, lane, "i2"],
      result: type,
      body: `%r = insertelement ${type} %a, ${lane} %b, i2 %c`,
      avoids: (_a, _b, c) => c >= lanesOf(type),
    },
    {
      operands: [type, type],
      result: longer,
      body: `%r = shufflevector ${type} %a, ${type} %b, <4 x i32> <i32 3, i32 0, i32 2, i32 2>`,
    },
  ];
}

const bitsType = (type: string) => `i${widthOf(type) * lanesOf(type)}`;

/** `@form_N(row, out)` works through integers, since what a store leaves in padding bits is not defined. */
function functionOf({ operands, result, body }: Form, index: number): string {
  const loads = operands.map((type, operand) => {
    const name = `%${"abc"[operand]}`;
    return `${name}.at = getelementptr i8, ptr %row, i64 ${operand * SLOT}
      ${name}.wide = load i512, ptr ${name}.at, align 1
      ${name}.bits = trunc i512 ${name}.wide to ${bitsType(type)}
      ${name} = bitcast ${bitsType(type)} ${name}.bits to ${type}`;
  });
  return `define void @form_${index}(ptr %row, ptr %out) noinline {
    ${loads.join("\n")}
    ${body}
    %frozen = freeze ${result} %r
    %bits = bitcast ${result} %frozen to ${bitsType(result)}
    %wide = zext ${bitsType(result)} %bits to i512
    store i512 %wide, ptr %out, align 1
    ret void
  }`;
}

const slotBytes = (bits: bigint) => Buffer.from(bits.toString(16).padStart(2 * SLOT, "0"), "hex").reverse();
const slotBits = (bytes: Uint8Array, slot: number) =>
  BigInt(
    `0x${Buffer.from(bytes.subarray(slot * SLOT, (slot + 1) * SLOT))
      .reverse()
      .toString("hex")}`,
  );

function spelled(type: string, bits: bigint): string {
  const width = widthOf(type);
  const fraction = FRACTION_BITS[laneOf(type)];
  const infinity = fraction && (1n << BigInt(width - 1)) - (1n << fraction);
  return Array.from({ length: lanesOf(type) }, (_, lane) => BigInt.asUintN(width, bits >> BigInt(lane * width)))
    .map((lane) => (fraction && BigInt.asUintN(width - 1, lane) > infinity ? "nan" : lane.toString(16)))
    .join(" ");
}

async function compare(forms: Form[]) {
  const cases = forms.flatMap((form, index) => rowsOf(form).map((row) => ({ form, index, row })));
  const input = Buffer.concat(
    cases.flatMap(({ index, row: [a, b = 0n, c = 0n] }) => [a, b, c, BigInt(index)].map(slotBytes)),
  );
  const shared = `${forms.map(functionOf).join("\n")}
    @forms = constant [${forms.length} x ptr] [${forms.map((_, index) => `ptr @form_${index}`).join(", ")}]
    define void @one(ptr %in, ptr %out, i32 %case) {
      %row = getelementptr [4 x [${SLOT} x i8]], ptr %in, i32 %case
      %result = getelementptr [${SLOT} x i8], ptr %out, i32 %case
      %which = getelementptr [${SLOT} x i8], ptr %row, i32 3
      %index = load i32, ptr %which, align 1
      %entry = getelementptr ptr, ptr @forms, i32 %index
      %form = load ptr, ptr %entry
      call void %form(ptr %row, ptr %result)
      ret void
    }`;
  const kernel = `${shared}
    define ptx_kernel void @k(ptr %in, ptr %out) {
      %case = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
      call void @one(ptr %in, ptr %out, i32 %case)
      ret void
    }`;
  const poisoned = new Set<number>();
  const device = probedInterpreter({ onPoison: ({ block }) => poisoned.add(block.id[0]) });
  const [, ours] = await runKernel(device, kernel, [input, new Uint8Array(cases.length * SLOT)], {
    grid: cases.length,
  });

  const host = `${shared}
    @in = constant [${input.length} x i8] c"${input.toString("hex").replace(/../g, "\\$&")}"
    @out = global [${cases.length * SLOT} x i8] zeroinitializer
    @format = constant [5 x i8] c"%02x\\00"
    declare i32 @printf(ptr, ...)
    define i32 @main() {
    entry:
      br label %run
    run:
      %case = phi i32 [0, %entry], [%next, %run]
      call void @one(ptr @in, ptr @out, i32 %case)
      %next = add i32 %case, 1
      %ran = icmp eq i32 %next, ${cases.length}
      br i1 %ran, label %print, label %run
    print:
      %at = phi i32 [0, %run], [%after, %print]
      %place = getelementptr i8, ptr @out, i32 %at
      %byte = load i8, ptr %place
      %wide = zext i8 %byte to i32
      call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
      %after = add i32 %at, 1
      %printed = icmp eq i32 %after, ${cases.length * SLOT}
      br i1 %printed, label %done, label %print
    done:
      ret i32 0
    }`;
  const theirs = Buffer.from(runPeer("lli-22", ["-O0", "-"], host), "hex");

  const differences = cases.flatMap(({ form, row }, at) => {
    const [got, want] = [ours, theirs].map((bytes) => spelled(form.result, slotBits(bytes as Uint8Array, at)));
    if (got === want || poisoned.has(at)) return [];
    return [`${form.body} of ${row.map((bits) => bits.toString(16))}: ${got}, not ${want}`];
  });
  expect(differences.slice(0, 10)).toEqual([]);
  expect(poisoned.size).toBeLessThan(cases.length / 10);
}

describe("the interpreter agrees with lli", () => {
  const suites: [string, (type: string) => Form[], string[]][] = [
    ["integer ops", integerForms, ["i1", "i7", "i32", "i64", "i80", "i256", "<3 x i16>"]],
    ["float ops", floatForms, ["half", "float", "double", "<3 x float>"]],
    ["vector ops", vectorForms, ["<5 x i1>", "<3 x i7>", "<4 x i32>", "<3 x half>", "<2 x double>"]],
  ];
  for (const [name, formsOf, types] of suites)
    for (const type of types)
      test(`${name} at ${type}`, async (context) => {
        needs(context, "lli-22");
        await compare(formsOf(type));
      });
});
