// Integers of legal IR.

class Lowered<dag source, list<dag> steps> : RewriteSteps<source, steps>, InPhases<["lower"]>;

def divisor_inverse : PatFrag<(ops node:$a), (Flags<"ninf"> (rough_quotient FP<"1">, node:$a))>;

// 32-bit division, from the float unit's reciprocal (Rodeheffer, "Software Integer Division", 2008). It takes $x and $y,
// and sets $size. Value numbering lets a quotient and its remainder share their steps.
class Dividing<bit isQuotient> {
  list<dag> Steps = [
    // The scale is so far below 2^32 that the estimate is never too high, however the float steps round.
    (set $estimate, (fp_to_uint (fmul (divisor_inverse (f32 (uint_to_fp $y))), FP<"4294966784">))),
    (set $inverse, (add $estimate, (mulhu $estimate, (mul (ineg $y), $estimate)))),
    // After that step of Newton's, the quotient is at most 2 too low.
    (set $q0, (mulhu $x, $inverse)),
    (set $r0, (sub $x, (mul $q0, $y)))] #
    // A remainder that is small enough wraps round to a larger number.
    !if(isQuotient, [
      (set $q1, (select (icmp_uge $r0, $y), (add $q0, 1), $q0)),
      (set $r1, (umin $r0, (sub $r0, $y))),
      (set $size, (select (icmp_uge $r1, $y), (add $q1, 1), $q1))
    ], [
      (set $r1, (umin $r0, (sub $r0, $y))),
      (set $size, (umin $r1, (sub $r1, $y)))]);
}
def UDIV_BY_RECIPROCAL : Lowered<(udiv i32:$x, $y), Dividing<true>.Steps>;
def UREM_BY_RECIPROCAL : Lowered<(urem i32:$x, $y), Dividing<false>.Steps>;

// Only an operand that may be negative needs its size taken, and only such a one has a part in the result's sign.
foreach isQuotient = [true, false] in foreach aIsSize = [false, true] in foreach bIsSize = [false, true] in {
  defvar signs = !if(aIsSize, []<dag>, [(COPY $a)]) # !if(!or(bIsSize, !not(isQuotient)), []<dag>, [(COPY $b)]);
  def S#!if(isQuotient, "DIV", "REM")#_BY_RECIPROCAL#!if(aIsSize, "_OF_SIZE", "")#!if(bIsSize, "_BY_SIZE", "")
    : Lowered<(!if(isQuotient, sdiv, srem) !if(aIsSize, (non_negative i32:$a), (i32 $a)), !if(bIsSize, (non_negative $b), (i32 $b))),
              [(set $x, !if(aIsSize, (COPY $a), (abs $a))), (set $y, !if(bIsSize, (COPY $b), (abs $b)))] # Dividing<isQuotient>.Steps #
              !if(!empty(signs), []<dag>, [
                (set $sign, (sra !if(!eq(!size(signs), 2), (xor $a, $b), !if(aIsSize, (COPY $b), (COPY $a))), 31)),
                (sub (xor $size, $sign), $sign)])>;
}

// For a dividend below 2^20, floats alone will do. The factor outweighs every rounding, and is too small to reach the next integer.
foreach sign = ["u", "s"] in {
  defvar to_float = !cast<SDNode>(sign # "int_to_fp");
  defvar small = !if(!eq(sign, "u"), Unsigned<20>, Signed<21>);
  defvar inverse = (fmul (divisor_inverse (f32 (to_float $y))), FP<"1.00000035762786865234375">);
  defvar quotient = (i32 (!cast<SDNode>("fp_to_" # sign # "int") (fmul (to_float $x), inverse)));
  let AddedComplexity = 10 in {
    def !toupper(sign)#DIV_IN_FLOATS : Lowered<(!cast<SDNode>(sign # "div") (small i32:$x), $y), [quotient]>;
    def !toupper(sign)#REM_IN_FLOATS : Lowered<(!cast<SDNode>(sign # "rem") (small i32:$x), $y), [(sub $x, (mul quotient, $y))]>;
  }
}

def wide_product : PatFrag<(ops node:$a, node:$b), (mul (widened node:$a), (widened node:$b))>;

// Each sum is one multiply-add, and none can carry.
def MULHU_64 : RewriteSteps<(mulhu i64:$a, $b), [
  (set $first, (add (wide_product (high_word $a), (low_word $b)), (widened (mulhu (low_word $a), (low_word $b))))),
  (set $second, (add (wide_product (low_word $a), (high_word $b)), (widened (low_word $first)))),
  (add (add (wide_product (high_word $a), (high_word $b)), (widened (high_word $first))), (widened (high_word $second)))]>,
  InPhases<["expand"]>;

let AddedComplexity = 10, Phases = ["expand"] in {
  def UITOFP_OF_WORD : Rewrite<(uint_to_fp (Unsigned<32> i64:$a)), (uint_to_fp (low_word $a))>;
  def SITOFP_OF_WORD : Rewrite<(sint_to_fp (Signed<32> i64:$a)), (sint_to_fp (low_word $a))>;
}

// 64-bit division takes four estimates of the quotient off the dividend. The eight roundings in one make it differ by at
// most 8 * 2^-24 of itself, and $inverse is 10 * 2^-24 low, so it is never too high and leaves under 2^-19.8 of the quotient,
// besides what is below its own last bit. That is under 2^45, then 2^25, then 25, and then 2.
def rough_float : PatFrag<(ops node:$a), (fma (f32 (uint_to_fp (high_word node:$a))), FP<"0x1p32">, (uint_to_fp (low_word $a)))>;
def digit : PatFrag<(ops node:$a, node:$by), (i32 (fp_to_uint (fmul (rough_float node:$a), node:$by)))>;
defvar LongDivision = [
  (set $inverse, (fmul (divisor_inverse (rough_float $y)), FP<"0.999999403953552246093750">)),
  (set $minus, (ineg $y)),
  (set $q0, (i32 (fp_to_uint (fmul (uint_to_fp (high_word $x)), $inverse)))),
  (set $r0, (joined (low_word $x), (add (high_word $x), (mul $q0, (low_word $minus))))),
  (set $q1, (digit $r0, (fmul $inverse, FP<"0x1p-13">))),
  (set $r1, (add (mul (shl $minus, 13), (widened $q1)), $r0)),
  (set $q2, (digit $r1, $inverse)),
  (set $r2, (add (mul $minus, (widened $q2)), $r1)),
  (set $q3, (digit $r2, $inverse)),
  (set $r3, (add (mul $minus, (widened $q3)), $r2)),
  (set $is_short, (icmp_uge $r3, $y))];
def UDIV_64 : FallbackSteps<(udiv i64:$x, $y), LongDivision # [
  (add (shl (widened $q1), 13), (joined (add (add $q2, $q3), (zext $is_short)), $q0))]>;
def UREM_64 : FallbackSteps<(urem i64:$x, $y), LongDivision # [(select $is_short, (add $r3, $minus), $r3)]>;

// What is above a narrow value in its register may be anything, so its extension is an instruction, unless a mask does that too.
def ZEXT_OF_NARROWED : Lowered<(i32 (zext (trunc:$narrow i32:$a))), [(COPY $a)]>, When<[(icmp_ule (active_bits $a), (bit_width $narrow))]>;
def WIDE_ZEXT_OF_NARROWED : Lowered<(i64 (zext (trunc:$narrow i32:$a))), [(zext $a)]>, When<[(icmp_ule (active_bits $a), (bit_width $narrow))]>;
def SHL_OF_ZEXT : Lowered<(shl (i32 (zext i16:$a)), 16), [(shl (anyext $a), 16)]>;
def ZEXT_OF_MASKED : Lowered<(i32 (zext (and i16:$a, imm:$mask))), [(and (anyext $a), (zext $mask))]>;
def ZEXT_OF_FIELD : Lowered<(i32 (zext (and (srl i16:$a, imm:$n), imm:$mask))), [(and (srl (anyext $a), (zext $n)), (zext $mask))]>,
                    When<[(icmp_ule (uaddsat (active_bits $mask), $n), 16)]>;

// A 64-bit operation costs two instructions or more, and two registers. One whose values fit 32 bits need not.
defvar word = Unsigned<32>;
defvar LowA = (i32 (trunc $a));
foreach extend = [zext, sext] in def LOW_WORD_OF_#!toupper(extend # "") : Lowered<(i32 (trunc (extend i32:$a))), [(COPY $a)]>;
foreach op = [add, sub, mul] in
  def LOW_WORD_OF_#!toupper(op # "") : Lowered<(i32 (trunc (OneUse<op> i64:$a, $b))), [(op LowA, (trunc $b))]>;
def IS_NEGATIVE_64 : Lowered<(icmp_slt i64:$a, 0), [(icmp_slt (high_word $a), 0)]>;
def IS_NOT_NEGATIVE_64 : Lowered<(icmp_sgt i64:$a, -1), [(icmp_sgt (high_word $a), -1)]>;
foreach op = [add, mul, or] in
  def !toupper(op # "")#_OF_WORDS : Lowered<(word (op (word i64:$a), $b)), [(zext (op LowA, (trunc $b)))]>;
foreach op = [shl, srl] in
  def !toupper(op # "")#_OF_WORD : Lowered<(word (op (word i64:$a), Below<i64, 32>:$n)), [(zext (op LowA, (trunc $n)))]>;
def signed_word : PatFrags<(ops), [(FitsSigned<i64, 32>), (sext (i32 node))]>;
foreach condition = IntegerConditions in {
  let AddedComplexity = 10 in
    def ICMP_#condition.Name#_OF_WORDS : Lowered<(condition.Node (word i64:$a), (word $b)), [(condition.Unsigned LowA, (trunc $b))]>;
  def ICMP_#condition.Name#_OF_SIGNED_WORDS
    : Lowered<(condition.Node signed_word:$a, signed_word:$b), [(condition.Node LowA, (trunc $b))]>;
}

// A field that lies in one word is read from that.
def FIELD_OF_LOW_WORD : Lowered<(trunc:$field (srl i64:$a, Below<i64, 32>:$n)), [(trunc (srl LowA, (trunc $n)))]>,
                        When<[(icmp_ule (add $n, (bit_width $field)), 32), (icmp_ne $n, 0)]>;
def FIELD_OF_HIGH_WORD : Lowered<(trunc:$field (srl i64:$a, Below<i64, 64>:$n)), [(zext_or_trunc (srl (high_word $a), (trunc (sub $n, 32))))]>,
                         When<[(icmp_ugt $n, 32)]>;
foreach type = [i16, i32] in
  def MASKED_LOW_WORD_#type.Size
    : Lowered<(and (type (trunc (OneUse<srl> i64:$a, Below<i64, 32>:$n))), imm:$mask), [(and (anyext_or_trunc (srl LowA, (trunc $n))), $mask)]>,
      When<[(icmp_ule (add $n, (active_bits $mask)), 32)]>;

// The doubles that libraries choose between, such as 1 and 2, differ only in their high words.
def bits_of : PatFrag<(ops node:$a), (i64 (bitconvert node:$a))>;
def SELECT_OF_HIGH_WORDS
  : Lowered<(f64 (select $c, fpimm:$a, fpimm:$b)),
            [(bitconvert (shl (widened (select $c, (high_word (bits_of $a)), (high_word (bits_of $b)))), 32))]>,
    When<[(icmp_eq (low_word (or (bits_of $a), (bits_of $b))), 0)]>;
