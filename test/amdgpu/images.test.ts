// No simulator runs images or formatted buffers, so llc's instruction is the oracle: its fields, and what each register holds.

import { expect, test } from "vitest";
import { allRecipes } from "../../ir/core/families.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";

const HEAD = 'target triple = "amdgcn-amd-amdhsa"\n';
const DATA = [
  ["<4 x float>", 15],
  ["<4 x half>", 15],
  ["float", 4],
  ["<2 x half>", 5],
] as const;

/** Each word comes in a register of its own, and a store's data first. */
function functionOf({ record: [name], operands }, index: number): string {
  const [type, dmask] = name.includes("gather") ? ["<4 x float>", 2] : DATA[index % DATA.length];
  const types = { vdata: type, vaddr: /load|store/.test(name) ? "i32" : "float", index: "i32" };
  const numbers = {
    srsrc: `<${name.includes("image") ? 8 : 4} x i32> splat (i32 1)`,
    ssamp: "<4 x i32> splat (i32 2)",
    dmask: `i32 ${dmask}`,
    unorm: `i1 ${index & 1}`,
    policy: `i32 ${index % 3}`,
  };
  const args = operands.map(([each], at) => (types[each] ? `${types[each]} %a${at}` : (numbers[each] ?? "i32 0")));
  const result = name.includes("store") ? "void" : type;
  const call = `call ${result} @${name}(${args})`;
  return `define ${result} @f${index}(${args.filter((arg) => arg.includes("%"))}) {
    ${result === "void" ? `${call} ret void` : `%r = ${call} ret ${result} %r`}
  }\n`;
}

const registersIn = (text: string) =>
  [...text.matchAll(/\bv\[?(\d+)(?::(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: +last - +first + 1 }, (_, at) => +first + at),
  );

/** Each access, with the size of its data, and its address as the registers in which the words came. */
function accessesIn(assembly: string): string[] {
  return assembly
    .split(/^f\d+:/m)
    .slice(1)
    .map((body) => {
      const [line, mnemonic, data, address, rest] = /(image_\w+|buffer_\w*format\w+) (\S+), (.*?), s\[.*\](.*)/.exec(
        body,
      );
      // A bit for each register that has gone into it, since gfx803 swaps by three xors.
      const origins = Array.from({ length: 32 }, (_, register) => 1 << register);
      for (const move of body.slice(0, body.indexOf(line)).match(/v_(dual_)?(mov|xor)_b32.*/g) ?? []) {
        const before = [...origins];
        for (const [to, ...from] of move.split("::").map(registersIn))
          origins[to] = from.reduce((bits, register) => bits ^ before[register], 0);
      }
      const modifiers = rest.replace(/0x([1248])\b/, "$1").trim();
      return `${mnemonic} ${registersIn(data).length} ${registersIn(address).map((register) => origins[register])} ${modifiers}`;
    });
}

const images = allRecipes().filter(({ manner }) => manner === "image");
const formats = allRecipes().filter(({ record: [name] }) => /struct\.buffer\.\w+\.format/.test(name));

test.for(["gfx803", "gfx900", "gfx90a", "gfx1030", "gfx1100", "gfx1200"])("on %s, each is llc's", (cpu, context) => {
  needs(context, "llc-22");
  const present = images.filter(({ instruction }) => cpu !== "gfx90a" || !/_(L|LZ|D)$/.test(instruction));
  expect(present.length).toBeGreaterThanOrEqual(30);
  const text = HEAD + [...formats.flatMap((recipe) => DATA.map(() => recipe)), ...present].map(functionOf).join("");
  const { assembly } = compileVerified(text, amdgpu({ cpu }));
  expect(accessesIn(assembly)).toEqual(accessesIn(runPeer("llc-22", [`-mcpu=${cpu}`], text)));
});

const SAMPLE = `${HEAD}define float @f(<8 x i32> %image, <4 x i32> %sampler, float %x) {
  %r = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32.v8i32.v4i32(i32 1, float %x, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  ret float %r
}`;

test.each([
  ["gfx1100", "s_waitcnt vmcnt"],
  ["gfx1200", "s_wait_samplecnt"],
])("on %s, lanes take turns with their images, and wait for the sampler", (cpu, wait) => {
  const { assembly } = compileVerified(SAMPLE, amdgpu({ cpu }));
  expect(assembly.match(/v_readfirstlane/g)).toHaveLength(12);
  expect(assembly.split("image_sample_lz")[1]).toContain(wait);
});

test("gfx942 has no images", () => {
  expect(() => compile(SAMPLE, amdgpu({ cpu: "gfx942" }))).toThrow("and the cpu is gfx942");
});
