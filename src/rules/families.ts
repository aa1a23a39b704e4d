// Reads the `Call` records of patterns/nvptx/families. The build runs this first, as it does intrinsics.ts.

import {
  type Family,
  type Form,
  familyNameOf,
  type Limit,
  type Needs,
  OWN_WORD,
  type Piece,
} from "../../ir/core/family-records.js";
import { once } from "../../ir/support/memo.js";
import type { Def, Records } from "../tablegen/records.js";
import { dagField, defField, defsField, failAt, intField, stringField, stringsField } from "./fields.js";
import { propertiesOf, typeIn } from "./intrinsics.js";

/** Some neighbouring results or arguments. */
interface Group {
  readonly first: number;
  readonly count: number;
  readonly isPointer: boolean;
  readonly limit: Limit | undefined;
}

interface Draft {
  /** Each form's index, by its JSON. */
  readonly forms: Map<string, number>;
  readonly members: Record<string, [number, ...string[]]>;
}

export function readFamilies(records: Records): Record<string, Family> {
  const families = new Map<string, Draft>();
  for (const def of records.derivedFrom("Call")) {
    const name = stringField(def, "LLVMName");
    const familyName = familyNameOf(name);
    const { forms, members } = once(families, familyName, (): Draft => ({ forms: new Map(), members: {} }));
    const rest = name.slice(familyName.length);
    if (Object.hasOwn(members, rest)) failAt(def, `${name} is defined twice`);
    const form = readForm(def);
    // Members differ mostly in their mnemonics.
    const isOwn = (piece: Piece): piece is string => typeof piece === "string" && /\.\w/.test(piece);
    const shared = JSON.stringify({ ...form, pieces: form.pieces.map((piece) => (isOwn(piece) ? OWN_WORD : piece)) });
    members[rest] = [once(forms, shared, () => forms.size), ...form.pieces.filter(isOwn)];
  }
  return Object.fromEntries(
    [...families].map(([name, { forms, members }]) => [
      name,
      { forms: [...forms.keys()].map((form) => JSON.parse(form) as Form), members },
    ]),
  );
}

function readForm(def: Def): Form {
  const groups = new Map<string, Group>();
  let first = 0;
  const [results, params] = ["OutOperandList", "InOperandList"].map((list) =>
    dagField(def, list).args.flatMap(({ value, name }) => {
      if (value.kind !== "def" || !name || groups.has(name)) failAt(def, "an operand needs a type and its own name");
      const operand = value.def;
      const count = operand.isA("Many") ? intField(operand, "Count") : 1;
      const lanes = operand.isA("Lanes") ? `v${intField(operand, "Length")}` : "";
      const type = lanes + typeIn(def, operand.isA("Many") ? defField(operand, "Type") : operand);
      groups.set(name, { first, count, isPointer: type.includes("ptr"), limit: limitOf(operand, first) });
      first += count;
      return new Array<string>(count).fill(type);
    }),
  );
  const limits = [...groups.values()].flatMap(({ limit }) => limit ?? []);
  return {
    results,
    params,
    properties: propertiesOf(def),
    immediates: limits.filter((limit) => "step" in limit).map(({ index }) => index - results.length),
    limits,
    needs: needsOf(def),
    pieces: readText(def, groups),
  };
}

function limitOf(operand: Def, index: number): Limit | undefined {
  if (operand.isA("OneOf")) return { index, types: defsField(operand, "Types").map(({ name }) => name) };
  if (!operand.isA("Imm")) return undefined;
  const [least, most, step] = ["Least", "Most", "Step"].map((field) => intField(operand, field));
  const newer = operand.isA("GrownImm") ? ([intField(operand, "Newer"), needsOf(operand)] as const) : undefined;
  return { index, least, most, step, newer };
}

function needsOf(owner: Def): Needs {
  const def = defField(owner, "Needs");
  return { sm: intField(def, "SM"), processors: stringsField(def, "Processors"), version: intField(def, "Version") };
}

/** An address, a value, or a choice with its alternatives. */
const REFERENCE = /(?<=\[)\$(?<address>\w+)(?=\])|\$(?<name>\w+)(?:\((?<among>[^()]*)\))?/g;

function readText(def: Def, groups: ReadonlyMap<string, Group>): Piece[] {
  const unused = new Set([...groups].filter(([, { count }]) => count > 0).map(([name]) => name));
  const pieceFor = ({ address, name = address, among }: Record<string, string>): Piece => {
    const { first, count, isPointer, limit } = groups.get(name) ?? failAt(def, `it has no operand $${name}`);
    unused.delete(name);
    if (among === undefined) return address && isPointer ? { address: first } : { first, count };
    const alternatives = among.split("|");
    if (!limit || alternatives.length < ("types" in limit ? limit.types.length : limit.most - limit.least + 1))
      failAt(def, `$${name} needs a text for each of its values`);
    return { choice: first, among: alternatives.map(read) };
  };
  const read = (text: string): Piece[] => {
    const pieces: Piece[] = [];
    let end = 0;
    for (const { 0: whole, index, groups: parts = {} } of text.matchAll(REFERENCE)) {
      pieces.push(text.slice(end, index), pieceFor(parts));
      end = index + whole.length;
    }
    return [...pieces, text.slice(end)].filter((piece) => piece !== "");
  };
  const pieces = read(stringField(def, "AsmString"));
  for (const name of unused) failAt(def, `its text leaves out $${name}`);
  return pieces;
}
