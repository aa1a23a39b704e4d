// Pairs of floats, and floats that are mixed with halves.

let Predicates = [HasPackedFloats] in {
  defm : PackedFloats<v2f32, V_PK_ADD_F32, V_PK_MUL_F32, V_PK_FMA_F32>;
  def V_NEG_V2F32 : Pat<(fneg v2f32:$a), (PAIR (V_XOR_B32_e64 0x80000000, (LO $a)), (V_XOR_B32_e64 0x80000000, (HI $a)))>;

  def : Pat<(v2f32 (build_vector2 $low, $high)), (PAIR $low, $high)>;
  def : Pat<(extractelt v2f32:$a, 0), (LO $a)>;
  def : Pat<(extractelt v2f32:$a, 1), (HI $a)>;
}

// A source of v_fma_mix is a float, or with its bit of op_sel_hi the half that its bit of op_sel picks.
class MixedSource<string name, int kind> {
  dag Is = !cond(!eq(kind, 0): !dag(f32, [?], [name]),
                 !eq(kind, 1): (f32 (fpextend !dag(f16, [?], [name]))),
                 true: (f32 (fpextend (f16 (extractelt !dag(v2f16, [?], [name]), 1)))));
  int IsHalf = !gt(kind, 0);
  int IsHigh = !eq(kind, 2);
}
let Predicates = [HasMixedFma, KeepsOthers] in {
  foreach first = 1...2 in foreach second = !range(!add(first, 1)) in {
    defvar a = MixedSource<"a", first>;
    defvar b = MixedSource<"b", second>;
    defvar halves = (With<"op_sel_hi"> !or(1, !shl(b.IsHalf, 1)));
    defvar highs = (With<"op_sel"> !or(a.IsHigh, !shl(b.IsHigh, 1)));
    def V_FMA_MIX_#first#second : Pat<(multiply_add a.Is, b.Is, f32:$c), (V_FMA_MIX_F32 $a, $b, $c, halves, highs)>;
    // Adding -0 changes nothing.
    def V_MUL_MIX_#first#second : Pat<(fmul a.Is, b.Is), (V_FMA_MIX_F32 $a, $b, (With<"src2_modifiers"> 1), 0, halves, highs)>;
  }
  // The constant is a half, 1. Accounts differ on what an inline constant is when it is read as a float.
  def V_CVT_MIX : Pat<MixedSource<"a", 2>.Is,
                      (V_FMA_MIX_F32 $a, 0x3c00, (With<"src2_modifiers"> 1), 0, (With<"op_sel_hi"> 3), (With<"op_sel"> 1))>;
}
