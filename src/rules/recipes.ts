// Reads the `Recipe` records of patterns/amdgpu/recipes. The build runs this first, as it does intrinsics.ts.

import { familyNameOf } from "../../ir/core/family-records.js";
import type { Recipe } from "../../ir/core/recipe-records.js";
import type { Def, Records } from "../tablegen/records.js";
import { dagField, defField, failAt, intField, stringField } from "./fields.js";
import { propertiesOf, typeIn } from "./intrinsics.js";

export function readRecipes(records: Records): Record<string, Recipe[]> {
  const families: Record<string, Recipe[]> = {};
  for (const def of records.derivedFrom("Recipe")) {
    const recipe = readRecipe(def);
    const [name] = recipe.record;
    const others = families[familyNameOf(name)] ?? [];
    if (others.some(({ record }) => record[0] === name)) failAt(def, `${name} is defined twice`);
    families[familyNameOf(name)] = [...others, recipe];
  }
  return families;
}

function readRecipe(def: Def): Recipe {
  const [results, inputs] = ["OutOperandList", "InOperandList"].map((list) =>
    dagField(def, list).args.map(({ value, name }) => {
      if (value.kind !== "def") failAt(def, "an operand needs a type");
      const [isLanes, isImmediate] = [value.def.isA("Lanes"), value.def.isA("Imm")];
      const lane = typeIn(def, isLanes || isImmediate ? defField(value.def, "Type") : value.def);
      const type = isLanes ? `v${intField(value.def, "Length")}${lane}` : lane;
      return { name: name ?? "", type, isImmediate, shift: isImmediate ? intField(value.def, "Shift") : 0 };
    }),
  );
  const fixed = dagField(def, "Fixed").args.map(({ value, name }) =>
    value.kind === "int" ? [name, Number(value.value)] : failAt(def, "what is Fixed must be a number"),
  );
  return {
    record: [
      stringField(def, "LLVMName"),
      results.map(({ type }) => type),
      inputs.map(({ type }) => type),
      propertiesOf(def),
      inputs.flatMap(({ isImmediate }, index) => (isImmediate ? index : [])),
    ],
    manner: stringField(def, "Manner"),
    instruction: stringField(def, "Instruction"),
    operands: inputs.map(({ name, shift }) => (shift ? [name, shift] : [name])),
    result: results[0]?.name || undefined,
    fixed: fixed.length > 0 ? Object.fromEntries(fixed) : undefined,
    earlyClobber: intField(def, "EarlyClobber") ? true : undefined,
  };
}
