// Machine IR as text, for `--emit mir`: records by name, over virtual registers with their classes.

import { FunctionPrinter } from "../../ir/text/printer.js";
import { MachineBlock, type MachineFunction, type Operand } from "./machine.js";

/** Observes a compile. */
export class MachineDump {
  text = "";

  selected(machine: MachineFunction): undefined {
    this.text += `${this.text && "\n"}${dump(machine)}`;
  }
}

function dump({ source, blocks, classOf, registerClasses }: MachineFunction): string {
  const printer = new FunctionPrinter(source);
  const spell = (operand: Operand): string => {
    if (typeof operand === "number") return `%${operand}`;
    if (typeof operand === "string") return JSON.stringify(operand);
    return operand instanceof MachineBlock ? `bb${operand.source.id}` : printer.value(operand);
  };
  const lines = [`function ${printer.value(source.address)}`];
  for (const block of blocks) {
    lines.push(`${spell(block)}:`);
    for (const { info, operands } of [...block.body, ...block.exits]) {
      if (info.syntax.length === 0) continue;
      const results = operands
        .slice(0, info.resultCount)
        .map(
          (result) => spell(result) + (typeof result === "number" ? `:${registerClasses[classOf[result]].name}` : ""),
        );
      const inputs = operands.slice(info.resultCount).map(spell).join(", ");
      lines.push(`  ${results.length > 0 ? `${results.join(", ")} = ` : ""}${info.name} ${inputs}`.trimEnd());
    }
  }
  return `${lines.join("\n")}\n`;
}
