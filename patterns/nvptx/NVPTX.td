// The NVPTX target. targets/nvptx has the hooks that these files name.

#ifndef DAGSEL_NVPTX_TD
#define DAGSEL_NVPTX_TD

include "Common.td"
include "rewrites/Words.td"

include "nvptx/Registers.td"
include "nvptx/Shapes.td"
include "nvptx/Moves.td"
include "nvptx/Integers.td"
include "nvptx/Bits.td"
include "nvptx/Floats.td"
include "nvptx/Choices.td"
include "nvptx/Conversions.td"
include "nvptx/Workarounds.td"
include "nvptx/Memory.td"
include "nvptx/Atomics.td"
include "nvptx/BFloats.td"
include "nvptx/Threads.td"
include "nvptx/Control.td"
include "nvptx/Meanings.td"

#endif
