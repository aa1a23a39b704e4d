// Reads a CallingConv record.

import { defField, defsField, failAt, intField, intsField, stringField } from "../rules/fields.js";
import type { Def } from "../tablegen/records.js";
import type { CallingConv, Place, Units } from "./convention.js";

const unitsIn = (def: Def): Units => ({ bank: stringField(def, "Bank"), units: intsField(def, "Units") });

const dutyOf = (def: Def): [string, Place] => [
  stringField(def, "Name"),
  { bank: stringField(def, "Bank"), unit: intField(def, "Unit"), width: intField(def, "Width") },
];

export function readConvention(def: Def): CallingConv {
  const convention = {
    wordBits: intField(defField(def, "Word"), "Size"),
    packsHalves: intField(def, "PacksHalves") === 1,
    arguments: unitsIn(defField(def, "Arguments")),
    results: unitsIn(defField(def, "Results")),
    calleeSaved: defsField(def, "CalleeSaved").map(unitsIn),
    duties: Object.fromEntries(defsField(def, "Duties").map(dutyOf)),
    stackAlignment: intField(def, "StackAlignment"),
    byValOnStack: intField(def, "ByValOnStack") === 1,
  };
  for (const { bank, units } of [convention.arguments, convention.results]) {
    const isSaved = (saved: Units) => saved.bank === bank && saved.units.some((unit) => units.includes(unit));
    if (convention.calleeSaved.some(isSaved)) failAt(def, "a register that carries values can't be callee-saved");
  }
  return convention;
}
