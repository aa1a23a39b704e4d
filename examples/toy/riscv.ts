// Runs a program's kernel on RISC-V, under qemu. Each pixel is a block of one thread, whose number is in tp.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { extendTarget } from "dagsel";
import riscv from "../riscv/target.mjs";

export const cpu = () =>
  extendTarget(riscv({ libm: false }), {
    patterns: `def : Pat<(block_id_x), (COPY TP)>;
               def : Pat<(block_dim_x), (LI 1)>;
               def : Pat<(thread_id_x), (COPY ZERO)>;`,
  });

const RUNTIME = fileURLToPath(new URL("../riscv/runtime.c", import.meta.url));
const FLAGS = "--target=riscv32-unknown-elf -march=rv32imfd -mabi=ilp32 -O2 -ffreestanding -fno-math-errno -nostdlib";

const host = (width: number, height: number) => `
  void picture(int *pixels, int width, int height);
  long write(int file, const void *bytes, unsigned count);
  static int pixels[${width * height}];
  int main(void) {
    for (int block = 0; block < ${width * height}; block++) {
      asm volatile("mv tp, %0" : : "r"(block) : "memory");
      picture(pixels, ${width}, ${height});
    }
    return write(3, pixels, sizeof pixels) != sizeof pixels;
  }`;

export function drawOnRiscv(assembly: string, width: number, height: number): Int32Array {
  const cwd = mkdtempSync(join(tmpdir(), "toy-"));
  try {
    writeFileSync(join(cwd, "program.s"), assembly);
    writeFileSync(join(cwd, "host.c"), host(width, height));
    execFileSync("clang-22", [...FLAGS.split(" "), "-fuse-ld=lld", "program.s", "host.c", RUNTIME], { cwd });
    const run = spawnSync("qemu-riscv32", ["a.out"], { cwd, stdio: [0, 1, 2, "pipe"], maxBuffer: Infinity });
    if (run.status !== 0) throw run.error ?? new Error(`the program ended with ${run.signal ?? run.status}`);
    return new Int32Array(Uint8Array.from(run.output[3] as Buffer).buffer);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
