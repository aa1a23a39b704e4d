// The operations, their names and their traits. A name is LLVM's keyword or intrinsic, and is what patterns call it.

export enum Op {
  // Values without a block.
  /** An integer, a float's bits or a pointer's, read as signed: in `imm` if that fits 32 bits, else a bigint in `aux`. */
  Const,
  /** `undef` and `poison` alike: any value will do. */
  Undef,
  /** Only of vectors, arrays and structs. */
  Zero,
  /** A constant array of scalars, as its little-endian bytes in `aux`. */
  Data,
  /** The address of the variable or function in `aux`. */
  Global,
  /** `imm` is its position and `aux` its ParamAttributes. */
  Param,
  /** A vector, array or struct of its arguments. Only in legal IR is it an instruction too. */
  Aggregate,

  // Integers. A shift by the width or more and a division by zero give poison, never a fault.
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  SMin,
  SMax,
  UMin,
  UMax,
  MulHiS,
  MulHiU,
  /** This and the two counts have one argument, and are defined for every value. */
  Abs,
  Ctlz,
  Cttz,
  Ctpop,
  BitReverse,
  BSwap,
  FShl,
  FShr,
  SAddSat,
  UAddSat,
  SSubSat,
  USubSat,
  SShlSat,
  UShlSat,
  SAddO,
  UAddO,
  SSubO,
  USubO,
  SMulO,
  UMulO,
  SCmp,
  UCmp,
  /** Legal IR only: one operand's n words, lowest first, then the other's, to a tuple of n words. */
  AddParts,
  SubParts,

  // Floats.
  FAdd,
  FSub,
  FMul,
  FDiv,
  FRem,
  FNeg,
  FAbs,
  Fma,
  FMulAdd,
  Sqrt,
  MinNum,
  MaxNum,
  Minimum,
  Maximum,
  CopySign,
  Floor,
  Ceil,
  FTrunc,
  Rint,
  Round,
  Canonicalize,
  /** `imm` is the mask of classes. */
  IsFPClass,
  Exp,
  Exp2,
  Log,
  Log2,
  Sin,
  Cos,
  Tanh,
  Pow,

  // The hardware's fast approximations, in f32.
  Exp2Approx,
  Log2Approx,
  SinApprox,
  CosApprox,
  SqrtApprox,
  RsqrtApprox,

  // Conversions.
  Trunc,
  ZExt,
  SExt,
  /** Legal IR only: the new bits may be anything. */
  AnyExt,
  FPTrunc,
  FPExt,
  FPToSI,
  FPToUI,
  FPToSISat,
  FPToUISat,
  SIToFP,
  UIToFP,
  PtrToInt,
  IntToPtr,
  BitCast,
  /** In legal IR one side is generic, `access` has the other's space, and `imm` is a CastDirection. */
  AddrSpaceCast,
  Freeze,
  /** Its argument, rounded: nothing fuses or reassociates across it. */
  ArithmeticFence,

  // Choices.
  /** `imm` is an IntCondition. */
  ICmp,
  /** `imm` is a FloatCondition. */
  FCmp,
  Select,
  /** Its arguments run parallel to its block's `preds`. */
  Phi,

  // Vectors and aggregates.
  ExtractElement,
  InsertElement,
  /** `aux` is the mask, with -1 for poison. */
  ShuffleVector,
  /** `imm` is the Op that joins the lanes. With FAdd and FMul the first argument is the start. */
  Reduce,
  /** `aux` is the path of indices, here and in InsertValue. */
  ExtractValue,
  InsertValue,

  // Memory. `access` has the alignment, ordering and scope.
  /** `aux` is the whole type, and there is no argument; only a variable size is an argument, which counts `aux`s. */
  Alloca,
  /** `aux` is the type that the first index steps over. */
  GEP,
  Load,
  /** The value, then the address. */
  Store,
  /** The address, then the value. `imm` is an AtomicOp. */
  AtomicRMW,
  /** Address, expected, new. `imm` is the Ordering on failure. In legal IR its result is the old value alone. */
  CmpXchg,
  Fence,
  /** To, from (or the byte), length. `access` has the destination's alignment and `imm` the source's, in bytes. */
  MemCpy,
  MemMove,
  MemSet,

  // What every GPU has.
  /** `imm` is the dimension, in these four. */
  ThreadId,
  BlockId,
  BlockDim,
  GridDim,
  /** The place in a group of 32 threads. */
  LaneId,
  /** Waits for the whole block, and orders its memory accesses. */
  Barrier,
  /** Member mask, i32 value, lane, clamp, as PTX's shfl.sync has them. `imm` is a ShuffleMode. */
  WarpShuffle,
  /** Member mask and an i1. `imm` is a VoteMode. */
  Vote,
  Trap,

  // Calls.
  /** The callee, then the arguments. `aux` is a CallInfo. */
  Call,
  /** `aux` is an InlineAsm. */
  Asm,
  /** `aux` is an Intrinsic, which also says whether it has effects, and `imm` is its id. */
  Intrinsic,
  /** Something that can be read but not compiled. `aux` is the message, given only if the function is needed. */
  Unsupported,

  // Terminators. Their targets are the block's `succs`.
  Br,
  /** To the first successor if true. */
  CondBr,
  /** The value, then each case's constant, so that `args[i]` leads to `succs[i]`; `succs[0]` is the default. */
  Switch,
  Ret,
  Unreachable,
}

/** Each op's name is its own in lower case, but for these. */
const RESPELLED: Partial<Record<Op, string>> = {
  [Op.Zero]: "zeroinitializer",
  [Op.MulHiS]: "mulhs",
  [Op.MulHiU]: "mulhu",
  [Op.SAddSat]: "sadd.sat",
  [Op.UAddSat]: "uadd.sat",
  [Op.SSubSat]: "ssub.sat",
  [Op.USubSat]: "usub.sat",
  [Op.SShlSat]: "sshl.sat",
  [Op.UShlSat]: "ushl.sat",
  [Op.SAddO]: "sadd.with.overflow",
  [Op.UAddO]: "uadd.with.overflow",
  [Op.SSubO]: "ssub.with.overflow",
  [Op.USubO]: "usub.with.overflow",
  [Op.SMulO]: "smul.with.overflow",
  [Op.UMulO]: "umul.with.overflow",
  [Op.AddParts]: "add.parts",
  [Op.SubParts]: "sub.parts",
  [Op.IsFPClass]: "is.fpclass",
  [Op.Exp2Approx]: "exp2.approx",
  [Op.Log2Approx]: "log2.approx",
  [Op.SinApprox]: "sin.approx",
  [Op.CosApprox]: "cos.approx",
  [Op.SqrtApprox]: "sqrt.approx",
  [Op.RsqrtApprox]: "rsqrt.approx",
  [Op.FPToSISat]: "fptosi.sat",
  [Op.FPToUISat]: "fptoui.sat",
  [Op.ArithmeticFence]: "arithmetic.fence",
  [Op.GEP]: "getelementptr",
  [Op.ThreadId]: "thread.id",
  [Op.BlockId]: "block.id",
  [Op.BlockDim]: "block.dim",
  [Op.GridDim]: "grid.dim",
  [Op.LaneId]: "lane.id",
  [Op.WarpShuffle]: "shuffle",
};

export const OP_COUNT = Op.Unreachable + 1;

export const OP_NAMES: readonly string[] = Array.from(
  { length: OP_COUNT },
  (_, op: Op) => RESPELLED[op] ?? Op[op].toLowerCase(),
);

/** A set of ops that is quick to ask. */
export function opSet(...ops: Op[]): Uint8Array {
  const set = new Uint8Array(OP_COUNT);
  for (const op of ops) set[op] = 1;
  return set;
}

/** The first two arguments may be swapped. */
export const COMMUTATIVE = opSet(
  Op.Add,
  Op.Mul,
  Op.And,
  Op.Or,
  Op.Xor,
  Op.SMin,
  Op.SMax,
  Op.UMin,
  Op.UMax,
  Op.MulHiS,
  Op.MulHiU,
  Op.SAddSat,
  Op.UAddSat,
  Op.SAddO,
  Op.UAddO,
  Op.SMulO,
  Op.UMulO,
  Op.FAdd,
  Op.FMul,
  Op.Fma,
  Op.FMulAdd,
  Op.MinNum,
  Op.MaxNum,
  Op.Minimum,
  Op.Maximum,
);

/** These run even if nothing uses their result. So do some loads and intrinsics: ask `hasEffects`. */
export const EFFECTFUL = opSet(
  Op.Store,
  Op.AtomicRMW,
  Op.CmpXchg,
  Op.Fence,
  Op.MemCpy,
  Op.MemMove,
  Op.MemSet,
  Op.Barrier,
  Op.WarpShuffle,
  Op.Vote,
  Op.Trap,
  Op.Call,
  Op.Asm,
  Op.Unsupported,
  Op.Br,
  Op.CondBr,
  Op.Switch,
  Op.Ret,
  Op.Unreachable,
);

/** Kinds of op that most functions lack. No pass changes a node's op to one of these. */
export enum Rarity {
  Alloca = 1,
  /** Call and Asm. */
  Call = 2,
  /** From Exp to Pow. */
  Maths = 4,
  /** FNeg and FAbs. */
  Sign = 8,
  Intrinsic = 16,
}

export const RARITIES = new Uint8Array(OP_COUNT).fill(Rarity.Maths, Op.Exp, Op.Pow + 1);
RARITIES[Op.Intrinsic] = Rarity.Intrinsic;
RARITIES[Op.Alloca] = Rarity.Alloca;
RARITIES[Op.Call] = RARITIES[Op.Asm] = Rarity.Call;
RARITIES[Op.FNeg] = RARITIES[Op.FAbs] = Rarity.Sign;

/** On vectors it does the same in each lane. */
export function isLanewise(op: Op): boolean {
  return op >= Op.Add && op <= Op.Select && op !== Op.BitCast;
}

export function isTerminator(op: Op): boolean {
  return op >= Op.Br;
}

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
  /** These four are what metadata promises of an atomic. Its memory is neither the host's nor another GPU's. */
  NotRemote = 1 << 20,
  NotFineGrained = 1 << 21,
  IgnoresDenormals = 1 << 22,
  NotPrivate = 1 << 23,
}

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
