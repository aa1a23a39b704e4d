// A machine's registers as the allocator numbers them, and its calling convention in those numbers.

import { typeNamed } from "../../ir/core/type-names.js";
import { fail } from "../../ir/support/diagnostics.js";
import type { CallingConv, Place, Units } from "../calls/convention.js";
import { readConvention } from "../calls/from-records.js";
import { failAt, stringField } from "../rules/fields.js";
import type { RegisterClass } from "../rules/rule.js";
import type { Records } from "../tablegen/records.js";
import type { TargetDescription } from "./description.js";

export const DUTIES = ["stack pointer", "return address", "frame pointer", "callee"] as const;
export type Duty = (typeof DUTIES)[number];

export interface Bank {
  readonly name: string;
  /** By the number that encodes each. */
  readonly numbered: readonly string[];
  /** By unit: those that the allocator hands out, best first, and then the others. */
  readonly names: readonly string[];
  /** How many it hands out. */
  readonly size: number;
}

export class Registers {
  /** By register class. */
  readonly banks: readonly Bank[];
  readonly convention: CallingConv;
  /** Those that always hold one value. */
  readonly constants: ReadonlySet<string>;

  constructor(description: TargetDescription, classes: readonly RegisterClass[], records: Records) {
    const pointerBank = classes.find(({ types }) => types.includes(description.pointer))?.name as string;
    const numbered = new Map(
      classes.map(({ name }) => {
        const { registers, arguments: carriers = [] } = description.banks[name];
        return [name, [...registers, ...carriers].concat((name === pointerBank && description.linkRegister) || [])];
      }),
    );
    const stated = statedConvention(description, classes, records);
    const convention = stated ?? conventionOfBanks(description, classes, pointerBank);
    const withheld = new Set(records.derivedFrom("Register").map((def) => stringField(def, "AsmName")));
    for (const { bank, unit } of [convention.duties["stack pointer"], convention.duties["return address"]].filter(
      Boolean,
    ))
      withheld.add(numbered.get(bank)?.[unit] as string);
    this.banks = classes.map(({ name }) => {
      const all = numbered.get(name) as string[];
      const free = description.banks[name].registers.filter((register) => !withheld.has(register));
      const rank = (register: string) => rankOf(convention, name, all.indexOf(register));
      const names = [...free.sort((a, b) => rank(a) - rank(b)), ...all.filter((register) => !free.includes(register))];
      return { name, numbered: all, names, size: free.length };
    });
    this.convention = renumbered(convention, (name, number) => {
      const bank = this.banks[this.classOf(name)];
      return bank.names.indexOf(bank.numbered[number]);
    });
    this.constants = new Set(records.derivedFrom("FixedValue").map((def) => stringField(def, "Register")));
  }

  classOf(bank: string): number {
    return this.banks.findIndex(({ name }) => name === bank);
  }

  nameOf({ bank, unit }: Place): string {
    return this.banks[this.classOf(bank)].names[unit];
  }

  isAllocated({ bank, unit }: Place): boolean {
    return unit < this.banks[this.classOf(bank)].size;
  }

  withDuty(duty: Duty): Place | undefined {
    return this.convention.duties[duty];
  }
}

/** First what costs nothing to take, then what a call may soon want, and last what must be saved. */
function rankOf({ calleeSaved, arguments: words, byType }: CallingConv, bank: string, number: number): number {
  const indexIn = (list: readonly Units[]) =>
    Math.max(-1, ...list.map((each) => (each.bank === bank ? each.units.indexOf(number) : -1)));
  if (indexIn(calleeSaved) >= 0) return 1;
  const turn = indexIn([words, ...byType.map((each) => each.arguments)]);
  return turn < 0 ? Number.MIN_SAFE_INTEGER : -turn;
}

function statedConvention(
  { banks, linkRegister, pointer }: TargetDescription,
  classes: readonly RegisterClass[],
  records: Records,
): CallingConv | undefined {
  const def = records.derivedFrom("CallingConv").at(-1);
  if (!def) return undefined;
  if (linkRegister !== undefined || Object.values(banks).some((bank) => bank.arguments))
    failAt(def, "it says where arguments and the return address go, so leave out arguments and linkRegister");
  const convention = readConvention(def);
  renumbered(convention, (bank, number) => {
    if (!classes.some(({ name }) => name === bank)) failAt(def, `there is no RegisterClass named ${bank}`);
    return banks[bank].registers[number] ? number : failAt(def, `the bank ${bank} has no register ${number}`);
  });
  if (convention.wordBits !== typeNamed(pointer).bits) failAt(def, `its Word must be the pointer's type, ${pointer}`);
  for (const { types, arguments: given, results } of [{ ...convention, types: [pointer] }, ...convention.byType]) {
    for (const { bank } of [given, results]) {
      const lacking = types.find((type) => !classes.some((each) => each.name === bank && each.types.includes(type)));
      if (lacking) failAt(def, `${bank} can't carry ${lacking}, which it doesn't hold`);
    }
  }
  const { duties, calleeSaved } = convention;
  const stray = Object.keys(duties).find((name) => !DUTIES.includes(name as Duty));
  if (stray) failAt(def, `"${stray}" is no duty; use one of ${DUTIES.join(", ")}`);
  const isAmong = (place: Place | undefined, lists: readonly Units[]) =>
    lists.some(({ bank, units }) => bank === place?.bank && units.includes(place.unit));
  if (duties["frame pointer"] && !(duties["stack pointer"] && isAmong(duties["frame pointer"], calleeSaved)))
    failAt(def, "a frame pointer must be callee-saved, and needs a stack pointer");
  if (isAmong(duties.callee, [...calleeSaved, convention.arguments, ...convention.byType.map((it) => it.arguments)]))
    failAt(def, "the callee's register can't be callee-saved, or carry an argument");
  return convention;
}

/** Each type travels in the `arguments` of its bank, and all of `registers` are callee-saved. */
function conventionOfBanks(
  { banks, linkRegister, pointer }: TargetDescription,
  classes: readonly RegisterClass[],
  pointerBank: string,
): CallingConv {
  const carriersOf = (bank: string) => {
    const { registers, arguments: carriers } = banks[bank];
    if (!carriers) fail(`the bank ${bank} needs an array of arguments, unless the patterns have a CallingConv`);
    const units = { bank, units: carriers.map((_, index) => registers.length + index) };
    return { arguments: units, results: units };
  };
  const { registers, arguments: carriers = [] } = banks[pointerBank];
  const link = { bank: pointerBank, unit: registers.length + carriers.length, width: 1 };
  return {
    wordBits: typeNamed(pointer).bits,
    packsHalves: false,
    ...carriersOf(pointerBank),
    byType: classes.map(({ name, types }) => ({ types: types.filter((type) => type !== "i1"), ...carriersOf(name) })),
    calleeSaved: classes.map(({ name }) => ({ bank: name, units: banks[name].registers.map((_, number) => number) })),
    duties: linkRegister === undefined ? {} : { "return address": link },
    stackAlignment: 16,
    byValOnStack: false,
    alignsWideValues: false,
    variadicsAsWords: false,
    mostWords: 0,
    pushedBytes: 0,
  };
}

function renumbered(convention: CallingConv, unitOf: (bank: string, number: number) => number): CallingConv {
  const each = ({ bank, units }: Units) => ({ bank, units: units.map((number) => unitOf(bank, number)) });
  const carriers = (of: Pick<CallingConv, "arguments" | "results">) => ({
    arguments: each(of.arguments),
    results: each(of.results),
  });
  const duties = Object.entries(convention.duties).map(([duty, place]) => [
    duty,
    { ...place, unit: unitOf(place.bank, place.unit) },
  ]);
  return {
    ...convention,
    ...carriers(convention),
    byType: convention.byType.map((own) => ({ ...own, ...carriers(own) })),
    calleeSaved: convention.calleeSaved.map(each),
    duties: Object.fromEntries(duties),
  };
}
