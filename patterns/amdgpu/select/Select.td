// The rules that select AMDGPU's instructions. docs/amdgpu.md tells what happens before and after them.

#ifndef DAGSEL_AMDGPU_SELECT_TD
#define DAGSEL_AMDGPU_SELECT_TD

include "../AMDGPU.td"
include "Common.td"
include "rewrites/Words.td"

include "Vocabulary.td"
include "Forms.td"
include "Integers.td"
include "Wide.td"
include "Narrow.td"
include "Choices.td"
include "Floats.td"
include "Packed.td"
include "Conversions.td"
include "Fields.td"
include "Memory.td"
include "Atomics.td"
include "Lanes.td"
include "Calls.td"
include "Roundings.td"

include "../rewrites/Lanes.td"
include "../rewrites/Integers.td"
include "../rewrites/Floats.td"
include "../rewrites/Idioms.td"
include "../rewrites/Roundings.td"

include "../semantics/Hooks.td"
include "../semantics/Integers.td"
include "../semantics/Floats.td"
include "../semantics/Memory.td"

#endif
