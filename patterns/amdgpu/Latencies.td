// How many issue cycles pass before an instruction's result can be read. Only the order of instructions depends on these,
// never what they compute. They are the figures that llvm-mca reports, and for memory they are typical at best.

// It holds from its family on, until a later one does.
class Latencies<Family from> : Descendants<[from]> {
  int Scalar = 1;
  int Vector = 1;
  // A lane mask, or any other SGPR that a vector instruction writes.
  int Mask = 1;
  int WideShift = 2;
  int FullMultiply = 4;
  int Transcendental = 4;
  int Double = 8;
  int ScalarLoad = 5;
  int SharedLoad = 5;
  int VectorLoad = 80;
  // The waves that a SIMD should still hold when registers have been spent on hiding these.
  int Waves = 8;
}

def : Latencies<SI>;

class FullRateLatencies<Family from> : Latencies<from> {
  let WideShift = 1;
  let FullMultiply = 1;
  let Double = 1;
}

def : FullRateLatencies<GFX90A>;
// A vector instruction may read a mask only after two wait states.
def : FullRateLatencies<GFX940> { let Mask = 3; }

// A wave issues four times as often, and sees the length of the pipeline.
class PipelinedLatencies<Family from, int double> : Latencies<from> {
  let Scalar = 2;
  let Vector = 5;
  let Mask = 5;
  let WideShift = 6;
  let FullMultiply = 8;
  let Transcendental = 10;
  let Double = double;
  let ScalarLoad = 20;
  let SharedLoad = 20;
  let VectorLoad = 320;
  let Waves = 16;
}

def : PipelinedLatencies<GFX10, double=22>;
def : PipelinedLatencies<GFX11, double=38>;
