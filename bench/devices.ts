// How long the CPU devices take for one launch in a new process, with their checks and without.

import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import { kernelText } from "./kernels.js";
import type { Job } from "./launch.js";
import { run, save } from "./measure.js";

const SIDE = 256;
const MILLION = 2 ** 20;

const HALF_PRODUCT = `define ptx_kernel void @matmul_half(ptr %a, ptr %b, ptr %c) {
entry:
  %column = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %start = mul i32 %row, ${SIDE}
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi half [ 0.0, %entry ], [ %more, %loop ]
  %i = add i32 %start, %k
  %p = getelementptr half, ptr %a, i32 %i
  %q = getelementptr [${SIDE} x half], ptr %b, i32 %k, i32 %column
  %x = load half, ptr %p
  %y = load half, ptr %q
  %more = call half @llvm.fmuladd.f16(half %x, half %y, half %sum)
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, ${SIDE}
  br i1 %again, label %loop, label %done
done:
  %out = getelementptr [${SIDE} x half], ptr %c, i32 %row, i32 %column
  store half %more, ptr %out
  ret void
}`;

const matrices = (type: "half" | "float") => new Array(3).fill([type, SIDE * SIDE]);

const LAUNCHES: Record<string, Pick<Job, "grid" | "block" | "args">> = {
  matmul_half: { grid: [SIDE], block: [SIDE], args: matrices("half") },
  matmul_tiled: { grid: [32, 32], block: [8, 8], args: [512, 512, SIDE, ...new Array(3).fill(["float", 2 ** 18])] },
  mandelbrot: {
    grid: [32, 32],
    block: [16, 16],
    args: [512, 512, -2, -1.25, 0.005, 200, ["half", 2 ** 18], ["float", 2 ** 18]],
  },
  sha256: { grid: [512], block: [256], args: [2 ** 17, ["float", MILLION], ["float", MILLION]] },
  bitonic_sort: { grid: [4096], block: [128], args: [["float", 2 ** 19]] },
  saxpy: { grid: [4 * 4096], block: [256], args: [4 * MILLION, 2.5, ["float", 4 * MILLION], ["float", 4 * MILLION]] },
};

export function jobs(): Job[] {
  return ["ir", "sm_90", "gfx1100"].flatMap((device) =>
    Object.entries(LAUNCHES).map(([kernel, launch]) => {
      const text = kernel === "matmul_half" ? HALF_PRODUCT : kernelText(kernel, "nvptx.ll");
      return { device, kernel, text, ...launch };
    }),
  );
}

export function devices(): object[] {
  const { code } = transformSync(readFileSync("bench/launch.ts", "utf8"), { loader: "ts" });
  const seconds = (job: Job, checks: boolean) =>
    Number(
      run(
        process.execPath,
        "--input-type=module",
        "-e",
        code,
        save("job.json", JSON.stringify({ ...job, options: { checks } })),
      ),
    );
  return jobs().map((job) => ({
    device: job.device,
    kernel: job.kernel,
    checked: seconds(job, true),
    unchecked: seconds(job, false),
  }));
}
