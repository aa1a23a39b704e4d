// `dagsel asm`.

import { assemble } from "../targets/amdgpu/assembler/assemble.js";
import { assembleWithListing } from "../targets/amdgpu/assembler/listing.js";
import { writeCodeObject } from "../targets/amdgpu/object/write.js";
import { displayName, readText, writeOutput } from "./files.js";
import { chosenIsa } from "./processors.js";
import { WrongCall } from "./wrong-call.js";

export function asm(file: string, flags: { cpu: string; wave?: string; o?: string; showEncoding?: boolean }): void {
  const isa = chosenIsa(flags.cpu, flags.wave);
  if (flags.showEncoding) {
    if (flags.o === "-") throw new WrongCall("the listing goes to standard output, so -o needs a file");
    const { program, listing } = assembleWithListing(isa, readText(file), displayName(file));
    if (flags.o !== undefined) writeOutput(flags.o, writeCodeObject(program));
    writeOutput(undefined, listing);
    return;
  }
  const object = writeCodeObject(assemble(isa, readText(file), displayName(file)));
  if (flags.o === undefined && process.stdout.isTTY) {
    throw new WrongCall("a code object is not for a terminal: use -o FILE or --show-encoding");
  }
  writeOutput(flags.o, object);
}
