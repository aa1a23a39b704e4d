// A loaded module's variables and constants: where each global is, and what each constant's value is.

import { memberOf, signedValue } from "../../ir/core/constants.js";
import type { DataLayout } from "../../ir/core/layout.js";
import type { GlobalValue, Module, Node, Variable } from "../../ir/core/module.js";
import { OP_NAMES, Op } from "../../ir/core/ops.js";
import { Kind, Space, type Type } from "../../ir/core/types.js";
import { sharedFrameOf } from "../../ir/passes/shared-variables.js";
import type { Extent } from "../backend.js";
import { CODE_BASE, Fault, type Memory, Space as MemorySpace, Region, ThreadMemory } from "../cpu/memory.js";
import { memorySpace, moveAddress } from "./addresses.js";
import { computationOf, type Setting } from "./computations.js";
import { codecOf, filled, garbage, unpacker, type Value } from "./values.js";

const DYNAMIC_SHARED_ALIGNMENT = 16;
export const LDS_BYTES = 64 * 1024;

/** Refuses a type that has no meaning here, at whatever depth. */
export function checkType(type: Type): void {
  if (type.kind === Kind.Foreign) throw new Fault(`the type ${type} is not supported`);
  if (type.element !== type) checkType(type.element);
  type.fields.forEach(checkType);
}

/** LLVM fixes a name for each kernel's dynamic part. It is the same memory as the other names, wherever that is. */
const fixedAddressOf = ({ name, fixedAddress }: Variable) =>
  /^llvm\.amdgcn\..*\.dynlds$/.test(name) ? undefined : fixedAddress;

/** One frame serves every kernel. A dynamic array at a fixed address may reach to the end of LDS. */
function frameBytesOf(module: Module): number {
  const { layout, functions, variables } = module;
  const ends = variables.map((variable) => {
    const address = fixedAddressOf(variable);
    return address === undefined ? 0 : address + (layout.sizeOf(variable.type) || LDS_BYTES);
  });
  return [...ends, ...functions.map((fn) => sharedFrameOf(module, fn).least)].reduce((a, b) => Math.max(a, b), 0);
}

export class Image {
  readonly layout: DataLayout;
  readonly constants: Region;
  /** For constant expressions. A function derives its own from it. */
  readonly setting: Setting;
  readonly extents = new Map<string, Extent>();
  /** Each address is in the global's own space. A fault is kept until something uses the variable. */
  private readonly addresses = new Map<GlobalValue, bigint | Fault>();
  private readonly mapped: Region[] = [];
  private readonly shared: { variable: Variable; size: number; align: number; contents?: Uint8Array }[] = [];
  private dynamicAlign = DYNAMIC_SHARED_ALIGNMENT;
  private readonly frameBytes: number;

  constructor(
    private readonly memory: Memory,
    module: Module,
  ) {
    this.layout = module.layout;
    this.frameBytes = frameBytesOf(module);
    this.constants = this.map(MemorySpace.Constant);
    const { layout, constants } = this;
    const windows = new ThreadMemory(memory, { shared: constants, constant: constants, parameters: constants });
    this.setting = { layout, windows, denormals: undefined, onPoison: undefined };
    for (const [index, fn] of module.functions.entries()) {
      const isMissing = fn.linkage === "weak" && fn.blocks.length === 0;
      this.addresses.set(fn, isMissing ? 0n : BigInt(CODE_BASE + 16 * index));
    }
    this.eachVariable(module.variables, (variable) => this.allocate(variable));
    const { offsets, dynamic } = this.layOutShared(0);
    for (const variable of module.variables)
      if (variable.space === Space.Shared && !this.addresses.has(variable))
        this.addresses.set(variable, BigInt(fixedAddressOf(variable) ?? offsets.get(variable) ?? dynamic));
    this.eachVariable(module.variables, (variable) => this.initialize(variable));
  }

  /** Every block has the same layout. Each variable of no size names the dynamic part, which is last. */
  layOutShared(dynamicBytes: number) {
    const region = new Region(MemorySpace.Shared, this.frameBytes === 0);
    if (this.frameBytes > 0) region.allocate(this.frameBytes, 1, "the shared memory at fixed addresses");
    const offsets = new Map<Variable, number>();
    for (const { variable, size, align, contents } of this.shared) {
      const offset = region.allocate(size, align, `'${variable.name}'`);
      if (contents) region.bytes.set(contents, offset);
      offsets.set(variable, offset);
    }
    const dynamic = region.allocate(
      dynamicBytes,
      this.dynamicAlign,
      "the dynamic shared memory that sharedBytes asked for",
    );
    return { region, offsets, dynamic };
  }

  addressOf(global: GlobalValue): bigint {
    const address = this.addresses.get(global) ?? new Fault(`'${global.name}' is not in the module`);
    if (address instanceof Fault) throw address;
    return address;
  }

  valueOf(node: Node): Value {
    const { layout } = this;
    const { op, type } = node;
    checkType(type);
    if (op === Op.Const) return unpacker(layout, type)(BigInt.asUintN(layout.bitsOf(type), signedValue(node)));
    if (op === Op.Undef) return filled(layout, type, garbage);
    if (op === Op.Zero) return filled(layout, type, () => 0n);
    if (op === Op.Data || op === Op.Aggregate)
      return Array.from({ length: type.length }, (_, index) => this.valueOf(memberOf(node, index)));
    if (op === Op.Global)
      return BigInt.asUintN(layout.bitsOf(type), this.addressOf(node.aux as GlobalValue) + BigInt(node.imm));
    const compute = computationOf(this.setting, node);
    if (!compute) throw new Fault(op === Op.Unsupported ? String(node.aux) : `${OP_NAMES[op]} is not a constant`);
    return compute(...node.args.map((arg) => this.valueOf(arg)));
  }

  free(): void {
    for (const { base } of this.mapped) this.memory.free(base);
  }

  private map(space: MemorySpace): Region {
    const region = this.memory.map(new Region(space, true));
    this.mapped.push(region);
    return region;
  }

  private eachVariable(variables: readonly Variable[], visit: (variable: Variable) => void): void {
    for (const variable of variables) {
      try {
        if (!(this.addresses.get(variable) instanceof Fault)) visit(variable);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        this.addresses.set(variable, error);
      }
    }
  }

  private allocate(variable: Variable): void {
    const { layout } = this;
    const { name, type, space, initializer } = variable;
    checkType(type);
    const size = layout.sizeOf(type);
    const align = variable.align || layout.alignOf(type);
    if (space === Space.Shared) {
      if (fixedAddressOf(variable) !== undefined) return;
      if (size > 0) this.shared.push({ variable, size, align });
      else this.dynamicAlign = Math.max(this.dynamicAlign, align);
      return;
    }
    if (!initializer && variable.linkage === "weak") return void this.addresses.set(variable, 0n);
    if (!initializer) throw new Fault(`'${name}' is declared, but nothing defines it`);
    if (space !== Space.Generic && space !== Space.Global && space !== Space.Constant)
      throw new Fault(`'${name}' is in address space ${space}, which can't hold a global variable`);
    const region = space === Space.Constant ? this.constants : this.map(MemorySpace.Global);
    region.readOnly ||= variable.isConstant;
    const address = region.base + region.allocate(size, align, `'${name}'`);
    this.extents.set(name, { address, size });
    const own = moveAddress(this.setting.windows, MemorySpace.Generic, memorySpace(layout, space), BigInt(address));
    this.addresses.set(variable, own);
  }

  private initialize(variable: Variable): void {
    const { initializer, space, name } = variable;
    if (!initializer || initializer.op === Op.Undef) return;
    if (space !== Space.Shared) {
      const { address, size } = this.extents.get(name) as Extent;
      this.write(this.memory.bytesAt(address, size), 0, initializer);
      return;
    }
    const entry = this.shared.find((each) => each.variable === variable);
    if (!entry) return;
    entry.contents = new Uint8Array(entry.size);
    this.write(entry.contents, 0, initializer);
  }

  /** The bytes are zeros so far, so a large constant costs no more than its text. */
  private write(bytes: Uint8Array, offset: number, node: Node): void {
    const { layout } = this;
    const { op, type } = node;
    if (op === Op.Zero || op === Op.Undef) return;
    if (op === Op.Data && layout.sizeOf(type) === (node.aux as Uint8Array).length)
      bytes.set(node.aux as Uint8Array, offset);
    else if (op === Op.Aggregate && type.isAggregate)
      for (const [index, member] of node.args.entries())
        this.write(bytes, offset + layout.offsetOf(type, index), member);
    else codecOf(layout, type).write(new DataView(bytes.buffer, bytes.byteOffset), offset, this.valueOf(node));
  }
}
