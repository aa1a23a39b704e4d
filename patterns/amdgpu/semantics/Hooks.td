// How values lie in registers, and what the hooks in targets/amdgpu/select mean, for proofs. A proof follows one lane.

// An i1 is that lane's bit of a mask.
def own_lane : Unknown<"lane", i8>;
class InMask<ValueType mask, Predicate wave> : Representation<i1,
  (or (and (mask (trunc $r)), (not (shl 1, (zext (and (own_lane), !sub(mask.Size, 1)))))),
      (shl (zext $a), (zext (and (own_lane), !sub(mask.Size, 1))))),
  (bit_at $r, (zext (and (own_lane), !sub(mask.Size, 1))))>, Requires<[wave]>;
def : InMask<i32, Wave32>;
def : InMask<i64, Wave64>;
def : BranchesOn<SCC.AsmName>;

foreach hook = ["isScalar", "isFusible", "isPaired", "isUnwritten"] in def : TestImplies<hook>;
def : TestMeans<"inGlobal", (or (icmp_eq (access_space), 1), (icmp_eq (access_space), 4))>;
def : TestMeans<"isOne", (fcmp_oeq $n, FP<"1">)>;
def : TestMeans<"isPastPowerOfTwo", (and (from_to $n, 3, 0x40000001), (icmp_eq (and (sub $n, 1), (sub $n, 2)), 0))>;
def : TestMeans<"isInnerAmount", (from_to $n, 1, 31)>;
def : TestMeans<"isFarAmount", (from_to $n, 32, 63)>;
def : TestImplies<"isQuiet", (not (IsFPClass<1> $n))>;
def : TestImplies<"isFlushed", (not (IsFPClass<145> $n))>;

// The rewrites in ../rewrites/Floats.td see to these.
foreach op = [fminnum, fmaxnum] in {
  def : Precondition<op, (not (IsFPClass<1> $a))>;
  def : Precondition<op, (or (keeps_denormals $a), (not (IsFPClass<144> $a)))>, Requires<[LacksFlushingMinMax]>;
}

// The second operands of an operation and of its first operand, as in (x << up) >> down.
defvar InnerConstant = (operand_of (operand_of $n, 0), 1);
defvar OuterConstant = (operand_of $n, 1);
def : TestImplies<"isSignedField", (and (from_to OuterConstant, 1, 31), (from_to InnerConstant, 0, OuterConstant))>;
def : TestImplies<"isClamp", (icmp_sle InnerConstant, OuterConstant)>;
def : TestImplies<"isFloatClamp", (and (fcmp_olt InnerConstant, OuterConstant), (fcmp_one OuterConstant, FP<"0">))>;
def : TransformMeans<"fieldStart", (sub OuterConstant, InnerConstant)>;
def : TransformMeans<"fieldLength", (sub 32, OuterConstant)>;
def : TransformMeans<"scalarField", (or (sub OuterConstant, InnerConstant), (shl (sub 32, OuterConstant), 16))>;
def : TransformMeans<"otherWay", (sub 32, $n)>;
def : TransformMeans<"topBit", (sub 31, (ctlz $n))>;
def : TransformMeans<"byteField", (or $n, 0x80000)>;
def : TransformMeans<"less32", (sub $n, 32)>;
def : TransformMeans<"detail", (detail_of $n)>;
def : TransformMeans<"plus", (add $n, $k)>;

// Bit 1 of a source's modifiers takes its magnitude, and then bit 0 negates it.
def with_modifiers : PatFrag<(ops node:$modifiers, node:$a),
                             (negated_if (bit_at $modifiers, 0), (select (bit_at $modifiers, 1), (fabs $a), $a))>;
def : ComplexMeans<"modified", (ops i32:$modifiers, node:$value), (negated_if (i1 $k), (with_modifiers $modifiers, $value))>,
      When<[(from_to $modifiers, 0, 3)]>;

// Selectors 0 to 3 are the bytes, 4 and 5 the halves, and 6 the word. Bit 2 of the modifiers extends by the sign.
class FieldOf<ValueType type, int first> : PatFrag<(ops node:$modifiers, node:$word, node:$selector),
  (i32 (select (bit_at $modifiers, 2), (sext (type (trunc (srl $word, (mul (sub $selector, first), type.Size))))),
                                       (zext (type (trunc (srl $word, (mul (sub $selector, first), type.Size)))))))>;
def field_of : PatFrag<(ops node:$modifiers, node:$word, node:$selector),
  (select (icmp_ult $selector, 4), (FieldOf<i8, 0> $modifiers, $word, $selector),
          (select (icmp_ult $selector, 6), (FieldOf<i16, 4> $modifiers, $word, $selector), $word))>;
class FieldMeans<string hook, dag value> : ComplexMeans<hook, (ops i32:$modifiers, i32:$word, i32:$selector), value>,
                                           When<[(icmp_eq (and $modifiers, -5), 0), (from_to $selector, 0, 6)]>;
def : FieldMeans<"field", (field_of $modifiers, $word, $selector)>;
def : FieldMeans<"shortField", (i16 (trunc (i32 (field_of $modifiers, $word, $selector))))>;

// Selectors 0 to 7 are the bytes of two words, and 12 is a zero.
class SelectedByte<int place> {
  defvar selector = (and (srl i32:$selectors, !mul(place, 8)), 255);
  defvar word = (select (icmp_ult selector, 4), i32:$low, i32:$high);
  dag IsValid = (or (icmp_ult selector, 8), (icmp_eq selector, 12));
  dag Is = (shl (select (icmp_eq selector, 12), 0, (and (srl word, (shl (and selector, 3), 3)), 255)), !mul(place, 8));
}
def : ComplexMeans<"permuted", (ops i32:$low, i32:$high, i32:$selectors),
                   !foldl((i32 0), !range(4), all, place, (or all, SelectedByte<place>.Is))>,
      When<!foreach(place, !range(4), SelectedByte<place>.IsValid)>;

// Addresses.
class Based<string hook, int least, int most>
  : ComplexMeans<hook, (ops node:$base, i32:$offset), (add $base, (sext $offset))>, When<[(from_to $offset, least, most)]>;
def : Based<"flat", 0, 8388607>;
def : Based<"global", -8388608, 8388607>;
def : Based<"scratch", 0, 4095>;
def : Based<"shared", 0, 0xffff>;
def : Based<"scalar", 0, 0xfffff>;
defvar InScratchRange = [(from_to $offset, 0, 4095)];
def : ComplexMeans<"fixedScratch", (ops i32:$offset), (COPY $offset)>, When<InScratchRange>;
def : ComplexMeans<"buffer", (ops i32:$base, i32:$buffer, i32:$wave, i32:$offset), (add (add $base, $wave), $offset)>,
      When<InScratchRange>;
def : ComplexMeans<"fixedBuffer", (ops i32:$buffer, i32:$wave, i32:$offset), (add $wave, $offset)>, When<InScratchRange>;
def : ComplexMeans<"scalarBased", (ops i64:$base, i32:$index, i32:$offset), (add (add $base, (zext $index)), (sext $offset))>,
      When<[(from_to $offset, -8388608, 8388607)]>;
