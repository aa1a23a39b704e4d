// What the instructions on floats do. They flush denormals as the kernel's mode says, unless that is stated.

class FloatSource<int index, ValueType type> {
  dag Is = (with_modifiers !dag(COPY, [i32], ["src" # index # "_modifiers"]), !dag(COPY, [type], ["src" # index]));
}
class OfSources<SDPatternOperator operator, int count, ValueType type> {
  dag Is = !dag(operator, !foreach(index, !range(count), FloatSource<index, type>.Is), ?);
}

// A signalling NaN wins against a number.
class IeeeExtreme<SDNode op> : PatFrag<(ops node:$a, node:$b), (select (or (IsFPClass<1> $a), (IsFPClass<1> $b)), FP<"nan">, (op $a, $b))>;
// Where they don't flush, the result is one of the sources as it is.
class UnflushedExtreme<SDNode op> : PatFrag<(ops node:$a, node:$b),
  (select (or (keeps_denormals $a), (not (or (IsFPClass<144> $a), (IsFPClass<144> $b)))), (IeeeExtreme<op> $a, $b), (undef))>;

foreach type = [f16, f32, f64] in {
  defvar suffix = "_F" # type.Size;
  defvar first = FloatSource<0, type>.Is;
  foreach each = [Plain<fadd, "ADD">, Plain<fmul, "MUL">] # !if(!eq(type, f64), []<Plain>, [Plain<fsub, "SUB">]) in
    def : VectorGives<each.Vector # suffix, OfSources<each.Operator, 2, type>.Is>;
  foreach each = [Plain<fminnum, "MIN">, Plain<fmaxnum, "MAX">] in {
    defvar op = !cast<SDNode>(each.Operator);
    def : VectorGives<each.Vector # suffix, OfSources<IeeeExtreme<op>, 2, type>.Is>, Requires<[HasFlushingMinMax, HasIeeeMode]>;
    def : VectorGives<each.Vector # suffix, OfSources<op, 2, type>.Is>, Requires<[LacksIeeeMode]>;
    def : VectorGives<each.Vector # suffix, OfSources<UnflushedExtreme<op>, 2, type>.Is>, Requires<[LacksFlushingMinMax]>;
  }
  foreach each = [Plain<ffloor, "FLOOR">, Plain<fceil, "CEIL">, Plain<ftrunc, "TRUNC">, Plain<frint, "RNDNE">] in
    def : VectorGives<each.Vector # suffix, (each.Operator first)>;
  def : VectorGives<"FMA" # suffix, OfSources<fma, 3, type>.Is>;

  foreach names = [["EQ", "oeq"], ["LG", "one"], ["LT", "olt"], ["LE", "ole"], ["GT", "ogt"], ["GE", "oge"], ["O", "ord"]] in {
    defvar truth = OfSources<!cast<SDNode>("fcmp_" # names[1]), 2, type>.Is;
    def : Does<"V_CMP_" # names[0] # suffix # "_e64", [(set $sdst, truth)]>;
    def : Does<"V_CMP_" # !if(!eq(names[0], "O"), "U", "N" # names[0]) # suffix # "_e64", [(set $sdst, (not truth))]>;
  }
  def : Does<"V_CMP_CLASS" # suffix # "_e64", [
    (set $a, first),
    (set $sdst, !foldl((i1 0), !range(10), all, kind, (or all, (and (bit_at Src1, kind), (IsFPClass<!shl(1, kind)> $a)))))]>;
}
foreach type = [f16, f32] in foreach inner = ["min", "max"] in foreach outer = ["min", "max"] in {
  defvar name = !toupper(inner) # !if(!eq(inner, outer), "3", !toupper(outer)) # "_F" # type.Size;
  defvar first = !cast<SDNode>("f" # inner # "num");
  defvar second = !cast<SDNode>("f" # outer # "num");
  defvar last = FloatSource<2, type>.Is;
  def : VectorGives<name, (IeeeExtreme<second> OfSources<IeeeExtreme<first>, 2, type>.Is, last)>, Requires<[HasFlushingMinMax, HasIeeeMode]>;
  def : VectorGives<name, (second OfSources<first, 2, type>.Is, last)>, Requires<[LacksIeeeMode]>;
}
foreach each = [Plain<fminimum, "MINIMUM">, Plain<fmaximum, "MAXIMUM">] in {
  foreach type = [f16, f32, f64] in def : VectorGives<each.Vector # "_F" # type.Size, OfSources<each.Operator, 2, type>.Is>;
  foreach type = [f16, f32] in
    def : VectorGives<each.Vector # "3_F" # type.Size, (each.Operator OfSources<each.Operator, 2, type>.Is, FloatSource<2, type>.Is)>;
}
// With a NaN among them, it is the least of the others.
def : Does<"V_MED3_F32_e64", [
  (set $a, FloatSource<0, f32>.Is), (set $b, FloatSource<1, f32>.Is), (set $c, FloatSource<2, f32>.Is),
  (set $most, (fmaxnum (fmaxnum $a, $b), $c)),
  (set $vdst, (select (or (fcmp_uno $a, $b), (fcmp_uno $c, $c)), (IeeeExtreme<fminnum> (IeeeExtreme<fminnum> $a, $b), $c),
                      (select (fcmp_oeq $most, $a), (fmaxnum $b, $c), (select (fcmp_oeq $most, $b), (fmaxnum $a, $c), (fmaxnum $a, $b)))))]>,
      Requires<[HasFlushingMinMax]>;
def : VectorGives<"FMA_LEGACY_F16", OfSources<fma, 3, f16>.Is>;
def : VectorGives<"CNDMASK_B32", (select i1:$src2, FloatSource<1, f32>.Is, FloatSource<0, f32>.Is)>;

// The approximations flush in every mode.
foreach each = [Plain<fexp2_approx, "EXP">, Plain<flog2_approx, "LOG">, Plain<fsqrt_approx, "SQRT">, Plain<frsqrt_approx, "RSQ">,
                Plain<rough_reciprocal, "RCP">, Plain<rough_reciprocal, "RCP_IFLAG">] in
  def : VectorGives<each.Vector # "_F32", (flushed (each.Operator (flushed FloatSource<0, f32>.Is)))>;
def : VectorGives<"RSQ_F64", (frsqrt_approx FloatSource<0, f64>.Is)>;

// Conversions.
foreach other = [f16, f64] in {
  defvar widens = !eq(other, f64);
  def : VectorGives<"CVT_F" # other.Size # "_F32", (other (!if(widens, fpextend, fpround) FloatSource<0, f32>.Is))>;
  def : VectorGives<"CVT_F32_F" # other.Size, (f32 (!if(widens, fpround, fpextend) FloatSource<0, other>.Is))>;
}
foreach type = [f32, f64] in foreach names = [["I32", "s"], ["U32", "u"]] in {
  def : VectorGives<"CVT_F" # type.Size # "_" # names[0], (type (!cast<SDNode>(names[1] # "int_to_fp") Src0))>;
  def : VectorGives<"CVT_" # names[0] # "_F" # type.Size, (i32 (!cast<SDNode>("fp_to_" # names[1] # "int_sat") FloatSource<0, type>.Is))>;
}
foreach names = [["I16", "s"], ["U16", "u"]] in
  def : VectorGives<"CVT_F16_" # names[0], (f16 (!cast<SDNode>(names[1] # "int_to_fp") i16:$src0))>;
foreach types = [[f16, v2f16], [bf16, v2bf16]] in
  def : VectorGives<"CVT_PK_" # !toupper(types[0] # "") # "_F32",
                    (types[1] (build_vector2 (types[0] (fpround FloatSource<0, f32>.Is)), (types[0] (fpround FloatSource<1, f32>.Is))))>;
foreach byte = 0...3 in def : VectorGives<"CVT_F32_UBYTE" # byte, (f32 (uint_to_fp (i32 (zext (BitsOf<!mul(byte, 8), i8> Src0)))))>;

// Pairs. neg_lo, neg_hi, op_sel and op_sel_hi have a bit for each source.
class PairSource<int index, ValueType type> {
  defvar halves = !dag(COPY, [type], ["src" # index]);
  defvar low = (select (bit_at i32:$op_sel, index), (extractelt halves, 1), (extractelt halves, 0));
  defvar high = (select (bit_at (i32 (Otherwise<7> $op_sel_hi)), index), (extractelt halves, 1), (extractelt halves, 0));
  dag Is = (type (build_vector2 (negated_if (bit_at i32:$neg_lo, index), low), (negated_if (bit_at i32:$neg_hi, index), high)));
}
class OnPairs<string name, SDPatternOperator operator, int count, ValueType type>
  : Does<"V_PK_" # name, [(set $vdst, !dag(operator, !foreach(index, !range(count), PairSource<index, type>.Is), ?))]>;
foreach type = [v2f16, v2f32] in {
  defvar suffix = "_F" # !div(type.Size, 2);
  def : OnPairs<"ADD" # suffix, fadd, 2, type>;
  def : OnPairs<"MUL" # suffix, fmul, 2, type>;
  def : OnPairs<"FMA" # suffix, fma, 3, type>;
}
def : OnPairs<"MIN_F16", IeeeExtreme<fminnum>, 2, v2f16>;
def : OnPairs<"MAX_F16", IeeeExtreme<fmaxnum>, 2, v2f16>;
foreach each = [Plain<fminimum, "MINIMUM">, Plain<fmaximum, "MAXIMUM">] in {
  defvar op = each.Operator;
  def : OnPairs<each.Vector # "_F16", op, 2, v2f16>;
  def : OnPairs<each.Vector # "3_F16", PatFrag<(ops node:$a, node:$b, node:$c), (op (op node:$a, node:$b), node:$c)>, 3, v2f16>;
}

// A source is a float, or with its bit of op_sel_hi the half that its bit of op_sel picks.
class MixSource<int index> {
  defvar halves = !dag(COPY, [v2f16], ["src" # index]);
  defvar half = (select (bit_at i32:$op_sel, index), (extractelt halves, 1), (extractelt halves, 0));
  dag Is = (with_modifiers !dag(COPY, [i32], ["src" # index # "_modifiers"]),
                           (select (bit_at i32:$op_sel_hi, index), (fpextend half), !dag(COPY, [f32], ["src" # index])));
}
def : Does<"V_FMA_MIX_F32", [(set $vdst, (fma MixSource<0>.Is, MixSource<1>.Is, MixSource<2>.Is))]>;
