// `dagsel compile`.

import { type CompileFlags, compileFile } from "./compiling.js";
import { writeOutput } from "./files.js";
import { WrongCall } from "./wrong-call.js";

export async function compile(file: string, flags: CompileFlags & { o?: string; emit: string }): Promise<void> {
  if (flags.emit === "obj")
    throw new WrongCall("PTX has no object form here; give the assembly to ptxas or the driver");
  const dump = flags.emit === "mir" ? new (await import("../src/machine/dump.js")).MachineDump() : undefined;
  const { assembly } = compileFile(file, flags, dump);
  writeOutput(flags.o, dump?.text ?? assembly);
}
