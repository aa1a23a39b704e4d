import { describe, expect, test } from "vitest";
import { Op } from "../../ir/core/ops.js";
import { expectSame, nodesOf } from "./harness.js";

/** `DAGSEL_THOROUGH=1` tries more widths and values. */
const thorough = Boolean(process.env.DAGSEL_THOROUGH);
const WIDTHS = thorough
  ? [1, 2, 3, 7, 8, 9, 16, 24, 32, 33, 48, 63, 64, 65, 100, 128, 192, 256, 320]
  : [1, 8, 24, 64, 100, 192];
const FLOATS = ["half", "bfloat", "float", "double"];
const isWide = (float) => float === "float" || float === "double";
const rows = thorough ? 200 : 24;

const words = (text: string) => text.split(" ");
const same = (result, operands, body, options = {}) => expectSame(result, operands, body, { rows, ...options });
const call = (name, result, types, more = "") =>
  `%r = call ${result} @llvm.${name}(${types.map((type, index) => `${type} %${"abc"[index]}`).join(", ")}${more})`;

describe.for(WIDTHS)("i%i", { timeout: 300_000 }, (bits) => {
  const t = `i${bits}`;

  test("arithmetic and logic", async () => {
    for (const op of words("add sub mul and or xor udiv sdiv urem srem"))
      await same(t, [t, t], `%r = ${op} ${t} %a, %b`);
    await same(t, ["i1", t, t], `%r = select i1 %a, ${t} %b, ${t} %c`);
  });

  test("shifts", async () => {
    for (const op of words("shl lshr ashr")) {
      await same(
        t,
        [t, "i16"],
        `%n = urem i16 %b, ${bits}\n%s = ${bits === 16 ? "bitcast" : bits < 16 ? "trunc" : "zext"} i16 %n to ${t}\n%r = ${op} ${t} %a, %s`,
      );
      await same(t, [t], `%r = ${op} ${t} %a, ${Math.floor(bits * 0.7)}`);
    }
    for (const op of words("fshl fshr")) {
      await same(t, [t, t, t], call(op, t, [t, t, t]));
      await same(t, [t, t], call(op, t, [t, t], `, ${t} -1`));
      await same(t, [t, t], `%r = call ${t} @llvm.${op}(${t} %a, ${t} %a, ${t} %b)`);
    }
  });

  test("comparisons", async () => {
    const conditions = words("eq ne slt sle sgt sge ult ule ugt uge");
    for (const right of ["%b", "0", "-1"]) {
      const steps = conditions.map(
        (condition, index) =>
          `%c${index} = icmp ${condition} ${t} %a, ${right}
           %${index === 9 ? "r" : `v${index}`} = insertelement <10 x i1> ${index ? `%v${index - 1}` : "poison"}, i1 %c${index}, i32 ${index}`,
      );
      await same("<10 x i1>", [t, t], steps.join("\n"));
    }
    for (const op of words("scmp ucmp")) await same("i2", [t, t], call(op, "i2", [t, t]));
  });

  test("intrinsics", async () => {
    for (const op of words("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat")) {
      await same(t, [t, t], call(op, t, [t, t]));
    }
    for (const op of words("sadd uadd ssub usub smul umul")) {
      await same(`{${t}, i1}`, [t, t], call(`${op}.with.overflow`, `{${t}, i1}`, [t, t]));
    }
    for (const op of words("abs ctlz cttz")) await same(t, [t], call(op, t, [t], ", i1 false"));
    for (const op of words(`ctpop bitreverse${bits % 16 ? "" : " bswap"}`)) await same(t, [t], call(op, t, [t]));
  });

  test("changes of width, after a sum that leaves stale high bits", async () => {
    for (const other of WIDTHS.filter((each) => each !== bits)) {
      for (const op of other < bits ? ["trunc"] : ["zext", "sext"]) {
        await same(`i${other}`, [t, t], `%s = add ${t} %a, %b\n%r = ${op} ${t} %s to i${other}`, { rows: rows / 2 });
      }
    }
  });

  test("conversions to and from floats", async () => {
    for (const float of FLOATS) {
      for (const op of words("sitofp uitofp")) await same(float, [t], `%r = ${op} ${t} %a to ${float}`);
      for (const op of words("fptosi fptoui")) {
        await same(t, [float], `%r = ${op} ${float} %a to ${t}`);
        await same(t, [float], call(`${op}.sat`, t, [float]));
      }
    }
  });
});

describe.for(FLOATS)("%s", { timeout: 300_000 }, (t) => {
  const options = { rows: thorough ? 1000 : 96, legalities: ["sm_90", "sm_60", "poor"] };

  test("arithmetic", async () => {
    for (const op of words("fadd fsub fmul fdiv")) await same(t, [t, t], `%r = ${op} ${t} %a, %b`, options);
    await same(t, [t, t], `%r = frem ${t} %a, %b`, { ...options, rows: rows * 2 });
    await same(t, [t], `%r = fneg ${t} %a`, options);
    await same(t, [t, t, t], call("fma", t, [t, t, t]), options);
    for (const op of words("minnum maxnum minimum maximum copysign"))
      await same(t, [t, t], call(op, t, [t, t]), options);
    for (const op of words("fabs sqrt floor ceil trunc rint round canonicalize"))
      await same(t, [t], call(op, t, [t]), options);
  });

  test("classes, comparisons and choices", async () => {
    for (const mask of [0, 1, 2, 3, 96, 144, 264, 516, 504, 60, 960, 0x155, 0x2aa, 0x207, 507, 1020, 1023]) {
      await same("i1", [t], call("is.fpclass", "i1", [t], `, i32 ${mask}`));
    }
    for (const condition of words("olt une ord")) {
      await same(t, [t, t], `%c = fcmp ${condition} ${t} %a, %b\n%r = select i1 %c, ${t} %a, ${t} %b`);
    }
  });

  test("conversions", async () => {
    for (const other of FLOATS.filter((each) => each !== t && (isWide(each) || isWide(t)))) {
      const op = FLOATS.indexOf(other) > FLOATS.indexOf(t) ? "fpext" : "fptrunc";
      await same(other, [t], `%r = ${op} ${t} %a to ${other}`, { ...options, rows: 500 });
    }
  });
});

test("the widest integer", async () => {
  const options = { rows: 6, legalities: ["sm_90"] };
  for (const op of words("mul udiv")) await same("i1024", ["i1024", "i1024"], `%r = ${op} i1024 %a, %b`, options);
  for (const float of FLOATS) {
    await same(float, ["i1024"], `%r = uitofp i1024 %a to ${float}`, options);
    await same("i1024", [float], call("fptoui.sat", "i1024", [float]), options);
  }
});

test("a constant whose top word is its own sign shifts right", async () => {
  await same("i128", ["i7"], "%n = zext i7 %a to i128\n%r = ashr i128 18374686479671623680, %n");
});

test("a product of sign-extended words takes two multiplications", async () => {
  const body = "%x = sext i64 %a to i128\n%y = sext i64 %b to i128\n%r = mul i128 %x, %y";
  await same("i128", ["i64", "i64"], body);
  const nodes = nodesOf(`define void @f(ptr %p, i64 %a, i64 %b) {\n${body}\nstore i128 %r, ptr %p\nret void\n}`);
  expect(nodes.map(({ op }) => Op[op])).toEqual(["Mul", "MulHiS", "Aggregate", "Store", "Ret"]);
});
