// What a pass leaves, as text, for `--print-after` and `--emit mir`.

import { fail } from "../ir/support/diagnostics.js";
import { FunctionPrinter, printFunction, printModule } from "../ir/text/printer.js";
import { MachineBlock, type MachineFunction, type Referent, UNSET } from "./machine/machine.js";
import { passesOf } from "./pipeline.js";
import type { Observer, Subject, Target } from "./target.js";

/** By the name of a pass, or `all` for every other: what gets the text after it. */
export type PrintAfter = Readonly<Record<string, (text: string) => void>>;

/** Why some of these are not passes of the target, if they aren't. */
export function unknownPass(target: Target, names: readonly string[]): string | undefined {
  const passes = passesOf(target);
  const name = names.find((each) => each !== "all" && !passes.includes(each));
  return name === undefined
    ? name
    : `${target.name} has no pass named '${name}'; give all, or one of ${passes.join(", ")}`;
}

export function printingAfter(target: Target, printers: PrintAfter): Observer["after"] {
  const fault = unknownPass(target, Object.keys(printers));
  if (fault) fail(fault);
  return (pass, subject) => (printers[pass] ?? printers.all)?.(`; *** After ${pass} ***\n${dump(subject)}`);
}

export function dump(subject: Subject): string {
  const { module, fn, machine } = subject;
  if (!fn) return printModule(module);
  if (!machine) return printFunction(fn, module);
  const printer = new FunctionPrinter(fn);
  const lines = subject.listing?.() ?? machineLines(machine, printer);
  return `function ${printer.value(fn.address)}\n${lines.join("\n")}\n`;
}

/** Records by name, over virtual registers. A result has its class, and an allocated register its place after `@`. */
function machineLines(machine: MachineFunction, printer: FunctionPrinter): string[] {
  const { blocks, registerClasses } = machine;
  const spell = (operand: Referent): string => {
    if (typeof operand === "string") return JSON.stringify(operand);
    if (typeof operand === "object")
      return operand instanceof MachineBlock ? `bb${operand.id}` : printer.value(operand);
    return machine.placeOf(operand) === UNSET ? `%${operand}` : `%${operand}@${machine.placeOf(operand)}`;
  };
  const typed = (result: Referent) => {
    const own = typeof result === "number" && registerClasses[machine.classOf(result)];
    return own ? `${spell(result)}:${own.name}` : spell(result);
  };
  const line = (name: string, count: number, operands: Referent[]) => {
    const results = count > 0 ? `${operands.slice(0, count).map(typed).join(", ")} = ` : "";
    return `  ${results}${name} ${operands.slice(count).map(spell).join(", ")}`.trimEnd();
  };
  return blocks.flatMap((block) => [
    `${spell(block)}:`,
    ...block.phis.map(({ result, args }) =>
      line("PHI", 1, [result, ...args.flatMap((arg, index) => [machine.referent(arg), block.preds[index]])]),
    ),
    ...[...block.body, ...block.exits].flatMap((instr) => {
      const { name, resultCount, syntax } = machine.info(instr);
      return syntax.length > 0 ? line(name, resultCount, machine.referentsOf(instr)) : [];
    }),
  ]);
}
