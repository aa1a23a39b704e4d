// Fits a pseudo's signature to one family and wave size: each operand's width, and where its bits go.

import type { Field, Form, NumberInfo, OperandInfo, ValueInfo } from "./instruction.js";
import table from "./isa.generated.js";
import { type Encoding, type Family, Rows, type Segment, type Signature, type ValueClass, valueIn } from "./table.js";

const operandClasses = new Rows(table.operandClasses);
const operandLists = new Rows(table.operandLists);
const encodings = new Rows(table.encodings);
export const allTraits = new Rows(table.traits);

/** The bit of a register's code that says it is an accumulation register. */
const AGPR_BIT = 9;

/** Every inline constant's code has it. */
const CONSTANT_BIT = 0x80;

const OP_SEL_BITS: Readonly<Record<string, number>> = { src0: 0, src1: 1, src2: 2, vdst: 3 };

export function formOf(signature: Signature, family: Family, familyIndex: number, waveSize: number): Form {
  const encoding = encodings.at(valueIn(signature.encodings, familyIndex));
  const listed = operandLists.at(signature.operands);
  const classes = new Map(listed.map(([name, index]) => [name, operandClasses.at(index)]));
  const pieces = [...signature.text.matchAll(/([, ]*)(\$?)(\w+|[[\]])/g)];
  const written = new Set(pieces.filter((piece) => piece[2]).map((piece) => piece[3]));
  const ties = Object.entries(signature.ties).flatMap(([a, b]) => [[a, b] as const, [b, a] as const]);
  const partners = new Map(ties);

  let count = 0;
  const valueInfo = (name: string, value: ValueClass, index: number): ValueInfo => {
    const isWritten = written.has(name);
    const own = isWritten ? (encoding.fields[name] ?? []) : [];
    const files = family.hasAgprs ? value.files : value.files.replace("a", "");
    const sharesFile = isWritten && files === "va" && !(fieldOf(name, own).mask >> AGPR_BIT);
    const shared = sharesFile ? encoding.fields.acc.map(([, at]): Segment => [AGPR_BIT, at, 1]) : [];
    const isFirstResult = signature.resultCount > 0 && (index === 0 || partners.get(name) === listed[0][0]);
    const type = value.type === "untyped" && isFirstResult ? signature.resultType : value.type;
    const modifiers = classes.get(`${name}_modifiers`);
    const modifierField = fieldOf(`${name}_modifiers`, encoding.fields[`${name}_modifiers`] ?? []);
    const namesHalf = family.hasHalves && isWritten && files.includes("v") && (type === "i16" || type === "f16");
    const { segments, mask } = fieldOf(name, [...own, ...shared]);
    return {
      kind: "value",
      index: count++,
      name,
      segments,
      mask,
      isResult: index < signature.resultCount,
      files,
      takesSgpr: files.includes("s"),
      takesVgpr: files.includes("v"),
      dwords: Math.ceil((value.bits || waveSize) / 32),
      type,
      takesInline: value.takesInline && (mask & CONSTANT_BIT) !== 0,
      takesLiteral: value.takesLiteral && encoding.takesLiteral,
      excluded: value.excluded,
      isOnlyNull: ((value.onlyNull >> familyIndex) & 1) === 1,
      tiedTo: partners.get(name),
      isWritten,
      modifiersName: modifierField.name,
      sourceModifiers:
        modifiers?.kind === "source modifiers"
          ? { name: modifierField.name, segments: modifierField.segments, mask: modifierField.mask & modifiers.allowed }
          : undefined,
      half: namesHalf ? halfOf(name, encoding) : undefined,
      sharesFile,
    };
  };

  const operands = [...classes].flatMap(([name, operand], index): OperandInfo[] => {
    if (operand.kind === "source modifiers") return [];
    if (operand.kind === "value") return [valueInfo(name, operand, index)];
    const {
      kind,
      keywords,
      syntax,
      group,
      default: byDefault,
      required,
      printsDefault,
      positions,
      elementBits,
    } = operand;
    const keyword = keywords?.[familyIndex] ?? "";
    const segments = encoding.fields[name];
    // A modifier with no keyword keeps its default, which matters only if it sets bits.
    if (!segments || (keywords && !keyword && byDefault === 0)) return [];
    const { mask } = fieldOf(name, segments);
    const signed = encoding.signedFields.includes(name);
    return [
      {
        kind,
        index: count++,
        name,
        segments,
        mask,
        keyword,
        signed,
        syntax,
        group,
        default: byDefault,
        required,
        printsDefault,
        positions,
        elementBits,
      },
    ];
  });
  const numbers = operands.filter((operand): operand is NumberInfo => operand.kind === "number");
  const traits = allTraits.at(signature.traits);
  const { unit, variant, defs, mayLoad, mayStore, isBranch, onlyWave, special, offTheBus } = traits;
  return {
    unit,
    variant,
    defs,
    mayLoad,
    mayStore,
    isBranch,
    onlyWave,
    special,
    offTheBus,
    uses: [...new Set([...traits.uses, ...encoding.uses])],
    constantBusLimit: traits.constantBusLimit || family.constantBusLimit,
    encoding,
    operands,
    values: operands.filter((operand) => operand.kind === "value"),
    numbers,
    syntax: pieces.map(([, before, dollar, word]) => ({
      before,
      item:
        (dollar && operands.find(({ name }) => name === word)) || (word === "vcc" && waveSize === 32 ? "vcc_lo" : word),
    })),
    modifiers: numbers.filter(({ keyword }) => keyword),
    target: numbers.find(({ syntax }) => syntax === "branch")?.index ?? -1,
    pieces: undefined,
  };
}

function fieldOf(name: string, segments: readonly Segment[]): Field {
  return { name, segments, mask: segments.reduce((mask, [from, , width]) => mask | (((1 << width) - 1) << from), 0) };
}

function halfOf(name: string, { halfSelect, fields }: Encoding): ValueInfo["half"] {
  if (halfSelect === "top bit") return halfSelect;
  if (halfSelect !== "op_sel") return undefined;
  const opSelBit = OP_SEL_BITS[name];
  return { opSelBit, instructionBit: fields.op_sel[0][1] + opSelBit };
}
