// The lists of passes: their page, what is printed after each, and the verifier that runs there.

import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { compile, trace } from "../../src/index.js";
import { UNSET } from "../../src/machine/machine.js";
import { passesOf } from "../../src/pipeline.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { cases } from "../cases.js";
import { compileVerified } from "../verified.js";

// A copy of the example that meets the same modules as the verifier, and not the built package's.
vi.doMock("dagsel", () => import("../../src/index.js"));
const { default: risc } = await import("../custom/released/target.ts?sources");
vi.doUnmock("dagsel");

const LOOP = `define ptx_kernel void @count(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}`;

describe.each([
  ["nvptx", nvptx()],
  ["amdgpu", amdgpu()],
  ["own", risc()],
])("%s", (name, target) => {
  test("has the passes that docs/passes.md lists, in that order", () => {
    const rows = [...readFileSync("docs/passes.md", "utf8").matchAll(/^\| `(.*?)` \|(.*?)\|/gm)];
    const own = rows.filter(([, , only]) => only === " " || only.toLowerCase().includes(name));
    expect(own.map(([, pass]) => pass)).toEqual(passesOf(target));
  });

  test("prints after each of them", () => {
    const printed = new Set();
    compile(LOOP, target, {
      printAfter: { all: (text) => printed.add(/After (\S+) .*\n[\s\S]*@count/.exec(text)[1]) },
    });
    expect(printed).toEqual(new Set(passesOf(target)));
  });

  test.each([false, true])("leaves what the verifier accepts, simplified: %s", (optimize) => {
    expect(compileVerified(LOOP, target, { optimize }).assembly).toBe(compile(LOOP, target, { optimize }).assembly);
  });

  test("lists them for a name that is none", () => {
    expect(() => compile(LOOP, target, { printAfter: { licm() {} } })).toThrow(
      /no pass named 'licm'.* prepare, .* print$/,
    );
  });
});

test.each([nvptx({ cpu: "sm_90" }), amdgpu()])("printing changes nothing on $name", (target) => {
  for (const { text } of cases.filter(({ name }) => /^(softmax|reduc|struct_copy|histogram).*nvptx/.test(name))) {
    const all = (printed) => expect(printed).not.toMatch(/undefined|\[object/);
    expect(compile(text, target, { printAfter: { all } }).assembly).toBe(compile(text, target).assembly);
  }
});

test("each form has its text, in a trace too", () => {
  const texts = [];
  const keep = (text) => texts.push(text);
  trace(LOOP, amdgpu(), { printAfter: { legalize: keep, select: keep, "allocate-sgprs": keep, "insert-waits": keep } });
  const forms = [/= phi i32/, /%\d+ = PHI 0, bb0, %\d+, bb1/, /%\d+@\d+:\w+ = S_ADD/, /s_waitcnt/];
  expect(texts).toEqual(forms.map((form) => expect.stringMatching(form)));
});

test("printAfter takes only functions by name", () => {
  for (const printAfter of ["legalize", ["legalize"], { legalize: true }, null]) {
    expect(() => compile(LOOP, nvptx(), { printAfter })).toThrow("the option printAfter must");
  }
});

test.each([
  ["link-maths", "terminator", ({ module }) => module.functions[0].blocks[0].nodes.pop()],
  ["combine", "phi has 1 values", ({ fn }) => fn.blocks[1].nodes[0].args.pop()],
  ["legalize", "use count", ({ fn }) => fn.blocks[1].nodes[0].uses++],
  ["merge-accesses", "dominate", ({ fn }) => fn.blocks[1].nodes.shift()],
  ["legalize-operands", "nothing sets", ({ machine }) => machine.blocks[1].phis.pop()],
  [
    "allocate-sgprs",
    "has no place",
    ({ machine }) => machine.setPlace(machine.operand(machine.blocks[0].body[0], 0), UNSET),
  ],
  ["relax-branches", "no such label", ({ code }) => code.blocks.splice(1, 1, { ...code.blocks[1], label: 99 })],
])("the verifier blames %s for what it breaks", (culprit, cause, spoil) => {
  expect(() => compileVerified(LOOP, amdgpu(), {}, (pass, job) => pass === culprit && spoil(job))).toThrow(
    new RegExp(`^the pass ${culprit} broke .*${cause}`),
  );
});
