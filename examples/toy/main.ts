// Compiles a program, runs its kernel `picture` with a thread for each pixel, and saves what it drew.

import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { compile } from "dagsel";
import { amdgpu } from "dagsel/amdgpu";
import { printModule } from "dagsel/ir";
import { nvptx } from "dagsel/nvptx";
import { amdgpuSimulator, cudaDevice, type Device, ptxSimulator } from "dagsel/run";
import { generate } from "./generate.js";
import { tokenize } from "./lexer.js";
import { parse } from "./parser.js";
import { png } from "./png.js";

const USAGE = "usage: main.ts PROGRAM.toy OUT.png [--width PIXELS] [--gpu | --amd | --riscv] [--show ir|ptx]";

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      width: { type: "string", default: "480" },
      gpu: { type: "boolean" },
      amd: { type: "boolean" },
      riscv: { type: "boolean" },
      show: { type: "string" },
    },
  });
  const [file, out] = positionals;
  const width = Number(values.width);
  const height = Math.ceil(width * 0.75);
  if (!out || !Number.isInteger(width) || width < 1) throw new Error(USAGE);

  const module = generate(parse(tokenize(readFileSync(file, "utf8"), file)));
  if (values.riscv) {
    const { cpu, drawOnRiscv } = await import("./riscv.js");
    const { assembly } = compile(module, cpu());
    if (values.show) console.log(values.show === "ir" ? printModule(module) : assembly);
    return writeFileSync(out, png(drawOnRiscv(assembly, width, height), width, height));
  }
  const device: Device<string | Uint8Array> = values.amd
    ? amdgpuSimulator()
    : values.gpu
      ? await cudaDevice()
      : ptxSimulator();
  const { assembly, object } = compile(module, (values.amd ? amdgpu : nvptx)({ cpu: device.cpu }));
  if (values.show) console.log(values.show === "ir" ? printModule(module) : assembly);

  const pixels = device.buffer(new Int32Array(width * height));
  device
    .load(object?.() ?? assembly)
    .launch("picture", { grid: Math.ceil(pixels.length / 128), block: 128 }, [pixels, width, height]);
  writeFileSync(out, png(await pixels.read(), width, height));
  device.close();
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
