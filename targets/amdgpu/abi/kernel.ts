// A function's side of the amdhsa ABI, before legalization. Afterwards its parameters are the registers that it starts
// with, from which it also reads its ids and the sizes of its block and grid, and what AMDGPU cannot do has been refused.

import { MAX_NOTED_PARAMETER, withParameter } from "../../../ir/core/access.js";
import { constant, zero } from "../../../ir/core/constants.js";
import { intrinsicId } from "../../../ir/core/intrinsics.js";
import type { Func, Module, Node, ParamAttributes } from "../../../ir/core/module.js";
import { Op, pointerIndex, Trait } from "../../../ir/core/ops.js";
import { i16, i32, i64, Kind, pointerType, Space } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { steppedObjectOf } from "../../../ir/passes/alias-analysis.js";
import { hoistAllocas } from "../../../ir/passes/inline.js";
import { spacesTestedForNull } from "../../../ir/passes/null-tests.js";
import { exposesPrivateMemory, guardGenericAtomics } from "../../../ir/passes/private-atomics.js";
import { kernelIdOf } from "../../../ir/passes/shared-variables.js";
import { shorten } from "../../../ir/support/lists.js";
import type { Isa } from "../isa/isa.js";
import { Arguments } from "./arguments.js";
import { type CallTree, INPUTS, Need, sharedIn } from "./call-tree.js";
import { BLOCK_IDS, ID_BITS, lowerCalls } from "./calls.js";
import { growsStack, STACK_RESTORE, STACK_SAVE } from "./growing-stack.js";
import { Hidden } from "./hidden.js";
import { type LaunchBounds, launchBounds } from "./launch-bounds.js";
import { Linkage } from "./linkage.js";
import { movePrivateToLds } from "./private-in-lds.js";
import { Lds, Scratch } from "./segments.js";

export interface KernelAbi extends LaunchBounds {
  readonly isa: Isa;
  readonly args: Arguments;
  readonly linkage: Linkage;
  readonly lds: Lds;
  readonly scratch: Scratch;
  /** The spaces whose addresses it makes generic. */
  readonly flatSpaces: Set<number>;
}

const MAX_ARGUMENT_BYTES = 2 ** 19;
/** Offsets in hsa_kernel_dispatch_packet_t. */
const PACKET_BLOCK = 4;
const PACKET_GRID = 12;
const STATIC_LDS = intrinsicId("llvm.amdgcn.groupstaticsize");
const ARGUMENTS_POINTER = intrinsicId("llvm.amdgcn.kernarg.segment.ptr");

/** Only a copy of it inside a kernel can get the answer. */
export const asksAboutKernel = (fn: Func) =>
  fn.nodesWith(Trait.Intrinsic).some(({ imm }) => imm === STATIC_LDS || imm === ARGUMENTS_POINTER);

export function lowerAbi(module: Module, fn: Func, isa: Isa, tree: CallTree): KernelAbi {
  const { sources } = module;
  checkRuntime(module, fn);
  const { isKernel } = fn;
  const linkage = new Linkage(fn, isa, tree.makesCalls(fn), growsStack(fn));
  const isAlone = isKernel && !linkage.makesCalls;
  if (linkage.hasStack) hoistAllocas(fn);
  if (!isKernel || exposesPrivateMemory(fn)) guardGenericAtomics(fn, isInScratch);
  const tested = isAlone ? spacesTestedForNull([fn], module.layout) : tree.tested;
  const bounds = launchBounds(module, fn);
  const maxThreads = tree.threadsOf(fn) ?? bounds.maxThreads;
  if (isAlone && !tested.has(Space.Shared)) movePrivateToLds(module, fn, isa.family, maxThreads);
  if (isKernel) noteParameters(fn);
  const args = new Arguments(fn, module, linkage);
  if (args.bytes > MAX_ARGUMENT_BYTES) {
    sources.fail(`the parameters of @${fn.name} take ${args.bytes} bytes, past 512 KiB; pass a pointer`, fn.at);
  }
  const emit = new Emitter(fn);
  emit.atStart(() => args.loadParameters(emit));
  const stackBytes = linkage.hasStack ? lowerCalls(module, fn, { isa, tree, linkage, args }) : 0;

  rewrite(emit, (node) => lowerQuery(emit, node, args, linkage, isa), Trait.Position | Trait.Intrinsic);
  const shared = sharedIn(fn);
  for (const { terminator } of isKernel ? fn.blocks : []) if (terminator.op === Op.Ret) shorten(terminator.args, 0);
  const below = isKernel ? tree.sharedBelow(fn) : undefined;
  for (const variable of below ?? []) shared.add(variable);
  const lds = new Lds(module, fn, {
    limit: isa.family.ldsBytes,
    variables: shared,
    placeOf: (variable) => (!isKernel || below?.has(variable) ? tree.addresses.get(variable) : undefined),
    keepsOffNull: tested.has(Space.Shared),
    hasPointerArgument: args.explicit.some(({ space }) => space === Space.Shared),
  });
  if (isKernel && fn.nodesWith(Trait.Intrinsic).some(({ imm }) => imm === STATIC_LDS))
    rewrite(emit, (call) => (call.imm === STATIC_LDS ? constant(i32, lds.bytes) : call), Trait.Intrinsic);
  // An address in a stack that grows is no alloca's, and so is tested for null whenever it is cast.
  const scratch = new Scratch(module, isKernel && (tested.has(Space.Private) || linkage.grows), stackBytes);
  // A pointer that has crossed a call may lead anywhere.
  const flatSpaces = new Set(isAlone ? [] : [Space.Shared, Space.Private]);
  return { isa, args, linkage, lds, scratch, flatSpaces, maxThreads, requiredBlock: bounds.requiredBlock };
}

/** Once addresses are integers, it can't be seen which parameter they came from. */
function noteParameters(fn: Func): void {
  const noted = fn.params.filter(({ type, aux }) => type.kind === Kind.Pointer && !(aux as ParamAttributes).byval);
  if (noted.length < 2) return;
  noted.splice(MAX_NOTED_PARAMETER);
  for (const node of fn.nodesWith(Trait.Access)) {
    if (node.op !== Op.Load && node.op !== Op.Store) continue;
    const object = steppedObjectOf(node.args[pointerIndex(node.op)]);
    const index = noted.indexOf(object);
    if (index >= 0)
      node.access = withParameter(node.access, index + 1, (object.aux as ParamAttributes).noalias === true);
  }
}

function checkRuntime(module: Module, { name, attributes, at }: Func): void {
  const { triple, sources } = module;
  const [other] = /amdpal|mesa3d/.exec(triple) ?? [];
  if (other) sources.fail(`the triple names ${other}, and kernels are compiled only for the amdhsa runtime`, at);
  const [object] =
    /queue_t|pipe/.exec(`${attributes.get("amdgpu-opencl-types")} ${attributes.get("amdgpu-opencl-pipes")}`) ?? [];
  if (object) sources.fail(`@${name} takes an OpenCL ${object}, which is not supported; pass a buffer`, at);
  if (attributes.has("nvvm.blocksareclusters")) sources.fail(`AMDGPU has no "nvvm.blocksareclusters"`, at);
}

/** The high half of a generic address says which memory it is in. */
function isInScratch(emit: Emitter, pointer: Node): Node {
  const apertureOf = (each: Node) => emit.resize(emit.binary(Op.LShr, emit.cast(Op.PtrToInt, each, i64), 32), i32);
  const somewhere = emit.cast(Op.IntToPtr, constant(i32, 4), pointerType(Space.Private));
  const generic = emit.cast(Op.AddrSpaceCast, somewhere, pointer.type);
  return emit.icmp(IntCondition.Eq, apertureOf(pointer), apertureOf(generic));
}

function lowerQuery(emit: Emitter, node: Node, args: Arguments, linkage: Linkage, isa: Isa): Node | undefined {
  const { op, imm } = node;
  if (op === Op.Intrinsic) return lowerInput(emit, node, args, linkage);
  if (args.version < 5 && (op === Op.GridDim || op === Op.BlockDim))
    return sizeInPacket(emit, node, args.input("packet"));
  if (op === Op.GridDim) return args.hidden(emit, Hidden.BlockCount + 4 * imm, i32);
  if (op === Op.BlockDim) return emit.cast(Op.ZExt, args.hidden(emit, Hidden.GroupSize + 2 * imm, i16), i32);
  if (linkage.isKernel) return node;
  if (op === Op.BlockId) return isa.family.hasArchitectedIds ? node : linkage.param(BLOCK_IDS[imm]);
  if (op !== Op.ThreadId) return node;
  const ids = linkage.param("threads");
  return emit.binary(Op.And, imm === 0 ? ids : emit.binary(Op.LShr, ids, ID_BITS * imm), 2 ** ID_BITS - 1);
}

function lowerInput(emit: Emitter, node: Node, args: Arguments, linkage: Linkage): Node | undefined {
  const { imm, type } = node;
  // A stack that doesn't grow has nothing to give back.
  if (imm === STACK_RESTORE) return undefined;
  if (imm === STACK_SAVE) return zero(type);
  if (imm === ARGUMENTS_POINTER) return emit.fn.isKernel ? emit.cast(Op.IntToPtr, args.base, type) : zero(type);
  const need = INPUTS.get(imm);
  if (need === undefined) return node;
  if (need === Need.Services) return args.exposeHidden(emit);
  if (need === Need.KernelId) return linkage.isKernel ? constant(i32, kernelIdOf(emit.fn)) : linkage.param("shared");
  if (need === Need.DispatchId) return args.input("dispatch id");
  return emit.cast(Op.IntToPtr, args.input(need === Need.Packet ? "packet" : "queue"), type);
}

/** The dispatch packet has the grid's size in threads, and the last block may be cut short. */
function sizeInPacket(emit: Emitter, { op, imm }: Node, packet: Node): Node {
  const start = emit.cast(Op.IntToPtr, packet, pointerType(Space.Constant));
  const word = (offset: number) => emit.load(i32, emit.offset(start, offset), 4);
  const halves = word(PACKET_BLOCK + 4 * (imm >> 1));
  const block = imm === 1 ? emit.binary(Op.LShr, halves, 16) : emit.binary(Op.And, halves, 0xffff);
  if (op === Op.BlockDim) return block;
  const last = emit.binary(Op.Sub, word(PACKET_GRID + 4 * imm), 1);
  return emit.binary(Op.Add, emit.binary(Op.UDiv, last, block), 1);
}
