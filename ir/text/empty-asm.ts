// Assembly with no text, whose operands in memory only say that what their addresses lead to may be read or written.

import { makeAccess } from "../core/access.js";
import type { InlineAsm, Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { type Type, voidType } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";

const isDirectOutput = (code: string) => /^=[^*]*$/.test(code);

/** Appends the assembly. If it is empty, it takes such addresses as plain inputs, so no target meets an operand in memory. */
export function appendAsm(emit: Emitter, asm: InlineAsm, type: Type, args: Node[]): Node {
  const [aux, operands] = (asm.constraints.includes("*") && withoutMemoryOperands(emit, asm, args)) || [asm, args];
  const node = emit.append(Op.Asm, type, operands);
  node.aux = aux;
  return node;
}

function withoutMemoryOperands(emit: Emitter, asm: InlineAsm, args: Node[]): [InlineAsm, Node[]] | undefined {
  const codes = asm.constraints.split(",").filter((code) => code[0] !== "~");
  // Each but a direct output takes an argument.
  const places = [...codes.keys()].filter((place) => !isDirectOutput(codes[place]));
  if (asm.template.trim() !== "" || places.length !== args.length) return undefined;
  const inputs = places.map((place, index) => {
    if (!/^\d/.test(codes[place])) return codes[place].includes("*") ? "l" : codes[place];
    const output = Number.parseInt(codes[place], 10);
    if (!codes[output]?.startsWith("=*")) return `${output - places.filter((each) => each < output).length}`;
    // An output is the input that is tied to it.
    emit.append(Op.Store, voidType, [args[index], args[places.indexOf(output)]]).access = makeAccess(1);
    return undefined;
  });
  const kept = [...codes.filter(isDirectOutput), ...inputs.filter((code) => code !== undefined), "~{memory}"];
  return [
    { ...asm, constraints: kept.join(","), sideEffects: true },
    args.filter((_, index) => inputs[index] !== undefined),
  ];
}
