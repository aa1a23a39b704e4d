// What an instruction may become once its registers are known. Each _e64 may become its own _e32, and those here.

// `sources` are the long form's, in the order of the short form's inputs.
class ShortForm<string long, string short, list<string> sources> {
  Instruction Long = !cast<Instruction>(long);
  Instruction Short = !cast<Instruction>(short);
  list<string> Sources = sources;
}

// Only the second source of a 32-bit form must be a VGPR, so it helps to be able to swap them.
class Swapped<string operation, string reversed = operation>
  : ShortForm<operation # "_e64", reversed # "_e32", ["src1", "src0"]>;

foreach name = ["ADD_F32", "MUL_F32", "MIN_F32", "MAX_F32", "ADD_F16", "MUL_F16", "MIN_F16", "MAX_F16", "ADD_F64",
                "MUL_F64", "MIN_F64", "MAX_F64", "ADD_U32",
                "ADD_CO_U32", "ADDC_U32", "MUL_I32_I24", "MUL_U32_U24", "AND_B32", "OR_B32", "XOR_B32", "MIN_I32",
                "MAX_I32", "MIN_U32", "MAX_U32", "MIN_I16", "MAX_I16", "MIN_U16", "MAX_U16"] in
  def : Swapped<"V_" # name>;
foreach name = ["F32", "F16", "U32", "CO_U32"] in def : Swapped<"V_SUB_" # name, "V_SUBREV_" # name>;
def : Swapped<"V_SUBB_U32", "V_SUBBREV_U32">;

multiclass SwappedCompares<list<string> types, list<list<string>> conditions> {
  foreach type = types in foreach pair = conditions in
    def : Swapped<"V_CMP_" # !head(pair) # "_" # type, "V_CMP_" # pair[!sub(!size(pair), 1)] # "_" # type>;
}
defvar Orders = [["EQ"], ["LT", "GT"], ["GT", "LT"], ["LE", "GE"], ["GE", "LE"]];
defm : SwappedCompares<["I16", "U16", "I32", "U32", "I64", "U64"], Orders # [["NE"]]>;
defm : SwappedCompares<["F16", "F32", "F64"], Orders # [["LG"], ["O"], ["U"], ["NLG"], ["NEQ"], ["NLT", "NGT"],
                                                        ["NGT", "NLT"], ["NLE", "NGE"], ["NGE", "NLE"]]>;

// A multiply-add whose result replaces its addend, or one of whose operands is a literal.
foreach factors = [["src0", "src1"], ["src1", "src0"]] in {
  foreach type = ["F16", "F32", "F64"] in
    def : ShortForm<"V_FMA_" # type # "_e64", "V_FMAC_" # type # "_e32", factors # ["src2"]>;
  foreach type = ["F16", "F32"] in foreach form = ["AK", "MK"] in
    def : ShortForm<"V_FMA_" # type # "_e64", "V_FMA" # form # "_" # type, factors # ["src2"]>;
}

// The result may share no register with a source.
class EarlyClobber<Instruction instruction, list<Family> families> {
  Instruction Subject = instruction;
  list<Family> Families = families;
}
def : EarlyClobber<V_MAD_U64_U32_e64, HasMadOverlapBug.Families>;
def : EarlyClobber<V_MAD_I64_I32_e64, HasMadOverlapBug.Families>;
// A load that is replayed after a page fault reads its address again.
defvar ReplaysLoads = !filter(family, AllFamilies, !not(!empty(!filter(name, family.TargetFeatures, !eq(name, "xnack")))));
foreach words = [2, 4, 8, 16] in
  def : EarlyClobber<!cast<Instruction>("S_LOAD_DWORDX" # words # "_IMM"), ReplaysLoads>;
