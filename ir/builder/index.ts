// The builder's public names.

export type { Block, Loop, Variable } from "./control.js";
export type { Accumulator, Fragment } from "./fragments.js";
export type { FunctionBuilder } from "./function-builder.js";
export { type Declaration, ModuleBuilder } from "./module-builder.js";
export { type Type, types } from "./types.js";
export type { Operand, Value } from "./values.js";
