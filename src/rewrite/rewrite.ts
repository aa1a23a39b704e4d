// What the rule compiler makes of a `Rewrite`. It is plain data, as a Rule is.

import type { IntrinsicRecord } from "../../ir/core/intrinsic-records.js";
import type { Matching, RuleSet } from "../rules/rule.js";

/** When a rewrite is tried. docs/rewrites.md describes each. */
export enum Phase {
  Alias,
  Simplify,
  Expand,
  Fallback,
  Cleanup,
  Lower,
  Library,
}

export const PHASE_NAMES = ["alias", "simplify", "expand", "fallback", "cleanup", "lower", "library"];

/** The operand indices that lead from the matched root to a node. */
export type Path = readonly number[];

/** A type's name, or the type of a matched node: that of one of its fields, or the integer with its bits. */
export type TypeRef = string | { readonly path: Path; readonly field?: number; readonly asInteger?: boolean };

/** What the matched types must be for the result to be well typed, besides what the pattern states. */
export interface TypeCheck {
  /** A wildcard, `scalar`, or the words of a relation between two types. */
  readonly test: string;
  readonly types: readonly TypeRef[];
  /** What it asks for, in words that can follow "needs". */
  readonly description: string;
}

/** One value of a formula. `args` are the indices of earlier terms. */
export type Term = { readonly types: readonly TypeRef[] } & (
  | { readonly kind: "matched"; readonly path: Path; readonly name: string }
  | { readonly kind: "integer"; readonly value: string }
  /** `double` is its value in f64, where that is another. */
  | { readonly kind: "float"; readonly value: string; readonly double?: string }
  /** With its coefficients, lowest first, in f32 and in f64. */
  | {
      readonly kind: "polynomial";
      readonly args: readonly number[];
      readonly coefficients: readonly (readonly string[])[];
    }
  | { readonly kind: "query"; readonly query: string; readonly of: TypeRef; readonly name: string }
  | { readonly kind: "transform"; readonly transform: number; readonly args: readonly number[] }
  | { readonly kind: "legal"; readonly operator: string; readonly signature: readonly TypeRef[] }
  | {
      readonly kind: "operation";
      readonly operator: string;
      readonly args: readonly number[];
      /** It gets each mask's flags, but only those that the matched nodes at all its paths have. */
      readonly flags: readonly (readonly [mask: number, paths: readonly Path[]])[];
      /** Its ordering and scope, and the term that has its alignment if that isn't its type's own. */
      readonly access?: number;
      readonly alignment?: number;
    }
);

export interface Formula {
  /** In the order in which they are made. */
  readonly terms: readonly Term[];
  readonly result: number;
}

export interface Rewrite extends Matching {
  readonly phases: readonly Phase[];
  readonly checks: readonly TypeCheck[];
  /** Each must fold to true. */
  readonly conditions: readonly Formula[];
  readonly formula: Formula;
  /** It is from a user's patterns. */
  readonly isUsers?: boolean;
}

export interface TargetRules extends RuleSet {
  /** Best first. */
  readonly rewrites: readonly Rewrite[];
  /** Those that aren't bundled. */
  readonly intrinsics: readonly IntrinsicRecord[];
}
