// Arithmetic and conversions with modifiers that no operation of the IR has.

// Integers.
foreach mode = ["f4e", "b4e"] in def : Function<"prmt." # mode, "prmt.b32." # mode, i32, i32, 3>;
foreach mode = ["rc8", "rc16", "ecl", "ecr"] in
  def : Call<"prmt." # mode, (outs i32:$d), (ins i32:$a, i32:$selector), "prmt.b32." # mode # " $d, $a, 0, $selector", Pure>;
def : Function<"fns", "fns.b32", i32, i32, 3> { let Needs = Since<60, 60>; }
foreach way = ["l", "r"] in
  def : Call<"fsh" # way # ".clamp", (outs OneOf<anyint, [i32]>:$d), (ins MatchType<0>:$high, MatchType<0>:$low, MatchType<0>:$by),
             "shf." # way # ".clamp.b32 $d, $low, $high, $by", Pure>;
let Needs = Since<70, 76> in foreach mode = [".clamp", ".wrap"] in {
  def : Function<"bmsk" # mode, "bmsk" # mode # ".b32", i32, i32, 2>;
  def : Function<"sext" # mode, "szext" # mode # ".s32", i32, i32, 2>;
  def : Function<"zext" # mode, "szext" # mode # ".u32", i32, i32, 2>;
}
foreach sign = ["s", "u"] in {
  defvar prefix = !if(!eq(sign, "u"), "sad.u", "sad.");
  def : Function<prefix # "s", "sad." # sign # 16, i16, i16, 3>;
  def : Function<prefix # "ll", "sad." # sign # 64, i64, i64, 3>;
  def : Call<"flo." # sign, (outs i32:$d), (ins OneOf<anyint, [i32, i64]>:$a, Flag:$asShift),
             "bfind$asShift(|.shiftamt)." # sign # "$a(32|64) $d, $a", Pure>;
  let Needs = Since<61> in foreach other = ["s", "u"] in
    def : Call<"idp2a." # sign # "." # other, (outs i32:$d), (ins i32:$a, i32:$b, Flag:$isHigh, i32:$c),
               "dp2a$isHigh(.lo|.hi)." # sign # "32." # other # "32 $d, $a, $b, $c", Pure>;
}

// Floats. Where a plain operation says the same, the name is in patterns/intrinsics.
class Float<string name, string text, ValueType type> : Word<name, text> {
  ValueType Type = type;
}
defvar Halves = [Float<".f16", ".f16", f16>, Float<".f16x2", ".f16x2", v2f16>];
defvar Bfloats = [Float<".bf16", ".bf16", bf16>, Float<".bf16x2", ".bf16x2", v2bf16>];
class Arithmetic<string name, Float float, int count, string text = name>
  : Function<name # float.Name, text # float.Text, float.Type, float.Type, count>;
defvar F32 = Float<".f", ".f32", f32>;

foreach mode = [".rn", ".rz", ".rm", ".rp"] in foreach ftz = ["", ".ftz"] in {
  def : Arithmetic<"add" # mode # ftz # ".sat", F32, 2>;
  def : Arithmetic<"fma" # mode # ftz # ".sat", F32, 3>;
}
foreach half = Halves in {
  foreach form = [".ftz", ".sat", ".ftz.sat"] in def : Arithmetic<"fma.rn" # form, half, 3>;
  let Needs = Since<80> in def : Arithmetic<"fma.rn.ftz.relu", half, 3>;
}
let Needs = Since<80> in {
  foreach half = Halves # Bfloats in def : Arithmetic<"fma.rn.relu", half, 3>;
  foreach half = Bfloats in {
    def : Arithmetic<"fma.rn", half, 3>;
    foreach name = ["neg", "abs"] in def : Arithmetic<name, half, 1>;
  }
}
// These two are overloaded, and rules select them for f32.
let Needs = Since<60, 65> in foreach half = Halves in def : Function<"fabs.ftz." # half.Type, "abs.ftz" # half.Text, half.Type, half.Type>;
let Needs = Since<90> in
  foreach half = Bfloats in def : Function<"ex2.approx.ftz." # half.Type, "ex2.approx.ftz" # half.Text, half.Type, half.Type>;

foreach name = ["min", "max"] in foreach nan = [Word<"">, Word<".nan", ".NaN">] in {
  let Needs = Since<80> in {
    foreach half = Bfloats in def : Arithmetic<"f" # name # nan.Name, half, 2, name # nan.Text>;
    foreach float = !if(!empty(nan.Name), Halves, Halves # [F32]) in
      def : Arithmetic<"f" # name # ".ftz" # nan.Name, float, 2, name # ".ftz" # nan.Text>;
  }
  let Needs = Since<86, 72> in foreach ftz = ["", ".ftz"] in foreach float = [F32] # !if(!empty(ftz), Halves # Bfloats, Halves) in
    def : Arithmetic<"f" # name # ftz # nan.Name # ".xorsign.abs", float, 2, name # ftz # nan.Text # ".xorsign.abs">;
}

// To 16 bits and to tf32. Of a pair, the first argument goes to the upper half.
defvar StochasticRounding = Only<["100a", "103a"], 87>;
foreach relu = ["", ".relu"] in foreach finite = ["", ".satfinite"] in {
  foreach half = [f16, bf16] in {
    defvar pair = !cast<ValueType>("v2" # half);
    foreach mode = [".rn", ".rz"] in {
      defvar form = mode # relu # finite;
      defvar needs = Since<80, !if(!empty(finite), 0, 81)>;
      let Needs = !if(!and(!eq(half, f16), !eq(form, mode)), Since<60>, needs) in
        def : Function<"f2" # half # form, "cvt" # form # "." # half # ".f32", half, f32>;
      let Needs = needs in def : Function<"ff2" # half # "x2" # form, "cvt" # form # "." # half # "x2.f32", pair, f32, 2>;
    }
    let Needs = StochasticRounding in
      def : Call<"ff2" # half # "x2.rs" # relu # finite, (outs pair:$d), (ins Many<f32, 2>:$a, i32:$random),
                 "cvt.rs" # relu # finite # "." # half # "x2.f32 $d, $a, $random", Pure>;
  }
  let Needs = Since<!if(!empty(finite), 90, 100)> in foreach mode = [".rn", ".rz"] in
    def : Function<"f2tf32" # mode # relu # finite, "cvt" # mode # relu # finite # ".tf32.f32", i32, f32>;
  if !empty(relu) then let Needs = Since<80, !if(!empty(finite), 0, 81)> in
    def : Function<"f2tf32.rna" # finite, "cvt.rna" # finite # ".tf32.f32", i32, f32>;
}

// Floats of 8, 6 and 4 bits, in pairs and fours.
foreach relu = ["", ".relu"] in {
  defvar narrowing = "cvt.rn.satfinite" # relu # ".";
  defvar widening = "cvt.rn" # relu # ".f16x2.";
  let Needs = Since<89, 81> in foreach pair = ["e4m3x2", "e5m2x2"] in {
    def : Function<"ff.to." # pair # ".rn" # relu, narrowing # pair # ".f32", i16, f32, 2>;
    def : Function<"f16x2.to." # pair # ".rn" # relu, narrowing # pair # ".f16x2", i16, v2f16>;
    def : Function<pair # ".to.f16x2.rn" # relu, widening # pair, v2f16, i16>;
  }
  let Needs = Only<Blackwell> in {
    foreach pair = ["e2m3x2", "e3m2x2"] in {
      def : Function<"ff.to." # pair # ".rn" # relu # ".satfinite", narrowing # pair # ".f32", i16, f32, 2>;
      def : Function<pair # ".to.f16x2.rn" # relu, widening # pair, v2f16, i16>;
    }
    // A pair of these needs a register of one byte.
    let AsmString = WithScratch<"b8", [narrowing # "e2m1x2.f32 %t, $a", "cvt.u16.u8 $d, %t"]>.Text in
      def : Function<"ff.to.e2m1x2.rn" # relu # ".satfinite", "", i16, f32, 2>;
    let AsmString = WithScratch<"b8", ["cvt.u8.u16 %t, $a", widening # "e2m1x2 $d, %t"]>.Text in
      def : Function<"e2m1x2.to.f16x2.rn" # relu, "", v2f16, i16>;
  }
  let Needs = StochasticRounding in foreach type = ["e4m3", "e5m2", "e2m3", "e3m2", "e2m1"] in
    def : Call<"f32x4.to." # type # "x4.rs" # relu # ".satfinite", (outs !if(!eq(type, "e2m1"), i16, v4i8):$d),
               (ins Lanes<f32, 4>:$a, i32:$random), "cvt.rs" # relu # ".satfinite." # type # "x4.f32 $d, {$a}, $random", Pure>;
}

// Scales, which are exponents alone.
let Needs = Only<Blackwell> in {
  foreach mode = [".rz", ".rp"] in foreach finite = ["", ".satfinite"] in {
    def : Function<"ff.to.ue8m0x2" # mode # finite, "cvt" # mode # finite # ".ue8m0x2.f32", i16, f32, 2>;
    def : Function<"bf16x2.to.ue8m0x2" # mode # finite, "cvt" # mode # finite # ".ue8m0x2.bf16x2", i16, v2bf16>;
  }
  def : Function<"ue8m0x2.to.bf16x2", "cvt.rn.bf16x2.ue8m0x2", v2bf16, i16>;
}
