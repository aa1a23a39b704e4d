// Comparisons and selects. A comparison's constant is on its right.

// An integer condition: its negation, the same for values that aren't negative, and what `a < b ? a : b` is with it.
class Condition<string name, string negation, string unsigned = name, string picks = ""> {
  string Name = !toupper(name);
  SDNode Node = !cast<SDNode>("icmp_" # name);
  SDNode Negation = !cast<SDNode>("icmp_" # negation);
  SDNode Unsigned = !cast<SDNode>("icmp_" # unsigned);
  string Picks = picks;
  bit HoldsForEquals = !or(!eq(name, "eq"), !eq(!substr(name, 2), "e"));
}
defvar IntegerConditions = [
  Condition<"eq", "ne">, Condition<"ne", "eq">,
  Condition<"slt", "sge", "ult", "smin">, Condition<"sle", "sgt", "ule", "smin">,
  Condition<"sgt", "sle", "ugt", "smax">, Condition<"sge", "slt", "uge", "smax">,
  Condition<"ult", "uge", "ult", "umin">, Condition<"ule", "ugt", "ule", "umin">,
  Condition<"ugt", "ule", "ugt", "umax">, Condition<"uge", "ult", "uge", "umax">];

foreach condition = IntegerConditions in {
  defvar compare = condition.Node;
  defvar name = condition.Name;
  def NOT_ICMP_#name : Rewrite<(not (compare:$inner $a, $b)), (inherit (condition.Negation $a, $b), $inner)>, InPhases<Always>;
  let AddedComplexity = 20 in def ICMP_#name#_SELF : Rewrite<(compare $a, $a), (COPY !if(condition.HoldsForEquals, -1, 0))>;

  // Words are compared as they are, and not extended. Other widths would be extended again.
  def ICMP_#name#_ZEXT : Rewrite<(compare (zext i32:$a), (zext i32:$b)), (condition.Unsigned $a, $b)>;
  def ICMP_#name#_SEXT : Rewrite<(compare (sext i32:$a), (sext i32:$b)), (compare $a, $b)>;
  def ICMP_#name#_ZEXT_CONSTANT : Rewrite<(compare (zext i32:$a), imm:$c), (condition.Unsigned $a, (trunc $c))>,
                                  When<[(icmp_ule (active_bits $c), 32)]>;
  def ICMP_#name#_SEXT_CONSTANT : Rewrite<(compare (sext i32:$a), imm:$c), (compare $a, (trunc $c))>,
                                  When<[(icmp_ule (significant_bits $c), 32)]>;

  if !not(!empty(condition.Picks)) then {
    defvar opposite = !subst("?", "max", !subst("max", "min", !subst("min", "?", condition.Picks)));
    def PICK_#name : Rewrite<(select (compare $a, $b), $a, $b), (!cast<SDNode>(condition.Picks) $a, $b)>;
    def PICK_#name#_SWAPPED : Rewrite<(select (compare $a, $b), $b, $a), (!cast<SDNode>(opposite) $a, $b)>;
  }
}

let Phases = Always, AddedComplexity = 10 in {
  def BELOW_ZERO : Rewrite<(icmp_ult $a, 0), (COPY 0)>;
  def NOT_BELOW_ZERO : Rewrite<(icmp_uge $a, 0), (COPY -1)>;
}

def is_natural : PatFrags<(ops node:$a), [(icmp_sge node:$a, 0), (icmp_sgt node:$a, -1)]>;

// A language whose negative indices count from the end asks this at every access.
let AddedComplexity = 10 in {
  def NEVER_NEGATIVE : Rewrite<(icmp_slt (non_negative $a), 0), (COPY 0)>;
  def ALWAYS_NATURAL : Rewrite<(is_natural (non_negative $a)), (COPY -1)>;
}

// A truth value is compared as itself.
def IS_TRUE : Rewrite<(PatFrags<(ops node:$a), [(icmp_eq node:$a, -1), (icmp_ne node:$a, 0)]> i1:$a), (COPY $a)>;
def IS_FALSE : Rewrite<(PatFrags<(ops node:$a), [(icmp_eq node:$a, 0), (icmp_ne node:$a, -1)]> i1:$a), (not $a)>;
foreach compare = [icmp_eq, icmp_ne] in foreach extend = [zext, sext] in
  def !toupper(compare # "_" # extend)#_TRUTH : Rewrite<(compare (extend i1:$a), imm:$c), (compare $a, (trunc $c))>,
                                                When<[(icmp_eq (extend (i1 (trunc $c))), $c)]>;

def FCMP_FALSE : Rewrite<(fcmp_false $a, $b), (COPY 0)>, InPhases<["simplify", "expand"]>;
def FCMP_TRUE : Rewrite<(fcmp_true $a, $b), (COPY -1)>, InPhases<["simplify", "expand"]>;
foreach names = [["oeq", "une"], ["ogt", "ule"], ["oge", "ult"], ["olt", "uge"], ["ole", "ugt"], ["one", "ueq"], ["ord", "uno"]] in
  foreach i = [0, 1] in
    def NOT_FCMP_#!toupper(names[i]) : Rewrite<(not (!cast<SDNode>("fcmp_" # names[i]):$inner $a, $b)),
      (inherit (!cast<SDNode>("fcmp_" # names[!sub(1, i)]) $a, $b), $inner)>, InPhases<Always>;

let Phases = Always, AddedComplexity = 30 in {
  def SELECT_TRUE : Rewrite<(select -1, $a, $b), (COPY $a)>;
  def SELECT_FALSE : Rewrite<(select 0, $a, $b), (COPY $b)>;
  def SELECT_SAME : Rewrite<(select $c, $a, $a), (COPY $a)>;
}
// Poison is worse than an undefined value, so it may not take the place of one.
let AddedComplexity = 20 in {
  def SELECT_OR_UNDEF : Rewrite<(select $c, $a, undef), (freeze $a)>;
  def SELECT_UNDEF_OR : Rewrite<(select $c, undef, $b), (freeze $b)>;
}
let AddedComplexity = 10 in def SELECT_NOT : Rewrite<(select (not $c), $a, $b), (inherit (select $c, $b, $a))>;
def SELECT_TRUTH : Rewrite<(i1 (select $c, -1, 0)), (COPY $c)>;
def SELECT_UNTRUTH : Rewrite<(i1 (select $c, 0, -1)), (not $c)>;
