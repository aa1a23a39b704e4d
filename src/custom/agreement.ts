// Checks that a machine's records and its description fit each other, and what the back end counts on.

import { typeNamed } from "../../ir/core/type-names.js";
import { fail } from "../../ir/support/diagnostics.js";
import type { Table } from "../automaton/table.js";
import { locationOf } from "../rules/describe.js";
import type { Instruction, Output, Rule } from "../rules/rule.js";
import { TAKEN } from "./control.js";
import type { TargetDescription } from "./description.js";
import type { Registers } from "./registers.js";

const NEEDED_TYPES = ["i1", "i8", "i16"];

export function checkClasses(description: TargetDescription, table: Table): void {
  const held = table.registerClasses.flatMap(({ types }) => types);
  for (const type of [...NEEDED_TYPES, ...(description.pointer === "i16" ? [] : ["i32"]), description.pointer]) {
    if (!held.includes(type)) fail(`a RegisterClass must hold ${type}`, table.registerClasses[0]?.location);
  }
  for (const { name, types, bits, location } of table.registerClasses) {
    if (!description.banks?.[name]) fail(`the RegisterClass ${name} has no entry in banks`, location);
    const wide = types.find((type) => typeNamed(type).bits > bits);
    if (wide) fail(`the RegisterClass ${name} has ${bits} bits, too few for ${wide}`, location);
  }
}

export function checkInstructions(description: TargetDescription, table: Table, registers: Registers): void {
  for (const instruction of table.instructions()) checkInstruction(description, registers, instruction);
  for (const rule of table.rules()) checkBranching(rule);
}

function checkInstruction(
  { printMethods }: TargetDescription,
  { banks }: Registers,
  { name, operands, location }: Instruction,
): void {
  for (const { printMethod, tiedTo, registerClass, name: operand } of operands) {
    if (printMethod && !Object.hasOwn(printMethods ?? {}, printMethod)) {
      fail(`${name} prints with ${printMethod}, which is not in printMethods`, location);
    }
    if (tiedTo !== undefined && operands[tiedTo].registerClass !== registerClass) {
      fail(`${name} ties $${operand} to a result that is not in its register class`, location);
    }
  }
  const untied = operands.filter(({ tiedTo }) => tiedTo === undefined);
  banks.forEach(({ name: bank, size }, index) => {
    if (!operands.some(({ registerClass }) => registerClass === index)) return;
    const wanted = untied.reduce(
      (sum, { registerClass, width }) => sum + (registerClass === index || width > 1 ? width : 0),
      0,
    );
    if (wanted > size) fail(`${name} needs ${wanted} registers of ${bank}, more than its bank has`, location);
  });
}

function namesTaken(output: Output): boolean {
  if (output.kind === "sequence") return [...output.steps, output.last].some(namesTaken);
  if (output.kind === "set") return namesTaken(output.instruction);
  return output.kind === "instruction"
    ? output.args.some(namesTaken)
    : output.kind === "named" && output.name === TAKEN;
}

function checkBranching(rule: Rule): void {
  const branches = rule.pattern.kind === "node" && rule.pattern.operator === "condbr";
  if (branches === namesTaken(rule.output)) return;
  fail(
    branches
      ? "a rule for brcond must give an instruction `taken` as its label"
      : "only a rule for brcond can name `taken`",
    locationOf(rule),
  );
}
