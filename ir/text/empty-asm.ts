// Assembly with no text, whose operands in memory only say that what their addresses lead to may be read or written.

import { makeAccess } from "../core/access.js";
import type { DataLayout } from "../core/layout.js";
import type { InlineAsm, Node, ParamAttributes } from "../core/module.js";
import { Op } from "../core/ops.js";
import { voidType } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";

const isDirectOutput = (code: string) => /^=[^*]*$/.test(code);

/** The same with those addresses as plain inputs, and its arguments. Undefined where that can't say it, so that it is refused later. */
export function withoutMemoryOperands(
  emit: Emitter,
  layout: DataLayout,
  asm: InlineAsm,
  args: Node[],
  params: readonly ParamAttributes[],
): [InlineAsm, Node[]] | undefined {
  if (!asm.constraints.includes("*") || asm.template.trim() !== "") return undefined;
  const codes = asm.constraints.split(",").filter((code) => code[0] !== "~");
  const outputs = [...codes.keys()].filter((place) => isDirectOutput(codes[place]));
  const places = [...codes.keys()].filter((place) => !isDirectOutput(codes[place]));
  if (places.length !== args.length) return undefined;
  const inputs: [code: string, value: Node][] = [];
  const stores: Node[][] = [];
  for (const [index, value] of args.entries()) {
    const code = codes[places[index]];
    const tie = Number.parseInt(code.replace("*", ""), 10);
    const target = codes[tie]?.startsWith("=*") ? places.indexOf(tie) : -1;
    const size = params[target]?.pointee && layout.storeSize(params[target].pointee);
    // An output is the input that is tied to it.
    if (Number.isNaN(tie)) inputs.push([code.includes("*") ? "l" : code, value]);
    else if (code[0] === "*") {
      if (value !== args[target]) return undefined;
    } else if (outputs.includes(tie)) inputs.push([`${outputs.indexOf(tie)}`, value]);
    else if (size === layout.storeSize(value.type)) stores.push([value, args[target]]);
    else return undefined;
  }
  for (const store of stores) emit.append(Op.Store, voidType, store).access = makeAccess(1);
  const kept = [...codes.filter(isDirectOutput), ...inputs.map(([code]) => code), "~{memory}"];
  return [{ ...asm, constraints: kept.join(","), sideEffects: true }, inputs.map(([, value]) => value)];
}
