// Reads a CallingConv record.

import { defField, defsField, failAt, intField, intsField, stringField } from "../rules/fields.js";
import type { Def } from "../tablegen/records.js";
import type { CallingConv, Place, Units } from "./convention.js";

const unitsIn = (def: Def): Units => ({ bank: stringField(def, "Bank"), units: intsField(def, "Units") });

const carriersOf = (def: Def) => ({
  arguments: unitsIn(defField(def, "Arguments")),
  results: unitsIn(defField(def, "Results")),
});

const dutyOf = (def: Def): [string, Place] => [
  stringField(def, "Name"),
  { bank: stringField(def, "Bank"), unit: intField(def, "Unit"), width: intField(def, "Width") },
];

export function readConvention(def: Def): CallingConv {
  const convention = {
    wordBits: intField(defField(def, "Word"), "Size"),
    packsHalves: intField(def, "PacksHalves") === 1,
    ...carriersOf(def),
    byType: defsField(def, "ByType").map((each) => ({
      types: defsField(each, "Types").map(({ name }) => name),
      ...carriersOf(each),
    })),
    calleeSaved: defsField(def, "CalleeSaved").map(unitsIn),
    duties: Object.fromEntries(defsField(def, "Duties").map(dutyOf)),
    stackAlignment: intField(def, "StackAlignment"),
    byValOnStack: intField(def, "ByValOnStack") === 1,
    alignsWideValues: intField(def, "AlignsWideValues") === 1,
    variadicsAsWords: intField(def, "VariadicsAsWords") === 1,
    mostWords: intField(def, "MostWords"),
    pushedBytes: intField(def, "PushedBytes"),
  };
  if (convention.variadicsAsWords && convention.pushedBytes > 0 && convention.arguments.units.length > 0)
    failAt(def, "variable arguments can't lie side by side if some come in registers and a call pushes anything");
  for (const { bank, units } of [convention, ...convention.byType].flatMap((each) => [each.arguments, each.results])) {
    const isSaved = (saved: Units) => saved.bank === bank && saved.units.some((unit) => units.includes(unit));
    if (convention.calleeSaved.some(isSaved)) failAt(def, "a register that carries values can't be callee-saved");
  }
  return convention;
}
