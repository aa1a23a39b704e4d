// A warp's matrices: ldmatrix, stmatrix, mma and wmma, and what orders wgmma.

defvar Gathers = [IntrReadMem, IntrConvergent];
defvar Multiplies = [IntrNoMem, IntrConvergent];

def RowAddress : OneOf<anyptr, [ptr, ptr3]>;
class LoadMatrices<string form, string type, int count>
  : Call<"ldmatrix.sync.aligned." # form # type, (outs Many<i32, count>:$d), (ins RowAddress:$p),
         "ldmatrix.sync.aligned." # form # "$p(|.shared)" # type # " {$d}, [$p]", Gathers>;
class StoreMatrices<string form, string type, int count>
  : Call<"stmatrix.sync.aligned." # form # type, (outs), (ins RowAddress:$p, Many<i32, count>:$a),
         "stmatrix.sync.aligned." # form # "$p(|.shared)" # type # " [$p], {$a}", Collective>;

defvar Padded = [".b8x16.b4x16_p64", ".b8x16.b6x16_p32"];
foreach count = [1, 2, 4] in {
  foreach order = ["", ".trans"] in {
    let Needs = Since<75, 65> in def : LoadMatrices<"m8n8.x" # count # order, ".b16", count>;
    let Needs = Since<90> in def : StoreMatrices<"m8n8.x" # count # order, ".b16", count>;
  }
  let Needs = Only<Blackwell> in {
    foreach type = Padded in def : LoadMatrices<"m8n16.x" # count, type, count>;
    if !lt(count, 4) then
      foreach type = [".b8"] # Padded in def : LoadMatrices<"m16n16.x" # count # ".trans", type, !mul(count, 2)>;
    def : StoreMatrices<"m16n8.x" # count # ".trans", ".b8", count>;
  }
}

// A matrix's element, with the type of the registers that it is packed in.
class Element<string name, int width, ValueType register = i32> {
  string Name = "." # name;
  int Bits = width;
  ValueType Register = register;
}
def Half : Element<"f16", 16, v2f16>;
def Single : Element<"f32", 32, f32>;
def Double : Element<"f64", 64, f64>;
def Integer : Element<"s32", 32>;
def Brain : Element<"bf16", 16>;
def Tensor : Element<"tf32", 32>;
def Binary : Element<"b1", 1>;
class Signs<int width> {
  list<Element> Are = [Element<"s" # width, width>, Element<"u" # width, width>];
}
// Where narrower floats may mix with these, each takes a byte.
defvar Eights = [Element<"e4m3", 8>, Element<"e5m2", 8>];
defvar Narrow = Eights # [Element<"e3m2", 8>, Element<"e2m3", 8>, Element<"e2m1", 8>];
def Nibble : Element<"e2m1", 4>;

// D (m by n) = A (m by k) * B (k by n) + C, each spread over `threads`.
class Shape<int m, int n, int k, int threads = 32> {
  string Name = ".m" # m # "n" # n # "k" # k;
  int A = !div(!mul(m, k), threads);
  int B = !div(!mul(k, n), threads);
  int C = !div(!mul(m, n), threads);
}
// A thread's share of a matrix.
class Fragment<Element element, int count> : Many<element.Register, !div(!mul(count, element.Bits), element.Register.Size)>;

// A sparse A stores every other element. Metadata says which, and the selector says which threads hold that.
class Density<string name, string text, bit isSparse> : Word<name, text> {
  bit IsSparse = isSparse;
}
def Dense : Density<"", "", false>;
def Sparse : Density<".sp", ".sp", true>;
def OrderedSparse : Density<".sp.ordered.metadata", ".sp::ordered_metadata", true>;

class Product<Density density, string name, string text, Shape shape, Element a, Element d, Element c = d,
              dag more = (ins), string moreText = "",
              Fragment left = Fragment<a, !if(density.IsSparse, !div(shape.A, 2), shape.A)>,
              int selectors = !div(!if(!ge(a.Bits, 16), 8, 4), left.Count)>
  : Call<"mma" # density.Name # name, (outs Fragment<d, shape.C>:$d),
         !con((ins left:$a, Fragment<a, shape.B>:$b, Fragment<c, shape.C>:$c),
              !if(density.IsSparse, (ins i32:$metadata, Imm<i32, 0, !sub(selectors, 1)>:$selector), (ins)), more),
         "mma" # density.Text # ".sync.aligned" # text # " {$d}, {$a}, {$b}, {$c}" #
           !if(density.IsSparse, ", $metadata, $selector", "") # moreText, Multiplies>;

// `name` has as many of the types as NVVM thinks are needed.
class RowByColumn<Density density, Shape shape, string name, Element a, Element b, Element d, Word modifier = Word<"">>
  : Product<density, shape.Name # ".row.col" # modifier.Name # name,
            shape.Name # ".row.col" # modifier.Text # d.Name # a.Name # b.Name # d.Name, shape, a, d>;
class NarrowProduct<Density density, Shape shape, Element a, Element b, Element d, Word modifier = Word<"">>
  : RowByColumn<density, shape, d.Name # a.Name # b.Name # d.Name, a, b, d, modifier>;

multiclass IntegerProducts<Density density, Shape shape, int width> {
  foreach a = Signs<width>.Are in foreach b = Signs<width>.Are in foreach limit = ["", ".satfinite"] in
    def : RowByColumn<density, shape, a.Name # !if(!eq(a, b), "", b.Name), a, b, Integer, Word<limit>>;
}

// Volta multiplies in groups of eight threads.
foreach a = [".row", ".col"] in foreach b = [".row", ".col"] in foreach types = [[Half, Half], [Single, Half], [Single, Single]] in
  let Needs = Since<70, 64> in
    def : Product<Dense, ".m8n8k4" # a # b # types[0].Name # types[1].Name,
                  ".m8n8k4" # a # b # types[0].Name # ".f16.f16" # types[1].Name, Shape<8, 8, 4, 8>, Half, types[0], types[1]>;

let Needs = Since<75, 65> in {
  defm : IntegerProducts<Dense, Shape<8, 8, 16>, 8>;
  defm : IntegerProducts<Dense, Shape<8, 8, 32>, 4>;
}
let Needs = Since<80> in def : RowByColumn<Dense, Shape<8, 8, 4>, ".f64", Double, Double, Double>;
let Needs = Since<90> in foreach k = [4, 8, 16] in def : RowByColumn<Dense, Shape<16, 8, k>, ".f64", Double, Double, Double>;

foreach shape = [Shape<8, 8, 128>, Shape<16, 8, 128>, Shape<16, 8, 256>] in foreach operation = [".xor.popc", ".and.popc"] in
  let Needs = !if(!eq(operation, ".and.popc"), Since<80, 71>, Since<!if(!eq(shape.C, 2), 75, 80), 70>) in
    def : Product<Dense, operation # shape.Name # ".row.col.b1", shape.Name # ".row.col.s32.b1.b1.s32" # operation, shape,
                  Binary, Integer>;

// A row of A has 128 or 256 bits, and twice as many if it is sparse.
class Deep<Density density, int row, int width> : Shape<16, 8, !div(!mul(row, !if(density.IsSparse, 2, 1)), width)>;

foreach density = [Dense, Sparse, OrderedSparse] in {
  defvar version = !cond(!eq(density, Dense): 0, !eq(density, Sparse): 71, true: 85);
  foreach row = [128, 256] in {
    let Needs = !if(!and(!eq(density, Dense), !eq(row, 128)), Since<75, 65>, Since<80, version>) in
      foreach d = [Half, Single] in def : RowByColumn<density, Deep<density, row, 16>, d.Name # d.Name, Half, Half, d>;
    let Needs = Since<80, version> in {
      foreach a = [Brain, Tensor] in def : RowByColumn<density, Deep<density, row, a.Bits>, a.Name, a, a, Single>;
      foreach width = [4, 8] in defm : IntegerProducts<density, Deep<density, row, width>, width>;
    }
  }
  foreach a = Eights in foreach b = Eights in let Needs = Since<89, !if(!eq(version, 85), 85, 84)> in
    def : NarrowProduct<density, Deep<density, 256, 8>, a, b, Single>;
}
let Needs = Since<89, 87> in foreach a = Eights in foreach b = Eights in {
  foreach d = [Half, Single] in def : NarrowProduct<Dense, Shape<16, 8, 16>, a, b, d>;
  def : NarrowProduct<Dense, Shape<16, 8, 32>, a, b, Half>;
}

// Each block of A and of B has a scale, which two numbers pick out of a register.
class ScaledProduct<Density density, string kind, int scales, Element a, Element b, string scale = ".ue8m0",
                    Shape shape = Deep<density, 256, a.Bits>, string types = ".f32" # a.Name # b.Name # ".f32" # scale>
  : Product<density, ".block.scale" # shape.Name # ".row.col." # kind # !if(scales, ".scale." # scales # "x", "") # types,
            shape.Name # ".row.col.kind::" # kind # ".block_scale" # !if(scales, ".scale_vec::" # scales # "X", "") # types,
            shape, a, Single, Single, (ins i32:$sa, Many<i16, 2>:$ia, i32:$sb, Many<i16, 2>:$ib), ", $sa, {$ia}, $sb, {$ib}">;

foreach density = [Dense, OrderedSparse] in {
  let Needs = Only<ConsumerBlackwell> in foreach a = Narrow in foreach b = Narrow in {
    foreach d = [Half, Single] in
      def : NarrowProduct<density, Deep<density, 256, 8>, a, b, d, Word<".kind.f8f6f4", ".kind::f8f6f4">>;
    foreach scales = [0, 1] in def : ScaledProduct<density, "mxf8f6f4", scales, a, b>;
  }
  let Needs = Only<!if(density.IsSparse, ["120a", "121a"], ConsumerBlackwell)> in {
    foreach scales = [0, 2] in def : ScaledProduct<density, "mxf4", scales, Nibble, Nibble>;
    def : ScaledProduct<density, "mxf4nvf4", 2, Nibble, Nibble>;
    def : ScaledProduct<density, "mxf4nvf4", 4, Nibble, Nibble, ".ue4m3">;
  }
}

// wmma doesn't say which thread has which element, so it has its own loads and stores.
def MatrixAddress : OneOf<anyptr, [ptr, ptr1, ptr3]>;
defvar Layouts = [".row", ".col"];

// A fragment of halves of A or B has 16, whatever the shape.
class Factor<Element element, int count> : Fragment<element, !if(!eq(element, Half), 16, count)>;

multiclass Transfers<Shape shape, string matrix, Element element, Fragment fragment, list<string> layouts = Layouts> {
  foreach layout = layouts in foreach stride = [0, 1] in {
    defvar name = layout # !if(stride, ".stride", "") # element.Name;
    defvar text = ".sync.aligned" # layout # shape.Name # "$p(|.global|.shared)" # element.Name;
    defvar last = !if(stride, ", $stride", "");
    def : Call<"wmma" # shape.Name # ".load." # matrix # name, (outs fragment:$d), (ins MatrixAddress:$p, Many<i32, stride>:$stride),
               "wmma.load." # matrix # text # " {$d}, [$p]" # last, Gathers>;
    if !eq(matrix, "c") then
      def : Call<"wmma" # shape.Name # ".store.d" # name, (outs), (ins MatrixAddress:$p, fragment:$d, Many<i32, stride>:$stride),
                 "wmma.store.d" # text # " [$p], {$d}" # last, Collective>;
  }
}
multiclass Factors<Shape shape, Element element> {
  defvar isPacked = !lt(element.Bits, 8);
  defm : Transfers<shape, "a", element, Factor<element, shape.A>, !if(isPacked, [".row"], Layouts)>;
  defm : Transfers<shape, "b", element, Factor<element, shape.B>, !if(isPacked, [".col"], Layouts)>;
}
multiclass Sums<Shape shape, Element element> {
  defm : Transfers<shape, "c", element, Fragment<element, shape.C>>;
}

class OpaqueProduct<Shape shape, string layouts, string name, string types, Element a, Element d, Element c = d, string operation = "">
  : Call<"wmma" # shape.Name # ".mma" # operation # layouts # name, (outs Fragment<d, shape.C>:$d),
         (ins Factor<a, shape.A>:$a, Factor<a, shape.B>:$b, Fragment<c, shape.C>:$c),
         "wmma.mma" # operation # ".sync.aligned" # layouts # shape.Name # types # " {$d}, {$a}, {$b}, {$c}", Multiplies>;

defvar LayoutPairs = [".row.row", ".row.col", ".col.row", ".col.col"];
multiclass OpaqueProducts<Shape shape, Element a, Element d, list<string> pairs = LayoutPairs> {
  defm : Factors<shape, a>;
  foreach layouts = pairs in foreach limit = !if(!eq(d, Integer), ["", ".satfinite"], [""]) in
    def : OpaqueProduct<shape, layouts, a.Name # limit, d.Name # a.Name # a.Name # d.Name # limit, a, d>;
}

foreach shape = [Shape<16, 16, 16>, Shape<32, 8, 16>, Shape<8, 32, 16>] in {
  let Needs = Since<70, 63> in {
    defm : Factors<shape, Half>;
    foreach d = [Half, Single] in {
      defm : Sums<shape, d>;
      foreach c = [Half, Single] in foreach layouts = LayoutPairs in
        def : OpaqueProduct<shape, layouts, d.Name # c.Name, d.Name # c.Name, Half, d, c>;
    }
  }
  let Needs = Since<72, 63> in {
    defm : Sums<shape, Integer>;
    foreach a = Signs<8>.Are in defm : OpaqueProducts<shape, a, Integer>;
  }
  let Needs = Since<80> in defm : OpaqueProducts<shape, Brain, Single>;
}
let Needs = Since<75> in {
  defm : Sums<Shape<8, 8, 32>, Integer>;
  foreach a = Signs<4>.Are in defm : OpaqueProducts<Shape<8, 8, 32>, a, Integer, [".row.col"]>;
  defm : Sums<Shape<8, 8, 128>, Integer>;
  defm : Factors<Shape<8, 8, 128>, Binary>;
}
foreach operation = [".xor.popc", ".and.popc"] in let Needs = !if(!eq(operation, ".and.popc"), Since<80, 71>, Since<75>) in
  def : OpaqueProduct<Shape<8, 8, 128>, ".row.col", ".b1", ".s32.b1.b1.s32", Binary, Integer, Integer, operation>;
let Needs = Since<80> in {
  defm : Sums<Shape<16, 16, 8>, Single>;
  defm : OpaqueProducts<Shape<16, 16, 8>, Tensor, Single>;
  defm : Sums<Shape<8, 8, 4>, Double>;
  defm : OpaqueProducts<Shape<8, 8, 4>, Double, Double>;
  foreach layouts = LayoutPairs in foreach mode = [".rn", ".rz", ".rm", ".rp"] in
    def : OpaqueProduct<Shape<8, 8, 4>, layouts, mode # ".f64", mode # ".f64.f64.f64.f64", Double, Double>;
}

// wgmma's product has no intrinsic: it comes as inline assembly.
let Needs = Only<["90a"]> in {
  foreach name = ["fence", "commit_group"] in def : Command<"wgmma." # name # ".sync.aligned">;
  def : Call<"wgmma.wait_group.sync.aligned", (outs), (ins Imm<i64, 0, 0x7fffffff>:$n), "wgmma.wait_group.sync.aligned $n", Collective>;
}
