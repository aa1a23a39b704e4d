// `dagsel compile`.

import { fail } from "../ir/support/diagnostics.js";
import type { Observer, Target } from "../src/target.js";
import { type CompileFlags, type Job, readJob, runJob } from "./compiling.js";
import { writeOutput } from "./files.js";
import { intoFolder, isFolder } from "./folder.js";
import { namesTarget } from "./targets.js";
import { WrongCall } from "./wrong-call.js";

interface Flags extends CompileFlags {
  readonly o?: string;
  readonly emit: string;
  readonly printAfter?: string[];
  readonly showEncoding?: boolean;
}

const NO_PTX_OBJECT = "PTX has no object form here; give the assembly to ptxas or the driver";
const EXTENSIONS: Readonly<Record<string, string>> = { obj: ".hsaco", mir: ".mir" };

export async function compile(files: string[], given: Omit<Flags, "emit"> & Partial<Flags>): Promise<void> {
  const { o } = given;
  const isOneFile = files.length === 1 && !isFolder(o);
  const emit = given.emit ?? (isOneFile && /\.(hsaco|co)$/i.test(o ?? "") ? "obj" : "asm");
  const flags = { ...given, emit };
  if (isOneFile) return writeOutput(o, await contentOf(await readJob(files[0], flags), flags));
  const targets = new Map<string, Target>();
  await intoFolder(files, o, async (file) => {
    const job = await readJob(file, flags, targets);
    // Where each file chooses its target, this is the file's fault, and the others go on.
    if (emit === "obj" && job.target.name === "nvptx" && !namesTarget(flags)) fail(NO_PTX_OBJECT);
    return [EXTENSIONS[emit] ?? (job.target.name === "nvptx" ? ".ptx" : ".s"), await contentOf(job, flags)];
  });
}

async function contentOf(job: Job, flags: Flags): Promise<string | Uint8Array> {
  if (flags.emit === "obj" && job.target.name !== "amdgpu") {
    throw new WrongCall(job.target.name === "nvptx" ? NO_PTX_OBJECT : "only AMDGPU has an object form");
  }
  if (flags.emit === "obj" && flags.o === undefined && process.stdout.isTTY) {
    throw new WrongCall("a code object is not for a terminal: use -o FILE");
  }
  const dumps = flags.emit === "mir" || flags.printAfter ? await dumpsFor(job.target, flags) : undefined;
  const result = runJob(job, dumps);
  if (flags.showEncoding && flags.emit === "asm") {
    if (result.listing) return result.listing();
    throw new WrongCall("--show-encoding is for a machine of your own; on AMDGPU, give it to dagsel asm");
  }
  const mir = flags.emit === "mir" ? [...(dumps?.selected.values() ?? [])].join("\n") : undefined;
  return (flags.emit === "obj" ? result.object?.() : mir) ?? result.assembly;
}

async function dumpsFor(target: Target, { emit, printAfter = [] }: Flags) {
  const { dump, printingAfter, unknownPass } = await import("../src/dump.js");
  const fault = unknownPass(target, printAfter);
  if (fault) throw new WrongCall(fault);
  const print = printingAfter(target, Object.fromEntries(printAfter.map((pass) => [pass, console.error])));
  // By function. AMDGPU goes on to fit the operands and drop what is dead, and may select a kernel twice.
  const selected = new Map<unknown, string>();
  const after: Observer["after"] = (pass, subject) => {
    print?.(pass, subject);
    if (emit === "mir" && (pass === "select" || pass === "dead-instructions")) selected.set(subject.fn, dump(subject));
  };
  return { after, selected };
}
