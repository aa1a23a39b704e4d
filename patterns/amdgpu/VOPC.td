// Vector comparisons. v_cmpx writes EXEC: besides a mask up to gfx942, and in its place from gfx1030 on (_nosdst).

// An integer as the second source makes it a test of a float's class.
class Comparison<ValueType a, ValueType b, bit writesExec, bit writesMask> : Shape<i1, [a, b]> {
  let HasClamp = IsFloat<b>.Result;
  let WritesExec = writesExec;
  let WritesMask = writesMask;
}

multiclass Compare<string name, ValueType a, ValueType b, list<int> cmp, list<int> cmpx, string gfx11 = name> {
  defvar renames = !if(!eq(gfx11, name), []<Since>, [Gfx11<"v_cmp_" # gfx11>]);
  defvar xRenames = !if(!eq(gfx11, name), []<Since>, [Gfx11<"v_cmpx_" # gfx11>]);
  defm V_CMP_#NAME : AllForms<VOPCForms, "v_cmp_" # name, Comparison<a, b, false, true>, cmp, renames>;
  defm V_CMPX_#NAME
    : AllForms<VOPCForms, "v_cmpx_" # name, Comparison<a, b, true, true>, Except<RDNA, cmpx>.Opcodes, xRenames>;
  defm V_CMPX_#NAME#_nosdst
    : AllForms<VOPCForms, "v_cmpx_" # name, Comparison<a, b, true, false>, Except<UpToGFX9, cmpx>.Opcodes, xRenames>;
}

// Conditions that follow one another. The opcodes are those of the first.
multiclass Compares<list<string> conditions, ValueType type, list<int> cmp, list<int> cmpx> {
  foreach i = !range(conditions) in {
    defvar name = conditions[i] # "_" # !tolower(NAME);
    defm !toupper(conditions[i]) # "_" # NAME : Compare<name, type, type,
      !foreach(first, cmp, !if(!lt(first, 0), __, !add(first, i))),
      !foreach(first, cmpx, !if(!lt(first, 0), __, !add(first, i))), !subst("tru_", "t_", name)>;
  }
}

defvar Ordered = ["f", "lt", "eq", "le", "gt", "lg", "ge", "o"];
defvar Unordered = ["u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
defvar Relations = ["lt", "eq", "le", "gt", "ne", "ge"];

defm F16 : Compares<Ordered, f16, [__, 32, 32, 32, 32, 200, 0], [__, 48, 48, 48, 48, 216, 128]>;
defm F16 : Compares<Unordered, f16, [__, 40, 40, 40, 40, 232, 8], [__, 56, 56, 56, 56, 248, 136]>;
defm F32 : Compares<Ordered, f32, [0, 64, 64, 64, 64, 0, 16], [16, 80, 80, 80, 80, 16, 144]>;
defm F32 : Compares<Unordered, f32, [8, 72, 72, 72, 72, 8, 24], [24, 88, 88, 88, 88, 24, 152]>;
defm F64 : Compares<Ordered, f64, [32, 96, 96, 96, 96, 32, 32], [48, 112, 112, 112, 112, 48, 160]>;
defm F64 : Compares<Unordered, f64, [40, 104, 104, 104, 104, 40, 40], [56, 120, 120, 120, 120, 56, 168]>;

defm I16 : Compares<Relations, i16, [__, 161, 161, 161, 161, 137, 49], [__, 177, 177, 177, 177, 153, 177]>;
defm U16 : Compares<Relations, i16, [__, 169, 169, 169, 169, 169, 57], [__, 185, 185, 185, 185, 185, 185]>;
defm I32 : Compares<Relations, i32, [129, 193, 193, 193, 193, 129, 65], [145, 209, 209, 209, 209, 145, 193]>;
defm U32 : Compares<Relations, i32, [193, 201, 201, 201, 201, 193, 73], [209, 217, 217, 217, 217, 209, 201]>;
defm I64 : Compares<Relations, i64, [161, 225, 225, 225, 225, 161, 81], [177, 241, 241, 241, 241, 177, 209]>;
defm U64 : Compares<Relations, i64, [225, 233, 233, 233, 233, 225, 89], [241, 249, 249, 249, 249, 241, 217]>;
defm I16 : Compares<["f"], i16, [__, 160, 160, 160, 160, __, __], [__, 176, 176, 176, 176, __, __]>;
defm U16 : Compares<["f"], i16, [__, 168, 168, 168, 168, __, __], [__, 184, 184, 184, 184, __, __]>;
defm I32 : Compares<["f"], i32, [128, 192, 192, 192, 192, 128, 64], [144, 208, 208, 208, 208, 144, 192]>;
defm U32 : Compares<["f"], i32, [192, 200, 200, 200, 200, 192, 72], [208, 216, 216, 216, 216, 208, 200]>;
defm I64 : Compares<["f"], i64, [160, 224, 224, 224, 224, 160, 80], [176, 240, 240, 240, 240, 176, 208]>;
defm U64 : Compares<["f"], i64, [224, 232, 232, 232, 232, 224, 88], [240, 248, 248, 248, 248, 240, 216]>;
defm I16 : Compares<["t"], i16, [__, 167, 167, 167, 167, __, __], [__, 183, 183, 183, 183, __, __]>;
defm U16 : Compares<["t"], i16, [__, 175, 175, 175, 175, __, __], [__, 191, 191, 191, 191, __, __]>;
defm I32 : Compares<["t"], i32, [135, 199, 199, 199, 199, 135, 71], [151, 215, 215, 215, 215, 151, 199]>;
defm U32 : Compares<["t"], i32, [199, 207, 207, 207, 207, 199, 79], [215, 223, 223, 223, 223, 215, 207]>;
defm I64 : Compares<["t"], i64, [167, 231, 231, 231, 231, 167, 87], [183, 247, 247, 247, 247, 183, 215]>;
defm U64 : Compares<["t"], i64, [231, 239, 239, 239, 239, 231, 95], [247, 255, 255, 255, 255, 247, 223]>;

defm CLASS_F16 : Compare<"class_f16", f16, i16, [__, 20, 20, 20, 20, 143, 125], [__, 21, 21, 21, 21, 159, 253]>;
defm CLASS_F32 : Compare<"class_f32", f32, i32, [136, 16, 16, 16, 16, 136, 126], [152, 17, 17, 17, 17, 152, 254]>;
defm CLASS_F64 : Compare<"class_f64", f64, i32, [168, 18, 18, 18, 18, 168, 127], [184, 19, 19, 19, 19, 184, 255]>;
