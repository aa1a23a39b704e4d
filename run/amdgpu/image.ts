// A code object in a device's memory, relocated.

import type { SourceLine } from "../../ir/support/source-lines.js";
import { type CodeObject, loadImage, sectionAt } from "../../targets/amdgpu/object/read.js";
import type { LineRange } from "../../targets/amdgpu/object/read-lines.js";
import type { Extent } from "../backend.js";
import { describeAccess, Fault, type Memory, Region, Space } from "../cpu/memory.js";
import { hex } from "./site.js";

export class Image {
  /** An offset in it is an address in the code object. */
  readonly region = new Region(Space.Global);
  private lines: readonly LineRange[] | undefined = undefined;

  constructor(
    memory: Memory,
    readonly object: CodeObject,
  ) {
    const { base } = memory.map(this.region);
    const bytes = loadImage(object, BigInt(base));
    this.region.allocate(bytes.length, 1, "the code object");
    this.region.bytes.set(bytes);
  }

  checkAccess(offset: number, size: number, writes: boolean): void {
    const section = sectionAt(this.object.sections, offset, size);
    if (section && (!writes || section.kind === "data" || section.kind === "bss")) return;
    const what = `${describeAccess(size, writes)} at ${this.describe(offset)}`;
    if (!section) throw new Fault(`out-of-bounds ${what}, which is in no section of the code object`);
    throw new Fault(`forbidden ${what}, which is in the read-only section ${section.name}`);
  }

  isCode(offset: number): boolean {
    return offset % 4 === 0 && sectionAt(this.object.sections, offset, 4)?.kind === "text";
  }

  /** An address, and the function or variable that it is in. */
  describe(offset: number): string {
    const owner = this.object.symbols.find(({ address = -1, size }) => offset >= address && offset < address + size);
    return hex(offset) + (owner ? ` (${owner.name}+${hex(offset - (owner.address ?? 0))})` : "");
  }

  lineAt(offset: number): SourceLine | undefined {
    this.lines ??= this.object.lines();
    const found = this.lines.find(({ start, end }) => offset >= start && offset < end)?.line();
    return found?.line ? found : undefined;
  }

  variable(name: string): Extent | undefined {
    const symbol = this.object.symbols.find((each) => each.name === name && each.type === "object" && each.section);
    return symbol && { address: this.region.base + (symbol.address ?? 0), size: symbol.size };
  }
}
