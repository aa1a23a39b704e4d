// `dagsel disasm`. A code object is checked in full before its first line is printed.

import { Readable } from "node:stream";
import { fail } from "../ir/support/diagnostics.js";
import { disassembleBytes, disassembleObject } from "../targets/amdgpu/disassembler/disassemble.js";
import { looksLikeCodeObject, readCodeObject } from "../targets/amdgpu/object/read.js";
import { displayName, readBytes, standardOutput } from "./files.js";
import { chosenIsa } from "./processors.js";
import { WrongCall } from "./wrong-call.js";

interface Flags {
  readonly cpu?: string;
  readonly wave?: string;
}

export function disasm(file: string, flags: Flags): void {
  Readable.from(inChunks(linesOf(file, flags))).pipe(standardOutput());
}

function linesOf(file: string, { cpu, wave }: Flags): Iterable<string> {
  const isa = cpu === undefined ? undefined : chosenIsa(cpu, wave);
  const [name, bytes] = [displayName(file), readBytes(file)];
  if (bytes.length === 0) fail(`${name}: the file is empty`);
  if (!looksLikeCodeObject(bytes)) {
    if (!isa) throw new WrongCall(`${name} is not a code object; to read it as raw instructions, give --cpu`);
    return disassembleBytes(isa, bytes);
  }
  const object = readCodeObject(bytes, name);
  const { processor } = object.family;
  if (isa && isa.family !== object.family) fail(`${name}: the code object is for ${processor}, not ${cpu}`);
  const isWave64 = object.kernels[0]?.settings.wavefront_size32 === 0;
  return disassembleObject(chosenIsa(processor, wave ?? (isWave64 ? "64" : undefined)), object);
}

const CHUNK = 1 << 16;

function* inChunks(lines: Iterable<string>): Generator<string> {
  let chunk = "";
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
