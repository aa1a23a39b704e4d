// Turns a function's body into one handler an instruction. Every name and modifier is resolved here, at load time.

import { statementOf } from "../cpu/blocks.js";
import { js } from "../cpu/generate.js";
import { Decoder, type Family } from "./decoder.js";
import { Frame } from "./frame.js";
import { idleLoadsIn } from "./idle-loads.js";
import { ASYNCHRONOUS } from "./instructions/asynchronous.js";
import { BITS } from "./instructions/bits.js";
import { COLLECTIVE } from "./instructions/collective.js";
import { COMPARE } from "./instructions/compare.js";
import { CONTROL, returnHandler } from "./instructions/control.js";
import { CONVERT } from "./instructions/convert.js";
import { FLOAT } from "./instructions/float.js";
import { INTEGER } from "./instructions/integer.js";
import { MATRIX } from "./instructions/matrix.js";
import { MEMORY } from "./instructions/memory.js";
import type { Scope } from "./scope.js";
import type { Instruction, Statement, Variable } from "./syntax.js";
import type { Handler, Routine } from "./thread.js";
import { PRED } from "./types.js";

const MAX_PARAMETER_BYTES = 2 ** 20;

const opcodesOf = (...families: Family[]) => new Map(families.flatMap((family) => Object.entries(family)));

// `add` and its like are in both tables, and the type decides.
const FLOAT_OPCODES = opcodesOf(FLOAT);
const OPCODES = opcodesOf(FLOAT, INTEGER, BITS, COMPARE, CONVERT, MEMORY, CONTROL, COLLECTIVE, MATRIX, ASYNCHRONOUS);

/** No thread goes straight on from these. */
const ENDINGS = opcodesOf(CONTROL, COLLECTIVE, MATRIX);

/** `place` is told of each global and constant variable that the body declares, and must add it to `addresses`. */
export function decodeRoutine(
  routine: Routine,
  moduleScope: Scope,
  addresses: ReadonlyMap<Variable, number>,
  place: (variable: Variable, scope: Scope) => void,
): void {
  const { parameters, results, body = [], isKernel, position } = routine.head;
  const frame = new Frame(routine, addresses);
  const instructions: [Instruction, Scope][] = [];
  const declare = (statements: readonly Statement[], scope: Scope) => {
    for (const statement of statements) {
      if (statement.kind === "instruction") instructions.push([statement, scope]);
      else if (statement.kind === "block") declare(statement.body, scope.nested());
      else if (statement.kind === "label")
        scope.define(statement.name, { kind: "label", label: statement, pc: instructions.length }, statement.position);
      else {
        if (statement.space === "param" && statement.size > MAX_PARAMETER_BYTES)
          scope.sources.fail("a .param variable can't be larger than 1 MiB", statement.position);
        scope.defineVariable(statement);
        if (statement.space === "global" || statement.space === "const") place(statement, scope);
      }
    }
  };
  declare([...results, ...parameters, { kind: "block", body }], moduleScope.nested());
  const passed = (variable: Variable) => ({ slot: frame.slotOf(variable), size: variable.size });
  routine.parameters = isKernel ? [] : parameters.map(passed);
  routine.results = results.map(passed);
  const idleLoads = idleLoadsIn(instructions.map(([instruction]) => instruction));
  for (const [instruction, scope] of instructions) {
    const decoder = new Decoder(instruction, scope, frame, idleLoads.get(instruction));
    routine.code.add(
      decodeInstruction(decoder),
      instruction.position,
      !instruction.guard && ENDINGS.has(decoder.opcode),
    );
  }
  routine.code.add(returnHandler, position);
  frame.finish();
}

function decodeInstruction(decoder: Decoder): Handler {
  const { opcode, instruction } = decoder;
  const ofFloats = decoder.peekType()?.kind === "float" ? FLOAT_OPCODES.get(opcode) : undefined;
  const decode =
    ofFloats ?? OPCODES.get(opcode) ?? decoder.fail(`unknown or unsupported instruction '${instruction.mnemonic}'`);
  const handler = decoder.finish(decode(decoder));
  const { guard } = instruction;
  if (!guard) return handler;
  if (guard.kind !== "name") decoder.fail("expected a predicate", guard);
  const predicate = decoder.source(PRED, { ...guard, negated: false });
  return js`if (r[${predicate}] === ${guard.negated ? 0 : 1}) { ${statementOf(handler)} }`;
}
