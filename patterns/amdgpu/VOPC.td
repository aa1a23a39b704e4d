// Vector comparisons. v_cmpx writes EXEC: besides a mask up to gfx942, and in its place from gfx1030 on (_nosdst).

// An integer as the second source makes it a test of a float's class.
class Comparison<ValueType a, ValueType b, bit writesExec, bit writesMask> : Shape<i1, [a, b]> {
  let HasClamp = IsFloat<b>.Result;
  let WritesExec = writesExec;
  let WritesMask = writesMask;
}

class Except<list<Family> families, Numbers opcodes>
    : Numbers<!foreach(i, FamilyIndices, !if(!empty(!filter(f, families, !eq(f, AllFamilies[i]))), opcodes.ByFamily[i], Gone))>;

multiclass Compare<string name, ValueType a, ValueType b, Numbers cmp, Numbers cmpx, string gfx11 = name> {
  defvar renames = !if(!eq(gfx11, name), []<Since>, [Gfx11<"v_cmp_" # gfx11>]);
  defvar xRenames = !if(!eq(gfx11, name), []<Since>, [Gfx11<"v_cmpx_" # gfx11>]);
  defm V_CMP_#NAME : AllForms<VOPCForms, "v_cmp_" # name, Comparison<a, b, false, true>, cmp, renames>;
  defm V_CMPX_#NAME
    : AllForms<VOPCForms, "v_cmpx_" # name, Comparison<a, b, true, true>, Except<RDNA, cmpx>, xRenames>;
  defm V_CMPX_#NAME#_nosdst
    : AllForms<VOPCForms, "v_cmpx_" # name, Comparison<a, b, true, false>, Except<UpToGFX9, cmpx>, xRenames>;
}

class Following<Numbers first, int distance>
    : Numbers<!foreach(opcode, first.ByFamily, !if(!eq(opcode, Gone), Gone, !add(opcode, distance)))>;

// Conditions that follow one another. The opcodes are those of the first.
multiclass Compares<list<string> conditions, ValueType type, Numbers cmp, Numbers cmpx> {
  foreach i = !range(conditions) in {
    defvar name = conditions[i] # "_" # !tolower(NAME);
    // gfx1200 has none whose result is fixed.
    defvar lacking = !if(!empty(!filter(fixed, ["f", "t", "tru"], !eq(fixed, conditions[i]))), []<Family>, FromGFX12);
    defm !toupper(conditions[i]) # "_" # NAME : Compare<name, type, type, Except<lacking, Following<cmp, i>>,
      Except<lacking, Following<cmpx, i>>, !subst("tru_", "t_", name)>;
  }
}

defvar Ordered = ["f", "lt", "eq", "le", "gt", "lg", "ge", "o"];
defvar Unordered = ["u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
defvar Relations = ["lt", "eq", "le", "gt", "ne", "ge"];

defm F16 : Compares<Ordered, f16, Opcode<gfx8=32, gfx10=200, gfx11=0>, Opcode<gfx8=48, gfx10=216, gfx11=128>>;
defm F16 : Compares<Unordered, f16, Opcode<gfx8=40, gfx10=232, gfx11=8>, Opcode<gfx8=56, gfx10=248, gfx11=136>>;
defm F32 : Compares<Ordered, f32, Opcode<0, gfx8=64, gfx10=0, gfx11=16>, Opcode<16, gfx8=80, gfx10=16, gfx11=144>>;
defm F32 : Compares<Unordered, f32, Opcode<8, gfx8=72, gfx10=8, gfx11=24>, Opcode<24, gfx8=88, gfx10=24, gfx11=152>>;
defm F64 : Compares<Ordered, f64, Opcode<32, gfx8=96, gfx10=32>, Opcode<48, gfx8=112, gfx10=48, gfx11=160>>;
defm F64 : Compares<Unordered, f64, Opcode<40, gfx8=104, gfx10=40>, Opcode<56, gfx8=120, gfx10=56, gfx11=168>>;

defm I16 : Compares<Relations, i16, Opcode<gfx8=161, gfx10=137, gfx11=49>, Opcode<gfx8=177, gfx10=153, gfx11=177>>;
defm U16 : Compares<Relations, i16, Opcode<gfx8=169, gfx11=57>, Opcode<gfx8=185>>;
defm I32 : Compares<Relations, i32, Opcode<129, gfx8=193, gfx10=129, gfx11=65>,
  Opcode<145, gfx8=209, gfx10=145, gfx11=193>>;
defm U32 : Compares<Relations, i32, Opcode<193, gfx8=201, gfx10=193, gfx11=73>,
  Opcode<209, gfx8=217, gfx10=209, gfx11=201>>;
defm I64 : Compares<Relations, i64, Opcode<161, gfx8=225, gfx10=161, gfx11=81>,
  Opcode<177, gfx8=241, gfx10=177, gfx11=209>>;
defm U64 : Compares<Relations, i64, Opcode<225, gfx8=233, gfx10=225, gfx11=89>,
  Opcode<241, gfx8=249, gfx10=241, gfx11=217>>;
defm I16 : Compares<["f"], i16, Opcode<gfx8=160, gfx10=Gone>, Opcode<gfx8=176, gfx10=Gone>>;
defm U16 : Compares<["f"], i16, Opcode<gfx8=168, gfx10=Gone>, Opcode<gfx8=184, gfx10=Gone>>;
defm I32 : Compares<["f"], i32, Opcode<128, gfx8=192, gfx10=128, gfx11=64>, Opcode<144, gfx8=208, gfx10=144, gfx11=192>>;
defm U32 : Compares<["f"], i32, Opcode<192, gfx8=200, gfx10=192, gfx11=72>, Opcode<208, gfx8=216, gfx10=208, gfx11=200>>;
defm I64 : Compares<["f"], i64, Opcode<160, gfx8=224, gfx10=160, gfx11=80>, Opcode<176, gfx8=240, gfx10=176, gfx11=208>>;
defm U64 : Compares<["f"], i64, Opcode<224, gfx8=232, gfx10=224, gfx11=88>, Opcode<240, gfx8=248, gfx10=240, gfx11=216>>;
defm I16 : Compares<["t"], i16, Opcode<gfx8=167, gfx10=Gone>, Opcode<gfx8=183, gfx10=Gone>>;
defm U16 : Compares<["t"], i16, Opcode<gfx8=175, gfx10=Gone>, Opcode<gfx8=191, gfx10=Gone>>;
defm I32 : Compares<["t"], i32, Opcode<135, gfx8=199, gfx10=135, gfx11=71>, Opcode<151, gfx8=215, gfx10=151, gfx11=199>>;
defm U32 : Compares<["t"], i32, Opcode<199, gfx8=207, gfx10=199, gfx11=79>, Opcode<215, gfx8=223, gfx10=215, gfx11=207>>;
defm I64 : Compares<["t"], i64, Opcode<167, gfx8=231, gfx10=167, gfx11=87>, Opcode<183, gfx8=247, gfx10=183, gfx11=215>>;
defm U64 : Compares<["t"], i64, Opcode<231, gfx8=239, gfx10=231, gfx11=95>, Opcode<247, gfx8=255, gfx10=247, gfx11=223>>;

defm CLASS_F16 : Compare<"class_f16", f16, i16, Opcode<gfx8=20, gfx10=143, gfx11=125>,
  Opcode<gfx8=21, gfx10=159, gfx11=253>>;
defm CLASS_F32 : Compare<"class_f32", f32, i32, Opcode<136, gfx8=16, gfx10=136, gfx11=126>,
  Opcode<152, gfx8=17, gfx10=152, gfx11=254>>;
defm CLASS_F64 : Compare<"class_f64", f64, i32, Opcode<168, gfx8=18, gfx10=168, gfx11=127>,
  Opcode<184, gfx8=19, gfx10=184, gfx11=255>>;
