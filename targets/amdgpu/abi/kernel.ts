// A kernel's side of the amdhsa ABI, before legalization. Afterwards its only parameter is the address of its arguments,
// from which it also reads the sizes of its block and grid, and what AMDGPU cannot do has been refused.

import { constant } from "../../../ir/constants.js";
import { Emitter, rewrite } from "../../../ir/emitter.js";
import { type Func, type Module, type Node, Variable } from "../../../ir/module.js";
import { Op } from "../../../ir/ops.js";
import { spacesTestedForNull } from "../../../ir/passes/null-tests.js";
import { i16, i32, Space } from "../../../ir/types.js";
import { findIntrinsic } from "../../../ir/vendor.js";
import type { Isa } from "../isa/isa.js";
import { Arguments, Hidden } from "./arguments.js";
import { obstacleIn } from "./calls.js";
import { guardFlatAtomics } from "./private-atomics.js";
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
const WAVE_SIZE = findIntrinsic("llvm.amdgcn.wavefrontsize")?.id;
const HIDDEN_POINTER = findIntrinsic("llvm.amdgcn.implicitarg.ptr")?.id;

export function lowerKernel(module: Module, fn: Func, isa: Isa): KernelAbi {
  const { sources } = module;
  if (fn.isVariadic) sources.fail(`@${fn.name} takes variable arguments, which is not supported`, fn.at);
  const { attributes } = fn;
  const isOwnCpu = (attributes.get("target-cpu") ?? isa.family.processor) === isa.family.processor;
  if (isa.waveSize === 32 && isOwnCpu && attributes.get("target-features")?.includes("+wavefrontsize64")) {
    sources.fail(`@${fn.name} asks for waves of 64, and ${isa.family.processor} is compiled for only with 32`, fn.at);
  }
  guardFlatAtomics(fn);
  const tested = spacesTestedForNull([fn]);
  const args = new Arguments(fn, module.layout);
  if (args.bytes > MAX_ARGUMENT_BYTES) {
    sources.fail(`the parameters of @${fn.name} take ${args.bytes} bytes, past 512 KiB; pass a pointer`, fn.at);
  }
  const emit = new Emitter(fn);
  const { nodes } = emit.block;
  emit.block.nodes = [];
  args.loadParameters(emit);
  emit.block.nodes = emit.block.nodes.concat(nodes);

  const shared = new Set<Variable>();
  rewrite(emit, (node) => {
    const obstacle = obstacleIn(node);
    if (obstacle) sources.fail(obstacle, node.at);
    for (let i = 0; i < node.args.length; i++) noteShared(node.args[i], shared);
    return node.op < Op.BlockDim ? node : lowerQuery(emit, node, args, isa);
  });
  for (const { nodes } of fn.blocks) for (const node of nodes) if (node.op === Op.Ret) node.args = [];
  const lds = new Lds(module, fn, shared, tested.has(Space.Shared));
  const scratch = new Scratch(module, tested.has(Space.Private));
  return { isa, args, lds, scratch, flatSpaces: new Set(), ...launchBounds(module, fn) };
}

function noteShared({ op, aux, args }: Node, shared: Set<Variable>): void {
  if (op === Op.Aggregate) for (const member of args) noteShared(member, shared);
  else if (op === Op.Global && aux instanceof Variable && aux.space === Space.Shared) shared.add(aux);
}

function lowerQuery(emit: Emitter, node: Node, args: Arguments, { waveSize }: Isa): Node {
  const { op, imm } = node;
  if (op === Op.Intrinsic && imm === WAVE_SIZE) return constant(i32, waveSize);
  if (op === Op.GridDim) return args.hidden(emit, Hidden.BlockCount + 4 * imm, i32);
  if (op === Op.BlockDim) return emit.cast(Op.ZExt, args.hidden(emit, Hidden.GroupSize + 2 * imm, i16), i32);
  return op === Op.Intrinsic && imm === HIDDEN_POINTER ? args.hidden(emit, 0) : node;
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
