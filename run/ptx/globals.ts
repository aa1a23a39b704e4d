// A module's global and constant variables: their memory, and their initial values.

import type { Extent } from "../backend.js";
import { Fault, type Memory, Region, Space } from "../cpu/memory.js";
import { applyMask } from "./expressions.js";
import type { Scope } from "./scope.js";
import type { Name, Scalar, Variable } from "./syntax.js";
import type { Routine } from "./thread.js";
import { literalBits } from "./values.js";

const MAX_CONSTANT_BYTES = 64 * 1024;

export class Globals {
  readonly constants: Region;
  /** Each variable's address in its own space. Kernels' parameters are added as they are laid out. */
  readonly addresses = new Map<Variable, number>();
  /** The functions whose addresses are in initialisers. */
  readonly references = new Set<Routine>();
  private constantBytes = 0;

  constructor(private readonly memory: Memory) {
    this.constants = memory.map(new Region(Space.Constant));
  }

  /** One that is only declared has an address, as clang's `threadIdx` needs, but no bytes. */
  allocate(variable: Variable, { sources }: Scope): void {
    const { name, align, space, position, isExtern } = variable;
    const [size, title] = isExtern ? [0, `'${name}', which nothing defines`] : [variable.size, `'${name}'`];
    if (space === "const") this.constantBytes += size;
    if (this.constantBytes > MAX_CONSTANT_BYTES) sources.fail(`'${name}' takes constant memory past 64 KiB`, position);
    try {
      this.addresses.set(variable, (space === "const" ? this.constants : this.memory).allocate(size, align, title));
    } catch (error) {
      if (error instanceof Fault) sources.fail(error.message, position);
      throw error;
    }
  }

  /** At its generic address. */
  extentOf(variable: Variable): Extent | undefined {
    const address = this.addresses.get(variable);
    if (address === undefined) return undefined;
    return { address: address + (variable.space === "const" ? this.constants.base : 0), size: variable.size };
  }

  initialize(variable: Variable, scope: Scope): void {
    const { address, size } = this.extentOf(variable) as Extent;
    const bytes = this.memory.bytesAt(address, size);
    const width = variable.type.bits / 8;
    const element = new BigUint64Array(1);
    const elementBytes = new Uint8Array(element.buffer, 0, width);
    variable.initializer?.forEach((value, index) => {
      element[0] = this.bitsOf(value, variable, scope);
      bytes.set(elementBytes, index * width);
    });
  }

  free(): void {
    this.memory.free(this.constants.base);
    for (const [{ space }, address] of this.addresses) if (space === "global") this.memory.free(address);
  }

  private bitsOf(value: Scalar, { type }: Variable, scope: Scope): bigint {
    const mismatch = () => scope.sources.fail(`this can't initialise a .${type.name}`, value.position);
    if (value.kind === "float") return literalBits(value, type) ?? mismatch();
    if (value.kind === "integer") return type.kind === "float" && value.value !== 0n ? mismatch() : value.value;
    const address = BigInt(this.addressOf(value, scope)) + value.offset;
    if (value.mask) return applyMask(value.mask, address);
    return type.bits === 64 || (type.bits === 32 && address < 2n ** 32n) ? address : mismatch();
  }

  private addressOf({ name, generic, position }: Name, scope: Scope): number {
    const binding = scope.find(name) ?? scope.sources.fail(`'${name}' is not declared`, position);
    if (binding.kind === "routine") {
      this.references.add(binding.routine);
      return binding.routine.address;
    }
    const address =
      binding.kind === "variable" && (generic ? this.extentOf(binding)?.address : this.addresses.get(binding));
    if (typeof address === "number") return address;
    return scope.sources.fail(`'${name}' is not a global or constant variable that this module defines`, position);
  }
}
