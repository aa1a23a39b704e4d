// Runs the examples as their users do, against the built package.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { crc32, inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { inScratchFolder, needs } from "./peers.js";

const node = (...args: string[]) => spawnSync(process.execPath, args, { encoding: "utf8" });

function toy(source: string, width: number, ...flags: string[]) {
  return inScratchFolder((folder) => {
    const [program, picture] = [`${folder}/program.toy`, `${folder}/out.png`];
    writeFileSync(program, source);
    const tsx = ["--import", "tsx"];
    const { status, stdout, stderr } = node(
      ...tsx,
      "examples/toy/main.ts",
      program,
      picture,
      "--width",
      `${width}`,
      ...flags,
    );
    return {
      status,
      stdout,
      stderr: stderr.replace(`${folder}/`, ""),
      png: status ? undefined : readFileSync(picture),
    };
  });
}

function chunksOf(png: Buffer): Record<string, Buffer> {
  const chunks = {};
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
    const end = at + 8 + png.readUInt32BE(at);
    expect(png.readUInt32BE(end)).toBe(crc32(png.subarray(at + 4, end)));
    chunks[png.toString("latin1", at + 4, at + 8)] = png.subarray(at + 8, end);
  }
  return chunks;
}

function mandelbrot(cx: number, cy: number): number[] {
  for (let steps = 0, x = 0, y = 0; steps < 200; steps++, [x, y] = [x * x - y * y + cx, 2 * x * y + cy]) {
    if (x * x + y * y <= 256) continue;
    const smooth = steps + 2 - Math.log2(Math.log2(x * x + y * y));
    return [-1.4, -0.9, -0.2].map((phase) => Math.trunc(127.5 - 127.5 * Math.cos(Math.sqrt(smooth) * 0.9 + phase)));
  }
  return [0, 0, 0];
}

test("the examples are well typed", () => {
  expect(node("node_modules/typescript/bin/tsc", "-p", "examples")).toMatchObject({ stdout: "", status: 0 });
});

const TARGETS = [[[]], [["--amd"]], [["--riscv"]]];

test.for(TARGETS)("the toy language draws the Mandelbrot set with %j", ([flags], context) => {
  if (flags.includes("--riscv")) needs(context, "clang-22", "ld.lld-22", "qemu-riscv32");
  const [width, height] = [48, 36];
  const { png, stderr } = toy(readFileSync("examples/toy/mandelbrot.toy", "utf8"), width, ...flags);
  expect(stderr).toBe("");
  const { IHDR, IDAT } = chunksOf(png);
  expect([IHDR.readUInt32BE(0), IHDR.readUInt32BE(4)]).toEqual([width, height]);
  const rows = inflateSync(IDAT);
  let differing = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const colour = mandelbrot(((x - width / 2) * 3.2) / width - 0.7, ((y - height / 2) * 3.2) / width);
      if (colour.some((level, c) => Math.abs(level - rows[y * (3 * width + 1) + 1 + 3 * x + c]) > 1)) differing++;
    }
  }
  // On the set's edge, single and double precision part ways.
  expect(differing).toBeLessThan(width * height * 0.005);
});

test.for([[[]], [["--riscv"]]])("it has recursion, short circuits, break and print with %j", ([flags], context) => {
  if (flags.includes("--riscv")) needs(context, "clang-22", "ld.lld-22", "qemu-riscv32");
  const source = `
    kernel picture(pixels: int[], width: int, height: int) {
      if thread() > 0 || width < 0 && pixels[99] == 0 { return; }
      let n = 0;
      while 1 == 1 { n = n + 1; if factorial(n) > 100 { break; } }
      print(n, -factorial(n) % 7, pow(2.0, -2.0));
    }
    fn factorial(n: int) -> int { if n < 2 { return 1; } else { return n * factorial(n - 1); } }`;
  expect(toy(source, 1, ...flags)).toMatchObject({ stdout: "5 -1 0.25\n", stderr: "" });
});

test("its type errors point at its source", () => {
  const line = "kernel picture(n: int) { let x = n + 1.5; }";
  const message = "program.toy:1:36: error: 'add' needs operands of type 'i32', not 'float'";
  expect(toy(line, 1)).toMatchObject({ status: 1, stderr: `${message}\n${line}\n${" ".repeat(35)}^\n` });
});

test("the tensor-core product is right", () => {
  const { status, stdout } = node("--import", "tsx", "examples/matmul/main.ts", "--show");
  expect(stdout.match(/wmma\.mma\.sync/g)?.length).toBeGreaterThanOrEqual(4);
  expect(stdout).toContain("6144 of 6144 elements are right");
  expect(status).toBe(0);
});
