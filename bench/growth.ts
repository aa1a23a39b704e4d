// Whether time grows faster than the job: one large kernel against ten of a tenth its size.

import { round, save, warm } from "./measure.js";
import { CPUS } from "./speed.js";

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

const kernel = (name: string, body: string) => `define ptx_kernel void @${name}(ptr addrspace(1) %p) {
b0:
  %v0 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
${body}
  store i32 %last, ptr addrspace(1) %p
  ret void
}`;

const update = (i: number) => `  %a${i} = getelementptr i32, ptr addrspace(1) %p, i32 %v${i}
  %l${i} = load i32, ptr addrspace(1) %a${i}
  %m${i} = mul i32 %l${i}, ${2 * i + 5}
  store i32 %m${i}, ptr addrspace(1) %a${i}`;

const straight = (i: number) => `${update(i)}
  %v${i + 1} = xor i32 %m${i}, %v${i}`;

const branch = (i: number) => `  %c${i} = icmp ugt i32 %v${i}, ${i}
  br i1 %c${i}, label %t${i}, label %b${i + 1}
t${i}:
${update(i)}
  br label %b${i + 1}
b${i + 1}:
  %v${i + 1} = phi i32 [ %m${i}, %t${i} ], [ %v${i}, %b${i} ]`;

const chain = (step: (i: number) => string) => (name: string, size: number) =>
  kernel(name, `${lines(size, step)}\n  %last = add i32 %v${size}, 1`);

const cases = (name: string, size: number) =>
  kernel(
    name,
    `  switch i32 %v0, label %end [\n${lines(size, (i) => `i32 ${3 * i}, label %c${i}`)} ]
${lines(size, (i) => `c${i}:\n  %r${i} = mul i32 %v0, ${i + 3}\n  br label %end`)}
end:
  %last = phi i32 [ 0, %b0 ]${lines(size, (i) => `, [ %r${i}, %c${i} ]`)}`,
  );

function table(name: string, size: number): string {
  const values = lines(size, (i) => `${i ? "," : ""}i32 ${Math.imul(i, 40503) >>> 12}`);
  const body = `  %q = getelementptr i32, ptr addrspace(1) @${name}.table, i32 %v0\n  %last = load i32, ptr addrspace(1) %q`;
  return `@${name}.table = addrspace(1) constant [${size} x i32] [${values}]\n${kernel(name, body)}`;
}

const SHAPES: [shape: string, make: (name: string, size: number) => string, size: number][] = [
  ["120,000 instructions in one block", chain(straight), 24_000],
  ["20,000 divergent branches", chain(branch), 20_000],
  ["a switch of 10,000 cases", cases, 10_000],
  ["a table of a million", table, 1_000_000],
];

export function growth(): object[] {
  return CPUS.flatMap((cpu) =>
    SHAPES.map(([shape, make, size]) => {
      const [one, ten] = [1, 10].map((count) =>
        warm(
          save(
            "long.ll",
            lines(count, (i) => make(`k${i}`, size / count)),
          ),
          cpu,
        ),
      );
      const ratio = round(one.milliseconds / ten.milliseconds);
      return {
        cpu,
        shape,
        ms: round(one.milliseconds, 0),
        "against ten": ratio,
        "peak MB": round(one.peakMegabytes, 0),
      };
    }),
  );
}
