// What the built package does in a small heap, and what it keeps after a compile.

import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

function inHeap(mebibytes: number, program: string) {
  const imports = `import { compile } from "dagsel"; import { nvptx } from "dagsel/nvptx"; import { amdgpu } from "dagsel/amdgpu";`;
  const flags = [`--max-old-space-size=${mebibytes}`, "--expose-gc", "--input-type=module"];
  const { stdout, stderr } = spawnSync(process.execPath, [...flags, "-e", imports + program], { encoding: "utf8" });
  return stdout.trim() + stderr;
}

test("neither the types nor the results keep a module's text", () => {
  const grown = inHeap(
    256,
    `const text = (i) => \`%a_long_type_name_\${i} = type opaque
      %t = type { target("a_long_target_\${i}") }
      @a_long_shared_name = addrspace(3) global i32 0
      define ptx_kernel void @a_long_kernel_name(ptr %a_long_parameter) { ret void } ; \${"x".repeat(1e6)}\`;
    const used = () => (gc(), process.memoryUsage().heapUsed);
    const compileBoth = (i) => [nvptx(), amdgpu()].map((target) => compile(text(i), target));
    compileBoth(-1);
    const before = used();
    const results = Array.from({ length: 20 }, (_, i) => compileBoth(i));
    console.log((used() - before) / 1e6 / results.length);`,
  );
  expect(Number(grown)).toBeLessThan(0.25);
});

test("a large table compiles in a heap of a few times its assembly", () => {
  const found = inHeap(
    128,
    `const text = \`@t = addrspace(1) constant [4000000 x i8] c"\${"abcdefgh".repeat(500_000)}"\`;
    console.log(compile(text, nvptx()).assembly.endsWith("\\t97, 98, 99, 100, 101, 102, 103, 104\\n};\\n"));
    console.log(Buffer.from(compile(text, amdgpu()).object()).includes("abcdefgh".repeat(500_000)));`,
  );
  expect(found).toBe("true\ntrue");
}, 60_000);

test.skipIf(!process.getBuiltinModule).each([
  ["function", `"define void @f(ptr %p) {\\n" + "store i8 0, ptr %p\\n".repeat(1e6) + "ret void }"`],
  [
    "module",
    `Array.from({ length: 1000 }, (_, i) => \`define void @f\${i}(ptr %p) {\${Array.from({ length: 1000 }, (_, n) => "\\nstore i16 " + n + ", ptr %p").join("")} ret void }\`).join("")`,
  ],
])(
  "a %s that the heap can't hold is refused",
  (what, text) => {
    const message = inHeap(192, `try { compile(${text}, nvptx()); } catch (error) { console.log(error.message); }`);
    expect(message).toMatch(new RegExp(`^<input>:\\d+:1: error: a ${what} may have at most \\d+ instructions`));
  },
  60_000,
);
