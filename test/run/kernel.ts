// Wraps a few lines of PTX in a kernel. `out` points to the thread's own four words, and `t` is its index in the block.

import { ptxSimulator } from "../../run/ptx/simulator.js";

export const HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n";

export function kernel(body: string, before = "") {
  return `${HEADER}${before}
.visible .entry k(.param .u64 words) {
  .reg .pred p, q; .reg .b16 h<4>; .reg .b32 t, r<8>; .reg .b64 base, out, d<4>;
  ld.param.u64 base, [words]; mov.u32 t, %tid.x; mad.wide.u32 out, t, 16, base;
  ${body}
}`;
}

export async function simulate(text: string, { block = 1, grid = 1, sharedBytes = 0, ...options } = {}) {
  const device = ptxSimulator(options);
  const buffer = device.buffer(new Uint32Array(4 * block));
  device.load(text, { file: "k.ptx" }).launch("k", { grid, block, sharedBytes }, [buffer]);
  return [...(await buffer.read())];
}
