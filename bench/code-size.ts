// Bytes of machine code and vector registers, against llc -O2's; and a naive front end's code against its optimised twin.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { dagselCommand, endingFor, isAmd, kernelNames, kernelText, llcCommand } from "./kernels.js";
import { geometricMean, round, run, SCRATCH, save } from "./measure.js";
import { CPUS } from "./speed.js";

interface Cost {
  readonly bytes: number;
  readonly registers: number;
}

const numbersIn = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), (match) => Number(match[1]));

function costOf(command: string[], cpu: string): Cost {
  const assembly = run(...command, "-o", "-");
  const [source, object] = [save("kernel.s", assembly), join(SCRATCH, "kernel.o")];
  let counts: number[];
  if (isAmd(cpu)) {
    run("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", `-mcpu=${cpu}`, "-filetype=obj", source, "-o", object);
    counts = numbersIn(assembly, /\.vgpr_count: +(\d+)/g);
  } else {
    const { stderr } = spawnSync("ptxas", ["-v", `-arch=${cpu}`, source, "-o", object], { encoding: "utf8" });
    counts = numbersIn(stderr, /Used (\d+) registers/g);
  }
  // A cubin's kernel takes in the functions that it calls.
  const sizes = isAmd(cpu)
    ? numbersIn(run("llvm-readelf-22", "-s", object), /(\d+) FUNC/g)
    : numbersIn(run("llvm-size-22", "-A", object), /^\.text\S* +(\d+)/gm);
  // The hardware hands out registers in eights.
  return { bytes: sizes.reduce((sum, size) => sum + size, 0), registers: 8 * Math.ceil(Math.max(1, ...counts) / 8) };
}

function compare(names: string[], ours: (name: string) => Cost, theirs: (name: string) => Cost): object {
  const ratios = names.map((name) => {
    const [a, b] = [ours(name), theirs(name)];
    return { name, bytes: a.bytes / b.bytes, registers: a.registers / b.registers };
  });
  const [worst] = ratios.toSorted((a, b) => b.bytes - a.bytes);
  return {
    kernels: names.length,
    bytes: round(geometricMean(ratios.map(({ bytes }) => bytes))),
    registers: round(geometricMean(ratios.map(({ registers }) => registers))),
    "worst in bytes": `${worst.name} ${round(worst.bytes)}`,
  };
}

export function codeSize(): object[] {
  return CPUS.flatMap((cpu) => {
    const by = (command: (path: string, cpu: string) => string[], ending: string) => (name: string) =>
      costOf(command(save("kernel.ll", kernelText(name, ending)), cpu), cpu);
    const native = endingFor(cpu);
    const naive = "O0.nvptx.ll";
    return [
      {
        cpu,
        of: "dagsel to llc -O2",
        ...compare(kernelNames(native), by(dagselCommand, native), by(llcCommand, native)),
      },
      {
        cpu,
        of: "-O0 to -O2 input",
        ...compare(kernelNames(naive), by(dagselCommand, naive), by(dagselCommand, "nvptx.ll")),
      },
    ];
  });
}
