// The loads that right code makes without needing what they give, as in the interpreter's file of this name. Registers are
// told apart by name alone, so a doubt makes a load an ordinary one.

import { Manner } from "../cpu/memory.js";
import type { Instruction, Operand } from "./syntax.js";

/** How many instructions after a bit field's load its store may be. */
const REACH = 32;

/** These only compute their first operand from the others. */
const COMPUTATIONS = /^(add|sub|mul|mad|fma|neg|abs|min|max|and|or|xor|not|shl|shr|cvt|mov|setp|selp)\./;

function namesIn(operand: Operand | undefined): string[] {
  if (operand?.kind === "name") return [operand.name];
  if (operand?.kind === "address") return namesIn(operand.base);
  return operand && "items" in operand ? operand.items.flatMap(namesIn) : [];
}

const placeOf = (operand: Operand | undefined) =>
  operand?.kind === "address" && operand.base.kind === "name" ? operand.base : undefined;

export function idleLoadsIn(instructions: readonly Instruction[]): Map<Instruction, Manner> {
  const idle = new Map<Instruction, Manner>();
  let onlyChosen: Set<string> | undefined;
  for (const [index, load] of instructions.entries()) {
    const [result, address] = load.operands;
    const place = placeOf(address);
    if (!place || result.kind !== "name" || !/^ld\.(?!param)/.test(load.mnemonic)) continue;
    if (!place.name.startsWith("%")) {
      onlyChosen ??= onlyChosenIn(instructions);
      if (onlyChosen.has(result.name)) idle.set(load, Manner.Speculates);
    }
    const later = instructions.slice(index + 1, index + REACH);
    const user = later.find(({ operands }) => operands.some((each) => namesIn(each).includes(result.name)));
    const storesBack = ({ mnemonic, operands }: Instruction) =>
      mnemonic.startsWith("st.") &&
      placeOf(operands[0])?.name === place.name &&
      placeOf(operands[0])?.offset === place.offset;
    if (user?.mnemonic.startsWith("and.") && later.some(storesBack)) idle.set(load, Manner.Copies);
  }
  return idle;
}

/** The registers whose values reach only the arms of a `selp`. */
function onlyChosenIn(instructions: readonly Instruction[]): Set<string> {
  const [needed, chosen] = [new Set<string>(), new Set<string>()];
  const inputs = new Map<string, string[]>();
  for (const { mnemonic, guard, operands } of instructions) {
    for (const name of namesIn(guard)) needed.add(name);
    const sources = operands.slice(1).flatMap(namesIn);
    if (mnemonic.startsWith("selp.")) {
      for (const name of sources) chosen.add(name);
      for (const name of namesIn(operands[3])) needed.add(name);
    } else if (COMPUTATIONS.test(mnemonic)) {
      for (const name of namesIn(operands[0])) inputs.set(name, [...(inputs.get(name) ?? []), ...sources]);
    } else for (const name of mnemonic.startsWith("ld.") ? sources : operands.flatMap(namesIn)) needed.add(name);
  }
  for (const reached of [needed, chosen])
    for (const name of reached) for (const input of inputs.get(name) ?? []) reached.add(input);
  return new Set([...chosen].filter((name) => !needed.has(name)));
}
