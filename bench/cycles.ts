// How long AMDGPU code should take, without a GPU: what the first wave executes, timed by LLVM's model of the processor.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dagselCommand, endingFor, kernelNames, kernelText, launchPath, llcCommand } from "./kernels.js";
import { CLI, geometricMean, round, run, SCRATCH, save } from "./measure.js";

/** The model knows nothing of these. */
const HINTS = /^(s_delay_alu|s_clause|s_set_inst_prefetch_distance|s_sendmsg).*\n/gm;

function costOf(object: string, name: string, cpu: string): { instructions: number; cycles: number } {
  const listing = join(SCRATCH, "executed.s");
  run(...CLI, "run", object, launchPath(name), "--cpu", cpu, "--executed", listing);
  // llvm-mca follows no branch, and refuses the sign-extended 16-bit literals that llc encodes.
  const text = readFileSync(listing, "utf8")
    .replace(HINTS, "")
    .replace(/^(s_c?branch\w*) .*/gm, "$1 0")
    .replace(/0xffff([0-9a-f]{4})\b/g, "0x$1");
  const flags = ["-iterations=1", "-all-views=false", "-summary-view", "-skip-unsupported-instructions=lack-sched"];
  const report = run("llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", `-mcpu=${cpu}`, ...flags, save("timed.s", text));
  return {
    instructions: text.match(/^(?!s_waitcnt|s_nop)\w/gm)?.length ?? 0,
    cycles: Number(/Total Cycles:\s+(\d+)/.exec(report)?.[1]),
  };
}

export function cycles(): object[] {
  const [ours, relocatable, theirs] = ["ours.hsaco", "llc.o", "llc.hsaco"].map((name) => join(SCRATCH, name));
  return ["gfx1100", "gfx942"].map((cpu) => {
    const ratios = kernelNames(endingFor(cpu)).map((name) => {
      const path = save("kernel.ll", kernelText(name, endingFor(cpu)));
      run(...dagselCommand(path, cpu), "--emit", "obj", "-o", ours);
      run(...llcCommand(path, cpu), "-filetype=obj", "-o", relocatable);
      run("ld.lld-22", "-shared", relocatable, "-o", theirs);
      const [a, b] = [ours, theirs].map((object) => costOf(object, name, cpu));
      return { name, instructions: a.instructions / b.instructions, cycles: a.cycles / b.cycles };
    });
    const worst = ratios.reduce((a, b) => (b.cycles > a.cycles ? b : a));
    return {
      cpu,
      kernels: ratios.length,
      instructions: round(geometricMean(ratios.map(({ instructions }) => instructions))),
      cycles: round(geometricMean(ratios.map(({ cycles }) => cycles))),
      worst: `${round(worst.cycles)}, ${worst.name}`,
    };
  });
}
