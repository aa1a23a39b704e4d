#!/usr/bin/env node
// The command line: each command's flags, and the exit status. A command's code loads only when it is called.

import { Command, CommanderError, Option } from "commander";
import { DagselError } from "../ir/diagnostics.js";

const program = new Command("dagsel").exitOverride();

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

program
  .command("records")
  .description("print the records that a TableGen file evaluates to")
  .argument("<file.td>", "- for standard input")
  .option("-I <folder>", "look for includes there", collect)
  .option("-D <name>", "define a preprocessor name", collect)
  .option("--json", "the format of llvm-tblgen --dump-json")
  .action(async (file, flags) => (await import("./records.js")).records(file, flags));

program
  .command("run")
  .description("run a kernel, and compare its buffers with what the launch file expects")
  .argument("<file>", "a .ll or .ptx file")
  .argument("<launch.json>", "the kernel's name, grid, block and arguments")
  .addOption(
    new Option("--on <device>", "the IR interpreter, the simulator or a GPU")
      .choices(["ir", "sim", "gpu"])
      .default("sim"),
  )
  .option("--cpu <cpu>", "what to compile IR for")
  .option("--step-limit <steps>", "how many instructions a block may run on the CPU", Number)
  .option("--json", "print every buffer as JSON")
  .action(async (file, launch, flags) => (await import("./run.js")).run(file, launch, flags));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof DagselError) {
    console.error(error.message);
    process.exitCode = 1;
  } else throw error;
});
