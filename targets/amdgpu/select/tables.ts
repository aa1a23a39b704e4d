// What the build makes of patterns/amdgpu/select: the rules, and the forms that their instructions may take later.

import { tableFromRecords } from "../../../src/automaton/from-records.js";
import type { PackedTable } from "../../../src/automaton/table.js";
import type { CallingConv } from "../../../src/calls/convention.js";
import { readConvention } from "../../../src/calls/from-records.js";
import { defField, defsField, stringField, stringsField } from "../../../src/rules/fields.js";
import type { Records } from "../../../src/tablegen/records.js";
import { hooks } from "./hooks.js";

/** Both by the name of an instruction that a rule chooses. */
export interface Forms {
  /** Each short form, with the long form's sources in the order of its inputs. */
  readonly shorts: Readonly<Record<string, readonly (readonly [short: string, sources: readonly string[]])[]>>;
  /** The families, each by its own processor, on which its results may share no register with its sources. */
  readonly earlyClobbers: Readonly<Record<string, readonly string[]>>;
}

export interface SelectionTables {
  readonly rules: PackedTable;
  readonly forms: Forms;
  readonly convention: CallingConv;
}

export function selectionTablesOf(records: Records): SelectionTables {
  const shorts: Record<string, [string, string[]][]> = {};
  for (const def of records.derivedFrom("ShortForm")) {
    const { name } = defField(def, "Long");
    shorts[name] = [...(shorts[name] ?? []), [defField(def, "Short").name, stringsField(def, "Sources")]];
  }
  const earlyClobbers = records
    .derivedFrom("EarlyClobber")
    .map((def) => [defField(def, "Subject").name, defsField(def, "Families").map((f) => stringField(f, "Processor"))]);
  return {
    rules: tableFromRecords(records, hooks),
    convention: readConvention(records.derivedFrom("CallingConv")[0]),
    forms: { shorts, earlyClobbers: Object.fromEntries(earlyClobbers) },
  };
}
