// What may stand in the source patterns of LLVM's files: nodes, intrinsics, and leaves of many kinds.

import type { Def, Records } from "../../tablegen/records.js";
import { defField, defsField, intField, stringField } from "../fields.js";
import type { Operator, Operators } from "../operators.js";
import { hasProperty, leaf, type Operation, readOperation, type Tree, type Vocabulary } from "../tree.js";
import { testOf } from "./hooks.js";
import { RegisterTypes } from "./registers.js";
import { typesOf } from "./types.js";

const SPLATS = ["immAllOnesV", "immAllZerosV"];
const PLACEHOLDERS = ["srcvalue", "zero_reg"];

export class LlvmNodes implements Vocabulary, Operators {
  readonly constant = "imm";
  readonly typesOf = typesOf;
  readonly ignoresParameterTypes = true;
  readonly registers: RegisterTypes;
  /** Several records may give one opcode, and the first of them names it. */
  private readonly namesByOpcode = new Map<string, string>();
  private readonly operations = new Map<Def, Operation>();
  private readonly ordered = new Set<string>();
  /** Each operation's number, with those of its variants. */
  private readonly numbers = new Map<string, { op: number; details: Map<string, number> }>();

  constructor(records: Records) {
    this.registers = new RegisterTypes(records);
    for (const def of records.derivedFrom("SDNode").toReversed()) {
      this.namesByOpcode.set(stringField(def, "Opcode"), def.name);
    }
  }

  operationOf(def: Def): Operation | undefined {
    const operation = this.operations.get(def) ?? this.read(def);
    if (operation) this.operations.set(def, operation);
    return operation;
  }

  leafOf(def: Def, isNamed: boolean): Tree | undefined {
    const marker = (name: string, weight: number, type?: string[], denotes?: string) => {
      const operation = { name, results: 1, operands: 0, constraints: [], signature: [], commutes: false, weight };
      return leaf({ kind: "node", def, operation: { ...operation, denotes } }, type);
    };
    if (def.isA("CondCode")) return marker(`cond ${def.name}`, 0, ["OtherVT"]);
    // Without a name, a type is an operand in its own right, as in (sext_inreg $a, i8).
    if (def.isA("ValueType") && !isNamed) return marker(`vt ${def.name}`, 0, ["OtherVT"], def.name);
    if (SPLATS.includes(def.name)) return marker(def.name, 4);
    if (def.isA("ComplexPattern")) {
      const stated = intField(def, "Complexity");
      const weight = 3 + (stated < 0 ? 3 * intField(def, "NumOperands") : stated);
      const type = defField(def, "Ty");
      return leaf({ kind: "complex", def, weight }, type.name === "untyped" ? undefined : typesOf(type));
    }
    if (def.isA("Register")) return leaf({ kind: "any", isFixed: true }, this.registers.typesOf(def));
    const types = typesOf(def);
    return types || PLACEHOLDERS.includes(def.name) ? leaf({ kind: "any" }, types) : undefined;
  }

  hasTest(fragment: Def): boolean {
    return testOf(fragment) !== "";
  }

  named(name: string): Operator {
    const [head, variant] = name.split(" ");
    const entry = this.numbers.get(head) ?? { op: this.numbers.size, details: new Map<string, number>() };
    this.numbers.set(head, entry);
    const { op, details } = entry;
    if (variant !== undefined && !details.has(variant)) details.set(variant, details.size);
    return { op, detail: details.get(variant) };
  }

  isOrdered(name: string): boolean {
    return this.ordered.has(name);
  }

  private read(def: Def): Operation | undefined {
    if (def.isA("Intrinsic")) return this.readIntrinsic(def);
    if (!def.isA("SDNode")) return undefined;
    const operation = readOperation(def, this.namesByOpcode.get(stringField(def, "Opcode")) as string);
    if (hasProperty(def, "SDNPHasChain")) this.ordered.add(operation.name);
    const [first] = operation.constraints;
    const isMarker = operation.operands === 0 && first?.isA("SDTCisVT") && defField(first, "VT").name === "OtherVT";
    return isMarker ? { ...operation, weight: 0 } : operation;
  }

  private readIntrinsic(def: Def): Operation {
    const [results, operands] = ["RetTypes", "ParamTypes"].map((field) => defsField(def, field));
    const all = [...results, ...operands];
    const overloaded = all.filter((type) => intField(type, "isAny") === 1);
    // LLVM too takes a type that refers to an overloaded one for no more than another of that kind.
    const typeOf = (type: Def) => (type.isA("LLVMMatchType") ? overloaded[intField(type, "Number")] : type);
    const signature = all.map((type) => defField(typeOf(type), "VT"));
    const has = (property: string) => defsField(def, "IntrProperties").some(({ name }) => name === property);
    const name = `intrinsic ${def.name.replace(/^int_/, "")}`;
    if (!has("IntrNoMem") || has("IntrHasSideEffects")) this.ordered.add(name);
    const isVariadic = signature.at(-1)?.name === "isVoid";
    return {
      name,
      results: results.length,
      operands: isVariadic ? -1 : operands.length,
      constraints: [],
      signature: signature.slice(0, isVariadic ? -1 : undefined).map((type) => typesOf(type) ?? []),
      commutes: has("Commutative"),
      // It is a node whose first operand is the intrinsic's number.
      weight: 8,
    };
  }
}
