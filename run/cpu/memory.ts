// Checked memory. Every access lies wholly inside one live variable and is aligned, or it is a Fault.
//
// An address is a number below 2^53. Its high word picks a window and its low word, `address >>> 0`, is the offset in
// that window's region. Global addresses are generic ones; in the other spaces an address is the bare offset.

import type { Shadow } from "../checks/shadow.js";
import type { Claims } from "./claims.js";

/** Something that a thread did wrong. The scheduler adds which thread, and where. */
export class Fault extends Error {}

export enum Space {
  Generic,
  Global,
  Shared,
  Local,
  Constant,
  /** A kernel's parameters. */
  Parameter,
}

/** Bits that say how an access is made. */
export enum Manner {
  Plain = 0,
  /** Volatile, or with any ordering. Two such never race, and one that reads learns what was released there. */
  Atomic = 1,
  /** It needs no fence before it to release. */
  Releases = 2,
  /** It reads and writes at once. */
  Updates = 4,
  /** It only moves bytes, which may be a struct's padding. */
  Copies = 8,
  /** It may be a load from under a condition that doesn't hold. */
  Speculates = 16,
}

const SPACE_NAMES = ["generic", "global", "shared", "local", "constant", "parameter"];

export const WINDOW_SIZE = 2 ** 32;
// Odd windows stay empty, so that running off either end of a region hits nothing.
const SHARED_WINDOW = 2;
const LOCAL_WINDOW = 4;
const PARAMETER_WINDOW = 6;
const FIRST_MAPPED_WINDOW = 16;
const WINDOW_COUNT = 2 ** 21;

/** Functions get addresses from here on, where there is no data. */
export const CODE_BASE = 8 * WINDOW_SIZE;

const RED_ZONE = 64;
/** The byte in memory that nothing has written. */
export const GARBAGE = 0xcd;
const MAX_REGION_BYTES = 2 ** 31;
const MAX_STACK_BYTES = 2 ** 20;
const NO_BYTES = new Uint8Array(0);
const NO_VIEW = new DataView(NO_BYTES.buffer);

/** Variables at rising offsets with red zones between them. `bytes` and `view` are replaced when it grows. */
export class Region {
  bytes = NO_BYTES;
  view = NO_VIEW;
  /** The generic address of offset 0, once `Memory.map` has given it a window. */
  base = 0;
  readOnly: boolean;
  /** For the checks: of shared or global memory, its accesses so far; of local memory, 1 for each byte that is written. */
  shadow: Shadow | undefined;
  written = NO_BYTES;
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private readonly names: string[] = [];
  private lastStart = 0;
  private lastEnd = 0;

  /** The first variable is at offset 0, as it may be on hardware, unless `avoidsNull` is set. */
  constructor(
    readonly space: Space,
    private readonly avoidsNull = false,
  ) {
    this.readOnly = space === Space.Constant || space === Space.Parameter;
  }

  /** Returns the offset. Shared and local variables start as garbage, others as zeros. `name` is for messages. */
  allocate(size: number, align: number, name: string): number {
    const { starts, ends, space } = this;
    let start = this.avoidsNull ? align : 0;
    // An odd multiple, so that code that counts on more alignment than it asked for is caught.
    if (ends.length > 0) start = (Math.ceil((ends[ends.length - 1] + RED_ZONE) / align) | 1) * align;
    const end = start + size;
    if (space === Space.Local && end > MAX_STACK_BYTES) throw new Fault("the stack overflows");
    if (end >= MAX_REGION_BYTES) throw new Fault(`${name} needs ${size} bytes, and the limit is 2 GiB`);
    if (end > this.bytes.length) this.grow(end);
    if (space === Space.Shared || space === Space.Local) this.bytes.fill(GARBAGE, start, end);
    if (space === Space.Local) this.written.fill(0, start, end);
    starts.push(start);
    ends.push(end);
    this.names.push(name);
    return start;
  }

  /** How many variables there are: what to give `release` when a call returns. */
  get mark(): number {
    return this.starts.length;
  }

  release(mark: number): void {
    if (mark === this.starts.length) return;
    if (!(mark >= 0 && mark < this.starts.length)) throw new Fault("the stack is restored to a place that it has left");
    this.starts.length = this.ends.length = this.names.length = mark;
    this.lastStart = this.lastEnd = 0;
  }

  /** `align` is a power of two. */
  check(offset: number, size: number, align: number, writes: boolean): DataView {
    if (offset < this.lastStart || offset + size > this.lastEnd) {
      const index = this.indexAt(offset);
      if (index < 0 || offset + size > this.ends[index]) this.refuse("out-of-bounds", offset, size, writes);
      this.lastStart = this.starts[index];
      this.lastEnd = this.ends[index];
    }
    if (offset & (align - 1)) this.refuse("misaligned", offset, size, writes);
    if (writes && this.readOnly) this.refuse("forbidden", offset, size, writes);
    return this.view;
  }

  /** Whether one variable has all the bytes from `start` up to `end`. */
  holds(start: number, end: number): boolean {
    return end <= (this.ends[this.indexAt(start)] ?? -1);
  }

  rename(offset: number, name: string): void {
    this.names[this.indexAt(offset)] = name;
  }

  /** Of a place within a variable. */
  describe(offset: number): string {
    const index = this.indexAt(offset);
    return `byte ${offset - this.starts[index]} of ${this.names[index]}`;
  }

  private grow(size: number): void {
    const grown = (old: Uint8Array) => {
      const bytes = new Uint8Array(Math.max(size, Math.min(old.length * 2, MAX_REGION_BYTES - 1)));
      bytes.set(old);
      return bytes;
    };
    this.bytes = grown(this.bytes);
    this.view = new DataView(this.bytes.buffer);
    if (this.space === Space.Local) this.written = grown(this.written);
  }

  /** The last variable that starts at or before the offset, or -1. */
  private indexAt(offset: number): number {
    let low = -1;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private refuse(kind: string, offset: number, size: number, writes: boolean): never {
    const { starts, ends, names } = this;
    const what = `${kind} ${describeAccess(size, writes)}`;
    const memory = `${this.readOnly ? "read-only " : ""}${SPACE_NAMES[this.space]} memory`;
    if (starts.length === 0) throw new Fault(`${what} at offset ${offset} of ${memory}, which holds nothing`);
    let index = Math.max(this.indexAt(offset), 0);
    if (starts[index + 1] - offset < offset - ends[index]) index++;
    const variable = `${names[index]} (${ends[index] - starts[index]} bytes of ${memory})`;
    throw new Fault(`${what} at offset ${offset - starts[index]} of ${variable}`);
  }
}

export function describeAccess(size: number, writes: boolean): string {
  return `${size}-byte ${writes ? "write" : "read"}`;
}

/** All of a device's global and constant regions, each in a window of its own. */
export class Memory {
  private readonly windows = new Array<Region | undefined>(FIRST_MAPPED_WINDOW).fill(undefined);
  private readonly freed: number[] = [];

  /** Gives the region a window, and sets its `base`. Freed windows are used last, to catch stale pointers. */
  map(region: Region): Region {
    const window = this.windows.length < WINDOW_COUNT ? this.windows.push(undefined, undefined) - 2 : this.freed.pop();
    if (window === undefined) throw new Fault("there are more than a million allocations");
    this.windows[window] = region;
    region.base = window * WINDOW_SIZE;
    return region;
  }

  /** Zeroed global memory. */
  allocate(size: number, align: number, name: string): number {
    const region = new Region(Space.Global, true);
    const offset = region.allocate(size, align, name);
    return this.map(region).base + offset;
  }

  /** Unmaps the region that holds the address. */
  free(address: number): void {
    const window = Math.floor(address / WINDOW_SIZE);
    this.windows[window] = undefined;
    this.freed.push(window);
  }

  rename(address: number, name: string): void {
    this.windows[Math.floor(address / WINDOW_SIZE)]?.rename(address >>> 0, name);
  }

  inWindow(window: number): Region | undefined {
    return this.windows[window];
  }

  /** Unchecked, for the host: the bytes at an address that `allocate` or `map` led to. */
  bytesAt(address: number, size: number): Uint8Array {
    const { bytes } = this.windows[Math.floor(address / WINDOW_SIZE)] as Region;
    return bytes.subarray(address >>> 0, (address >>> 0) + size);
  }
}

/** The regions that a block's threads have in common. `constant` is mapped; the others have fixed windows. */
export interface BlockRegions {
  readonly shared: Region;
  readonly constant: Region;
  readonly parameters: Region;
}

/** Hears of each access that is in bounds, before it is made. */
export interface Observer {
  observe(region: Region, offset: number, size: number, writes: boolean, manner: Manner): void;
}

/** Memory as one thread sees it. */
export class ThreadMemory {
  private stack: Region | undefined;

  constructor(
    readonly device: Memory,
    private readonly regions: BlockRegions,
    private readonly claims?: Claims,
    private readonly observer?: Observer,
  ) {}

  /** Most threads never have any. */
  get local(): Region {
    this.stack ??= new Region(Space.Local, true);
    return this.stack;
  }

  /** Checks an access. Its bytes are at `address >>> 0` in the result, until the next allocation. */
  access(space: Space, address: number, size: number, align: number, writes: boolean, manner = Manner.Plain): DataView {
    return this.accessWords(space, Math.floor(address / WINDOW_SIZE), address >>> 0, size, align, writes, manner);
  }

  /** The same, for an address held as two words, the low one unsigned. */
  accessWords(
    space: Space,
    high: number,
    low: number,
    size: number,
    align: number,
    writes: boolean,
    manner: Manner,
  ): DataView {
    const region = this.regionOf(space, high) ?? this.refuse(space, high, low, size, writes);
    const view = region.check(low, size, align, writes);
    if (this.claims?.isEmpty === false)
      this.checkClaims(this.windowBase(space) + high * WINDOW_SIZE + low, size, writes);
    this.observer?.observe(region, low, size, writes, manner);
    return view;
  }

  /** For an asynchronous copy's own write. */
  accessUnclaimed(space: Space, address: number, size: number, align: number): DataView {
    return new ThreadMemory(this.device, this.regions, undefined, this.observer).access(
      space,
      address,
      size,
      align,
      true,
    );
  }

  private checkClaims(start: number, size: number, writes: boolean): void {
    const claim = this.claims?.against(start, start + size, writes);
    if (!claim) return;
    const end = claim.isSource ? "source" : "destination";
    throw new Fault(`${describeAccess(size, writes)} of the ${end} of ${claim.describe()}, before the wait for it`);
  }

  private refuse(space: Space, high: number, low: number, size: number, writes: boolean): never {
    // A small negative offset borrows from the high word.
    const next = low >= WINDOW_SIZE / 2 ? this.regionOf(space, (high + 1) | 0) : undefined;
    next?.check(low - WINDOW_SIZE, size, 1, writes);
    const address = `0x${((BigInt(high >>> 0) << 32n) | BigInt(low)).toString(16)}`;
    const owner = this.regionOf(Space.Generic, high)?.space;
    const cause = owner ? `is a generic pointer to ${SPACE_NAMES[owner]} memory` : "is in no live allocation";
    const where = high === 0 && low === 0 ? "through a null pointer" : `at ${address}, which ${cause}`;
    throw new Fault(`invalid ${describeAccess(size, writes)} of ${SPACE_NAMES[space]} memory ${where}`);
  }

  /** The checked bytes of a range, to copy from or into. */
  bytes(space: Space, address: number, size: number, writes: boolean, align = 1, manner = Manner.Copies): Uint8Array {
    if (size === 0) return NO_BYTES;
    return new Uint8Array(this.access(space, address, size, align, writes, manner).buffer, address >>> 0, size);
  }

  /** What to add to an address of the space to make it generic. */
  windowBase(space: Space): number {
    if (space === Space.Shared) return SHARED_WINDOW * WINDOW_SIZE;
    if (space === Space.Local) return LOCAL_WINDOW * WINDOW_SIZE;
    if (space === Space.Parameter) return PARAMETER_WINDOW * WINDOW_SIZE;
    return space === Space.Constant ? this.regions.constant.base : 0;
  }

  /** The space that a generic address points into. Whatever is in no other window counts as global. */
  spaceOf(address: number): Space {
    return this.regionOf(Space.Generic, Math.floor(address / WINDOW_SIZE))?.space ?? Space.Global;
  }

  private regionOf(space: Space, window: number): Region | undefined {
    const { regions } = this;
    if (space === Space.Global) {
      const region = this.device.inWindow(window);
      // Constant memory is a view of global, and the host knows a constant variable by its address there.
      return region?.space === Space.Global || region?.space === Space.Constant ? region : undefined;
    }
    if (space === Space.Generic) {
      if (window === LOCAL_WINDOW) return this.local;
      if (window === SHARED_WINDOW) return regions.shared;
      return window === PARAMETER_WINDOW ? regions.parameters : this.device.inWindow(window);
    }
    if (window !== 0) return undefined;
    if (space === Space.Shared) return regions.shared;
    if (space === Space.Local) return this.local;
    return space === Space.Constant ? regions.constant : regions.parameters;
  }
}
