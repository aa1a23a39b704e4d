// Rounding modes and printf, against the C compiler's arithmetic and library.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPrintf } from "../../run/cpu/printf.js";
import { add, divide, fma, multiply, squareRoot } from "../../run/float/arithmetic.js";
import { F32, F64, fromInteger, round } from "../../run/float/formats.js";
import { inScratchFolder, needs, runPeer } from "../peers.js";

function runC(body: string, input = "") {
  return inScratchFolder((folder) => {
    const headers = ["fenv", "math", "stdio"].map((name) => `#include <${name}.h>\n`).join("");
    writeFileSync(join(folder, "a.c"), `${headers}int main(void) { ${body} }`);
    runPeer("cc", ["-w", "-frounding-math", "-ffp-contract=off", "-o", join(folder, "a"), join(folder, "a.c"), "-lm"]);
    return runPeer(join(folder, "a"), [], input).split("\n").slice(0, -1);
  });
}

const text = (value: number) => (Object.is(value, -0) ? "-0" : String(value));
const parse = (word: string) => Number(word.replace("inf", "Infinity"));

test.for([
  { format: F32, type: "float", suffix: "f", any: fc.float() },
  { format: F64, type: "double", suffix: "", any: fc.double() },
])("$type arithmetic rounds as the CPU does", ({ format, type, suffix, any }, context) => {
  needs(context, "cc");
  const near = (value: number) => round(format, 0, value);
  const value = fc.oneof(
    any,
    fc.noBias(fc.integer()).map((n) => near(n / 777777)),
    fc.constantFrom(0, -0, 1, Infinity),
  );
  const rows = fc
    .sample(fc.tuple(value, value, value, fc.boolean(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)), {
      seed: 1,
      numRuns: 3000,
    })
    .map(([a, b, c, cancels, n]) => [a, b, cancels ? near(-a * b) : c, n]);
  const lines = runC(
    `int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}; double x, y, z; long long n;
    while (scanf("%lf %lf %lf %lld", &x, &y, &z, &n) == 4) for (int m = 0; m < 4; m++) {
      volatile ${type} a = x, b = y, c = z; fesetround(modes[m]);
      volatile ${type} r[] = {a + b, a * b, a / b, sqrt${suffix}(a), fma${suffix}(a, b, c), n};
      fesetround(FE_TONEAREST);
      for (int i = 0; i < 6; i++) printf(i < 5 ? "%.17g " : "%.17g\\n", r[i]);
    }`,
    rows.map((row) => row.map(text).join(" ")).join("\n"),
  );
  const ours = rows.flatMap(([a, b, c, n]) =>
    [0, 1, 2, 3].map((mode) => [
      ...[add, multiply, divide, squareRoot, fma].map((operation) => operation(format, mode, a, b, c)),
      fromInteger(format, mode, n),
    ]),
  );
  expect(ours).toEqual(lines.map((line) => line.split(" ").map(parse)));
});

test("printf formats as the C library does", (context) => {
  needs(context, "cc");
  const across = (formats: string, values) =>
    formats.split(",").flatMap((format) => values.map((value) => [format, value]));
  const rows = [
    ...across("%d,%+5d,%-5i|,%05d,%.3d,%.0d,%u,%#x,%#o,%X,%hhd,% hd", [0, 7, -300, 2147483647]),
    ...across(
      "%f,%.0f,%#.0f,%010.2f,%e,%.0E,%g,%.3g,%G,%+.20f",
      [0, 0.5, 2.5, -0.125, 9.9999999, 1e-5, 123456789, 1e300],
    ),
  ];
  const literal = (format: string, value: number) => (/[feg]$/i.test(format) ? value.toExponential() : value);
  const lines = runC(rows.map(([format, value]) => `printf("${format}\\n", ${literal(format, value)});`).join("\n"));
  const ours = rows.map(([format, value]) =>
    formatPrintf(format, { integer: () => BigInt(value), double: () => value }),
  );
  expect(ours).toEqual(lines);
});
