// Register classes, and all that a definition needs to know of a type.

def PredRegs : RegisterClass<[i1], 1, "%p">;
// An i8 has the low half of its register; the other half may hold anything.
def Int16Regs : RegisterClass<[i16, i8], 16, "%rs">;
def Int32Regs : RegisterClass<[i32], 32, "%r">;
def Int64Regs : RegisterClass<[i64], 64, "%rd">;
def Float16Regs : RegisterClass<[f16], 16, "%h">;
def Float16x2Regs : RegisterClass<[v2f16], 32, "%hh">;
def BFloat16Regs : RegisterClass<[bf16], 16, "%b">;
def BFloat16x2Regs : RegisterClass<[v2bf16], 32, "%bb">;
def Float32Regs : RegisterClass<[f32], 32, "%f">;
def Float64Regs : RegisterClass<[f64], 64, "%fd">;

class Ty<ValueType type, RegisterClass registers, Operand immediate = !cast<Operand>(type # "imm")> {
  ValueType VT = type;
  RegisterClass RC = registers;
  string Name = !cast<string>(type);
  int Bits = type.Size;
  Operand Imm = immediate;
  SDNode Const = imm;
  // How PTX spells it in arithmetic, in a move between registers, and in memory.
  string Math = "s" # Bits;
  string Move = "b" # registers.Size;
  string Memory = "u" # Bits;
}

class FloatTy<ValueType type, RegisterClass registers> : Ty<type, registers> {
  let Const = fpimm;
  let Math = "f" # Bits;
  let Move = Math;
  let Memory = Math;
}

let Move = "pred" in def I1 : Ty<i1, PredRegs>;
def I8 : Ty<i8, Int16Regs>;
def I16 : Ty<i16, Int16Regs>;
def I32 : Ty<i32, Int32Regs>;
def I64 : Ty<i64, Int64Regs>;
let Move = "b16", Memory = "b16" in def F16 : FloatTy<f16, Float16Regs>;
let Math = "f16x2", Move = "b32", Memory = "b32" in def F16x2 : FloatTy<v2f16, Float16x2Regs>;
let Math = "bf16", Move = "b16", Memory = "b16" in def BF16 : FloatTy<bf16, BFloat16Regs>;
let Math = "bf16x2", Move = "b32", Memory = "b32" in def BF16x2 : FloatTy<v2bf16, BFloat16x2Regs>;
def F32 : FloatTy<f32, Float32Regs>;
def F64 : FloatTy<f64, Float64Regs>;
// Stands for the result of an instruction that has none.
def Nothing : Ty<untyped, PredRegs, i1imm>;

defvar Ints = [I16, I32, I64];
defvar StoredInts = [I8, I16, I32, I64];
defvar Floats = [F16, F32, F64];
defvar Stored = [I8, I16, I32, I64, F16, F16x2, F32, F64, BF16, BF16x2];
