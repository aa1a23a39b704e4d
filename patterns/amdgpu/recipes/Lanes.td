// Values that move between lanes. One of any type goes a word at a time.

class ByWords<string name, string instruction, dag inputs> : Recipe<"words", name, instruction, (outs untyped), inputs, AcrossLanes>;

defvar DppControls = (ins Imm<i32>:$dpp_ctrl, Imm<i32>:$row_mask, Imm<i32>:$bank_mask, Imm<i1>:$bound_ctrl);
def : ByWords<"update.dpp", "V_MOV_B32_dpp", !con((ins T0:$old, T0:$src0), DppControls)>;
// A lane that gets nothing keeps its own value.
def : ByWords<"mov.dpp", "V_MOV_B32_dpp", !con((ins T0:$src0), DppControls)>;
def : ByWords<"mov.dpp8", "V_MOV_B32_dpp8", (ins T0:$src0, Imm<i32>:$dpp8)>;
foreach name = ["permlane16", "permlanex16"] in
  def : ByWords<name, "V_" # !toupper(name) # "_B32",
                (ins T0:$old, T0:$src0, i32:$src1, i32:$src2, Imm<i1>:$op_sel, Imm<i1, 1>:$op_sel)>;
// In a wave of 32 it does nothing, and so must find the source in its result.
def : ByWords<"permlane64", "V_PERMLANE64_B32", (ins T0:$src0)>;
foreach name = ["permlane16", "permlanex16"] in
  def : Recipe<"words", name # ".var", "V_" # !toupper(name) # "_VAR_B32", (outs i32),
               (ins i32:$old, i32:$src0, i32:$src1, Imm<i1>:$op_sel, Imm<i1, 1>:$op_sel), AcrossLanes>;

foreach name = ["permlane16.swap", "permlane32.swap"] in
  def : Recipe<"swap", name, "V_" # !toupper(!subst(".", "_", name)) # "_B32", (outs i32, i32),
               (ins i32:$old, i32:$src0, Imm<i1>:$unused, Imm<i1>:$unused), AcrossLanes>;
// Each row of 16 lanes reads a matrix from LDS, and gets it transposed.
foreach width = [8, 16] in
  def : Assembled<"ds.read.tr" # width # ".b64", ["ds_read_b64_tr_b" # width # " $0, $1"], (outs untyped:$v), (ins ptr3:$v), [IntrConvergent]>;

def : Is<"ds.swizzle", "DS_SWIZZLE_B32", (outs i32), (ins i32:$addr, Imm<i32>:$offset), AcrossLanes>;
def : Is<"ds.permute", "DS_PERMUTE_B32", (outs i32), (ins i32:$addr, i32:$data0), AcrossLanes>;

// Over the active lanes. The second argument only suggests a method.
foreach name = ["add", "sub", "min", "max", "umin", "umax", "and", "or", "xor", "fadd", "fsub", "fmin", "fmax"] in
  def : Recipe<"reduction", "wave.reduce." # name, name, (outs !if(!eq(!substr(name, 0, 1), "f"), anyfloat, anyint)),
               (ins T0:$src0, Imm<i32>:$unused), AcrossLanes>;

// Of a mask that is the same in every lane.
defvar OfMask = [IntrNoMem, IntrConvergent, IntrUniform];
def : Is<"s.bitreplicate", "S_BITREPLICATE_B64_B32", (outs i64), (ins i32:$src0), OfMask>;
foreach name = ["quadmask", "wqm"] in
  def : Is<"s." # name, "S_" # !toupper(name) # "_B%", (outs anyint), (ins T0:$src0), OfMask>;
