// Makes the instruction table from the records of patterns/amdgpu. It runs when the package is built, and refuses an
// instruction whose operands its encoding cannot hold.

import { layoutOf } from "../../../src/machine/encoding.js";
import { defField, defsField, failAt, intField, stringField, stringsField } from "../../../src/rules/fields.js";
import { inputsOf, resultsOf } from "../../../src/rules/machine.js";
import type { Def, Records } from "../../../src/tablegen/records.js";
import type {
  CacheLevel,
  Changes,
  Encoding,
  Family,
  IsaTable,
  Latencies,
  Name,
  NamedRegister,
  NumberSyntax,
  OperandClass,
  OperandList,
  Operation,
  Processor,
  Segment,
  Signature,
  Traits,
} from "./table.js";
import { pack } from "./table.js";

/** Holds each distinct value once. */
class Pool<T> {
  readonly items: T[] = [];
  private readonly indices = new Map<string, number>();
  private readonly byDef = new Map<Def, number>();

  add(item: T): number {
    const key = JSON.stringify(item);
    const index = this.indices.get(key) ?? this.items.push(item) - 1;
    this.indices.set(key, index);
    return index;
  }

  read(def: Def, reader: (def: Def) => T): number {
    const index = this.byDef.get(def) ?? this.add(reader(def));
    this.byDef.set(def, index);
    return index;
  }
}

export function isaTableOf(records: Records): IsaTable {
  const families = records.derivedFrom("Family");
  const operandClasses = new Pool<OperandClass>();
  const operandLists = new Pool<OperandList>();
  const encodings = new Pool<Encoding>();
  const traits = new Pool<Traits>();
  const signatures = new Pool<Signature>();
  const operations = new Map<string, [Operation[0], Operation[1][number][]]>();

  const maskOf = (def: Def, field = "Families") =>
    defsField(def, field).reduce((mask, family) => mask | (1 << families.indexOf(family)), 0);
  const classOf = (def: Def) => operandClasses.read(def, () => readClass(def, maskOf(def, "OnlyNull")));

  for (const def of records.derivedFrom("Pseudo")) {
    const where = defsField(def, "Encodings").map((e) => (e.field("Inst") ? encodings.read(e, readEncoding) : -1));
    const lacking = maskOf(def, "Lacking");
    const numbers = intsField(def, "Opcodes").map((opcode, at) => (where[at] < 0 || (lacking >> at) & 1 ? -1 : opcode));
    if (numbers.every((opcode) => opcode < 0)) continue;

    const results = resultsOf(def);
    const ties = [...stringField(def, "Constraints").matchAll(/\$(\w+) = \$(\w+)/g)];
    const operands: OperandList = [...results, ...inputsOf(def)].map(({ name, def }) => [name, classOf(def)]);
    const signature: Signature = {
      operands: operandLists.add(operands),
      resultCount: results.length,
      resultType: defField(def, "ResultType").name,
      ties: Object.fromEntries(ties.map(([, input, result]) => [input, result])),
      suffix: stringField(def, "Suffix"),
      text: stringField(def, "OperandText"),
      encodings: changesIn(where),
      traits: traits.add(readTraits(def)),
    };
    numbers.forEach((opcode, family) => {
      if (opcode >= 0) checkFit(def, opcode, signature, operands, encodings.items[where[family]], operandClasses.items);
    });

    const name = stringField(def, "Operation");
    if (!`${def.name}_`.startsWith(`${name}_`)) failAt(def, `its name must start with that of its operation, ${name}`);
    const operation = operations.get(name) ?? [readMnemonics(def, families), []];
    operations.set(name, operation);
    operation[1].push([def.name.slice(name.length), signatures.add(signature), changesIn(numbers)]);
  }

  const described = families.map((def) => readFamily(def, records));
  const readName = (def: Def): Name => [stringField(def, "Text"), intField(def, "Value"), maskOf(def)];
  return {
    families: described.map(pack),
    hasRuntime: described.map(({ hasRuntime }) => hasRuntime),
    processors: [
      ...families.map((def, index) => readProcessor(def, index, {})),
      ...records
        .derivedFrom("Member")
        .map((def) => readProcessor(def, families.indexOf(defField(def, "Of")), readOwn(def))),
    ],
    registers: records.derivedFrom("Register").map((def) => readRegister(def, maskOf(def))),
    operandClasses: operandClasses.items.map(pack),
    operandLists: operandLists.items.map(pack),
    encodings: encodings.items.map(pack),
    traits: traits.items.map(pack),
    signatures: signatures.items.map(pack),
    operations: packEach<Operation>(operations),
    names: packEach(Object.entries(byGroup(records, "Name", readName))),
    counters: byGroup(records, "Counter", (def) => [
      stringField(def, "Text"),
      intsField(def, "Positions"),
      maskOf(def),
    ]),
  };
}

const changesIn = (byFamily: readonly number[]): Changes =>
  byFamily.flatMap((value, family) => (value === (byFamily[family - 1] ?? -1) ? [] : [family, value]));

const packEach = <T>(rows: Iterable<[string, T]>) =>
  Object.fromEntries([...rows].map(([key, row]) => [key, pack(row)]));

function intsField(def: Def, name: string): number[] {
  const list = def.field(name);
  if (list?.kind !== "list") return [];
  return list.items.map((item) => (item.kind === "int" ? Number(item.value) : failAt(def, `${name} needs integers`)));
}

const flag = (def: Def, name: string) => intField(def, name) !== 0;
const registerNames = (def: Def, name: string) => defsField(def, name).map((r) => stringField(r, "AsmName"));
const registerNumbers = (def: Def, name: string) => defsField(def, name).map((r) => intField(r, "Number"));

function byGroup<T>(records: Records, className: string, read: (def: Def) => T): Record<string, T[]> {
  const groups: Record<string, T[]> = {};
  for (const def of records.derivedFrom(className)) {
    const group = stringField(def, "Group");
    groups[group] ??= [];
    groups[group].push(read(def));
  }
  return groups;
}

const keyOf = ({ name }: Def) => name.replace("Has", "has");

/** The declaration of `Feature`, so that the compiler knows each one that code may ask for. */
export function featureTypeOf(records: Records): string {
  const keys = records.derivedFrom("Feature").map((feature) => `"${keyOf(feature)}"`);
  return `export type Feature = ${keys.join(" | ")};\n`;
}

function readProcessor(def: Def, family: number, own: Partial<Family>): Processor {
  return [stringField(def, "Processor"), intField(def, "ElfMachine"), family, own];
}

function readOwn(member: Def): Partial<Family> {
  return {
    ...Object.fromEntries(defsField(member, "Without").map((feature) => [keyOf(feature), false])),
    vgprFile: intField(member, "VGPRFile"),
    vgprGranule: intField(member, "VGPRGranule"),
    targetFeatures: stringsField(member, "TargetFeatures"),
    missing: stringsField(member, "Missing"),
  };
}

function readFamily(def: Def, records: Records): Family {
  const applies = (record: Def) => defsField(record, "Families").includes(def);
  const has = records.derivedFrom("Feature").map((feature) => [keyOf(feature), applies(feature)]);
  const model = records.derivedFrom("MemoryModel").findLast(applies) ?? failAt(def, "it needs a MemoryModel");
  return {
    ...Object.fromEntries(has),
    processor: stringField(def, "Processor"),
    generation: intField(def, "Generation"),
    elfMachine: intField(def, "ElfMachine"),
    sgprs: intField(def, "SGPRs"),
    firstTrapRegister: intField(def, "FirstTrapRegister"),
    constantBusLimit: intField(def, "ConstantBusLimit"),
    vgprFile: intField(def, "VGPRFile"),
    vgprGranule: intField(def, "VGPRGranule"),
    ldsBytes: intField(def, "LDSBytes"),
    ldsPerThread: intField(def, "LDSPerThread"),
    globalOffsetBits: intField(def, "GlobalOffsetBits"),
    interruptBits: intField(def, "InterruptBits"),
    memoryModel: {
      group: readLevel(defField(model, "Group")),
      device: readLevel(defField(model, "Device")),
      system: readLevel(defField(model, "System")),
      volatile: readLevel(defField(model, "Volatile")),
      drainsAtBarrier: flag(model, "DrainsAtBarrier"),
      drainsAtVolatileStore: flag(model, "DrainsAtVolatileStore"),
    },
    latencies: readLatencies(records.derivedFrom("Latencies").findLast(applies) ?? failAt(def, "it needs Latencies")),
    padding: intsField(def, "Padding"),
    targetFeatures: stringsField(def, "TargetFeatures"),
    missing: [],
  };
}

function readLatencies(def: Def): Latencies {
  return {
    scalar: intField(def, "Scalar"),
    vector: intField(def, "Vector"),
    mask: intField(def, "Mask"),
    wideShift: intField(def, "WideShift"),
    fullMultiply: intField(def, "FullMultiply"),
    transcendental: intField(def, "Transcendental"),
    double: intField(def, "Double"),
    scalarLoad: intField(def, "ScalarLoad"),
    sharedLoad: intField(def, "SharedLoad"),
    vectorLoad: intField(def, "VectorLoad"),
    waves: intField(def, "Waves"),
  };
}

function readLevel(level: Def): CacheLevel {
  const bits = (def: Def, name: string) =>
    Object.fromEntries(
      stringsField(def, name)
        .map((text) => text.split(":"))
        .map(([field, value = 1]) => [field, Number(value)]),
    );
  const controls = (name: string) =>
    defsField(level, name).map((def) => [defField(def, "Is").name, bits(def, "Bits")] as const);
  const [load, store, update] = ["Load", "Store", "Update"].map((name) => bits(level, name));
  return { load, store, update, writeBack: controls("WriteBack"), invalidate: controls("Invalidate") };
}

function readRegister(def: Def, families: number): NamedRegister {
  return {
    names: [stringField(def, "AsmName"), ...stringsField(def, "AltNames")],
    number: intField(def, "Number"),
    dwords: intField(def, "Dwords"),
    codes: intsField(defField(def, "Code"), "ByFamily").map((code, family) => ((families >> family) & 1 ? code : -1)),
  };
}

function readMnemonics(def: Def, families: readonly Def[]): Operation[0] {
  const renames = defsField(def, "Renames").map(
    (since) => [families.indexOf(defField(since, "From")), stringField(since, "Mnemonic")] as const,
  );
  return [[0, stringField(def, "Mnemonic")], ...renames];
}

function readClass(def: Def, onlyNull: number): OperandClass {
  if (def.isA("SourceModifiers")) return { kind: "source modifiers", allowed: intField(def, "Allowed") };
  if (def.isA("Immediate")) {
    return {
      kind: "number",
      syntax: stringField(def, "PrintMethod") as NumberSyntax,
      group: stringField(def, "Names"),
      ...(def.isA("Modifier") && { keywords: stringsField(defField(def, "Spelling"), "ByFamily") }),
      default: intField(def, "Default"),
      required: !def.isA("Modifier") || flag(def, "Required"),
      printsDefault: flag(def, "PrintsDefault"),
      positions: intsField(def, "Positions"),
      elementBits: intField(def, "ElementBits"),
    };
  }
  if (!def.isA("RegisterFiles")) failAt(def, "AMDGPU's operands are those of Registers.td and Operands.td");
  const type = def.isA("Source") ? defField(def, "Type") : undefined;
  const isMask = flag(def, "IsLaneMask");
  return {
    kind: "value",
    files: stringField(def, "Files"),
    bits: isMask ? 0 : intField(type ?? def, "Size"),
    type: isMask ? "i1" : (type?.name ?? "untyped"),
    takesInline: flag(def, "TakesInline"),
    takesLiteral: flag(def, "TakesLiteral"),
    excluded: registerNumbers(def, "Excluded"),
    onlyNull,
  };
}

function readEncoding(def: Def): Encoding {
  const inst = def.field("Inst");
  if (inst?.kind !== "bits" || inst.bits.length % 32 !== 0) failAt(def, "Inst must be whole words of bits");
  return {
    format: stringField(def, "FormatName"),
    ...layoutOf(inst.bits),
    signedFields: stringsField(def, "SignedFields"),
    takesLiteral: flag(def, "TakesLiteral"),
    uses: registerNames(def, "Uses"),
    halfSelect: stringField(def, "HalfSelect"),
  };
}

function readTraits(def: Def): Traits {
  return {
    unit: stringField(def, "Unit"),
    variant: stringField(def, "Variant"),
    uses: registerNames(def, "Uses"),
    defs: registerNames(def, "Defs"),
    mayLoad: flag(def, "mayLoad"),
    mayStore: flag(def, "mayStore"),
    isBranch: flag(def, "isBranch"),
    onlyWave: intField(def, "OnlyWave"),
    special: stringField(def, "Special"),
    constantBusLimit: intField(def, "ConstantBusLimit"),
    offTheBus: registerNumbers(def, "OffTheBus"),
  };
}

function checkFit(
  def: Def,
  opcode: number,
  signature: Signature,
  operands: OperandList,
  encoding: Encoding,
  classes: readonly OperandClass[],
) {
  const width = (encoding.fields.op ?? []).reduce((sum, segment: Segment) => sum + segment[2], 0);
  if (opcode >= 2 ** width) failAt(def, `the opcode ${opcode} does not fit ${encoding.format}`);
  const written = new Set(signature.text.match(/(?<=\$)\w+/g));
  const tied = Object.entries(signature.ties).flat();
  for (const [name, index] of operands) {
    const operand = classes[index];
    if (operand.kind === "source modifiers" || (operand.kind === "number" && operand.keywords)) continue;
    const isLiteral = operand.kind === "value" && operand.files === "";
    if (!written.delete(name)) {
      if (!tied.includes(name)) failAt(def, `$${name} is neither in its text nor tied`);
    } else if (isLiteral ? !encoding.takesLiteral : !encoding.fields[name]) {
      failAt(def, `${encoding.format} has no field for $${name}`);
    }
  }
  for (const name of written) failAt(def, `its text has $${name}, which is not an operand`);
}
