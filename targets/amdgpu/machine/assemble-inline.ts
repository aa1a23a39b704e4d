// Inline assembly, once its registers are known. Our assembler reads it, so the last passes see real instructions, and
// add the waits and wait states that it needs.

import type { Node } from "../../../ir/core/module.js";
import type { Sources } from "../../../ir/support/sources.js";
import type { Instr } from "../../../src/machine/operand.js";
import { type Expression, foldNumbers } from "../assembler/expressions.js";
import { matchInstruction } from "../assembler/match.js";
import { Refusal, Source, type Statement } from "../assembler/tokens.js";
import type { AsmCall } from "../intrinsics/inline-asm.js";
import { dwordsIn, FIRST_VGPR, namesVgpr, slotOf } from "../isa/operands.js";
import type { Code } from "../late/code.js";
import { Trait } from "../late/instr.js";

/** `registers` has the real operand for each of the statement's. It gives instructions, and the labels between them. */
export function assembleInline(
  code: Code,
  call: Node,
  registers: readonly number[],
  sources: Sources,
): (Instr | { label: number })[] {
  const text = (call.aux as AsmCall).pieces.map((piece) => {
    if (typeof piece === "string") return piece;
    const whole = registers[piece.operand];
    const [file, first] = [namesVgpr(whole) ? "v" : "s", (slotOf(whole) % FIRST_VGPR) + piece.first];
    const count = piece.count ?? dwordsIn(whole);
    return count === 1 ? `${file}${first}` : `${file}[${first}:${first + count - 1}]`;
  });
  const source = new Source(text.join(""), "");
  try {
    return read(code, source);
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    return sources.fail(
      `in the inline assembly '${source.lines[thrown.token.line].trim()}': ${thrown.message}`,
      call.at,
    );
  }
}

interface Label {
  readonly name: string;
  readonly label: number;
}

function read(code: Code, source: Source): (Instr | { label: number })[] {
  const items: (Label | Statement)[] = [];
  for (let statement = source.statement(); statement; statement = source.statement()) {
    while (statement.peek(1).text === ":") {
      items.push({ name: statement.take().text, label: code.newLabel(`asm${code.labelCount}`) });
      statement.take();
    }
    if (!statement.atEnd) items.push(statement);
  }
  const { isa } = code;
  const scope = {
    family: isa.family,
    simplify: (expression: Expression) => foldNumbers(expression, isa.family),
    nameOfPlace: ({ text }: { text: string }) => text,
  };
  return items.map((item, index) => {
    if ("label" in item) return item;
    if (item.peek().text.startsWith(".")) item.refuse("it may hold instructions and labels, but no directive");
    const { instruction, pending } = matchInstruction(isa, item, scope);
    item.expectEnd();
    const { opcode, operands, second } = instruction;
    const { target } = opcode.form;
    if (target < 0 && pending) item.refuse("it may name no symbol; pass the value as an operand", pending.token);
    if (/^S_(SETPC|SWAPPC|CALL|RFE)/.test(opcode.name)) item.refuse("it may branch only to its own labels");
    if (second)
      return code.makePair(code.makeNamed(opcode.name, operands), code.makeNamed(second.opcode.name, second.operands));
    if (target < 0) {
      // A wait stays as it is written.
      const made = code.makeNamed(opcode.name, operands);
      code.setTraits(made, code.traits(made) & ~Trait.Wait);
      return made;
    }

    const wanted = pending?.token.text ?? "";
    const [, number = wanted, way] = /^(\d+)([bf])$/.exec(wanted) ?? [];
    const candidates = way === "b" ? items.slice(0, index).reverse() : items.slice(way ? index : 0);
    const found = candidates.find((each): each is Label => "label" in each && each.name === number);
    if (!found) return item.refuse("it may branch only to its own labels");
    return code.makeNamed(opcode.name, { ...operands, [opcode.form.operands[target].name]: found.label });
  });
}
