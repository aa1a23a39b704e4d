// LLVM's tools, as the AMDGPU tests call them.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { inScratchFolder, runPeer } from "../peers.js";

export function targetFlags({ family, waveSize }: Isa, namesHalves = true): string[] {
  const features = [family.hasWave32 && `+wavefrontsize${waveSize}`, namesHalves && family.hasHalves && "+real-true16"];
  return ["-triple=amdgcn-amd-amdhsa", `-mcpu=${family.processor}`, `-mattr=${features.filter(Boolean)}`];
}

export const hexOf = (words: readonly number[]) => Buffer.from(Uint32Array.from(words).buffer).toString("hex");

/** For each line, its bytes in hex, or llvm-mc's complaint. */
export function llvmEncodings(isa: Isa, lines: readonly string[]): string[] {
  const options = { input: lines.join("\n"), encoding: "utf8", maxBuffer: 1 << 30 } as const;
  const { stdout, stderr } = spawnSync("llvm-mc-22", [...targetFlags(isa), "--show-encoding"], options);
  const complaints = new Map(
    [...stderr.matchAll(/^<stdin>:(\d+):\d+: (error.*)/gm)].map(([, at, text]) => [+at - 1, text]),
  );
  const encodings = stdout.matchAll(/encoding: \[(.*)\]/g);
  return lines.map((_, at) => complaints.get(at) ?? encodings.next().value?.[1].replace(/0x|,/g, "") ?? "nothing");
}

/** llc's assembly for a file of test/cases. */
export function llcAssembly(cpu: string, name: string): string {
  const text = readFileSync(`test/cases/${name}.amdgcn.ll`, "utf8");
  return runPeer("llc-22", ["-O2", `-mcpu=${cpu}`], text.replace(/"target-(cpu|features)"="[^"]*"/g, ""));
}

/** The code object that llvm-mc and the linker make of a text, or without `link` the object file. */
export function llvmObject(isa: Isa, text: string, link = true): Uint8Array {
  return inScratchFolder((folder) => {
    const [object, linked] = [join(folder, "a.o"), join(folder, "a.hsaco")];
    runPeer("llvm-mc-22", [...targetFlags(isa, false), "-filetype=obj", "-o", object], text);
    if (link) runPeer("ld.lld-22", ["-shared", object, "-o", linked]);
    return new Uint8Array(readFileSync(link ? linked : object));
  });
}
