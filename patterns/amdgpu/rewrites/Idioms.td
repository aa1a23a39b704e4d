// What a front end spells out, and LLVM's optimiser would have folded. For NVPTX, ptxas does.

// The two parts share no bit, so any of these joins them.
foreach op = [or, add, xor] in
  def ROTATE_BY_#!toupper(op # "")
    : Lowered<(op (OneUse<shl> i32:$a, Below<i32, 32>:$n), (OneUse<srl> $a, Below<i32, 32>:$m)), [(fshr $a, $a, $m)]>,
      When<[(icmp_eq (add $n, $m), 32)]>;
def MERGE_BY_MASK : Lowered<(or (OneUse<and> i32:$a, imm:$m), (OneUse<and> $b, imm:$n)), [(xor (and (xor $a, $b), $m), $b)]>, When<[(icmp_eq $m, (not $n))]>;
def SHL_OF_SRL : Lowered<(shl (OneUse<srl> i32:$a, Below<i32, 32>:$n), $n), [(and $a, (shl -1, $n))]>;

// A negative index is a large one, unsigned.
def IN_RANGE : Rewrite<(and (is_natural $a), (icmp_slt $a, (non_negative $n))), (icmp_ult $a, $n)>;
foreach pair = [[icmp_sgt, icmp_ugt], [icmp_sge, icmp_uge]] in
  def OUT_OF_RANGE_#!toupper(pair[0] # "") : Rewrite<(or (icmp_slt $a, 0), (pair[0] $a, (non_negative $n))), (pair[1] $a, $n)>;

// A sum flushes, and a copy doesn't.
def FADD_ZERO : Rewrite<(Where<fadd, 2, "hasNoSignedZeros", "the nsz flag"> $a, FP<"0">), (COPY $a)>, When<[(keeps_denormals $a)]>;
