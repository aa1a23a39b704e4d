// `dagsel/run`: the devices that run kernels.

export { type AmdgpuSimulatorOptions, amdgpuSimulator } from "./amdgpu/simulator.js";
export { type CudaOptions, cudaDevice } from "./cuda/gpu.js";
export type {
  CpuDeviceOptions,
  Device,
  DeviceBuffer,
  DeviceModule,
  KernelArgument,
  KernelParameter,
  KernelSignature,
  LaunchShape,
  ShortFloat,
  ShortFloatBuffer,
  TypedArray,
} from "./device.js";
export { type InterpreterOptions, interpreter } from "./interpreter/index.js";
export { type PtxSimulatorOptions, ptxSimulator } from "./ptx/simulator.js";
export { floatBits } from "./short-floats.js";
