// Memory through a buffer's descriptor. The type picks the instruction's size, and the arguments its way of addressing.

// What the instruction's name has after BUFFER_, less the size.
class Update<string name, string instruction> {
  string Name = name;
  string Instruction = "ATOMIC_" # instruction;
}
defvar Updates = !foreach(name, ["swap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "inc", "dec",
                                 "fadd", "fmin", "fmax"], Update<name, !toupper(name)>);

// A load into LDS is a load and a store here. The constant offset is added to both addresses.
defvar LdsPlace = (ins ptr3:$lds, Imm<i32>:$size);
defvar LdsOptions = (ins Imm<i32>:$offset, Imm<i32>:$policy);
def : Recipe<"to lds", "global.load.lds", "", (outs), !con((ins ptr1:$pointer), LdsPlace, LdsOptions), []>;
def : Recipe<"to lds", "load.to.lds", "", (outs), !con((ins anyptr:$pointer), LdsPlace, LdsOptions), []>;

foreach shape = ["raw", "struct"] in foreach form = ["", ".ptr"] in {
  defvar stem = shape # form;
  defvar descriptor = !if(!empty(form), (ins Lanes<i32, 4>:$srsrc), (ins ptr8:$srsrc));
  defvar offsets = !con(!if(!eq(shape, "raw"), (ins), (ins i32:$index)), (ins i32:$voffset, i32:$soffset));
  defvar place = !con(descriptor, offsets, (ins Imm<i32>:$policy));
  foreach format = ["", ".format"] in {
    defvar ending = !if(!empty(format), "", "_FORMAT");
    def : Recipe<"buffer", stem # ".buffer.load" # format, "LOAD" # ending, (outs untyped), place, [IntrReadMem]>;
    def : Recipe<"buffer", stem # ".buffer.store" # format, "STORE" # ending, (outs), !con((ins untyped:$vdata), place), [IntrWriteMem]>;
  }
  defvar typed = !con(descriptor, offsets, (ins Imm<i32>:$format, Imm<i32>:$policy));
  def : Recipe<"buffer", stem # ".tbuffer.load", "LOAD_FORMAT", (outs untyped), typed, [IntrReadMem]>;
  def : Recipe<"buffer", stem # ".tbuffer.store", "STORE_FORMAT", (outs), !con((ins untyped:$vdata), typed), [IntrWriteMem]>;
  def : Recipe<"to lds", stem # ".buffer.load.lds", "", (outs), !con(descriptor, LdsPlace, offsets, LdsOptions), []>;
  def : Recipe<"buffer", stem # ".atomic.buffer.load", "LOAD", (outs untyped), place, []>;
  foreach update = Updates in
    def : Recipe<"buffer", stem # ".buffer.atomic." # update.Name, update.Instruction, (outs untyped), !con((ins T0:$vdata), place), []>;
  def : Recipe<"buffer", stem # ".buffer.atomic.sub.clamp.u32", "ATOMIC_CSUB", (outs untyped), !con((ins T0:$vdata), place), []>;
  def : Recipe<"buffer", stem # ".buffer.atomic.cmpswap", "ATOMIC_CMPSWAP", (outs anyint), !con((ins T0:$vdata, T0:$expected), place), []>;
}

// Its meaning would do, but this way the accesses get its words as they are.
def : Recipe<"descriptor", "make.buffer.rsrc", "", (outs anyptr), (ins anyptr:$base, i16:$stride, anyint:$records, i32:$flags), [IntrNoMem]>;

def : Recipe<"scalar buffer", "s.buffer.load", "S_BUFFER_LOAD_DWORD", (outs untyped),
             (ins Lanes<i32, 4>:$sbase, i32:$soffset, Imm<i32>:$policy), [IntrReadMem]>;
