// Decides which functions stay in the output, and which calls stay calls. A call is dear here, since it saves registers
// in scratch memory and hides what is uniform, so only a function that would add much is not copied.

import { type Intrinsic, UNKNOWN } from "../../../ir/core/intrinsics.js";
import { Func, type GlobalValue, isDefined, type Module, type Node, Variable } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { denormalMode, flushesDenormals, MODE_TYPES } from "../../../ir/edit/denormals.js";
import { asksForCalls, Inliner } from "../../../ir/passes/inline.js";
import type { Diagnostic } from "../../../ir/support/diagnostics.js";
import { once } from "../../../ir/support/memo.js";
import { lacksInstruction } from "../intrinsics/lower.js";
import type { Isa } from "../isa/isa.js";
import { asksAboutKernel } from "./kernel.js";

/** The instructions that inlining may add to a module, besides a few times its own. */
const BUDGET = 1_000_000;
/** A function of so many instructions is always copied, and a larger one while its copies add no more than this. */
const SMALL = 200;
const GROWTH = 2_000;
/** Both are so many times as large for one that may compile only with its callers' constants. */
const EASE = 5;
/** A larger one with one caller is left for simplification to decide on, when its own callees are in it. */
const LARGE = 20_000;

/** Assembly may take an immediate, NVIDIA's intrinsics a barrier's number, and a constant may skip a missing callee or instruction. */
function mayNeedConstants(call: Node, isa: Isa): boolean {
  const { op, args, aux } = call;
  if (op !== Op.Intrinsic) return op === Op.Asm || (args[0]?.aux instanceof Func && !isDefined(args[0].aux));
  return (aux as Intrinsic).name.startsWith("llvm.nvvm.") || lacksInstruction(isa, call);
}

export function inlineByCost(
  module: Module,
  warnings: Diagnostic[],
  optimizes: boolean,
  isaOf: (fn: Func) => Isa,
): void {
  const { functions } = module;
  if (functions.every(({ isKernel, blocks }) => isKernel || blocks.length === 0)) return;
  hideStranded(module, warnings);
  const flushed = MODE_TYPES.filter((type) => functions.some((fn) => fn.isKernel && flushesDenormals(fn, type)));
  // Its division must know the mode, which differs between its kernels.
  const needsMode = (fn: Func) => flushed.some((type) => denormalMode(fn, type).input === "dynamic");
  const hasKernels = functions.some(({ isKernel }) => isKernel);
  const inliner = new Inliner(module, BUDGET);
  const [needKernels, haveFrames, wantConstants] = [new Set<Func>(), new Set<Func>(), new Set<Func>()];
  inliner.inlineTopDown(module, (fn, size, calls, copied) => {
    const mark = (marked: Set<Func>, holds: (fn: Func) => boolean) => {
      if (copied.some((callee) => marked.has(callee)) || holds(fn)) marked.add(fn);
    };
    mark(needKernels, asksAboutKernel);
    const isa = isaOf(fn);
    mark(wantConstants, (own) =>
      own.nodesWith(Trait.Call | Trait.Intrinsic).some((call) => mayNeedConstants(call, isa)),
    );
    // Unless it is optimised, nothing promotes its variables, and each copy would keep a frame of its own.
    if (!optimizes) mark(haveFrames, (own) => own.nodesWith(Trait.Alloca).length > 0);
    if (fn.attributes.has("alwaysinline") || needsMode(fn) || needKernels.has(fn)) return true;
    if (asksForCalls(fn) || (fn.linkage === "weak" && !hasKernels)) return false;
    if (calls > 1 && haveFrames.has(fn)) return false;
    const ease = wantConstants.has(fn) ? EASE : 1;
    return size <= ease * SMALL || (size <= LARGE && size * (calls - 1) <= ease * GROWTH);
  });
  const turns = new Map(inliner.order.map((fn, turn) => [fn, turn]));
  // Callees go first, so that their callers can count on the registers that they leave alone.
  module.functions.sort((a, b) => (turns.get(a) ?? -1) - (turns.get(b) ?? -1));
}

const isForeign = ({ op, imm, aux }: Node) =>
  op === Op.Unsupported ||
  op === Op.Asm ||
  (op === Op.Intrinsic && (imm === UNKNOWN || (aux as Intrinsic).name.startsWith("llvm.nvvm.")));

/**
 * Only a kernel can give shared memory a place. And the kernels of a module needn't wait for what only its other
 * functions lack. Such functions stay only if a kernel calls them.
 */
function hideStranded({ functions, sources }: Module, warnings: Diagnostic[]): void {
  const hasKernels = functions.some(({ isKernel }) => isKernel);
  const users = new Map<GlobalValue, Func[]>();
  const stranded = new Set<Func>();
  for (const fn of functions.filter(({ isKernel }) => !isKernel)) {
    const note = ({ op, aux, args }: Node) => {
      if (op === Op.Aggregate) args.forEach(note);
      if (!(aux instanceof Func || aux instanceof Variable)) return;
      if ((aux instanceof Variable && aux.space === Space.Shared) || (hasKernels && !isDefined(aux))) stranded.add(fn);
      once(users, aux, () => []).push(fn);
    };
    for (const { nodes } of fn.blocks) {
      for (const node of nodes) {
        if (hasKernels && isForeign(node)) stranded.add(fn);
        if (!hasTrait(node.op, Trait.Numeric)) node.args.forEach(note);
      }
    }
  }
  for (const fn of stranded) {
    for (const user of users.get(fn) ?? []) stranded.add(user);
    if (!hasKernels && fn.linkage === "external") {
      const message = `@${fn.name} is left out: it uses shared memory, which only a kernel of its module can place`;
      warnings.push(sources.warning(message, fn.at));
    }
    Object.assign(fn, { linkage: "internal", kept: false, aliases: [] });
  }
}
