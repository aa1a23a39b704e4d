// A kernel's side of the amdhsa ABI, before legalization. Afterwards its first parameter is the address of its arguments,
// from which it also reads the sizes of its block and grid, and what AMDGPU cannot do has been refused.

import { MAX_NOTED_PARAMETER, withParameter } from "../../../ir/core/access.js";
import { constant } from "../../../ir/core/constants.js";
import { intrinsicId } from "../../../ir/core/intrinsics.js";
import {
  type Block,
  CONSTANT,
  type Func,
  type Module,
  type Node,
  type ParamAttributes,
  Variable,
} from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { i16, i32, i64, Kind, pointerType, Space } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { objectOf } from "../../../ir/passes/alias-analysis.js";
import { spacesTestedForNull } from "../../../ir/passes/null-tests.js";
import { exposesPrivateMemory, guardGenericAtomics } from "../../../ir/passes/private-atomics.js";
import type { Isa } from "../isa/isa.js";
import { Arguments } from "./arguments.js";
import { obstacleIn } from "./calls.js";
import { Hidden } from "./hidden.js";
import { movePrivateToLds } from "./private-in-lds.js";
import { Lds, Scratch } from "./segments.js";

export interface KernelAbi {
  readonly isa: Isa;
  readonly args: Arguments;
  readonly lds: Lds;
  readonly scratch: Scratch;
  /** The spaces whose addresses it makes generic. */
  readonly flatSpaces: Set<number>;
  /** The most threads in a block, and the block's shape if only one will do. */
  readonly maxThreads: number;
  readonly requiredBlock: readonly number[] | undefined;
}

const MAX_THREADS = 1024;
const MAX_ARGUMENT_BYTES = 2 ** 19;
/** Offsets in hsa_kernel_dispatch_packet_t. */
const PACKET_BLOCK = 4;
const PACKET_GRID = 12;
const HIDDEN_POINTER = intrinsicId("llvm.amdgcn.implicitarg.ptr");

export function lowerKernel(module: Module, fn: Func, isa: Isa): KernelAbi {
  const { sources } = module;
  checkRuntime(module, fn);
  const { attributes } = fn;
  const isOwnCpu = (attributes.get("target-cpu") ?? isa.family.processor) === isa.family.processor;
  if (isa.waveSize === 32 && isOwnCpu && attributes.get("target-features")?.includes("+wavefrontsize64")) {
    sources.fail(`@${fn.name} asks for waves of 64, and ${isa.family.processor} is compiled for only with 32`, fn.at);
  }
  if (exposesPrivateMemory(fn)) guardGenericAtomics(fn, isInScratch);
  const tested = spacesTestedForNull([fn], module.layout);
  const { maxThreads, requiredBlock } = launchBounds(module, fn);
  if (!tested.has(Space.Shared)) movePrivateToLds(module, fn, isa.family, maxThreads);
  noteParameters(fn);
  const args = new Arguments(fn, module);
  if (args.bytes > MAX_ARGUMENT_BYTES) {
    sources.fail(`the parameters of @${fn.name} take ${args.bytes} bytes, past 512 KiB; pass a pointer`, fn.at);
  }
  const emit = new Emitter(fn);
  emit.atStart(() => args.loadParameters(emit));

  const shared = new Set<Variable>();
  rewrite(emit, (node) => (hasTrait(node.op, Trait.Opaque) ? lowerQuery(emit, node, args) : node), Trait.Opaque);
  for (const block of fn.blocks) {
    survey(block, sources, shared);
    if (block.terminator.op === Op.Ret) block.terminator.args = [];
  }
  const lds = new Lds(module, fn, {
    variables: shared,
    keepsOffNull: tested.has(Space.Shared),
    hasPointerArgument: args.explicit.some(({ space }) => space === Space.Shared),
  });
  const scratch = new Scratch(module, tested.has(Space.Private));
  return { isa, args, lds, scratch, flatSpaces: new Set(), maxThreads, requiredBlock };
}

/** Once addresses are integers, it can't be seen which parameter they came from. */
function noteParameters({ params, blocks }: Func): void {
  const noted = params.filter(({ type, aux }) => type.kind === Kind.Pointer && !(aux as ParamAttributes).byval);
  if (noted.length < 2) return;
  noted.splice(MAX_NOTED_PARAMETER);
  for (const { nodes } of blocks) {
    for (const node of nodes) {
      if (node.op !== Op.Load && node.op !== Op.Store) continue;
      const object = objectOf(node.args[node.op === Op.Store ? 1 : 0]);
      const index = noted.indexOf(object);
      if (index >= 0)
        node.access = withParameter(node.access, index + 1, (object.aux as ParamAttributes).noalias === true);
    }
  }
}

function checkRuntime(module: Module, { name, attributes, at }: Func): void {
  const { triple, sources } = module;
  const [other] = /amdpal|mesa3d/.exec(triple) ?? [];
  if (other) sources.fail(`the triple names ${other}, and kernels are compiled only for the amdhsa runtime`, at);
  const object = attributes.get("amdgpu-opencl-object");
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

/** Refuses what cannot be compiled, and finds the variables in LDS. */
function survey({ nodes }: Block, sources: Module["sources"], shared: Set<Variable>): void {
  for (let n = 0; n < nodes.length; n++) {
    const { args, at } = nodes[n];
    const obstacle = obstacleIn(nodes[n]);
    if (obstacle) sources.fail(obstacle, at);
    for (let i = 0; i < args.length; i++) if (args[i].id === CONSTANT) noteShared(args[i], shared);
  }
}

function noteShared({ op, aux, args }: Node, shared: Set<Variable>): void {
  if (op === Op.Aggregate) for (const member of args) noteShared(member, shared);
  else if (op === Op.Global && aux instanceof Variable && aux.space === Space.Shared) shared.add(aux);
}

function lowerQuery(emit: Emitter, node: Node, args: Arguments): Node {
  const { op, imm } = node;
  if (args.packet && (op === Op.GridDim || op === Op.BlockDim)) return sizeInPacket(emit, node, args.packet);
  if (op === Op.GridDim) return args.hidden(emit, Hidden.BlockCount + 4 * imm, i32);
  if (op === Op.BlockDim) return emit.cast(Op.ZExt, args.hidden(emit, Hidden.GroupSize + 2 * imm, i16), i32);
  return op === Op.Intrinsic && imm === HIDDEN_POINTER ? args.exposeHidden(emit) : node;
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

function launchBounds({ sources }: Module, { attributes, at }: Func): Pick<KernelAbi, "maxThreads" | "requiredBlock"> {
  const numbersOf = (attribute: string) => {
    const parts = attributes.get(attribute)?.split(",");
    if (parts && (parts.length > 3 || !parts.every((part) => /^\s*[1-9]\d{0,8}\s*$/.test(part)))) {
      sources.fail(`"${attribute}" must be up to three positive numbers`, at);
    }
    return parts?.map(Number);
  };
  const required = numbersOf("nvvm.reqntid");
  const shape = required ?? numbersOf("nvvm.maxntid");
  const most = shape?.reduce((a, b) => a * b) ?? numbersOf("amdgpu-flat-work-group-size")?.at(-1) ?? MAX_THREADS;
  return { maxThreads: Math.min(most, MAX_THREADS), requiredBlock: required && [...required, 1, 1].slice(0, 3) };
}
