// What the rule compiler must be told of a vocabulary: that of patterns/, or that of LLVM's own Target.td.

import type { Def } from "../tablegen/records.js";
import type { HookKind } from "./hook-calls.js";
import type { Inference, TypeSystem } from "./inference.js";
import type { Output } from "./rule.js";
import type { Tree, Vocabulary } from "./tree.js";

/** One way to read a machine's types, such as its 32-bit mode. A machine with only one has no predicate for it. */
export interface Mode {
  readonly types: TypeSystem;
  readonly predicate?: Def;
}

export interface Emission {
  readonly output: Output;
  /** The last instruction, after which an anonymous rule is named. */
  readonly name: string;
  readonly cost: number;
  readonly size?: number;
}

export interface Dialect extends Vocabulary {
  readonly modes: readonly Mode[];
  /** The patterns of an instruction or a Pattern; none for any other def. */
  sourcesOf(def: Def): Tree[];
  /** The orders of a pattern's operands that get a rule each. */
  formsOf(source: Tree, def: Def): Tree[];
  predicatesOf(def: Def): Def[];
  hookIndex(kind: HookKind, hook: Def, user: Def): number;
  /** Reads what a rule emits, and tells inference what follows from it. */
  emissionOf(def: Def, source: Tree, inference: Inference): Emission;
}
