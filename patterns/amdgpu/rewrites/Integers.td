// Integers of legal IR.

class Lowered<dag source, list<dag> steps> : RewriteSteps<source, steps>, InPhases<["lower"]>;

// 32-bit division, from the float unit's reciprocal (Rodeheffer, "Software Integer Division", 2008). It takes $x and $y,
// and sets $size. Value numbering lets a quotient and its remainder share their steps.
class Dividing<bit isQuotient> {
  list<dag> Steps = [
    // The scale is so far below 2^32 that the estimate is never too high, however the float steps round.
    (set $estimate, (fp_to_uint (fmul (rough_quotient FP<"1">, (f32 (uint_to_fp $y))), FP<"4294966784">))),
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

// A 64-bit operation costs two instructions or more, and two registers. One whose values fit 32 bits need not.
defvar word = Unsigned<32>;
defvar LowA = (i32 (trunc $a));
foreach extend = [zext, sext] in def LOW_WORD_OF_#!toupper(extend # "") : Lowered<(i32 (trunc (extend i32:$a))), [(COPY $a)]>;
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
