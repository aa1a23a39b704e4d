// The AMDGPU machine. docs/assembler.md tells how these records fit together.

include "../Target.td"

include "Families.td"
include "Features.td"
include "Members.td"
include "Registers.td"
include "Operands.td"
include "Names.td"
include "Pseudo.td"

include "ScalarFormats.td"
include "Scalar.td"
include "ScalarMemory.td"

include "VectorFormats.td"
include "VectorForms.td"
include "VOP1.td"
include "VOP2.td"
include "VOPC.td"
include "VOP3.td"
include "VOP3P.td"
include "VOPD.td"
include "ScalarFloats.td"
include "SmallFloats.td"
include "Matrix.td"

include "MemoryFormats.td"
include "DS.td"
include "Buffer.td"
include "Flat.td"
include "MemoryModels.td"
include "Latencies.td"

include "Graphics.td"
include "Images.td"
