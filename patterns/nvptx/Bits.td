// Logic, shifts and bit fields.

defm AND : IntOp<"and.b", and, Commuting>;
defm OR : IntOp<"or.b", or, Commuting>;
defm XOR : IntOp<"xor.b", xor, Commuting>;
defm NOT : IntOp<"not.b", not, Unary>;
defm AND_i1 : Uniform<"and.pred", and, I1, Commuting>;
defm OR_i1 : Uniform<"or.pred", or, I1, Commuting>;
defm XOR_i1 : Uniform<"xor.pred", xor, I1, Commuting>;
defm NOT_i1 : Uniform<"not.pred", not, I1, Unary>;

// Changes of width, which Conversions.td selects too. An i8 result is its register's low half.
multiclass Resize<string sign, SDNode extend, Ty d, Ty a> {
  def "" : PTX<(outs d.RC:$d), (ins a.RC:$a), "cvt." # sign # d.Bits # "." # sign # a.Bits # " $d, $a;">;
  def : Semantics<!cast<Instruction>(NAME), [(set d.VT:$d, (extend a.VT:$a))]>;
}
foreach d = Ints in foreach a = StoredInts in if !ne(d, a) then {
  defm CVT_u#d.Bits#_u#a.Bits : Resize<"u", zext, d, a>;
  if !gt(d.Bits, a.Bits) then defm CVT_s#d.Bits#_s#a.Bits : Resize<"s", sext, d, a>;
}

// A shift's amount has 32 bits in PTX, whatever is shifted, and one past the width counts as the width.
multiclass Shift<string text, SDNode operator> {
  defm _i32 : Uniform<text # "32", operator, I32, EitherOrBoth>;
  foreach type = [I16, I64] in foreach value = ["r", "i"] in {
    defvar name = NAME # "_" # type.Name # "_" # value;
    defvar first = !if(!eq(value, "r"), type.RC, type.Imm);
    defvar a = !if(!eq(value, "r"), (type.VT node:$a), (type.VT imm:$a));
    defvar line = text # type.Bits # " $d, $a, $b;";
    defvar amount = PatLeaf<(type.VT imm), "", Truncate<32>>;
    def _#type.Name#_#value#i
      : PTX<(outs type.RC:$d), (ins first:$a, i32imm:$b), line, [(set type.VT:$d, (operator a, amount:$b))]>;
    def _#type.Name#_#value#r
      : PTX<(outs type.RC:$d), (ins first:$a, Int32Regs:$b), line,
            !if(!eq(type, I64), [(set i64:$d, (operator a, (zext i32:$b)))], []<dag>)>;
    def _#type.Name#_#value#r_cvt
      : Pat<(operator a, type.VT:$b),
            (!cast<Instruction>(name # "r") $a, (!cast<Instruction>("CVT_u32_u" # type.Bits) $b))>;
  }
  foreach type = Ints in foreach form = EitherOrBoth in {
    defvar emptied = !if(!eq(operator, sra), (sign_of type.VT:$a), (type.VT 0));
    def : Semantics<!cast<Instruction>(NAME # "_" # type.Name # "_" # form),
                    [(set $d, (select (icmp_ult i32:$b, type.Bits), (operator type.VT:$a, (zext i32:$b)), emptied))]>;
  }
}

defm SHL : Shift<"shl.b", shl>;
defm SHR_U : Shift<"shr.u", srl>;
defm SHR_S : Shift<"shr.s", sra>;

// So the guard that a language with defined shifts writes is not needed.
foreach names = [["shl", "SHL"], ["srl", "SHR_U"]] in {
  defvar shift = (!cast<SDNode>(names[0]) i32:$a, $n);
  def names[1]#_i32_guarded : Pat<(PatFrags<(ops node:$a, node:$n), [(select (icmp_ult node:$n, 32), shift, 0), (select (icmp_ugt node:$n, 31), 0, shift)]> i32:$a, i32:$n),
                                  (!cast<Instruction>(names[1] # "_i32_rr") $a, $n)>;
}

// A rotate is a funnel shift of one value with itself. rewrites/Words.td builds those of 64 bits by a constant from these.
defvar FunnelForms = ["rrr", "rri", "rir", "rii", "irr", "iri", "iir"];
defm SHF_L : Uniform<"shf.l.wrap.b32 $d, $b, $a, $c", fshl, I32, FunnelForms>;
defm SHF_R : Uniform<"shf.r.wrap.b32 $d, $b, $a, $c", fshr, I32, FunnelForms>;

defm BREV : IntOp<"brev.b", bitreverse, Unary, [I32, I64]>;

// A count has 32 bits.
multiclass Count<string text, SDNode operator> {
  defm _i32 : Uniform<text # "32", operator, I32, Unary>;
  defm _i64 : Forms<text # "64", PatFrag<(ops node:$a), (trunc (operator node:$a))>, I32, [I64], Unary>;
  def _i64_wide : Pat<(operator i64:$a), (CVT_u64_u32 (!cast<Instruction>(NAME # "_i64_r") $a))>;
}

defm CLZ : Count<"clz.b", ctlz>;
defm POPC : Count<"popc.b", ctpop>;
def CTZ_i32 : Pat<(cttz i32:$a), (CLZ_i32_r (BREV_i32_r $a))>;
def CTZ_i64 : Pat<(i32 (trunc (cttz i64:$a))), (CLZ_i64_r (BREV_i64_r $a))>;
def CTZ_i64_wide : Pat<(cttz i64:$a), (CVT_u64_u32 (CLZ_i64_r (BREV_i64_r $a)))>;

defm PRMT : Intrinsic<"prmt.b32", "prmt", I32, [I32, I32, I32], FunnelForms>;
// Each digit of $c picks a byte of the other two, or with its top bit that byte's sign.
class PickedByte<int index> {
  defvar byte = (i8 (trunc (srl $both, (shl (zext (and (srl i32:$c, !mul(index, 4)), 7)), 3))));
  dag Is = (i32 (shl (zext (select (bit_at i32:$c, !add(!mul(index, 4), 3)), (sign_of byte), byte)), !mul(index, 8)));
}
def : Semantics<PRMT_rii, [
  (set i64:$both, (or (zext i32:$a), (shl (zext i32:$b), 32))),
  (set $d, !foldl((i32 0), !range(4), all, index, (or all, PickedByte<index>.Is)))]>;
def BSWAP_i32 : Pat<(bswap i32:$a), (PRMT_rii $a, 0, 0x0123)>;
def Permuted : ComplexPattern<i32, 3, "permuted", 20> {
  let RootOpcode = "or";
  let OperandNames = ["a", "b", "c"];
  let Description = "the bytes of two words, put together by three operations or more";
}
def PERMUTE_BYTES : Pat<(i32 Permuted:$a), (PRMT_rri $a)>;
// A lane of a vector that came as words. ptxas would shift it and then extend it.
foreach byte = [1, 2, 3] in {
  defvar lane = (i8 (trunc (OneUse<srl> i32:$a, !mul(byte, 8))));
  def SEXT_BYTE_#byte : Pat<(i32 (sext lane)), (PRMT_rii $a, 0, !add(0x8880, !mul(byte, 0x1111)))>;
  if !lt(byte, 3) then def ZEXT_BYTE_#byte : Pat<(i32 (zext lane)), (PRMT_rii $a, 0, !add(0x7770, byte))>;
}
def SEXT_HIGH_HALF : Pat<(i32 (sext (i16 (trunc (OneUse<srl> i32:$a, 16))))), (SHR_S_i32_ri $a, 16)>;

// (x << up) >> down, with down at least up, is a signed field of x. The transforms read both amounts.
def signed_field : Where<sra, 2, "isSignedField", "a left shift no larger than itself">;
def field_start : SDNodeXForm<sra, "fieldStart">;
def field_length : SDNodeXForm<sra, "fieldLength">;

foreach type = [I32, I64] in {
  defvar operands = (ins type.RC:$a, i32imm:$b, i32imm:$c);
  defvar amount = Below<type.VT, type.Bits, Truncate<32>>;
  defvar mask = PatLeaf<(low_mask), "", bit_length>;
  def BFE_u#type.Bits : PTX<(outs type.RC:$d), operands, "bfe.u" # type.Bits # " $d, $a, $b, $c;",
                            [(set type.VT:$d, (and (OneUse<srl> node:$a, amount:$b), mask:$c))]>;
  def BFE_s#type.Bits : PTX<(outs type.RC:$d), operands, "bfe.s" # type.Bits # " $d, $a, $b, $c;">;
  // Past the top bit there are zeros, or copies of that bit. In 32 bits only a byte of the start and of the length counts.
  defvar counted = !if(!eq(type, I32), i8, i32);
  defvar start = (type.VT (zext counted:$b));
  defvar length = (type.VT (zext counted:$c));
  defvar spare = (sub type.Bits, (umin length, type.Bits));
  defvar lowered = (select (icmp_ult start, type.Bits), (srl type.VT:$a, start), 0);
  foreach pair = [["u", "srl"], ["s", "sra"]] in {
    defvar moved = !if(!eq(pair[0], "s"), (sra type.VT:$a, (umin start, !sub(type.Bits, 1))), lowered);
    def : Semantics<!cast<Instruction>("BFE_" # pair[0] # type.Bits),
                    [(set $d, (select (icmp_eq length, 0), 0, (!cast<SDNode>(pair[1]) (shl moved, spare), spare)))]>;
  }
  def BFE_s#type.Bits#_shifts
    : Pat<(signed_field:$field (OneUse<shl> type.VT:$a, amount), amount),
          (!cast<Instruction>("BFE_s" # type.Bits) $a, (field_start $field), (field_length $field))>;
}
