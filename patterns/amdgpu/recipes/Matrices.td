// The matrix cores. The addend is tied to the result, unless it is zero.

class InAnyLayout<string name> {
  string Names = !interleave(!foreach(ending, ["", "_w64", "_split", "_split_w64"], name # ending), "|");
}

class Product<string name, dag result, dag inputs, string instruction = "V_" # !toupper(!subst(".", "_", name))>
    : Recipe<"matrix", name, !if(!eq(!find(name, "wmma"), 0), InAnyLayout<instruction>.Names, instruction), result, inputs, AcrossLanes> {
  let EarlyClobber = true;
}

// A factor's type, and the shapes that take it, each with the elements of the sum that a lane has.
multiclass Mfma<ValueType sum, dag factor, list<string> shapes, list<int> elements> {
  foreach i = !range(shapes) in {
    defvar total = !if(!eq(elements[i], 1), (ins sum), (ins Lanes<sum, elements[i]>));
    def : Product<"mfma." # sum # "." # shapes[i], !setdagop(total, outs),
      !con(!setdagname(factor, 0, "src0"), !setdagname(factor, 0, "src1"), !setdagname(total, 0, "src2"),
           (ins Imm<i32>:$cbsz, Imm<i32>:$abid, Imm<i32>:$blgp))>;
  }
}
class Each<list<string> shapes, string ending> {
  list<string> Names = !foreach(shape, shapes, shape # ending);
}
defvar ByFours = ["32x32x4", "16x16x4", "4x4x4", "32x32x8", "16x16x16"];
defvar Elements = [32, 16, 4, 16, 4];
defvar EightBitPairs = [".bf8.bf8", ".bf8.fp8", ".fp8.bf8", ".fp8.fp8"];

defm : Mfma<f32, (ins f32), Each<["32x32x1", "16x16x1", "4x4x1", "32x32x2", "16x16x4"], "f32">.Names, Elements>;
defm : Mfma<f32, (ins Lanes<f16, 4>), Each<ByFours, "f16">.Names, Elements>;
defm : Mfma<f32, (ins Lanes<i16, 4>), Each<ByFours, "bf16.1k">.Names, Elements>;
defm : Mfma<f32, (ins v2i16), Each<["32x32x2", "16x16x2", "4x4x2", "32x32x4", "16x16x8"], "bf16">.Names, Elements>;
defm : Mfma<i32, (ins i32), Each<ByFours, "i8">.Names, Elements>;
defm : Mfma<i32, (ins i64), ["32x32x16.i8", "16x16x32.i8"], [16, 4]>;
defm : Mfma<f32, (ins Lanes<f32, 2>), ["32x32x4.xf32", "16x16x8.xf32"], [16, 4]>;
defm : Mfma<f32, (ins Lanes<f16, 8>), ["32x32x16.f16", "16x16x32.f16"], [16, 4]>;
defm : Mfma<f32, (ins Lanes<bf16, 8>), ["32x32x16.bf16", "16x16x32.bf16"], [16, 4]>;
defm : Mfma<i32, (ins Lanes<i32, 4>), ["32x32x32.i8", "16x16x64.i8"], [16, 4]>;
defm : Mfma<f64, (ins f64), ["16x16x4f64", "4x4x4f64"], [4, 1]>;
foreach pair = EightBitPairs in defm : Mfma<f32, (ins i64), Each<["32x32x16", "16x16x32"], pair>.Names, [16, 4]>;

// Two of each four elements of the left factor are zero, and src2 says where the others are.
multiclass SparseMfma<ValueType sum, Lanes left, Lanes right, string small, string large> {
  foreach elements = [4, 16] in
    def : Product<"smfmac." # sum # "." # !if(!eq(elements, 4), small, large), (outs Lanes<sum, elements>),
      (ins left:$src0, right:$src1, Lanes<sum, elements>:$old, i32:$src2, Imm<i32>:$cbsz, Imm<i32>:$abid)>;
}
defm : SparseMfma<f32, Lanes<f16, 4>, Lanes<f16, 8>, "16x16x32.f16", "32x32x16.f16">;
defm : SparseMfma<f32, Lanes<i16, 4>, Lanes<i16, 8>, "16x16x32.bf16", "32x32x16.bf16">;
defm : SparseMfma<i32, Lanes<i32, 2>, Lanes<i32, 4>, "16x16x64.i8", "32x32x32.i8">;
foreach pair = EightBitPairs in defm : SparseMfma<f32, Lanes<i32, 2>, Lanes<i32, 4>, "16x16x64" # pair, "32x32x32" # pair>;

// The sizes of their vectors differ between families, and are checked against the instruction.
defvar Factors = (ins untyped:$src0, MatchType<1>:$src1, T0:$src2);
foreach type = ["f16", "bf16"] in {
  def : Product<"wmma.f32.16x16x16." # type, (outs untyped), Factors>;
  foreach ending = ["", ".tied"] in
    def : Product<"wmma." # type # ".16x16x16." # type # ending, (outs untyped), !con(Factors, (ins Imm<i1, 2>:$op_sel)),
                  !toupper("V_WMMA_" # type # "_16X16X16_" # type)>;
}
foreach pair = EightBitPairs in def : Product<"wmma.f32.16x16x16" # pair, (outs untyped), Factors>;
foreach shape = ["16.iu8", "16.iu4", "32.iu4"] in
  def : Product<"wmma.i32.16x16x" # shape, (outs anyint),
    (ins Imm<i1>:$neg_lo, anyint:$src0, Imm<i1, 1>:$neg_lo, MatchType<1>:$src1, T0:$src2, Imm<i1>:$clamp)>;
