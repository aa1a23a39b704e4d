// What a node promises beyond its operation: the keywords of the text, and what metadata says of it.

export enum Flag {
  Nuw = 1 << 0,
  Nsw = 1 << 1,
  Exact = 1 << 2,
  Disjoint = 1 << 3,
  NNeg = 1 << 4,
  InBounds = 1 << 5,
  Volatile = 1 << 6,
  /** A load from memory that nothing writes while the kernel runs. */
  Invariant = 1 << 7,
  NoNaNs = 1 << 8,
  NoInfs = 1 << 9,
  NoSignedZeros = 1 << 10,
  Reciprocal = 1 << 11,
  Contract = 1 << 12,
  Approximate = 1 << 13,
  Reassociate = 1 << 14,
  /** `!fpmath` allows an error of 2.5 ulp or more. */
  Loose = 1 << 15,
  /** On the branch that closes a loop: it is to stay rolled. */
  NoUnroll = 1 << 16,
  /** The value, or the way that the branch goes, may differ between the lanes of a wave. A target sets it for itself. */
  Divergent = 1 << 17,
  /** On the branch that closes a loop: it is to be unrolled, as `unrolledBy` says. The bit below is a target's to use, and so is this one on what is no branch. */
  Unroll = 1 << 19,
  /** These four are what metadata promises of an atomic. Its memory is neither the host's nor another GPU's. */
  NotRemote = 1 << 20,
  NotFineGrained = 1 << 21,
  IgnoresDenormals = 1 << 22,
  NotPrivate = 1 << 23,
  /** This and the next five are the C types that `!tbaa` may give a load or a store. */
  FirstType = 1 << 24,
  /** A volatile access that legalization has cut from the same one as the access before it. */
  Continues = 1 << 30,
}

/** An access has at most one, so the flags that two have in common never promise too much. */
export const ACCESS_TYPES = 63 * Flag.FirstType;

/** A branch has no type, so it keeps its count in the same bits. With 0 the loop is to be unrolled whole. */
export const MAX_UNROLL_COUNT = 63;
export const UNROLL_HINTS = Flag.NoUnroll | Flag.Unroll | ACCESS_TYPES;
export const unrollHint = (count: number): number =>
  count === 1 ? Flag.NoUnroll : Flag.Unroll | (count * Flag.FirstType);
export const unrolledBy = (flags: number): number => (flags & ACCESS_TYPES) / Flag.FirstType;

export const ATOMIC_PROMISES = Flag.NotRemote | Flag.NotFineGrained | Flag.IgnoresDenormals | Flag.NotPrivate;

/** The flags that are metadata with no operand. */
export const ATOMIC_MARKS: ReadonlyMap<string, Flag> = new Map([
  ["!amdgpu.no.remote.memory", Flag.NotRemote],
  ["!amdgpu.no.fine.grained.memory", Flag.NotFineGrained],
  ["!amdgpu.ignore.denormal.mode", Flag.IgnoresDenormals],
]);

export const FAST_MATH =
  Flag.NoNaNs |
  Flag.NoInfs |
  Flag.NoSignedZeros |
  Flag.Reciprocal |
  Flag.Contract |
  Flag.Approximate |
  Flag.Reassociate;

/** The flags that are keywords in the text. */
export const FLAG_NAMES: Readonly<Record<string, Flag>> = {
  inbounds: Flag.InBounds,
  nuw: Flag.Nuw,
  nsw: Flag.Nsw,
  exact: Flag.Exact,
  disjoint: Flag.Disjoint,
  nneg: Flag.NNeg,
  volatile: Flag.Volatile,
  reassoc: Flag.Reassociate,
  nnan: Flag.NoNaNs,
  ninf: Flag.NoInfs,
  nsz: Flag.NoSignedZeros,
  arcp: Flag.Reciprocal,
  contract: Flag.Contract,
  afn: Flag.Approximate,
};
