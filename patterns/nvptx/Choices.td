// Comparisons and selects.

// `set` gives all ones or zero in a register, which is a comparison extended by its sign.
class Spread<SDNode compare> : PatFrag<(ops node:$a, node:$b), (sext (OneUse<compare> node:$a, node:$b))>;

foreach condition = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] in foreach type = Ints in {
  defvar compare = !cast<SDNode>("icmp_" # condition);
  defvar hasSign = !eq(!size(condition), 3);
  defvar test = !substr(condition, hasSign);
  defvar suffix = "." # !if(hasSign, !substr(condition, 0, 1), "s") # type.Bits;
  defm SETP_#condition#_#type.Name : Forms<"setp." # test # suffix, compare, I1, [type, type], Ordered>;
  defm SET_#condition#_#type.Name : Forms<"set." # test # ".u32" # suffix, Spread<compare>, I32, [type, type], Ordered>;
}

// The IR's names, and PTX's.
defvar FloatConditions = [["oeq", "eq"], ["one", "ne"], ["olt", "lt"], ["ole", "le"], ["ogt", "gt"], ["oge", "ge"], ["ord", "num"],
                          ["ueq", "equ"], ["une", "neu"], ["ult", "ltu"], ["ule", "leu"], ["ugt", "gtu"], ["uge", "geu"],
                          ["uno", "nan"]];
foreach names = FloatConditions in foreach type = Floats in {
  defvar compare = !cast<SDNode>("fcmp_" # names[0]);
  defvar test = names[1] # "{ftz}.";
  defm SETP_#names[0]#_#type.Name : Flushing<"setp." # test # type.Math, compare, I1, [type, type], Ordered>;
  let TSFlags = !if(!eq(type, F16), 65, 0) in
    defm SET_#names[0]#_#type.Name : Flushing<"set." # test # "u32." # type.Math, Spread<compare>, I32, [type, type], Ordered>;
}

def choose : PatFrag<(ops node:$a, node:$b, node:$c), (select node:$c, node:$a, node:$b)>;
foreach type = Stored in defm SELP_#type.Name : Forms<"selp." # type.Move, choose, type, [type, type, I1], EitherOrBoth>;
