// What a machine's records say of each instruction besides its operands and its text. Machine.td has the classes.

import type { Table } from "../automaton/table.js";
import type { Parts } from "../kit.js";
import type { InstrInfo } from "../machine/info.js";
import { dagField, defsField, failAt, intField, stringField } from "../rules/fields.js";
import { inputsOf, resultsOf } from "../rules/machine.js";
import type { Plans } from "../select/plan.js";
import type { Bit, Def } from "../tablegen/records.js";

export interface Traits {
  readonly info: InstrInfo;
  readonly def: Def;
  /** By machine operand: its name, and its register class or -1. */
  readonly parts: readonly { readonly name: string; readonly registerClass: number }[];
  /** The fixed registers that it changes, and whether it changes or reads any. */
  readonly defs: readonly string[];
  readonly isImplicit: boolean;
  readonly isRematerializable: boolean;
  readonly encoding: readonly Bit[] | undefined;
  /** In bytes; 0 if the record doesn't say. */
  readonly size: number;
  /** Of a conditional branch. */
  readonly reach: number;
  opposite: InstrInfo | undefined;
}

export function readTraits(table: Table, plans: Plans, layers: NonNullable<Parts<unknown>["records"]>) {
  const traits = new Map<InstrInfo, Traits>();
  for (const [index, instruction] of table.instructions().entries()) {
    const [records] = layers.find(([, count]) => index < count) ?? [];
    const { name } = instruction;
    const def =
      records?.defs.get(name) ?? records?.everyLayer.derivedFrom("Instruction").find((it) => it.name === name);
    const info = plans.info(instruction);
    if (def) traits.set(info, traitsOf(table, info, def));
  }
  const all = [...traits.values()];
  const formOf = ({ parts }: Traits) => `${parts.map(({ registerClass }) => registerClass)}`;
  for (const own of all) {
    const name = own.def.isA("ConditionalBranch") ? stringField(own.def, "Opposite") : "";
    if (!name) continue;
    const other = all.findLast(({ info }) => info.name === name) ?? failAt(own.def, `there is no instruction ${name}`);
    if (formOf(other) !== formOf(own)) failAt(own.def, `its opposite, ${name}, must have the same operands`);
    if (own.size === 0 && own.reach < Infinity) failAt(own.def, "a reach needs sizes; give it an Inst or a Size");
    own.opposite = other.info;
  }
  return traits;
}

function traitsOf({ registerClasses }: Table, info: InstrInfo, def: Def): Traits {
  const records = [...resultsOf(def), ...inputsOf(def)];
  const parts = info.operands.flatMap(({ name, registerClass, width }) => {
    if (width === 1) return { name, registerClass };
    const operand = records.find((each) => each.name === name)?.def as Def;
    return dagField(operand, "MIOperandInfo").args.map(({ value, name = "" }) => ({
      name,
      registerClass: registerClasses.findIndex((each) => value.kind === "def" && each.name === value.def.name),
    }));
  });
  const [inst, size] = [def.field("Inst"), def.field("Size")];
  const encoding = inst?.kind === "bits" ? inst.bits : undefined;
  const isImplicit = def.isA("Implicit");
  return {
    info,
    def,
    parts,
    defs: isImplicit ? defsField(def, "Defs").map((register) => stringField(register, "AsmName")) : [],
    isImplicit,
    isRematerializable: def.isA("Rematerializable"),
    encoding,
    size: encoding ? Math.ceil(encoding.length / 8) : size?.kind === "int" ? Number(size.value) : 0,
    reach: (def.isA("ConditionalBranch") && intField(def, "Reach")) || Infinity,
    opposite: undefined,
  };
}
