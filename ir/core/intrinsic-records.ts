// What the `Intrinsic` records of patterns/ say, as plain data.

export enum Property {
  Reads = 1,
  /** It writes memory, or has another effect that loads and stores must not pass. */
  Writes = 2,
  /** The set of threads that reach it matters. */
  Convergent = 4,
  /** Its value may differ between threads that give it the same arguments. */
  Divergent = 8,
  Commutative = 16,
  /** It takes any further arguments, which no rule sees. */
  Variadic = 32,
  /** Its float arguments and results keep their denormals in any mode; and a half that it gives as bits does. */
  KeepsDenormals = 64,
  KeepsHalfDenormals = 128,
  /** Its value is one for the whole wave, whatever its arguments are. */
  Uniform = 256,
  /** Its floats are flushed as the function's mode says. */
  FollowsMode = 512,
}

/**
 * A type is named as in patterns. `untyped`, `anyint`, `anyfloat` and `anyptr` are overloaded, and a number stands for the
 * overloaded type with that index. `immediates` are the indices of the arguments that must be constants.
 */
export type IntrinsicRecord = readonly [
  name: string,
  results: readonly string[],
  params: readonly string[],
  properties: number,
  immediates: readonly number[],
];

export interface IntrinsicRecords {
  readonly intrinsics: readonly IntrinsicRecord[];
  /** For an operation that LLVM has no name for: the intrinsic that it prints as, and that one's further arguments. */
  readonly spellings: readonly (readonly [operator: string, intrinsic: string, constants: readonly number[]])[];
  /** What to tell the user of an unknown intrinsic whose name starts so. */
  readonly advice: readonly (readonly [prefix: string, text: string])[];
}
