// Images. The address is the gradients, the coordinates and then the level, as far as it has them.

// So many arguments, of which the first is the overloaded type of that number.
class Words<int count, ValueType type, int number> {
  dag Operands = !dag(ins, !foreach(i, !range(count), !if(i, MatchType<number>, type)), !listsplat("vaddr", count));
}

defvar ImageShapes = ["1d", "2d", "3d", "cube", "1darray", "2darray"];
defvar ImageOptions = (ins Imm<i32>:$failure, Imm<i32>:$policy);

foreach dim = !range(ImageShapes) in {
  defvar shape = !strconcat(".", ImageShapes[dim]);
  defvar count = [1, 2, 3, 3, 2, 3][dim];
  defvar mask = (ins Imm<i32>:$dmask);
  defvar sampler = !con((ins untyped:$srsrc, untyped:$ssamp, Imm<i1>:$unorm), ImageOptions);
  // Before `dim`, one bit said that the last coordinate picks a layer or a face.
  let Fixed = (ins dim:$dim, !if(!ge(dim, 3), 1, 0):$da) in {
    foreach level = 0...1 in {
      defvar place = !con(mask, Words<!add(count, level), anyint, 1>.Operands, (ins untyped:$srsrc), ImageOptions);
      defvar name = !if(level, ".mip", "") # shape;
      def : Recipe<"image", "image.load" # name, "IMAGE_LOAD" # !if(level, "_MIP", ""), (outs untyped), place, [IntrReadMem]>;
      def : Recipe<"image", "image.store" # name, "IMAGE_STORE" # !if(level, "_MIP", ""), (outs),
                   !con((ins untyped:$vdata), place), [IntrWriteMem]>;
    }
    defvar point = Words<count, anyfloat, 1>.Operands;
    defvar gradients = Words<[2, 4, 6, 4, 2, 4][dim], anyfloat, 1>.Operands;
    defvar names = ["sample", "sample.lz", "sample.l", "sample.d", "gather4.lz"];
    defvar addresses = [point, point, Words<!add(count, 1), anyfloat, 1>.Operands,
                        !con(gradients, Words<count, anyfloat, 2>.Operands), point];
    // Only what has two dimensions can be gathered from.
    foreach i = !range(!if(!and(dim, 1), 5, 4)) in
      def : Recipe<"image", "image." # names[i] # shape, "IMAGE_" # !toupper(!subst(".", "_", names[i])), (outs untyped),
                   !con(mask, addresses[i], sampler), [IntrReadMem]>;
  }
}
