// Textures and surfaces, by the 64-bit handles that the driver makes.

// PTX has no vector of three, so one more element pads it.
class Vector<string names, string last, int length> {
  string Text = "{" # names # !if(!eq(length, 3), ", " # last, "") # "}";
}
class Axes<string name, ValueType type, int count> {
  list<string> Names = !foreach(axis, !range(count), name # axis);
  dag Operands = !dag(ins, !listsplat(type, count), Names);
  string Text = "$" # !interleave(Names, ", $");
  string Last = "$" # name # !sub(count, 1);
}

// An array's layer comes before the coordinates.
class Geometry<string name, int axes, bit isArray = false, Axes at = Axes<"x", i32, axes>> {
  string Name = "." # name # !if(isArray, ".array", "");
  string Text = !if(isArray, ".a", ".") # name;
  int Count = axes;
  dag Layer = (ins Many<i32, isArray>:$layer);
  string Place = Vector<!if(isArray, "$layer, ", "") # at.Text, at.Last, !add(axes, isArray)>.Text;
}
defvar Grids = [Geometry<"1d", 1>, Geometry<"1d", 1, true>, Geometry<"2d", 2>, Geometry<"2d", 2, true>, Geometry<"3d", 3>];
defvar Cubes = [Geometry<"cube", 3>, Geometry<"cube", 3, true>];

// Only the unified ones, where a texture holds its sampler. In CUDA's mode, ptxas takes a sampler for the coordinates.
multiclass Fetches<string name, string mnemonic, Geometry geometry, ValueType coordinate = f32,
                   dag more = (ins), string moreText = ""> {
  defvar by = !if(!eq(coordinate, f32), ".f32", ".s32");
  foreach texel = ["f32", "s32", "u32"] in
    def : Call<name # ".v4" # texel # by, (outs Many<!if(!eq(texel, "f32"), f32, i32), 4>:$d),
               !con((ins i64:$texture), geometry.Layer, Axes<"x", coordinate, geometry.Count>.Operands, more),
               mnemonic # geometry.Text # ".v4." # texel # by # " {$d}, [$texture, " # geometry.Place # "]" # moreText, [IntrReadMem]>;
}

foreach geometry = Grids in defm : Fetches<"tex.unified" # geometry.Name, "tex", geometry, i32>;
foreach geometry = Grids # Cubes in {
  defvar name = "tex.unified" # geometry.Name;
  defvar slopes = !foreach(slope, ["dx", "dy"], Axes<slope, f32, geometry.Count>);
  defm : Fetches<name, "tex", geometry>;
  defm : Fetches<name # ".level", "tex.level", geometry, f32, (ins f32:$level), ", $level">;
  defm : Fetches<name # ".grad", "tex.grad", geometry, f32, !con(slopes[0].Operands, slopes[1].Operands),
                 !interleave(!foreach(slope, slopes, ", " # Vector<slope.Text, slope.Last, geometry.Count>.Text), "")>;
}
foreach channel = [".r", ".g", ".b", ".a"] in defm : Fetches<"tld4.unified" # channel # ".2d", "tld4" # channel, Grids[2]>;

// Surfaces. A byte travels in 16 bits.
foreach geometry = Grids in foreach width = [8, 16, 32, 64] in foreach count = !if(!eq(width, 64), [1, 2], [1, 2, 4]) in {
  defvar values = Many<!cast<ValueType>("i" # !if(!eq(width, 8), 16, width)), count>;
  defvar place = !con((ins i64:$surface), geometry.Layer, Axes<"x", i32, geometry.Count>.Operands);
  defvar address = "[$surface, " # geometry.Place # "]";
  defvar name = geometry.Name # !if(!eq(count, 1), ".", ".v" # count) # "i" # width;
  defvar text = geometry.Text # !if(!eq(count, 1), "", ".v" # count) # ".b" # width;
  defvar stored = !con(place, (ins values:$a));
  foreach outside = [".clamp", ".trap", ".zero"] in {
    def : Call<"suld" # name # outside, (outs values:$d), place, "suld.b" # text # outside # " {$d}, " # address, [IntrReadMem]>;
    def : Call<"sust.b" # name # outside, (outs), stored, "sust.b" # text # outside # " " # address # ", {$a}">;
  }
  if !eq(width, 32) then def : Call<"sust.p" # name # ".trap", (outs), stored, "sust.p" # text # ".trap " # address # ", {$a}">;
}

class Query<string mnemonic, string part>
  : Call<mnemonic # "." # !subst("_", ".", part), (outs i32:$d), (ins i64:$handle), mnemonic # "." # part # ".b32 $d, [$handle]", Pure>;
defvar Extents = ["width", "height", "depth", "array_size", "channel_order", "channel_data_type"];
foreach part = Extents in def : Query<"suq", part>;
foreach part = Extents # ["num_samples", "num_mipmap_levels"] in def : Query<"txq", part>;
foreach sort = [Word<"texture", "texref">, Word<"surface", "surfref">, Word<"sampler", "samplerref">] in
  def : Function<"istypep." # sort.Name, "istypep." # sort.Text, i1, i64>;
