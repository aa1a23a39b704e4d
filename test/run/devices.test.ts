// The device interface, the CUDA device over a mock driver, launch files and the command.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cudaDevice } from "../../run/cuda/gpu.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { formatJson } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { needs, runPeer } from "../peers.js";
import { HEADER } from "./kernel.js";

const ADD = `${HEADER}.global .u32 counter = 42;
.entry add(.param .u64 .ptr p, .param .u32 n) .maxntid 64 {
  .reg .b64 a; .reg .b32 v; ld.param.u64 a, [p]; ld.param.u32 v, [n]; red.add.u32 [a], v;
}`;
const ONE = { grid: 1, block: 1 };

const folder = mkdtempSync(join(tmpdir(), "dagsel-"));
afterAll(() => rmSync(folder, { recursive: true }));

test("buffers and globals last across launches", async () => {
  const device = ptxSimulator();
  const module = device.load(ADD);
  const buffer = device.buffer(Int32Array.of(1, 2));
  const counter = module.global("counter", Uint32Array);
  module.launch("add", { grid: [2, 2], block: 3 }, [buffer, -1]);
  buffer.write(Int32Array.of(7), 1);
  module.launch("add", ONE, [buffer.address + 4n, 1]);
  module.launch("add", ONE, [counter, 1]);
  expect(await device.finish()).toEqual({});
  expect(await buffer.read()).toEqual(Int32Array.of(-11, 8));
  expect(await counter.read()).toEqual(Uint32Array.of(43));
});

test("a constant variable can be read through its address, as global memory", async () => {
  const device = ptxSimulator();
  const module = device.load(`${HEADER}.const .u32 five = 5;
    .entry copy(.param .u64 from, .param .u64 to) {
      .reg .b64 a, b; .reg .b32 v; ld.param.u64 a, [from]; ld.param.u64 b, [to]; ld.global.u32 v, [a]; st.global.u32 [b], v;
    }`);
  const [five, buffer] = [module.global("five", Uint32Array), device.buffer(new Uint32Array(1))];
  module.launch("copy", ONE, [five, buffer]);
  expect(await buffer.read()).toEqual(Uint32Array.of(5));
  module.launch("copy", ONE, [buffer, five]);
  await expect(device.finish()).rejects.toThrow("read-only constant memory");
});

test("a fault names the argument that held the buffer, for that launch alone", async () => {
  const device = ptxSimulator();
  const module = device.load(ADD);
  const short = device.buffer(new Uint8Array(2));
  module.launch("add", ONE, [short, 1]);
  await expect(device.finish()).rejects.toThrow("offset 0 of the buffer in argument 0 (p) (2 bytes");
  module.launch("add", ONE, [short.address, 1]);
  await expect(device.finish()).rejects.toThrow("offset 0 of a buffer (2 bytes");
});

test("misuse is refused at once, and a kernel's fault at the next wait", async () => {
  const device = ptxSimulator();
  const module = device.load(ADD);
  const [buffer, freed] = [device.buffer(new Int32Array(1)), device.buffer(new Int32Array(1))];
  freed.free();
  for (const [shape, args, message] of [
    [ONE, [buffer], "takes 2 arguments, not 1"],
    [ONE, [freed, 1], "argument 0 (p) of kernel 'add' has been freed"],
    [ONE, [ptxSimulator().buffer(new Int32Array(1)), 1], "a buffer of another device"],
    [ONE, [new Int32Array(2), 1], "device.buffer()"],
    [ONE, [buffer, buffer], "must be a 32-bit integer, not a buffer"],
    [ONE, [buffer, 1.5], "not 1.5"],
    [ONE, [buffer, 2 ** 32], "out of its range"],
    [{ grid: 0, block: 1 }, [buffer, 1], "the grid's x size"],
    [{ grid: 1, block: 65 }, [buffer, 1], "allows at most 64"],
  ])
    expect(() => module.launch("add", shape, args)).toThrow(message);
  expect(() => module.launch("sub", ONE)).toThrow("the module has add");
  expect(() => buffer.write(new Int32Array(2))).toThrow("cannot write 2 elements");
  module.launch("add", ONE, [freed.address, 1]);
  await expect(device.finish()).rejects.toThrow("in no live allocation");
  device.close();
  await expect(buffer.read()).rejects.toThrow("the device is closed");
});

const launchText = (...args: string[]) =>
  `{"kernel":"add","grid":[1,1,1],"block":[1,1,1],"args":[\n${args.join(",\n")}]}`;
const ZERO = '{"type":"i32","value":0}';

async function launch(text: string) {
  const device = ptxSimulator();
  return runLaunch(device, device.load(ADD), parseLaunchFile(text, "l.json"));
}

test.for([
  ["f32", '[-0.0,0.1,"nan","inf","-inf",1e-45]'],
  ["f16", "[65504,0.1,-0.0]"],
  ["u64", '["18446744073709551615"]'],
  ["i8", "[-128,127,0,1]"],
])("%s values come back as they were written", async ([type, data]) => {
  const result = await launch(`\uFEFF${launchText(`{"type":"${type}","data":${data},"expect":${data}}`, ZERO)}`);
  expect(formatJson(result)).toBe(`{"buffers": [\n${data}\n]}\n`);
  expect(result.buffers[0].mismatches).toEqual([]);
});

test("a tolerance is relative above 1, and excuses no infinity or NaN", async () => {
  const buffer = '{"type":"f32","data":[0.05,105,2,3e38,1],"expect":[0,100,1,"inf","nan"],"tolerance":0.1}';
  expect((await launch(launchText(buffer, ZERO))).buffers[0].mismatches).toEqual([2, 3, 4]);
});

test.for([
  ['{"type":"u8","data":[1,256]}', "2:24: error: 256 is out of range for u8"],
  ['{"type":"i64","data":[9007199254740993]}', "write it as a string"],
  ['{"type":"i32","length":1,"expected":[1]}', '2:26: error: unknown field "expected"'],
  ['{"type":"i32","length":2,"expect":[1]}', "has 1 elements, but its buffer has 2"],
  ['{"type":"i32" "length":1}', "2:15: error: invalid JSON: comma expected"],
  [ZERO, "2:1: error: argument 0 (p) of kernel 'add' must be a pointer, not a value of type i32"],
])("the launch argument %s is refused", async ([argument, message]) => {
  await expect(launch(launchText(argument, ZERO))).rejects.toThrow(message);
});

function buildMockDriver(context) {
  needs(context, "cc");
  const library = join(folder, "libcuda.so.1");
  if (!existsSync(library))
    runPeer("cc", ["-shared", "-fPIC", "-o", library, join(import.meta.dirname, "mock-cuda.c")]);
  return library;
}

function command(args: string[], env = {}) {
  writeFileSync(join(folder, "add.ptx"), ADD);
  writeFileSync(join(folder, "l.json"), launchText('{"type":"i32","data":[1],"expect":[111]}', ZERO));
  const all = ["--import", "tsx", "cli/main.ts", "run", join(folder, "add.ptx"), join(folder, "l.json"), ...args];
  return spawnSync(process.execPath, all, { encoding: "utf8", env: { ...process.env, ...env } });
}

test("the command shows a mismatch and fails", { timeout: 30000 }, () => {
  expect(command([])).toMatchObject({
    status: 1,
    stdout: "arg  type    expect   contents\n0    i32[1]  1 wrong  1\n",
    stderr: 'error: argument 0 differs from "expect" in 1 of 1 elements\n  [0] is 1, expected 111\n',
  });
});

test("the CUDA device drives a mock driver", { timeout: 30000 }, async (context) => {
  context.skip(process.platform !== "linux", "the mock is a Linux library");
  const library = buildMockDriver(context);
  const done = command(["--on", "gpu", "--json"], { LD_LIBRARY_PATH: folder, MOCK_PRINTS: "1" });
  expect(done.stderr).toBe("from the kernel\n");
  expect(JSON.parse(done.stdout)).toEqual({ buffers: [[111]], kernelMilliseconds: 0.25 });

  const device = await cudaDevice({ library });
  expect(device.cpu).toBe("sm_86");
  expect(() => device.load("nonsense")).toThrow("note: line 1: no kernel");
  const module = device.load(ADD);
  const buffer = device.buffer(Int32Array.of(1, 9));
  for (const n of [1, 2]) module.launch("add", { grid: [1, 2], block: [1, 1, 3], sharedBytes: 4 }, [buffer, n]);
  expect(await buffer.read()).toEqual(Int32Array.of(8644, 9));
  expect(await device.finish()).toEqual({ kernelMilliseconds: 0.5 });
  expect(await module.global("counter", Int32Array).read()).toEqual(Int32Array.of(42));
  expect(() => module.global("other", Int32Array)).toThrow("no global or constant named 'other'");
  module.launch("add", ONE, [buffer, -1]);
  await expect(device.finish()).rejects.toThrow("a kernel failed on the GPU: illegal access (CUDA_ERROR_MOCK)");
  device.close();
  await expect(cudaDevice({ library, index: 1 })).rejects.toThrow("cannot use GPU 1");
});

const calling = (name: string, callee: string) =>
  `.func (.param .b32 r) ${name}() { .param .b32 x; call.uni (x), ${callee}, (); }`;

test.for([
  ["plain calls", `.extern .func (.param .b32 r) g(); ${calling("f", "g")} ${calling("h", "f")}`, 1024],
  ["recursion", calling("f", "f"), 8192],
  ["mutual recursion", `.func (.param .b32 r) g(); ${calling("f", "g")} ${calling("g", "f")}`, 8192],
  ["an indirect call", ".func f() { .reg .b64 p; t: .callprototype _ (); call p, (), t; }", 8192],
  ["an alloca", ".func f() { .reg .b64 p; alloca.u64 p, p; }", 8192],
])("the CUDA device's stack limit, after %s", async ([, functions, bytes], context) => {
  context.skip(process.platform !== "linux", "the mock is a Linux library");
  const device = await cudaDevice({ library: buildMockDriver(context) });
  const [limit] = await device.load(`${ADD}\n${functions}`).global("stack", Int32Array).read();
  device.close();
  expect(limit).toBe(bytes);
});

test("a missing driver is one line", async () => {
  await expect(cudaDevice({ library: join(folder, "none.so") })).rejects.toThrow(
    /^error: there is no usable NVIDIA driver.*$/,
  );
});
