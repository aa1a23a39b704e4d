// The simulator against results recorded on an H200. Each thread computes one combination of the operand lists.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { halfFromBits } from "../../run/float/formats.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";

const truth = JSON.parse(readFileSync(new URL("../data/ptx-truth.json", import.meta.url), "utf8"));
const patterns = (text) => text.split(" ").map((hex) => BigInt(`0x${hex}`));

function probe({ op, width, operands }) {
  const loads = operands.map((name, k) => {
    const bits = truth.operands[name].width;
    return bits === 1
      ? `.reg .pred a${k}; ld.b32 w, [p+${8 * k}]; setp.ne.b32 a${k}, w, 0;`
      : `.reg .b${bits} a${k}; ld.b${bits} a${k}, [p+${8 * k}];`;
  });
  const store = width === 1 ? "selp.b32 w, 1, 0, d; st.b32 [p+24], w;" : `st.b${width} [p+24], d;`;
  return `.version 8.0 .target sm_90 .entry k(.param .u64 rows) {
    .reg .b64 p; .reg .b32 w; .reg .${width === 1 ? "pred" : `b${width}`} d;
    ld.param.u64 p, [rows]; mov.u32 w, %ctaid.x; mad.wide.u32 p, w, 32, p;
    ${loads.join(" ")} ${op} d, ${operands.map((_, k) => `a${k}`)}; ${store} }`;
}

function floatOf(bits, width) {
  const { buffer } = BigUint64Array.of(bits);
  return width === 16 ? halfFromBits(Number(bits)) : new (width === 32 ? Float32Array : Float64Array)(buffer)[0];
}

function agrees({ op, width }, inputs, got, want) {
  if (got === want) return true;
  const [x, y] = [floatOf(got, width), floatOf(want, width)];
  const isApproximate = /approx|full/.test(op);
  // Only f64 results vary in which NaN they are.
  if (Number.isNaN(x) && Number.isNaN(y)) return op.includes("f64") && /^(?!cvt)|^cvt[.a-z]*\.f64/.test(op);
  if (!isApproximate || !Number.isFinite(x) || !Number.isFinite(y)) return false;
  const input = floatOf(inputs[0], width);
  if (/^(sin|cos)/.test(op))
    return Math.abs(input) > 100 * Math.PI || Math.abs(x - y) <= 2 ** (Math.abs(input) > Math.PI ? -14.7 : -20.5);
  if (op.startsWith("lg2")) return Math.abs(x - y) <= 2 ** -22 * Math.max(1, Math.abs(y));
  return got - want <= 2n && want - got <= 2n;
}

test.for(truth.instructions)("$op", async (form) => {
  const rows = form.operands.reduce(
    (heads, name) => heads.flatMap((head) => patterns(truth.operands[name].values).map((value) => [...head, value])),
    [[]],
  );
  const device = ptxSimulator();
  const buffer = device.buffer(BigUint64Array.from(rows.flatMap((row) => [...row, 0n, 0n, 0n].slice(0, 4))));
  device.load(probe(form)).launch("k", { grid: rows.length, block: 1 }, [buffer]);
  const results = await buffer.read();
  const hex = (value) => value.toString(16);
  const wrong = patterns(form.results).flatMap((want, index) => {
    const got = results[index * 4 + 3];
    return agrees(form, rows[index], got, want) ? [] : `${rows[index].map(hex)} gives ${hex(got)}, not ${hex(want)}`;
  });
  expect(wrong).toEqual([]);
});
