// Opens a file, and reads the tables that all its functions share. It finds where each body is, and reads none.

import { spelled } from "../text/strings.js";
import { type AttributeList, readAttributeLists } from "./attributes.js";
import { type BitRecord, Bitstream, type Block, BlockId, decoded } from "./bitstream.js";
import { Budget, damaged, itemOf, unknown, unreadable } from "./faults.js";
import { isBare, isWrapped } from "./magic.js";
import { type BitType, pointeeOf, pointerTo, signatureOf, TypeTable } from "./types.js";

export enum ModuleCode {
  Version = 1,
  Triple,
  Layout,
  Asm,
  Section,
  Variable = 7,
  Function,
  Alias = 14,
  Ifunc = 18,
}

/** In the order in which a text has them, and numbers those that have no name. */
const GLOBAL_CODES = [ModuleCode.Variable, ModuleCode.Alias, ModuleCode.Ifunc, ModuleCode.Function];
const EPOCH = 2;
const FUNCTION_SYMBOL = 3;
/** So that a bit's position fits an integer. */
const MAX_BYTES = 255 * 2 ** 20;

export interface Global {
  readonly code: ModuleCode;
  /** The record's operands after the name. */
  readonly fields: readonly number[];
  readonly valueType: BitType;
  readonly address: BitType;
  name: string;
  /** With its `@`. */
  text: string;
  body?: Block;
}

export class BitcodeModule {
  readonly stream: Bitstream;
  readonly types: TypeTable;
  readonly attributeLists: readonly AttributeList[];
  /** By their numbers as values. */
  readonly globals: Global[] = [];
  readonly inTextOrder: readonly Global[];
  readonly constants: readonly BitRecord[];
  readonly metadata: readonly BitRecord[];
  readonly bundleTags: readonly string[];
  readonly syncScopes: readonly string[];
  readonly triple: string;
  readonly layout: string;
  readonly asm: string;
  readonly sections: readonly string[];
  readonly allocaSpace: number;

  constructor(readonly bytes: Uint8Array) {
    if (bytes.length > MAX_BYTES) unreadable("bitcode may have at most 255 MiB");
    const stream = new Bitstream(unwrapped(bytes));
    this.stream = stream;
    const top = stream.topLevel();
    const { records, blocks } = stream.read(onlyModule(stream, top));
    const inside = (id: BlockId) => stream.records(blocks, id);
    const names = (id: BlockId) => inside(id).map((record) => record.string());
    const field = (code: ModuleCode) => records.find((record) => record.code === code);
    const version = field(ModuleCode.Version)?.next() ?? 0;
    if (version !== 1 && version !== 2) unknown("version of a module", version);
    inside(BlockId.Info);

    const budget = new Budget(bytes.length);
    this.types = new TypeTable(inside(BlockId.Types), budget);
    const [groups, lists] = [inside(BlockId.AttributeGroups), inside(BlockId.AttributeLists)];
    this.attributeLists = readAttributeLists(groups, lists, this.types, budget);
    this.constants = inside(BlockId.Constants);
    this.metadata = [...inside(BlockId.MetadataKinds), ...inside(BlockId.Metadata)];
    this.bundleTags = names(BlockId.BundleTags);
    const scopes = names(BlockId.SyncScopes);
    this.syncScopes = scopes.length > 0 ? scopes : ["singlethread", ""];
    this.triple = field(ModuleCode.Triple)?.string() ?? "";
    this.layout = field(ModuleCode.Layout)?.string() ?? "";
    this.asm = records.map((record) => (record.code === ModuleCode.Asm ? record.string() : "")).join("");
    this.sections = records.flatMap((record) => (record.code === ModuleCode.Section ? record.string() : []));
    this.allocaSpace = Number(/(?:^|-)A(\d+)/.exec(this.layout)?.[1] ?? 0);

    // Names were in the module's symbol table until LLVM 5, and have been in the file's string table since.
    const strings = stream.records(top, BlockId.Strings)[0]?.blob;
    for (const record of records) {
      if (!GLOBAL_CODES.includes(record.code)) continue;
      this.addGlobal(record, version === 1 ? "" : budget.keep(nameIn(strings, record)));
    }
    for (const record of version === 1 ? inside(BlockId.Symbols) : []) {
      const global = itemOf(this.globals, record.next(), "global");
      if (record.code === FUNCTION_SYMBOL) record.next();
      global.name = record.string();
    }
    this.inTextOrder = GLOBAL_CODES.flatMap((code) => this.globals.filter((global) => global.code === code));
    let unnamed = 0;
    for (const global of this.inTextOrder) global.text = `@${spelled(global.name || unnamed++)}`;

    const bodies = blocks.filter(({ id }) => id === BlockId.Function);
    const defined = this.globals.filter(({ code, fields }) => code === ModuleCode.Function && fields[2] === 0);
    if (bodies.length !== defined.length) damaged(`it has ${bodies.length} bodies for ${defined.length} functions`);
    for (const [index, global] of defined.entries()) global.body = bodies[index];
  }

  private addGlobal(record: BitRecord, name: string): void {
    const { code } = record;
    const fields = record.take(
      Math.max(record.left, code === ModuleCode.Variable ? 6 : code === ModuleCode.Function ? 8 : 4),
    );
    let valueType = this.types.get(fields[0]);
    let space = fields[1];
    if (code === ModuleCode.Function) [valueType, space] = [signatureOf(valueType), fields[16] ?? 0];
    else if (code === ModuleCode.Variable && fields[1] & 2) space = fields[1] >> 2;
    else if (code === ModuleCode.Variable) [valueType, space] = [pointeeOf(valueType), valueType.size];
    this.globals.push({ code, fields, valueType, address: pointerTo(valueType, space), name, text: "" });
  }
}

function unwrapped(bytes: Uint8Array): Uint8Array {
  if (!isWrapped(bytes)) return bytes;
  if (bytes.length < 20) damaged("its wrapper is cut short");
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const offset = header.getUint32(8, true);
  const inner = bytes.subarray(offset, offset + header.getUint32(12, true));
  return isBare(inner) ? inner : damaged("its wrapper holds no bitcode");
}

function onlyModule(stream: Bitstream, top: readonly Block[]): Block {
  const epoch = stream
    .records(top, BlockId.Identification)
    .find(({ code }) => code === EPOCH)
    ?.next();
  if (epoch) unknown("epoch", epoch);
  const modules = top.filter(({ id }) => id === BlockId.Module);
  if (modules.length > 1) unreadable(`this bitcode holds ${modules.length} modules; give each a file of its own`);
  return modules[0] ?? damaged("it holds no module");
}

function nameIn(strings: Uint8Array | undefined, record: BitRecord): string {
  const [offset, length] = record.take(2);
  if (!strings || offset + length > strings.length) damaged("its table of names is missing or cut short");
  return decoded(strings.subarray(offset, offset + length));
}
