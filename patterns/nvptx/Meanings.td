// What the hooks in targets/nvptx mean, for proofs.

foreach hook = ["subtractsFromLoad", "doubles"] in def : TestImplies<hook>;

// The two amounts of (x << up) >> down.
defvar Up = (operand_of (operand_of $n, 0), 1);
defvar Down = (operand_of $n, 1);
def : TestImplies<"isSignedField", (icmp_sle Up, Down)>;
def : TransformMeans<"fieldStart", (sub Down, Up)>;
def : TransformMeans<"fieldLength", (sub (bit_width $n), Down)>;

def : ComplexMeans<"address", (ops node:$base, i32:$offset), (add $base, (sext $offset))>;

// No selector asks for a sign.
class SelectedByte<int place> {
  defvar both = (i64 (or (zext i32:$low), (shl (zext i32:$high), 32)));
  dag Is = (shl (and (i32 (trunc (srl both, (zext (shl (and (srl i32:$selectors, !mul(place, 4)), 7), 3))))), 255), !mul(place, 8));
}
def : ComplexMeans<"permuted", (ops i32:$low, i32:$high, i32:$selectors),
                   !foldl((i32 0), !range(4), all, place, (or all, SelectedByte<place>.Is))>,
      When<[(icmp_eq (and $selectors, 0x8888), 0)]>;
