// The public Device over any back end. Ownership, lifetimes and arguments are checked here, once for all devices.

import { DagselError, fail } from "../ir/support/diagnostics.js";
import { once } from "../ir/support/memo.js";
import {
  bytesOf,
  checkShape,
  describeArgument,
  describeParameter,
  isTypedArray,
  nameArgument,
  packValue,
  takesBuffer,
} from "./arguments.js";
import type { Backend, Kernel, Program } from "./backend.js";
import type {
  Device,
  DeviceBuffer,
  DeviceModule,
  ShortFloat,
  ShortFloatBuffer,
  TypedArray,
  TypedArrayClass,
} from "./device.js";
import { asShortFloats, floatBits } from "./short-floats.js";

/** A buffer or a module. It lives for as long as it is in its session's set. */
interface Resource {
  readonly isBuffer?: boolean;
  release(): void;
}

class Session {
  readonly live = new Set<Resource>();
  closed = false;
  /** The first fault that nobody has been told of. Launches after it are dropped, as on a GPU. */
  fault: DagselError | undefined;

  constructor(readonly backend: Omit<Backend<never>, "load">) {}

  checkOpen(): void {
    if (this.closed) fail("the device is closed");
  }

  check(resource: Resource, what: string): void {
    this.checkOpen();
    if (!this.live.has(resource)) fail(`${what} has been freed`);
  }

  free(resource: Resource): void {
    if (this.live.delete(resource)) resource.release();
  }

  async wait(): Promise<void> {
    const { fault } = this;
    this.fault = undefined;
    await this.backend.wait();
    if (fault) throw fault;
  }
}

interface Owner {
  readonly session: Session;
  readonly resource: Resource;
  readonly address: bigint;
}

/** Kept beside the buffers, so that the objects that users hold have only the public members. */
const owners = new WeakMap<object, Owner>();

export function openDevice<Code>(backend: Backend<Code>): Device<Code> {
  const session = new Session(backend);
  function buffer<T extends TypedArray>(data: T) {
    session.checkOpen();
    if (!isTypedArray(data)) fail("a buffer is made from a typed array, such as a Float32Array");
    const address = backend.allocate(data.byteLength);
    const resource = { isBuffer: true, release: () => backend.free(address) };
    session.live.add(resource);
    backend.write(address, bytesOf(data));
    // Node's Buffer is a Uint8Array whose own constructor is deprecated.
    const type = (data instanceof Uint8Array ? Uint8Array : data.constructor) as TypedArrayClass<T>;
    return openBuffer(session, resource, address, data.length, type, () => session.free(resource));
  }
  return {
    cpu: backend.cpu,
    load(code, options) {
      session.checkOpen();
      return openModule(session, backend.load(code, options?.file));
    },
    buffer: ((data: TypedArray, type?: ShortFloat) =>
      type === undefined
        ? buffer(data)
        : ofShortFloats(buffer(floatBits(data as ArrayLike<number>, type)), type)) as Device["buffer"],
    async finish() {
      session.checkOpen();
      await session.wait();
      return backend.takeKernelMilliseconds ? { kernelMilliseconds: backend.takeKernelMilliseconds() } : {};
    },
    close() {
      if (session.closed) return;
      session.closed = true;
      for (const resource of session.live) session.free(resource);
      backend.close?.();
    },
  };
}

function openBuffer<T extends TypedArray>(
  session: Session,
  resource: Resource,
  address: number,
  length: number,
  type: TypedArrayClass<T>,
  free: () => void,
): DeviceBuffer<T> {
  const buffer: DeviceBuffer<T> = {
    length,
    address: BigInt(address),
    async read() {
      session.check(resource, "the buffer");
      // Copy before yielding, so that calls made while the promise is pending can't change the result.
      const data = new type(length);
      session.backend.read(address, bytesOf(data));
      await session.wait();
      return data;
    },
    write(data, offset = 0) {
      session.check(resource, "the buffer");
      if (!(data instanceof type)) fail(`the buffer takes a ${type.name}`);
      if (!Number.isInteger(offset) || offset < 0 || offset + data.length > length)
        fail(`cannot write ${data.length} elements at offset ${offset} of a buffer of ${length}`);
      session.backend.write(address + offset * type.BYTES_PER_ELEMENT, bytesOf(data));
    },
    free,
  };
  owners.set(buffer, { session, resource, address: buffer.address });
  return buffer;
}

function ofShortFloats(bits: DeviceBuffer<Uint16Array>, type: ShortFloat): ShortFloatBuffer {
  const buffer = asShortFloats(bits, type);
  owners.set(buffer, owners.get(bits) as Owner);
  return buffer;
}

function openModule(session: Session, program: Program): DeviceModule {
  const resource = { release: () => program.unload() };
  session.live.add(resource);
  const kernels = new Map(program.kernels.map((kernel) => [kernel.name, kernel]));
  function global<T extends TypedArray>(name: string, type: TypedArrayClass<T>) {
    session.check(resource, "the module");
    const { address, size } = program.global(name) ?? fail(`the module has no global or constant named '${name}'`);
    if (!type?.BYTES_PER_ELEMENT) fail("a global is seen through a typed array class, such as Float32Array");
    const length = size / type.BYTES_PER_ELEMENT;
    if (!Number.isInteger(length)) fail(`the ${size} bytes of '${name}' don't make a ${type.name}`);
    return openBuffer(session, resource, address, length, type, () => fail(`'${name}' is freed with its module`));
  }
  return {
    kernels: program.kernels.map(({ name, parameters }) => ({ name, parameters })),
    launch(name, shape, args = []) {
      session.check(resource, "the module");
      const kernel = kernels.get(name) ?? fail(describeMissingKernel(name, [...kernels.keys()]));
      const checked = checkShape(kernel, shape);
      const packed = packArguments(session, kernel, args);
      if (session.fault) return;
      const holders = holdersOfBuffers(kernel, args);
      for (const [address, names] of holders) session.backend.rename?.(address, `the buffer in ${names.join(" and ")}`);
      try {
        kernel.launch(checked, packed);
      } catch (error) {
        if (!(error instanceof DagselError)) throw error;
        session.fault = error;
      } finally {
        for (const address of holders.keys()) session.backend.rename?.(address);
      }
    },
    global: ((name: string, type: ShortFloat | TypedArrayClass<TypedArray>) =>
      typeof type === "string"
        ? ofShortFloats(global(name, Uint16Array), type)
        : global(name, type)) as DeviceModule["global"],
    free: () => session.free(resource),
  };
}

export function describeMissingKernel(name: string, names: readonly string[]): string {
  const listed = names.slice(0, 10).join(", ") + (names.length > 10 ? ", ..." : "");
  return `there is no kernel named '${name}'; the module has ${listed || "no kernels"}`;
}

/** By address, the arguments that hold each buffer. A module's variable keeps its own name. */
function holdersOfBuffers(kernel: Kernel, args: readonly unknown[]): Map<number, string[]> {
  const holders = new Map<number, string[]>();
  for (const [index, arg] of args.entries()) {
    const owner = owners.get(arg as object);
    if (owner?.resource.isBuffer) once(holders, Number(owner.address), () => []).push(nameArgument(kernel, index));
  }
  return holders;
}

function packArguments(session: Session, kernel: Kernel, args: readonly unknown[]): Uint8Array[] {
  const { name, parameters } = kernel;
  if (!Array.isArray(args)) fail("a kernel's arguments are passed as an array");
  if (args.length !== parameters.length)
    fail(
      `kernel '${name}' takes ${parameters.length} argument${parameters.length === 1 ? "" : "s"}, not ${args.length}`,
    );
  return parameters.map((parameter, index) => {
    const refuse = (given: string) =>
      fail(`${describeArgument(kernel, index)} must be ${describeParameter(parameter)}, not ${given}`);
    const owner = owners.get(args[index]);
    if (!owner) return packValue(parameter, args[index], refuse);
    if (!takesBuffer(parameter)) refuse("a buffer");
    if (owner.session !== session) fail(`${describeArgument(kernel, index)} is a buffer of another device`);
    session.check(owner.resource, describeArgument(kernel, index));
    return packValue(parameter, owner.address, refuse);
  });
}
