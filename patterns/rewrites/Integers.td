// Integer arithmetic and logic. Each result is equal wherever its source isn't poison. Constants are on the right.
// Here and in the other files, no rule counts on a better one having gone first, since a user may leave that out.

// Legalization has these too, so that an expansion for the general case costs nothing for a word that is zero.
defvar Always = ["simplify", "cleanup"];

// An identity goes before every rule that would make something.
let Phases = Always, AddedComplexity = 20 in {
  foreach op = [add, sub, or, xor, shl, srl, sra, umax] in def !toupper(op # "")#_ZERO : Rewrite<(op $a, 0), (COPY $a)>;
  foreach op = [mul, and, umin, mulhs, mulhu] in def !toupper(op # "")#_ZERO : Rewrite<(op $a, 0), (COPY 0)>;
  foreach op = [shl, srl, sra] in def !toupper(op # "")#_OF_ZERO : Rewrite<(op 0, $n), (COPY 0)>;
  def AND_ONES : Rewrite<(and $a, -1), (COPY $a)>;
  def OR_ONES : Rewrite<(or $a, -1), (COPY -1)>;
  def MUL_ONE : Rewrite<(mul $a, 1), (COPY $a)>;
}
let Phases = Always, AddedComplexity = 20 in {
  def FSHL_ZERO : Rewrite<(fshl $a, $b, 0), (COPY $a)>;
  def FSHR_ZERO : Rewrite<(fshr $a, $b, 0), (COPY $b)>;
}
let Phases = ["cleanup"], AddedComplexity = 20 in {
  def MULHU_ONE : Rewrite<(mulhu $a, 1), (COPY 0)>;
}
let AddedComplexity = 20 in {
  foreach op = [sub, xor] in def !toupper(op # "")#_SELF : Rewrite<(op $a, $a), (COPY 0)>;
  foreach op = [and, or, smin, smax, umin, umax] in def !toupper(op # "")#_SELF : Rewrite<(op $a, $a), (COPY $a)>;
}
def ADD_NEGATION : Rewrite<(add $a, (ineg $b)), (sub $a, $b)>;
def SUB_ADDEND : Rewrite<(sub (add $a, $b), $b), (COPY $a)>;

// Two constants in turn are one. The promises about overflow hold for the whole only if their own sum doesn't overflow.
let AddedComplexity = 10 in {
  def ADD_TWICE_IN_RANGE : Rewrite<(add (add:$inner $a, imm:$c), imm:$d), (inherit (add $a, (add $c, $d)), $root, $inner)>,
                           When<[(icmp_eq (add $c, $d), (saddsat $c, $d))]>;
  def OR_TWICE : Rewrite<(or (or:$inner $a, imm:$c), imm:$d), (inherit (or $a, (or $c, $d)), $root, $inner)>;
  foreach op = [add, mul, and, xor, smin, smax, umin, umax] in
    def !toupper(op # "")#_TWICE : Rewrite<(op (op $a, imm:$c), imm:$d), (op $a, (op $c, $d))>;
  foreach op = [shl, srl, sra] in
    def !toupper(op # "")#_TWICE : Rewrite<(op (op:$inner $a, imm:$c), imm:$d), (inherit (op $a, (add $c, $d)), $root, $inner)>,
                                   When<[(icmp_ult (uaddsat $c, $d), (bit_width $a))]>;
}

// The lowest value is its own negation, and adding it overflows just when subtracting it doesn't.
def SUB_LOWEST : Rewrite<(sub $a, imm:$c), (add $a, $c)>, When<[(icmp_eq (ineg $c), $c)]>;
def SUB_CONSTANT : Rewrite<(sub $a, imm:$c), (Flags<"nsw"> (add $a, (ineg $c)), $root)>, When<[(icmp_ne (ineg $c), $c)]>;
def MUL_MINUS_ONE : Rewrite<(mul $a, -1), (Flags<"nsw"> (ineg $a), $root)>;
def MUL_POWER_OF_TWO : Rewrite<(mul $a, power_of_two:$c), (inherit (shl $a, (cttz $c)))>, When<[(icmp_sgt $c, 0)]>;

// What known bits allow.
def AND_KNOWN : Rewrite<(and $a, low_mask:$c), (COPY $a)>, When<[(icmp_ule (active_bits $a), (bit_length $c))]>;
def OR_DISJOINT : Rewrite<(Where<or, 2, "!isDisjoint", "no disjoint flag yet"> $a, imm:$c), (Flags<"disjoint"> (or $a, $c))>,
                  When<[(icmp_ule (active_bits $c), (trailing_zeros $a))]>;
def SRL_PAST_ZEXT : Rewrite<(srl (zext $a), imm:$n), (COPY 0)>, When<[(icmp_uge $n, (bit_width $a))]>;
def SRA_NON_NEGATIVE : Rewrite<(sra (non_negative $a), imm:$n), (inherit (srl $a, $n))>;

// C's rotation by a variable. LLVM leaves it, since a turn by 0 would be poison.
foreach shifts = [[shl, srl, fshl], [srl, shl, fshr]] in
  def ROTATE_BY_#!toupper(shifts[0] # "")
    : Rewrite<(or (shifts[0] i32:$a, $n), (shifts[1] $a, (sub 32, $n))), (shifts[2] $a, $a, $n)>, When<[(legal (fshr $a, $a, $n))]>;
