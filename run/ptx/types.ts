// PTX's fundamental types and state spaces, by the names that the text uses.

import { Space } from "../cpu/memory.js";
import { BF16, F16, F32, F64, type Format } from "../float/formats.js";

export interface Type {
  readonly name: string;
  readonly kind: "bits" | "unsigned" | "signed" | "float" | "predicate";
  readonly bits: number;
}

export interface FloatType extends Type {
  /** Of each lane. */
  readonly format: Format;
  readonly lanes: number;
}

const float = (name: string, bits: number, format: Format, lanes = 1): FloatType => ({
  name,
  kind: "float",
  bits,
  format,
  lanes,
});

const SINGLE = float("f32", 32, F32);
const DOUBLE = float("f64", 64, F64);

const ALL: Type[] = [
  { name: "pred", kind: "predicate", bits: 1 },
  ...(["bits", "unsigned", "signed"] as const).flatMap((kind) =>
    [8, 16, 32, 64].map((bits) => ({ name: kind[0] + bits, kind, bits })),
  ),
  float("f16", 16, F16),
  float("f16x2", 32, F16, 2),
  float("bf16", 16, BF16),
  float("bf16x2", 32, BF16, 2),
  SINGLE,
  DOUBLE,
];

export const TYPES: ReadonlyMap<string, Type> = new Map(ALL.map((type) => [type.name, type]));

export function typeNamed(name: string): Type {
  return TYPES.get(name) as Type;
}

export const PRED = typeNamed("pred");
export const B32 = typeNamed("b32");
export const B64 = typeNamed("b64");

export function isFloat(type: Type): type is FloatType {
  return type.kind === "float";
}

export const SPACES = {
  global: Space.Global,
  shared: Space.Shared,
  local: Space.Local,
  const: Space.Constant,
  param: Space.Parameter,
} as const;
