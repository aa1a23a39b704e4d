// Machine IR as text, for `--emit mir`: records by name, over virtual registers with their classes.

import { FunctionPrinter } from "../../ir/text/printer.js";
import { MachineBlock, type MachineFunction, type Referent } from "./machine.js";

/** Observes a compile. */
export class MachineDump {
  text = "";

  selected(machine: MachineFunction): undefined {
    this.text += `${this.text && "\n"}${dump(machine)}`;
  }
}

function dump(fn: MachineFunction): string {
  const { source, blocks, registerClasses } = fn;
  const printer = new FunctionPrinter(source);
  const spell = (operand: Referent): string => {
    if (typeof operand === "number") return `%${operand}`;
    if (typeof operand === "string") return JSON.stringify(operand);
    return operand instanceof MachineBlock ? `bb${operand.source.id}` : printer.value(operand);
  };
  const lines = [`function ${printer.value(source.address)}`];
  for (const block of blocks) {
    lines.push(`${spell(block)}:`);
    for (const instr of [...block.body, ...block.exits]) {
      const [info, operands] = [fn.info(instr), fn.referentsOf(instr)];
      if (info.syntax.length === 0) continue;
      const results = operands
        .slice(0, info.resultCount)
        .map(
          (result) =>
            spell(result) + (typeof result === "number" ? `:${registerClasses[fn.classOf(result)].name}` : ""),
        );
      const inputs = operands.slice(info.resultCount).map(spell).join(", ");
      lines.push(`  ${results.length > 0 ? `${results.join(", ")} = ` : ""}${info.name} ${inputs}`.trimEnd());
    }
  }
  return `${lines.join("\n")}\n`;
}
