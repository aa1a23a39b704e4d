// A variable's initialiser as bytes, and the addresses that a loader must write among them.

import { signedValue } from "../core/constants.js";
import { type GlobalValue, type Module, type Node, Variable } from "../core/module.js";
import { OP_NAMES, Op } from "../core/ops.js";
import { Kind, Space } from "../core/types.js";
import { fixedOffset } from "../passes/constant-memory.js";

export interface Address {
  readonly target: GlobalValue;
  /** In bytes from the target's start. */
  readonly addend: bigint;
  /** The address is a generic one, though its variable is in a space of its own. */
  readonly isGeneric: boolean;
}

export interface Relocation extends Address {
  readonly offset: number;
  /** How many of the address's low bytes are written. */
  readonly size: number;
}

export interface Image {
  /** Up to the last member that isn't plainly zero; the rest of the variable is zero. */
  readonly bytes: Uint8Array;
  readonly relocations: readonly Relocation[];
}

const MAX_INITIALIZED_BYTES = 2 ** 26;

export function imageOf(module: Module, variable: Variable): Image {
  return new ImageWriter(module, variable).write();
}

class ImageWriter {
  private bytes = new Uint8Array(0);
  private end = 0;
  private readonly relocations: Relocation[] = [];

  constructor(
    private readonly module: Module,
    private readonly variable: Variable,
  ) {}

  write(): Image {
    if (this.variable.initializer) this.put(this.variable.initializer, 0);
    return { bytes: this.bytes.subarray(0, this.end), relocations: this.relocations };
  }

  private put(node: Node, offset: number): void {
    const { layout } = this.module;
    const { op, type, args } = node;
    if (op === Op.Zero || op === Op.Undef) return;
    if (op === Op.Data) {
      const data = node.aux as Uint8Array;
      this.room(offset + data.length).set(data, offset);
    } else if (op === Op.Aggregate && type.isAggregate) {
      for (let i = 0; i < args.length; i++) this.put(args[i], offset + layout.offsetOf(type, i));
    } else if (op === Op.Aggregate && layout.bitsOf(type.element) % 8 === 0) {
      for (let i = 0; i < args.length; i++) this.put(args[i], offset + i * layout.storeSize(type.element));
    } else if (op === Op.BitCast) this.put(args[0], offset);
    else this.putScalar(this.evaluate(node), offset, layout.bitsOf(type));
  }

  private putScalar(value: bigint | Address, offset: number, bits: number): void {
    if (value === 0n) return;
    const size = Math.ceil(bits / 8);
    const bytes = this.room(offset + size);
    if (typeof value === "object") {
      if (bits % 8 !== 0) this.refuse("an address that is cut to part of a byte");
      this.relocations.push({ ...value, offset, size: Math.min(size, 8) });
      return;
    }
    let rest = BigInt.asUintN(bits, value);
    for (let at = offset; rest !== 0n; rest >>= 8n) bytes[at++] = Number(rest & 255n);
  }

  /** A number, or an address plus a number. A vector of narrow lanes is the number that packs them. */
  private evaluate(node: Node): bigint | Address {
    const { op, type } = node;
    const { layout } = this.module;
    if (op === Op.Const) return signedValue(node);
    if (op === Op.Zero || op === Op.Undef) return 0n;
    if (op === Op.Global) return { target: node.aux as GlobalValue, addend: 0n, isGeneric: false };
    if (op === Op.Unsupported) this.module.sources.fail(node.aux as string, this.variable.at);
    const [a, b] = node.args.slice(0, 2).map((arg) => this.evaluate(arg));
    const plus = (value: bigint | Address, bytes: bigint) =>
      typeof value === "bigint" ? value + bytes : { ...value, addend: value.addend + bytes };
    if (op === Op.Aggregate) return node.args.reduceRight((all, lane) => this.append(all, lane), 0n);
    if (op === Op.PtrToInt || op === Op.IntToPtr || op === Op.Trunc || op === Op.BitCast) {
      const from = layout.bitsOf(node.args[0].type);
      if (typeof a === "bigint") return BigInt.asUintN(from, a);
      if (type.kind !== Kind.Vector && (from >= 64 || from >= layout.bitsOf(type))) return a;
    }
    if (op === Op.AddrSpaceCast) {
      const from = node.args[0].type;
      if (typeof a === "bigint" && BigInt.asUintN(layout.bitsOf(from), a) === BigInt(layout.nullAddress(from.space))) {
        return BigInt(layout.nullAddress(type.space));
      }
      const home = typeof a === "object" && a.target instanceof Variable ? a.target.space : Space.Generic;
      // HIP's virtual tables hold functions so.
      if (typeof a === "object" && !(a.target instanceof Variable) && type.space === Space.Global) return a;
      if (typeof a === "object" && (type.space === Space.Generic || type.space === home)) {
        return { ...a, isGeneric: type.space !== home };
      }
    }
    const bytes = op === Op.GEP ? fixedOffset(layout, node) : undefined;
    if (bytes !== undefined) return plus(a, BigInt(bytes));
    if (op === Op.Add && typeof a === "bigint") return plus(b, a);
    if ((op === Op.Add || op === Op.Sub) && typeof b === "bigint") return plus(a, op === Op.Add ? b : -b);
    if (op === Op.Xor && typeof a === "bigint" && typeof b === "bigint") return a ^ b;
    if (op === Op.Sub && typeof a === "object" && typeof b === "object") {
      if (a.target === b.target && a.isGeneric === b.isGeneric) return a.addend - b.addend;
    }
    return this.refuse(`this '${OP_NAMES[op]}', which is not an address plus a number`);
  }

  private append(higher: bigint, lane: Node): bigint {
    const value = this.evaluate(lane);
    if (typeof value === "object") this.refuse("an address in a vector that is part of an expression");
    return (higher << BigInt(lane.type.bits)) | BigInt.asUintN(lane.type.bits, value);
  }

  private room(end: number): Uint8Array {
    if (end > MAX_INITIALIZED_BYTES) this.refuse("values other than zero past its first 64 MiB");
    if (end > this.bytes.length) {
      const larger = new Uint8Array(Math.min(Math.max(end, 2 * this.bytes.length), MAX_INITIALIZED_BYTES));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.end = Math.max(this.end, end);
    return this.bytes;
  }

  private refuse(what: string): never {
    const { name, at } = this.variable;
    return this.module.sources.fail(
      `the initialiser of @${name} cannot hold ${what}; fill it in a kernel or from the host`,
      at,
    );
  }
}

/** No GPU can initialise shared memory. This refuses an initializer with values, and warns of zeros that no kernel here clears. */
export function checkSharedInitializer(module: Module, variable: Variable): string | undefined {
  const { name, space, initializer, at } = variable;
  if (space !== Space.Shared || !initializer || initializer.op === Op.Undef) return undefined;
  const cause = `shared memory cannot be initialised, so @${name} starts undefined`;
  if (imageOf(module, variable).bytes.length > 0)
    module.sources.fail(`${cause}; make it undef, and store to it in the kernel`, at);
  return `${cause}, not zero`;
}
