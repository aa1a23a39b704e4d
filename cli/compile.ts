// `dagsel compile`.

import { type CompileFlags, readJob, runJob } from "./compiling.js";
import { writeOutput } from "./files.js";
import { WrongCall } from "./wrong-call.js";

export async function compile(file: string, flags: CompileFlags & { o?: string; emit: string }): Promise<void> {
  const job = await readJob(file, flags);
  if (flags.emit === "obj" && job.target.name !== "amdgpu") {
    throw new WrongCall(
      job.target.name === "nvptx"
        ? "PTX has no object form here; give the assembly to ptxas or the driver"
        : "only AMDGPU has an object form",
    );
  }
  if (flags.emit === "obj" && flags.o === undefined && process.stdout.isTTY) {
    throw new WrongCall("a code object is not for a terminal: use -o FILE");
  }
  const dump = flags.emit === "mir" ? new (await import("../src/machine/dump.js")).MachineDump() : undefined;
  const result = runJob(job, dump);
  writeOutput(flags.o, (flags.emit === "obj" ? result.object?.() : dump?.text) ?? result.assembly);
}
