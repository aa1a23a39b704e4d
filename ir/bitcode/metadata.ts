// Metadata. Only the nodes that something reaches are written, and of debug information only what leads to a source line.

import { quoted } from "../text/strings.js";
import { BitRecord, Bitstream } from "./bitstream.js";
import { type Budget, damaged, itemOf } from "./faults.js";
import type { BitcodeModule, Global } from "./module.js";
import type { Values } from "./values.js";

enum Code {
  String = 1,
  Value,
  Tuple,
  Name,
  DistinctTuple,
  Kind,
  Location,
  Named = 10,
  File = 16,
  Subprogram = 21,
  LexicalBlock,
  LexicalBlockFile,
  Strings = 35,
  GlobalAttachments,
  IndexOffset = 38,
  Index,
}

/** A string, or the record of a value or a node. */
type Item = Uint8Array | BitRecord;

export class Metadata {
  private readonly kinds: string[] = [];
  private readonly shared: Item[] = [];
  /** Those of the function being written. Their numbers follow the module's. */
  private local: Item[] = [];
  private readonly named: [name: string, ids: number[]][] = [];
  private readonly ofGlobals = new Map<Global, number[]>();
  /** Each node that has been named, with its number in the text and the function's items at that time. */
  private readonly reached = new Map<BitRecord, [number: number, local: Item[]]>();

  constructor(
    private readonly module: BitcodeModule,
    private readonly values: Values,
    private readonly budget: Budget,
  ) {
    this.read(module.metadata, this.shared);
  }

  startFunction(records: readonly BitRecord[]): void {
    this.local = [];
    this.read(records, this.local);
  }

  /** From pairs of a kind and a node, each after the separator. */
  attachments(pairs: readonly number[], separator: string): string {
    const write = (id: number, i: number) =>
      i % 2 === 0 ? separator + itemOf(this.kinds, id, "kind of metadata") : ` ${this.reference(id, this.local)}`;
    return this.budget.join(pairs, write, "");
  }

  /** From the record that follows an instruction: its line, its column, and one more than its scope. */
  location(record: BitRecord): string {
    const [line, column, scope] = record.take(3);
    if (scope === 0) return "";
    const node = new BitRecord();
    node.code = Code.Location;
    node.operands.push(0, line, column, scope - 1);
    return `, !dbg ${this.name(node, this.local)}`;
  }

  /** Those of a variable, or of a function with no body. */
  attachmentsOf(global: Global, separator: string): string {
    return this.attachments(this.ofGlobals.get(global) ?? [], separator);
  }

  /** The named nodes, and all that they and the attachments so far reach. */
  definitions(): string[] {
    const { budget } = this;
    const tuple = (ids: number[], local: Item[]) =>
      `!{${budget.join(ids, (id) => (id < 0 ? "null" : this.reference(id, local)))}}`;
    const lines = this.named.map(([name, ids]) => budget.keep(`${name} = ${tuple(ids, [])}`));
    for (const [record, [number, local]] of this.reached) {
      const { code, operands } = record;
      const isTuple = code === Code.Tuple || code === Code.DistinctTuple;
      const text = isTuple
        ? tuple(
            operands.map((id) => id - 1),
            local,
          )
        : this.debugNode(record, local);
      lines.push(budget.keep(`!${number} = ${text}`));
    }
    return lines;
  }

  private debugNode({ code, operands }: BitRecord, local: Item[]): string {
    const optional = (place: number) => (operands[place] ? this.reference(operands[place] - 1, local) : "null");
    const string = (place: number) => optional(place).replace(/^!"/, '"');
    switch (code) {
      case Code.Location:
        return `!DILocation(line: ${operands[1]}, column: ${operands[2]}, scope: ${this.reference(operands[3], local)})`;
      case Code.File:
        return `!DIFile(filename: ${string(1)}, directory: ${string(2)})`;
      case Code.Subprogram:
        return `!DISubprogram(file: ${optional(4)}, line: ${operands[5]})`;
      case Code.LexicalBlock:
      case Code.LexicalBlockFile:
        return `!DILexicalBlock(scope: ${optional(1)}, file: ${optional(2)})`;
      default:
        return "!DINode()";
    }
  }

  reference(id: number, local = this.local): string {
    const item = this.shared[id] ?? local[id - this.shared.length] ?? damaged(`there is no metadata number ${id}`);
    if (item instanceof Uint8Array) return `!${quoted(item)}`;
    if (item.code === Code.Value) return this.values.typed(item.rewound().take(2)[1]);
    return this.name(item, local);
  }

  private name(item: BitRecord, local: Item[]): string {
    if (!this.reached.has(item)) this.reached.set(item, [this.reached.size, local]);
    return `!${this.reached.get(item)?.[0]}`;
  }

  private read(records: readonly BitRecord[], items: Item[]): void {
    let name = "";
    for (const record of records) {
      const code: Code = record.rewound().code;
      if (code === Code.String) items.push(record.bytes());
      else if (code === Code.Strings) readStrings(record, items);
      else if (code === Code.Kind) this.kinds[record.next()] = nameOf(record);
      else if (code === Code.Name) name = nameOf(record);
      else if (code === Code.Named) this.named.push([name, record.take()]);
      else if (code === Code.GlobalAttachments)
        this.ofGlobals.set(itemOf(this.module.globals, record.next(), "global"), record.take());
      else if (code !== Code.IndexOffset && code !== Code.Index) items.push(record);
    }
  }
}

function nameOf(record: BitRecord): string {
  const letters = Array.from(record.bytes(), (byte) => String.fromCharCode(byte)).join("");
  const escaped = (letter: string) => `\\${letter.charCodeAt(0).toString(16).padStart(2, "0")}`;
  // The lexer takes no escape as a name's first letter.
  return `!${letters.replace(/^(?![-a-zA-Z$._])/, "$").replace(/[^-\w$.]/g, escaped)}`;
}

/** The blob holds their lengths as a stream of its own, and then their letters. */
function readStrings(record: BitRecord, items: Item[]): void {
  const [count, offset] = record.take(2);
  const blob = record.blob ?? damaged("metadata's strings are missing");
  const lengths = new Bitstream(blob.subarray(0, offset));
  for (let i = 0, start = offset; i < count; i++) {
    const end = start + lengths.vbr(6);
    if (end > blob.length) damaged("metadata's strings are cut short");
    items.push(blob.subarray(start, end));
    start = end;
  }
}
