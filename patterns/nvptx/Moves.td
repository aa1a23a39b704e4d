// Constants, addresses and copies.

foreach type = [I1] # Stored in
  def MOV_#type.Name#_i
    : PTX<(outs type.RC:$d), (ins type.Imm:$a), "mov." # type.Move # " $d, $a;", [(set type.VT:$d, type.Const:$a)]>;

// Phis and tied operands of inline assembly become these.
foreach type = [I1, I16, I32, I64, F16, F16x2, F32, F64, BF16, BF16x2] in
  def COPY_#type.RC : PTX<(outs type.RC:$d), (ins type.RC:$a), "mov." # type.Move # " $d, $a;">;

foreach type = [I32, I64] in
  def MOV_#type.Name#_symbol
    : PTX<(outs type.RC:$d), (ins type.Imm:$a), "mov." # type.Memory # " $d, $a;", [(set type.VT:$d, globaladdr:$a)]>;

def MOV_i64_frame : PTX<(outs Int64Regs:$d), (ins i64imm:$a), "mov.u64 $d, $a;", [(set i64:$d, frameindex:$a)]>;

foreach pair = [[I16, F16], [I32, F32], [I32, F16x2], [F32, F16x2], [I64, F64], [I16, BF16], [I32, BF16x2]] in
  foreach from = [0, 1] in {
    defvar a = pair[from];
    defvar d = pair[!sub(1, from)];
    def BITCAST_#d.Name#_#a.Name : Operation<"mov.b" # a.Bits, bitconvert, d, [a]>;
  }

// Packing halves into a register, and taking them out.
defvar Pairs = [[F16, F16x2], [BF16, BF16x2]];
foreach pair = Pairs in def PACK_#pair[1].Name : Operation<"mov.b32 $d, {$a, $b}", build_vector2, pair[1], [pair[0], pair[0]]>;

class Joined<ValueType half> : PatFrag<(ops node:$a, node:$b), (or (zext half:$a), (shl (zext_or_anyext half:$b), half.Size))>;
def PACK_2x16 : Operation<"mov.b32 $d, {$a, $b}", Joined<i16>, I32, [I16, I16]>;
def PACK_2x32 : Operation<"mov.b64 $d, {$a, $b}", Joined<i32>, I64, [I32, I32]>;

def joined4 : PatFrag<(ops node:$a, node:$b, node:$c, node:$e),
                      (or (or (or (zext node:$a), (shl (zext node:$b), 16)), (shl (zext node:$c), 32)),
                          (shl (zext_or_anyext node:$e), 48))>;
def PACK_4x16 : Operation<"mov.b64 $d, {$a, $b, $c, $e}", joined4, I64, [I16, I16, I16, I16]>;

// The other parts go to a scratch register, since older drivers mishandle the sink `_` here.
class Unpack<SDPatternOperator operator, Ty part, Ty whole, int index,
             list<string> parts = !foreach(i, !range(!div(whole.Bits, part.Bits)), !if(!eq(i, index), "$d", "%t" # i))>
  : Operation<"", operator, part, [whole]> {
  let AsmString = "{ .reg .b" # part.Bits # " %t<" # !size(parts) # ">; mov.b" # whole.Bits # " {" # !interleave(parts, ", ") # "}, $a; }";
}

class Above<int shift> : PatFrags<(ops node:$a), [(trunc (srl node:$a, shift)), (trunc (sra node:$a, shift))]>;
foreach pair = Pairs in foreach lane = [0, 1] in
  def UNPACK_#pair[1].Name#_#lane : Unpack<PatFrag<(ops node:$a), (extractelt node:$a, lane)>, pair[0], pair[1], lane>;
def UNPACK_2x16_1 : Unpack<Above<16>, I16, I32, 1>;
def UNPACK_2x32_1 : Unpack<Above<32>, I32, I64, 1>;
foreach index = [1, 2, 3] in def UNPACK_4x16_#index : Unpack<Above<!mul(index, 16)>, I16, I64, index>;

defm JOIN_f64 : Intrinsic<"mov.b64 $d, {$a, $b}", "lohi.i2d", F64, [I32, I32], ["rr"]>;
def LOW_f64 : Unpack<NVVM<"d2i.lo", I32, [F64]>, I32, F64, 0>;
def HIGH_f64 : Unpack<NVVM<"d2i.hi", I32, [F64]>, I32, F64, 1>;
