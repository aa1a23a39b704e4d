#!/usr/bin/env node

// The command line: each command's flags, and the exit status. A command's code loads only when it is called.

import { resolve } from "node:path";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { DagselError } from "../ir/support/diagnostics.js";
import manifest from "../package.json" with { type: "json" };
import { OPTION_CHOICES } from "../src/options.js";
import { writeOutput } from "./files.js";
import { tuneEngineFor } from "./tuning.js";
import { WrongCall } from "./wrong-call.js";

const program = new Command("dagsel")
  .version(manifest.version)
  .exitOverride()
  .configureOutput({ writeOut: (text) => writeOutput(undefined, text) });

program.hook("preAction", (_, command) => {
  const [[input], { o }] = [command.args, command.opts()];
  if (o && o !== "-" && resolve(o) === resolve(input)) throw new WrongCall(`-o would overwrite the input, ${input}`);
});

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

const choice = (flags: string, description: string, choices: readonly string[]) =>
  new Option(flags, description).choices(choices);

const wave = () => choice("--wave <lanes>", "AMDGPU's wave size, where there are two; 32 by default", ["32", "64"]);

function positive(text: string): number {
  if (!(Number(text) >= 1)) throw new InvalidArgumentError("It must be a number, at least 1.");
  return Number(text);
}

function whole(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const reading = (name: string) =>
  program
    .command(name)
    .option("-I <folder>", "look for includes there", collect)
    .option("-D <name>", "define a preprocessor name", collect);

/** A command that needs a target. */
const targeting = (name: string) =>
  reading(name)
    .option("--cpu <cpu>", "what to compile for, such as sm_90 or gfx1100; by default the file decides")
    .addOption(wave())
    .option("--target <module.js>", "a module whose default export is a target, or makes one from { cpu }")
    .option("--patterns <file.td>", "add these patterns to the target; may be repeated", collect)
    .option(
      "--without <rule>",
      "leave out the target's rules of this name, where * is any text; may be repeated",
      collect,
    );

/** A command that compiles IR. */
function compiling(name: string): Command {
  return targeting(name)
    .addOption(choice("-O <level>", "-O0 skips simplification", ["0", "1", "2", "3"]))
    .option("--link <lib.ll>", "bring in what the file uses from there; may be repeated", collect)
    .option("--ftz", "flush f32 denormals to zero")
    .addOption(choice("--fp-contract <when>", "fuse multiplies and adds", OPTION_CHOICES.fpContract))
    .addOption(choice("--div <precision>", "of f32 division", OPTION_CHOICES.div))
    .addOption(choice("--sqrt <precision>", "of f32 square roots", OPTION_CHOICES.sqrt))
    .addOption(new Option("--march <arch>").hideHelp())
    .addOption(new Option("--mtriple <triple>").hideHelp());
}

compiling("compile")
  .description("compile IR to assembly")
  .argument("<file.ll...>", "- for standard input")
  .option("-o <path>", "write there, and not to standard output; for several files, a folder")
  .addOption(
    choice("--emit <form>", "assembly, a code object (for -o FILE.hsaco too) or machine IR", ["asm", "obj", "mir"]),
  )
  .option("--show-encoding", "on a machine of your own, print each instruction with its bytes")
  .option("--print-after <pass>", "show the code on standard error after that pass, or all; may be repeated", collect)
  .hook("preAction", ({ args }) => tuneEngineFor(args))
  .action(async (files, flags) => (await import("./compile.js")).compile(files, flags));

compiling("trace")
  .description("show which rule chose each instruction")
  .argument("<file.ll>", "- for standard input")
  .option("-o <file>", "write there, and not to standard output")
  .addOption(choice("--format <format>", "html is one page that needs nothing else", ["text", "json", "html"]))
  .option("--why", "also the better rules that lost, and the first test that each failed")
  .option(
    "--only <name>",
    "only where the rules of this name or file did or didn't fire, and why; may be repeated",
    collect,
  )
  .option("--function <name>", "only that function")
  .option("--line <n>", "only that line of the input", whole)
  .action(async (file, flags) => (await import("./trace.js")).trace(file, flags));

targeting("rules")
  .description("print a target's rules, best first, and the size of their automaton")
  .argument("[file.td]", "one that uses the target's hooks, or one of LLVM's; by default, the target's own")
  .option("--check", "find dead rules, ties and gaps; exit with 1 for a dead rule or a gap")
  .option("--verify", "prove each rule with Z3; exit with 1 for a wrong one")
  .option("--only <name>", "only the rules of this name or file, where * is any text; may be repeated", collect)
  .option("--coverage <file.ll...>", "list the rules that those files never select")
  .option("--function <name>", "with --coverage, count only that function")
  .option("--line <n>", "only the rules made on that line; with --coverage, count only that line of the input", whole)
  .option("--timeout <seconds>", "of the solver, for one query; 5 by default", positive)
  .option("--cache <file>", "keep verdicts there, and not in ~/.cache/dagsel")
  .option("--no-cache", "keep and use no verdicts")
  .addOption(choice("--automaton <form>", "print the automaton instead; dot is for Graphviz", ["text", "dot"]))
  .option("--json", "print an object with a rules array")
  .action(async (file, flags) => (await import("./rules.js")).rules(file, flags));

reading("records")
  .description("print the records that a TableGen file evaluates to")
  .argument("<file.td>", "- for standard input")
  .option("--json", "the format of llvm-tblgen --dump-json")
  .action(async (file, flags) => (await import("./records.js")).records(file, flags));

compiling("run")
  .description("run a kernel, and compare its buffers with what the launch file expects")
  .argument("<file>", "a .ll, .ptx or .hsaco file")
  .argument("<launch.json>", "the kernel's name, grid, block and arguments")
  .addOption(choice("--on <device>", "the IR interpreter, the simulator or a GPU", ["ir", "sim", "gpu"]).default("sim"))
  .option("--step-limit <steps>", "how many instructions a block may run on the CPU", positive)
  .option("--compare", "run the IR and the compiled code, and show the first store in which they differ")
  .option("--strict", "make the warnings of races and their like errors")
  .option("--no-checks", "don't look for races and their like, and run faster")
  .option("--seed <n>", "vary the order in which threads run", whole)
  .option("--executed <file>", "on AMDGPU, write each instruction that the first wave executes")
  .option("--json", "print every buffer as JSON")
  .action(async (file, launch, flags) => (await import("./run.js")).run(file, launch, flags));

program
  .command("asm")
  .description("assemble AMDGPU text to a loadable code object")
  .argument("<file.s>", "- for standard input")
  .requiredOption("--cpu <cpu>", "the processor, such as gfx1100")
  .addOption(wave())
  .option("-o <file>", "write the code object there, and not to standard output")
  .option("--show-encoding", "print each instruction with its bytes")
  .action(async (file, flags) => (await import("./asm.js")).asm(file, flags));

program
  .command("disasm")
  .description("print AMDGPU machine code as text that assembles to the same bytes")
  .argument("<file>", "a code object or raw bytes; - for standard input")
  .option("--cpu <cpu>", "the processor; a code object names its own")
  .addOption(wave())
  .action(async (file, flags) => (await import("./disasm.js")).disasm(file, flags));

// llc writes these with one dash.
const args = process.argv.map((arg) => arg.replace(/^--?mcpu\b/, "--cpu").replace(/^-(march|mtriple)\b/, "--$1"));

program.parseAsync(args).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof DagselError) {
    console.error(error.message);
    process.exitCode = error instanceof WrongCall ? 2 : 1;
  } else throw error;
});
