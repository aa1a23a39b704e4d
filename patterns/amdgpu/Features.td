// What sets families apart. Code asks for one of these, never for a processor or a generation: HasWave32 is a predicate
// to a rule, and `family.hasWave32` to TypeScript.

class On<list<Family> families, string description = !interleave(!foreach(f, families, f.Processor), " or ")>
    : Predicate<"isAmong(" # !foldl(0, FamilyIndices, mask, i,
        !or(mask, !shl(!size(!filter(f, families, !eq(f, AllFamilies[i]))), i))) # ")", description> {
  list<Family> Families = families;
}

// It comes with some families, and all that descend from them have it, until others drop it.
class Feature<string description, list<Family> from, list<Family> until = []>
    : On<Descendants<from, until>.Families, description>;

class Lacks<Feature feature>
    : On<!filter(family, AllFamilies, !empty(!filter(f, feature.Families, !eq(f, family)))),
         "a processor without " # feature.Description>;

// Waves and registers.
def HasRuntime : Feature<"an amdhsa runtime", [VI]>;
def HasWave32 : Feature<"a choice of waves of 32 lanes", [GFX10]>;
def HasAgprs : Feature<"accumulation registers, and vector tuples that start at even numbers", [GFX90A]>;
def HasHalves : Feature<"16-bit operands that name half a register, as v0.l and v0.h do", [GFX11]>;
def HasPlainLowHalves : Feature<"text that leaves out .l, which LLVM takes only on request", [GFX12]>;
def HasPackedThreadIds : Feature<"a thread's three ids in one register", [GFX90A, GFX11]>;
def HasHiddenSgprs : Feature<"vcc, flat_scratch and xnack_mask at the top of a wave's SGPRs", [VI], until=[GFX10]>;
def HasFixedSgprs : Feature<"all the SGPRs for every wave, whatever its descriptor says", [GFX10]>;
def HasWorkgroupProcessors : Feature<"compute units in pairs, and the modes that go with that", [GFX10]>;
def HasSplitGroups : Feature<"a mode that spreads a block over several compute units", [GFX90A]>;
def HasArgumentPreload : Feature<"kernel arguments that may arrive in SGPRs", [GFX90A]>;
def HasPrefetchSize : Feature<"a setting for how much code to fetch ahead", [GFX11]>;
def HasLongPrefetch : Feature<"eight bits for that setting", [GFX12]>;
def HasSharedVgprs : Feature<"VGPRs that the halves of a wave of 64 share", [GFX10], until=[GFX12]>;
def HasRoundRobin : Feature<"a mode in which a block's waves take turns", [GFX12]>;
def HasArchitectedIds : Feature<"a block's ids in ttmp9 and ttmp7", [GFX12]>;
def HasShortPc : Feature<"an s_getpc_b64 that leaves the address's top 16 bits 0", [GFX12]>;
def HasOldMnemonics : Feature<"the old names of the instructions that it renames", [GFX11]>;

// Arithmetic.
def HasInverseTwoPi : Feature<"1/(2 pi) as an inline constant", [VI]>;
def HasCarrylessAdd : Feature<"vector sums without a carry", [GFX9]>;
def HasScalarMulHigh : Feature<"a scalar product's high word", [GFX9]>;
def HasFusedIntegers : Feature<"sums, shifts and logic of three operands", [GFX9]>;
def HasXor3 : Feature<"an xor of three operands", [GFX10]>;
def HasWideAdd : Feature<"64-bit vector sums", [GFX940]>;
def HasPackedMath : Feature<"operations on pairs of halves", [GFX9]>;
def HasPackedFloats : Feature<"operations on pairs of floats", [GFX90A]>;
def HasFastMatrices : Feature<"matrix instructions that take half as long for narrow types", [GFX940]>;
def HasMixedFma : Feature<"a fused multiply-add of floats and halves together", [GFX908, GFX10]>;
def HasFieldSources : Feature<"SDWA, with scalar sources too", [GFX9], until=[GFX11]>;
def HasHalfKeepingMad : Feature<"16-bit multiply-adds that keep the other half", [GFX9]>;
def HasHalfKeepingResults : Feature<"16-bit results that always keep the other half", [GFX10]>;
def HasHalfOverflowMode : Feature<"a mode that clamps halves that overflow", [GFX9]>;
def HasFlushingMinMax : Feature<"a min and max that follow the mode for denormals", [GFX9]>;
def HasFullRangeSine : Feature<"a sine and cosine of any angle", [GFX10]>;
def HasDenormMode : Feature<"s_denorm_mode", [GFX10]>;
def HasIeeeMode : Feature<"modes for signalling NaNs and for clamping NaNs", [SI], until=[GFX12]>;
def HasMixedExtremes : Feature<"a min and a max in one instruction", [GFX11]>;
def HasStrictExtremes : Feature<"a min and max that a NaN wins", [GFX12]>;
def HasWideScalars : Feature<"64-bit scalar sums and products", [GFX12]>;
def HasOnlyTernaryExtremes : Feature<"a min and max that a NaN wins, only of three", [GFX950]>;
def HasPairRounding : Feature<"a conversion of two floats to the nearest halves", [GFX950]>;
def HasBfloatRounding : Feature<"a conversion to bfloat", [GFX950]>;
def HasOpenSmallFloats : Feature<"8-bit floats in the Open Compute Project's formats", [GFX950, GFX12]>;
def HasFreeMovePairs : Feature<"a pair of moves whose sources may be in one bank", [GFX12]>;
def HasSplitFactors : Feature<"matrix products in which no two lanes have the same element", [GFX12]>;

// Lanes and control.
def HasRowXmask : Feature<"DPP's row_xmask", [GFX10]>;
def HasWideDpp : Feature<"DPP on 64-bit operands", [GFX90A]>;
def HasHalfWavePermute : Feature<"a ds_permute that stays within 32 lanes", [GFX10], until=[GFX12]>;
def HasMasklessCmpx : Feature<"a v_cmpx that writes only EXEC", [GFX10]>;
def HasQueuelessTrap : Feature<"a trap handler that finds the queue by itself", [GFX9]>;
def HasSplitBarrier : Feature<"a barrier that is a signal and a wait", [GFX12]>;
def HasVgprRelease : Feature<"a message that gives a wave's VGPRs back", [GFX11]>;

// Memory.
def HasFlatInstructions : Feature<"flat instructions", [VI]>;
def HasGlobalInstructions : Feature<"global instructions", [GFX9]>;
def HasFlatOffsets : Feature<"flat instructions with an offset that works", [GFX9], until=[GFX101]>;
def HasApertureRegisters : Feature<"registers that hold the apertures", [GFX9]>;
def HasUnalignedAccess : Feature<"unaligned access to LDS and scratch", [GFX9]>;
def HasRangeModes : Feature<"a choice of range checks in a buffer's descriptor", [GFX10]>;
def HasPackedChannels : Feature<"two 16-bit channels of a format in one register", [GFX9]>;
def HasLdsBound : Feature<"a bound on LDS addresses in M0", [SI], until=[GFX9]>;
def HasScratchRangeCheck : Feature<"a check of a scratch buffer's range before the sum wraps", [SI], until=[GFX9]>;
def HasFlatScratchPointer : Feature<"an address in FLAT_SCRATCH, not a size and an offset", [GFX9]>;
def HasFlatScratchHwreg : Feature<"FLAT_SCRATCH among the hardware registers", [GFX10]>;
def HasArchitectedScratch : Feature<"scratch memory that the hardware sets up", [GFX940, GFX11]>;

// Atomics, in global memory.
def HasCmpStore : Feature<"ds_cmpstore", [GFX11]>;
def HasFloatSum : Feature<"an atomic sum of floats", [GFX90A, GFX11]>;
def HasFlatFloatSum : Feature<"an atomic sum of floats at a generic address", [GFX940, GFX11]>;
def HasHalfPairSum : Feature<"an atomic sum of pairs of halves", [GFX90A, GFX12]>;
def HasPairSums : Feature<"atomic sums of pairs of halves and of bfloats, in LDS too", [GFX940, GFX12]>;
def HasFlushingFloatSum : Feature<"an atomic sum that flushes denormals in any mode", [GFX90A], until=[GFX940]>;
def HasFloatExtremes : Feature<"an atomic min and max of floats", [GFX10]>;
def HasDoubleExtremes : Feature<"an atomic fmin_x2 and fmax_x2", [GFX10], until=[GFX11]>;
def HasDoubleAtomics : Feature<"an atomic sum, min and max of doubles", [GFX90A]>;
def HasCoherentAtomics : Feature<"atomics on any memory short of system scope, and on its own at any", [GFX940, GFX12]>;

// Waiting.
def HasWideVmCount : Feature<"six bits of vmcnt", [GFX9]>;
def HasWideLgkmCount : Feature<"six bits of lgkmcnt", [GFX10]>;
def HasUnsplitWaitCounts : Feature<"each of s_waitcnt's counts in one piece", [GFX11]>;
def HasStoreCounter : Feature<"a counter for vector stores", [GFX10]>;
def HasSplitCounters : Feature<"a wait for each counter, and a counter for scalar loads", [GFX12]>;
def HasOrderedResults : Feature<"vector loads that write their results in turn", [SI], until=[GFX12]>;
def HasOrderedFlat : Feature<"flat accesses that finish in order", [GFX10]>;
def HasNullOnlyWaits : Feature<"waits that add no register to their count", [GFX11]>;
def HasLongNop : Feature<"an s_nop of up to 16 wait states", [GFX9]>;

// Hazards and faults.
def HasWaitStates : Feature<"dependencies that need wait states", [SI], until=[GFX10]>;
def HasIndexHazard : Feature<"a hazard between a write of M0 and an indexed move", [GFX9], until=[GFX10]>;
def HasForwardingHazards : Feature<"hazards after a vector instruction whose result is not forwarded", [GFX940]>;
def HasTranscendentalHazard : Feature<"a hazard on a transcendental's result", [GFX11], until=[GFX115]>;
def HasMatrixWaits : Feature<"matrix instructions that need wait states", [GFX90A]>;
def HasLateMatrixResults : Feature<"matrix instructions that need one more", [GFX950]>;
def HasMatrixForwarding : Feature<"a hazard between a matrix product and one that has it as a factor", [GFX11]>;
def HasPermlaneHazard : Feature<"a hazard between v_cmpx and v_permlane", [GFX101, GFX11]>;
def HasLaneSwapHazards : Feature<"wait states before v_permlane16_swap and v_permlane32_swap", [GFX950]>;
def HasSgprReadHazard : Feature<"a hazard on any SGPR that a vector instruction has once read", [GFX12]>;
def HasMaskWriteHazard : Feature<"in wave64, a hazard on an SGPR that was read as a lane mask", [GFX11], until=[GFX12]>;
def HasPartialForwarding : Feature<"in wave64, a hazard on results from both sides of a write of EXEC", [GFX11], until=[GFX12]>;
def HasLateSgprReads : Feature<"hazards on writing an SGPR that another unit has yet to read", [GFX101]>;
def HasMemorySwitchHazard : Feature<"a hazard on a branch between LDS and vector memory", [GFX101]>;
def HasBranchOffsetBug : Feature<"a branch that goes wrong over 63 words", [GFX101]>;
def HasWideShiftBug : Feature<"a 64-bit shift that misreads a count in the last VGPR", [GFX90A], until=[GFX940]>;
def HasMadOverlapBug : Feature<"a 64-bit multiply-add whose result may not overlap a source", [GFX11], until=[GFX115]>;
def HasScratchCarryBug : Feature<"scratch addresses that lose the carry out of bit 1", [GFX11], until=[GFX12]>;
def HasUserSgprBug : Feature<"a need for 16 initialised SGPRs in wave32", [GFX11], until=[GFX115]>;
def HasTrapBug : Feature<"an s_trap that does nothing in a privileged wave", [GFX11], until=[GFX115]>;
