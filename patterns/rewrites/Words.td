// For a target that has 64-bit integers in pairs of words, and a funnel shift of words.

def low_word : PatFrag<(ops node:$a), (i32 (trunc node:$a))>;
def high_word : PatFrag<(ops node:$a), (i32 (trunc (srl node:$a, 32)))>;
def widened : PatFrag<(ops node:$a), (i64 (zext node:$a))>;
def joined : PatFrag<(ops node:$low, node:$high), (or (widened node:$low), (shl (widened node:$high), 32))>;

// Each word of a funnel shift by a constant is one instruction, on two of the three words that it reaches.
class Funnelled<SDNode op, dag top, dag middle, dag bottom, dag condition>
  : Rewrite<(op i64:$a, $b, imm:$n), (joined (op middle, bottom, (and (trunc $n), 31)), (op top, middle, (and (trunc $n), 31)))>,
    When<[condition]>, InPhases<["expand"]>;
foreach op = [fshl, fshr] in {
  defvar near = (icmp_eq (and $n, 32), !if(!eq(op, fshl), 0, 32));
  def !toupper(op # "")#_64_UPPER : Funnelled<op, (high_word $a), (low_word $a), (high_word $b), near>;
  def !toupper(op # "")#_64_LOWER : Funnelled<op, (low_word $a), (high_word $b), (low_word $b), (not near)>;
}
