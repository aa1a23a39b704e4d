// NVVM's sums and products with a directed rounding. The wave's mode changes for just that instruction.

// The first four bits of the MODE register: two for f32, and the same two for the others.
defvar RoundingFields = !or(1, !shl(3, 11));

foreach mode = 1...3 in foreach float = FloatLetters in foreach name = ["add", "mul", "fma"] in {
  defvar ending = name # "_" # ["rn", "rp", "rm", "rz"][mode] # "_" # float.Text;
  defvar call = Applied<!cast<Intrinsic>("int_nvvm_" # ending), !listsplat(float.Type, !if(!eq(name, "fma"), 3, 2))>.Is;
  def V_#!toupper(ending) : Pattern<call, [
    (S_SETREG_IMM32_B32 RoundingFields, !mul(mode, 5)),
    (set $result, !setdagop(call, E64<"V_" # !toupper(name) # "_F" # float.Type.Size>.Is)),
    (S_SETREG_IMM32_B32 RoundingFields, 0),
    (COPY $result)]>;
}
