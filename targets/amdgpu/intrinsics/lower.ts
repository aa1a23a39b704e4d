// Turns inline assembly, and the calls of intrinsics that have recipes, into their instructions. It runs before legalization.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { type Intrinsic, instructionsOf, recipeOf } from "../../../ir/core/intrinsics.js";
import type { Func, Module, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { i32 } from "../../../ir/core/types.js";
import { rewrite } from "../../../ir/edit/emitter.js";
import type { Rewriter } from "../../../src/rewrite/rewriter.js";
import type { Isa } from "../isa/isa.js";
import { buffer, descriptor, scalarBuffer, toLds } from "./buffers.js";
import { image } from "./images.js";
import { lowerInlineAsm } from "./inline-asm.js";
import { crossesHalves, reduction, WORDWISE, wordwise } from "./lanes.js";
import { assembly, byLanes, byWords, type Manner, matrix, plain, scaling, swap } from "./plain.js";
import { WordEmitter } from "./words.js";

const MANNERS: Readonly<Record<string, Manner>> = {
  plain,
  lanes: byLanes,
  scaling,
  assembly,
  words: byWords,
  matrix,
  swap,
  reduction,
  buffer,
  descriptor,
  image,
  "to lds": toLds,
  "scalar buffer": scalarBuffer,
};

/** These manners name their instruction in full. */
const NAMING: ReadonlySet<Manner> = new Set([plain, byWords, scaling, matrix, swap]);

export function lacksInstruction(isa: Isa, call: Node): boolean {
  const recipe = recipeOf(call.aux as Intrinsic);
  if (!recipe || !NAMING.has(MANNERS[recipe.manner])) return false;
  return !instructionsOf(recipe, call).some((name) => isa.find(name));
}

/** A user's rule for an intrinsic comes first. */
export function lowerRecipes(module: Module, fn: Func, isa: Isa, rewriter: Rewriter): void {
  const isOurs = (node: Node) =>
    node.op === Op.Asm ||
    crossesHalves(isa, node) ||
    (node.op === Op.Intrinsic &&
      (recipeOf(node.aux as Intrinsic) !== undefined || (WORDWISE.has(node.imm) && node.type !== i32)) &&
      !rewriter.selects(node));
  if (!fn.nodesWith(Trait.Intrinsic | Trait.Call).some(isOurs)) return;

  // An atomic gives the old value only if that has a use.
  removeDeadCode(fn);
  const emit = new WordEmitter(fn, module, isa);
  rewrite(emit, (node) => (isOurs(node) ? lowerCall(emit, node) : node), Trait.Intrinsic | Trait.Call);
}

function lowerCall(emit: WordEmitter, call: Node): Node | undefined {
  if (call.op === Op.Asm) {
    emit.subject = "inline assembly";
    return lowerInlineAsm(emit, call);
  }
  const intrinsic = call.aux as Intrinsic;
  const recipe = recipeOf(intrinsic);
  emit.subject = `'@${intrinsic.name}'`;
  if (crossesHalves(emit.isa, call))
    emit.refuse(`can reach only 32 lanes on ${emit.isa.family.processor}; use waves of 32`);
  return recipe ? MANNERS[recipe.manner](emit, call, recipe) : wordwise(emit, intrinsic, call.args);
}
