// NVVM's intrinsics that are each one PTX instruction. There are thousands, so they are no rules of the automaton: a name
// finds its record, and the records of a family, which share their first word, are read only when a module calls one.

include "Target.td"

include "nvptx/families/Shapes.td"
include "nvptx/families/Matrices.td"
include "nvptx/families/Copies.td"
include "nvptx/families/Barriers.td"
include "nvptx/families/Places.td"
include "nvptx/families/Numbers.td"
include "nvptx/families/Textures.td"
include "nvptx/families/TensorMemory.td"
