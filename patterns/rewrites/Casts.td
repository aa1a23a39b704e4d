// Conversions: pairs that cancel or join, and wide arithmetic of which only the low word is used.

// Undefined bits stay undefined only where every result is possible. Extending or freezing them picks zero.
foreach op = [trunc, bitconvert] in def !toupper(op # "")#_UNDEF : Rewrite<(op undef), (undef)>;
foreach op = [zext, sext, freeze] in def !toupper(op # "")#_UNDEF : Rewrite<(op undef), (COPY 0)>;

def ZEXT_ZEXT : Rewrite<(zext (zext:$inner $a)), (Flags<"nneg"> (zext $a), $inner)>;
def SEXT_ZEXT : Rewrite<(sext (zext:$inner $a)), (Flags<"nneg"> (zext $a), $inner)>;
def SEXT_SEXT : Rewrite<(sext (sext $a)), (sext $a)>;
def TRUNC_TRUNC : Rewrite<(trunc (trunc $a)), (trunc $a)>;
def TRUNC_ZEXT : Rewrite<(trunc (zext $a)), (zext_or_trunc $a)>;
def TRUNC_SEXT : Rewrite<(trunc (sext $a)), (sext_or_trunc $a)>;
def BITCAST_TO_ITSELF : Rewrite<(bitconvert $a), (COPY $a)> { let AddedComplexity = 5; }
def BITCAST_BITCAST : Rewrite<(bitconvert (bitconvert $a)), (bitconvert $a)>;
def INTTOPTR_PTRTOINT : Rewrite<(inttoptr (ptrtoint:$bits $a)), (COPY $a)>, When<[(icmp_uge (bit_width $bits), (bit_width $a))]>;
def PTRTOINT_INTTOPTR : Rewrite<(ptrtoint (inttoptr:$pointer $a)), (COPY $a)>,
                        When<[(icmp_ule (bit_width $a), (bit_width $pointer))]>;

// LLVM writes a truncation that is extended again as two shifts, and takes an index's scale off the second.
def SEXT_OF_SHIFTS : Rewrite<(sra (shl i64:$a, 32), imm:$n), (Flags<"nsw"> (shl (sext (i32 (trunc $a))), (sub 32, $n)))>,
                     When<[(icmp_ule $n, 32)]>;
foreach type = [i8, i16] in
  def SEXT_OF_SHIFTS_#type.Size : Rewrite<(sra (shl i64:$a, !sub(64, type.Size)), !sub(64, type.Size)), (sext (type (trunc $a)))>;

// These operations' low bits depend only on low bits. A product is left whole, since one instruction gives both its words.
def free_to_truncate : PatFrags<(ops), [(imm), (zext (AtMostBits<32> node)), (sext (AtMostBits<32> node))]>;
foreach op = [add, sub, and, or, xor] in
  def TRUNC_#!toupper(op # "") : Rewrite<(i32 (trunc (op free_to_truncate:$a, free_to_truncate:$b))), (op (trunc $a), (trunc $b))>;
foreach op = [srl, sra] in
  def HIGH_PRODUCT_#!toupper(op # "")
    : Rewrite<(i32 (trunc (op (mul (Unsigned<32> i64:$a), (Unsigned<32> $b)), 32))), (mulhu (trunc $a), (trunc $b))>;

// The same for what legalization makes. Merging goes on down a chain, and one that was written may be of any length.
def near : Such<"endsShortChain", "at most four changes of width in a row">;
let Phases = ["cleanup"] in {
  foreach op = [trunc, zext, sext, anyext] in def CLEAN_#!toupper(op # "")#_UNDEF : Rewrite<(op undef), (COPY 0)>;
  foreach inner = [zext, sext, anyext] in foreach outer = [trunc, zext, sext, anyext] in
    if !or(!eq(outer, inner), !eq(outer, trunc), !eq(outer, anyext), !eq(inner, zext)) then
      def CLEAN_#!toupper(outer # "_" # inner) : Rewrite<(outer (near (inner $a))), (!cast<SDNode>(inner # "_or_trunc") $a)>;
  foreach outer = [trunc, anyext] in
    def CLEAN_#!toupper(outer # "")#_TRUNC : Rewrite<(outer (near (trunc $a))), (anyext_or_trunc $a)>;
  def CLEAN_BITCAST_BITCAST : Rewrite<(bitconvert (bitconvert $a)), (COPY $a)>;
  def CLEAN_ZEXT_TRUNC : Rewrite<(zext (near (trunc:$narrow $a))), (zext_or_trunc $a)>,
                         When<[(icmp_ule (active_bits $a), (bit_width $narrow))]>;
  def CLEAN_SEXT_TRUNC : Rewrite<(sext (near (trunc:$narrow $a))), (sext_or_trunc $a)>,
                         When<[(icmp_ule (significant_bits $a), (bit_width $narrow))]>;
}
