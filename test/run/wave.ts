// Wraps a few AMDGPU instructions, parted by `;`, in a kernel. v0 is the thread's index, s[4:5] the buffer and v[10:11]
// the thread's own four words in it, which get v4 to v7 at the end.

import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { objectOf } from "../amdgpu/parse.js";
import { runKernel } from "../interpreter/run-kernel.js";

export function waveKernel(cpu: string, body: string, settings = ""): Uint8Array {
  const { family, waveSize } = isaOf(cpu);
  const text = `.text; .globl k; .p2align 8; .type k,@function; k:
    s_load_dwordx2 s[4:5], s[0:1], 0; s_waitcnt lgkmcnt(0)
    v_mad_u32_u24 v10, v0, 16, s4; v_mov_b32 v11, s5; s_nop 7
    ${body}
    s_nop 7; flat_store_dwordx4 v[10:11], v[4:7]; s_endpgm
    .rodata; .p2align 6; .amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1; .amdhsa_kernarg_size 8; .amdhsa_group_segment_fixed_size 1024
    .amdhsa_next_free_vgpr 16; .amdhsa_next_free_sgpr 18
    ${family.hasAgprs ? ".amdhsa_accum_offset 16" : ""}
    ${waveSize === 32 ? ".amdhsa_wavefront_size32 1; .amdhsa_user_sgpr_count 15" : ""}
    ${settings || ".amdhsa_float_denorm_mode_32 3"}
    .end_amdhsa_kernel`;
  const kernel = {
    ".name": "k",
    ".symbol": "k.kd",
    ".args": [{ ".offset": 0, ".size": 8, ".value_kind": "global_buffer" }],
    ".kernarg_segment_size": 8,
    ".kernarg_segment_align": 8,
    ".group_segment_fixed_size": 1024,
    ".private_segment_fixed_size": 0,
    ".max_flat_workgroup_size": 128,
    ".sgpr_count": 24,
    ".vgpr_count": 16,
    ".wavefront_size": waveSize,
  };
  const metadata = JSON.stringify({ "amdhsa.version": [1, 2], "amdhsa.kernels": [kernel] });
  return objectOf(cpu, `${text.replaceAll(";", "\n")}\n.amdgpu_metadata\n${metadata}\n.end_amdgpu_metadata\n`);
}

/** Gives each thread's v4 to v7. */
export async function runWave(cpu: string, body: string, { block = 1, settings = "", stepLimit = 1e6 } = {}) {
  const object = waveKernel(cpu, body, settings);
  const [words] = await runKernel(amdgpuSimulator({ stepLimit }), object, [new Int32Array(4 * block)], { block });
  return Array.from({ length: block }, (_, thread) => [...words.subarray(4 * thread, 4 * thread + 4)]);
}
