// From one line that describes a vector operation to a pseudo for each of its forms:
//   _e32   32 bits; only src0 may be scalar, and the carry or mask is VCC     _sdwa   _e32 on bytes or words
//   _e64   64 bits; any sources, with modifiers                               _dpp    _e32, with src0 from another lane
//   _e64_dpp, _dpp8, _e64_dpp8   the same for _e64, and for any permutation of 8 lanes

class IsFloat<ValueType type> {
  bit Result = !not(!empty(!filter(float, [f16, f32, f64, v2f16, v2f32], !eq(float, type))));
}

// The types of an operation, and what else fixes its operands. A comparison's result is i1.
class Shape<ValueType result, list<ValueType> sources> {
  ValueType Result = result;
  list<ValueType> Sources = sources;
  // Which sources take -x and |x|.
  list<bit> Floats = !foreach(type, sources, IsFloat<type>.Result);
  bit HasOmod = IsFloat<result>.Result;
  bit HasClamp = !or(IsFloat<result>.Result, IsFloat<sources[0]>.Result);
  bit HasOpSel = !not(!empty(!filter(type, [result] # sources, !eq(type.Size, 16))));
  bit IsWide = !not(!empty(!filter(type, [result] # sources, !gt(type.Size, 32))));
  // It writes a lane mask besides its result, or reads one after its sources.
  bit CarryOut = false;
  bit MaskIn = false;
  // The result's register is one more source, src2.
  bit Accumulates = false;
  // A comparison writes EXEC, besides or in place of a mask.
  bit WritesExec = false;
  bit WritesMask = !eq(result, i1);
  list<Register> Uses = [];
  int ConstantBusLimit = 0;
  // In SDWA, which part of the register gets the result, and what becomes of the others.
  Modifier ResultSelect = DstSel;
  Modifier ResultRest = DstUnused;
  bit TakesSext = true;
}

class Saturating<ValueType result, list<ValueType> sources> : Shape<result, sources> {
  let HasClamp = true;
}

class Accumulating<ValueType result, list<ValueType> sources> : Saturating<result, sources> {
  let Accumulates = true;
}

// The operands that a shape has in one form. `kinds` says what each source may be, as "VSrc" or "VOnly"; `modifiers`
// is "none", "float", or "all" if integers take sext(x).
class VectorOperands<Shape shape, bit long, list<string> kinds, string modifiers, bit keepsOld = false> {
  defvar indices = !range(shape.Sources);
  defvar isCompare = !eq(shape.Result, i1);
  defvar register = RunOf<"VReg", shape.Result.Size>.Class;
  defvar writesMask = !or(shape.CarryOut, shape.WritesMask);
  defvar mask = !if(!eq(modifiers, "all"), OtherLaneMask, LaneMask);
  defvar hasOld = !and(keepsOld, !not(isCompare), !not(shape.Accumulates));

  dag Results = !con(!if(isCompare, (outs), (outs register:$vdst)), !if(!and(long, writesMask), (outs mask:$sdst), (outs)));
  dag Inputs = !con(
    !if(hasOld, (ins register:$old), (ins)),
    !foldl((ins), indices, inputs, i, !con(inputs,
      !cond(!eq(modifiers, "none"): (ins),
            shape.Floats[i]: !dag(ins, [FloatModifiers], ["src" # i # "_modifiers"]),
            !and(!eq(modifiers, "all"), shape.TakesSext): !dag(ins, [IntModifiers], ["src" # i # "_modifiers"]),
            true: (ins)),
      !dag(ins, [!cast<Source>(kinds[i] # "_" # !cast<string>(shape.Sources[i]))], ["src" # i]))),
    !if(!and(long, shape.MaskIn), (ins LaneMask:$src2), (ins)),
    !if(shape.Accumulates, (ins register:$src2), (ins)));
  string Text = !interleave(!filter(text,
    [!if(isCompare, "", "$vdst"), !if(writesMask, !if(long, "$sdst", "vcc"), "")]
      # !foreach(i, indices, "$src" # i) # [!if(shape.MaskIn, !if(long, "$src2", "vcc"), "")],
    !not(!empty(text))), ", ");
  string Tie = !cond(shape.Accumulates: "$src2 = $vdst", hasOld: "$old = $vdst", true: "");
  list<Register> Uses = [EXEC] # shape.Uses # !if(!and(shape.MaskIn, !not(long)), [VCC], []);
  list<Register> Defs = !if(!and(writesMask, !not(long)), [VCC], []<Register>) # !if(shape.WritesExec, [EXEC], []);
  ValueType ResultType = shape.Result;
  int ConstantBusLimit = shape.ConstantBusLimit;
}

// A form's operands, with the modifiers that follow them.
class Form<string variant, string suffix, Format format, VectorOperands operands, dag modifiers> {
  string Variant = variant;
  string Suffix = suffix;
  Format Where = format;
  VectorOperands Operands = operands;
  dag Inputs = !con(operands.Inputs, modifiers);
}

defvar AnySources = ["VSrc", "VSrc", "VSrc"];
defvar LaneSources = ["VOnly", "VOnly", "VSrc"];
defvar Dpp8Modifiers = (ins Dpp8:$dpp8, Dpp8FetchInactive:$dpp8_fi);

class DppModifiers<Shape shape> {
  defvar control = !if(shape.IsWide, WideDppControl, DppControl);
  dag Inputs = (ins control:$dpp_ctrl, RowMask:$row_mask, BankMask:$bank_mask, BoundControl:$bound_ctrl, FetchInactive:$fi);
}

class OutputModifiers<Shape shape> {
  // gfx600 clamps floats only.
  defvar clamp = !if(IsFloat<shape.Result>.Result, Clamp, IntClamp);
  dag Inputs = !con(!if(shape.HasClamp, (ins clamp:$clamp), (ins)), !if(shape.HasOmod, (ins OutputScale:$omod), (ins)));
}

// Every form of a shape, made once for all the operations that share it.
class LongFormsOf<Shape shape> {
  defvar isCompare = !eq(shape.Result, i1);
  defvar count = !size(shape.Sources);
  defvar opSel = !if(shape.Accumulates, AccumulatingOpSel, !cast<BitList>(!if(isCompare, "PackedOpSel", "OpSel") # count));
  defvar modifiers = !con(!if(shape.HasOpSel, (ins opSel:$op_sel), (ins)), OutputModifiers<shape>.Inputs);
  defvar lanes = VectorOperands<shape, true, LaneSources, "float", true>;
  LongForms Formats = !cond(shape.CarryOut: LongForms_carry, shape.WritesMask: LongForms_mask, isCompare: LongForms_exec,
                            true: LongForms_vector);
  Form E64 = Form<"e64", "_e64", Formats.Native, VectorOperands<shape, true, AnySources, "float">, modifiers>;
  Form Dpp = Form<"e64_dpp", "_e64_dpp", Formats.Dpp, lanes, !con(modifiers, DppModifiers<shape>.Inputs)>;
  Form Dpp8 = Form<"e64_dpp8", "_e64_dpp", Formats.Dpp8, lanes, !con(modifiers, Dpp8Modifiers)>;
}

class ShortFormsOf<Shape shape, ShortForms formats> {
  defvar selects = !con((ins Src0Sel:$src0_sel), !if(!gt(!size(shape.Sources), 1), (ins Src1Sel:$src1_sel), (ins)));
  defvar resultSelects = !if(!eq(shape.Result, i1), (ins), !con(
    (ins Clamp:$clamp), !if(shape.HasOmod, (ins OutputScale:$omod), (ins)),
    (ins shape.ResultSelect:$dst_sel, shape.ResultRest:$dst_unused)));
  Form E32 = Form<"e32", "_e32", formats.E32, VectorOperands<shape, false, ["VSrc", "VOnly"], "none">, (ins)>;
  Form Sdwa = Form<"sdwa", "_sdwa", formats.Sdwa, VectorOperands<shape, false, AnySources, "all">, !con(resultSelects, selects)>;
  Form AnyMaskSdwa = Form<"sdwa_sdst", "_sdwa", AnyMaskSDWA, VectorOperands<shape, true, AnySources, "all">, selects>;
  Form Dpp = Form<"dpp", "_dpp", formats.Dpp, VectorOperands<shape, false, LaneSources, "float", true>, DppModifiers<shape>.Inputs>;
  Form Dpp8 = Form<"dpp8", "_dpp", formats.Dpp8, VectorOperands<shape, false, LaneSources, "none", true>, Dpp8Modifiers>;
}

class VectorPseudo<string operation, string mnemonic, Numbers opcodes, Form form, list<Since> renames>
    : Pseudo<mnemonic, opcodes, form.Where, form.Operands.Results, form.Inputs, form.Operands.Text, renames> {
  let Operation = operation;
  let Variant = form.Variant;
  let Suffix = form.Suffix;
  let ResultType = form.Operands.ResultType;
  let Constraints = form.Operands.Tie;
  let Uses = form.Operands.Uses;
  let Defs = form.Operands.Defs;
  let ConstantBusLimit = form.Operands.ConstantBusLimit;
}

// The places, in a list by family, of those whose 64-bit forms can read other lanes.
defvar LongLaneFamilies = !filter(i, FamilyIndices, !ne(LongForms_vector.Dpp.Encodings[i], NoEncoding));

multiclass LongLaneForms<string mnemonic, Shape shape, Numbers opcodes, list<Since> renames> {
  if !and(!not(shape.IsWide), !not(!empty(!filter(i, LongLaneFamilies, !ne(opcodes.ByFamily[i], Gone))))) then {
    def _e64_dpp : VectorPseudo<NAME, mnemonic, opcodes, LongFormsOf<shape>.Dpp, renames>;
    def _e64_dpp8 : VectorPseudo<NAME, mnemonic, opcodes, LongFormsOf<shape>.Dpp8, renames>;
  }
}

// An operation that has only a 64-bit encoding.
multiclass VOP3<string mnemonic, Shape shape, Numbers opcodes, list<Since> renames = [], bit hasDpp = true> {
  def _e64 : VectorPseudo<NAME, mnemonic, opcodes, LongFormsOf<shape>.E64, renames>;
  if hasDpp then defm "" : LongLaneForms<mnemonic, shape, opcodes, renames>;
}

// An operation with a 32-bit encoding. An opcode of 256 or more is that of the 64-bit form, in a family that has no
// other. The three lists name families that lack a form that they would be expected to have.
multiclass AllForms<ShortForms formats, string mnemonic, Shape shape, Numbers opcodes, list<Since> renames,
                    list<Family> noLong = [], list<Family> noSdwa = [], list<Family> noDpp = []> {
  defvar stated = opcodes.ByFamily;
  defvar short = Numbers<!foreach(opcode, stated, !if(!lt(opcode, 256), opcode, Gone))>;
  defvar long = Numbers<!foreach(i, FamilyIndices, !add(stated[i], !if(!eq(short.ByFamily[i], Gone), 0, formats.Promotion[i])))>;
  defvar forms = ShortFormsOf<shape, formats>;
  defvar longForms = LongFormsOf<shape>;

  def _e32 : VectorPseudo<NAME, mnemonic, short, forms.E32, renames>;
  def _e64 : VectorPseudo<NAME, mnemonic, long, longForms.E64, renames> {
    let Lacking = noLong;
    let Encodings = !foreach(i, FamilyIndices,
      !if(!lt(stated[i], 256), longForms.Formats.Promoted, longForms.Formats.Widened).Encodings[i]);
  }
  if !not(shape.IsWide) then {
    let Lacking = noSdwa in {
      def _sdwa : VectorPseudo<NAME, mnemonic, short, forms.Sdwa, renames>;
      if shape.WritesMask then def _sdwa_sdst : VectorPseudo<NAME, mnemonic, short, forms.AnyMaskSdwa, renames>;
    }
    let Lacking = noDpp in {
      def _dpp : VectorPseudo<NAME, mnemonic, short, forms.Dpp, renames>;
      def _dpp8 : VectorPseudo<NAME, mnemonic, short, forms.Dpp8, renames>;
    }
    let Lacking = noLong # noDpp in defm "" : LongLaneForms<mnemonic, shape, long, renames>;
  } else if !ne(shape.Result, i1) then
    let Lacking = Lacks<HasWideDpp>.Families # noDpp in def _dpp : VectorPseudo<NAME, mnemonic, short, forms.Dpp, renames>;
}

def I16_1 : Shape<i16, [i16]>;
def I16_2 : Shape<i16, [i16, i16]>;
def I16_2Sat : Saturating<i16, [i16, i16]>;
def I16_3 : Saturating<i16, [i16, i16, i16]>;
def I32_1 : Shape<i32, [i32]>;
def I32_2 : Shape<i32, [i32, i32]>;
def I32_2Sat : Saturating<i32, [i32, i32]>;
def I32_3 : Shape<i32, [i32, i32, i32]>;
def I32_3Sat : Saturating<i32, [i32, i32, i32]>;
foreach type = [f16, f32, f64] in
  foreach count = 1...3 in def !toupper(!cast<string>(type)) # "_" # count : Shape<type, !listsplat(type, count)>;
