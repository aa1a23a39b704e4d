// Runs one kernel on any device, over typed arrays.

import type { Device, DeviceBuffer, TypedArray } from "../../run/device.js";

export interface RunOptions {
  /** The first kernel by default. */
  kernel?: string;
  grid?: number | number[];
  block?: number | number[];
  sharedBytes?: number;
}

/**
 * Each typed array is copied to a buffer, unless its parameter takes bytes by value. Gives the buffers' contents
 * afterwards, in order, and closes the device. One thread runs by default.
 */
export async function runKernel<Code>(
  device: Device<Code>,
  code: Code,
  args: (TypedArray | number | bigint)[],
  { kernel, grid = 1, block = 1, sharedBytes }: RunOptions = {},
): Promise<TypedArray[]> {
  try {
    const module = device.load(code);
    const name = kernel ?? module.kernels[0]?.name;
    const parameters = module.kernels.find((each) => each.name === name)?.parameters ?? [];
    const buffers: DeviceBuffer[] = [];
    const passed = args.map((arg, index) => {
      if (typeof arg !== "object" || parameters[index]?.kind === "bytes") return arg;
      return buffers[buffers.push(device.buffer(arg)) - 1];
    });
    module.launch(name, { grid, block, sharedBytes }, passed);
    await device.finish();
    return await Promise.all(buffers.map((buffer) => buffer.read()));
  } finally {
    device.close();
  }
}
