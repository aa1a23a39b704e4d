import { describe, expect, test } from "vitest";
import { floatConstant } from "../../ir/core/constants.js";
import { Op } from "../../ir/core/ops.js";
import { f16 } from "../../ir/core/types.js";
import { interpreted, kernelFor, linked } from "./evaluate.js";

const namesIn = (module) => [...module.functions, ...module.variables].map(({ name }) => name);
const opsIn = (module) => module.functions[0].blocks.flatMap(({ nodes }) => nodes.map(({ op }) => op));

test("links only what is used, and once", () => {
  expect(namesIn(linked(kernelFor("sqrt", "float")))).toEqual(["k"]);
  expect(namesIn(linked(kernelFor("exp", "<4 x float>")))).toEqual(["k", "__dagsel_exp_f32"]);
  expect(namesIn(linked(kernelFor("sin", "double")))).toEqual(["k", "__dagsel_sin_f64", "__dagsel_two_over_pi_f64"]);
});

test("leaves what the target keeps", () => {
  const module = linked(kernelFor("tanh", "float"), true);
  expect(namesIn(module)).toEqual(["k"]);
  expect(opsIn(module)).toContain(Op.Tanh);
});

test("steps round a name that the module has", () => {
  const module = linked(`${kernelFor("log", "float")}\n@__dagsel_log_f32 = global i32 0`);
  expect(namesIn(module)).toEqual(["k", "__dagsel_log_f32_", "__dagsel_log_f32"]);
});

test("takes vectors lane by lane", async () => {
  const args = [Float64Array.of(2, 9), Float64Array.of(10, 0.5)];
  expect((await interpreted(kernelFor("pow", "<2 x double>"), args, 1))[0]).toEqual(Float64Array.of(1024, 3));
});

test.each(["exp", "log", "sin", "tanh"])("rounds %s of a half from the float", async (name) => {
  const xs = [0.25, 1.5, 3, 10, 12, 2 ** -20];
  const halves = (values: number[]) => Uint16Array.from(values, (x) => floatConstant(f16, x).imm);
  const [results] = await interpreted(kernelFor(name, "half"), [halves(xs), halves(xs)], xs.length);
  expect(results).toEqual(halves(xs.map((x) => Math[name](x))));
});

test.each(["exp", "exp2", "log", "exp10", "log2", "log10", "sin", "cos", "tan"])(
  "afn %s is the hardware's",
  async (name) => {
    const text = kernelFor(name, "float", "afn");
    expect(namesIn(linked(text))).toEqual(["k"]);
    const [[result]] = await interpreted(text, [Float32Array.of(1.25), Float32Array.of(0)], 1);
    expect(result).toBeCloseTo(Math[name]?.(1.25) ?? Number(name.slice(3)) ** 1.25, 5);
  },
);

test("a square is one multiplication", () => {
  const module = linked(kernelFor("pow", "float").replace("float %y)", "float 2.0)"));
  expect(namesIn(module)).toEqual(["k"]);
  expect(opsIn(module)).toContain(Op.FMul);
});

describe.each([
  ["sin", "cos", "float", "f32", Float32Array],
  ["sin", "cos", "double", "f64", Float64Array],
  ["sinpi", "cospi", "float", "f32", Float32Array],
])("%s and %s of one %s", (sine, cosine, type, suffix, Floats) => {
  const withCosine = (flags = "", of = "%x") =>
    kernelFor(sine, type).replace(
      "  %r = ",
      `  %c = call ${flags} ${type} @llvm.${cosine}.${suffix}(${type} ${of})\n  store ${type} %c, ptr %py\n  %r = `,
    );

  test("are one call, which reduces the angle once", () => {
    const module = linked(withCosine());
    expect(module.functions.map(({ name }) => name)).toEqual(["k", `__dagsel_${sine}${cosine}_${suffix}`]);
    expect(opsIn(module).filter((op) => op === Op.Call)).toHaveLength(1);
    expect(module.functions[1].blocks).toHaveLength(sine === "sin" ? 3 : 1);
  });

  test("give what each does alone", async () => {
    const xs = [0, -0, 0.3, -2.5, 1e5, -3e9, 1e30, 1e-40, Infinity, Number.NaN];
    const run = (text: string) => interpreted(text, [Floats.from(xs), Floats.from(xs)], xs.length);
    const [[sines], [cosines]] = [await run(kernelFor(sine, type)), await run(kernelFor(cosine, type))];
    expect(await run(withCosine())).toEqual([sines, cosines]);
  });

  test("stay apart if their arguments differ", () => {
    expect(namesIn(linked(withCosine("", "%y")))).toContain(`__dagsel_${cosine}_${suffix}`);
  });

  if (sine === "sin" && type === "float")
    test("stay apart if one may be approximate", () => {
      expect(namesIn(linked(withCosine("afn")))).toEqual(["k", "__dagsel_sin_f32", "__dagsel_two_over_pi_f32"]);
    });
});
