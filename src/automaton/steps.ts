// The automaton's steps. Each is a run of integers in one Int32Array: its kind, its slot, where to go on failure, and more.
// A slot holds the node at one fixed path from the root, so no step ever has to undo anything.

export enum Step {
  /** The three switches go on: lowest key, number of keys, then a target for each. A switch that finds the op fills the child slots. */
  SwitchOp,
  SwitchDetail,
  SwitchType,
  /** The checks go on with an argument and where to go on success. This one's argument indexes `integers`. */
  Integer,
  /** Another slot holds the same value. */
  Same,
  NodeTest,
  Complex,
  Feature,
  OneUse,
  /** A node that reads or changes memory may move to the root's place. */
  Movable,
  /** What the rewrite that its argument names asks of types and constants. */
  Guard,
  /** Two integers: the kind, and the rule or NO_RULE. */
  Accept,
}

export const NO_RULE = -1;
export const SWITCH_HEADER = 5;

export interface Automaton {
  readonly code: Int32Array;
  /** The step to start at. */
  readonly start: number;
  /** For each slot, its first child's slot and how many children it has. */
  readonly children: Int32Array;
  /** The keys of SwitchType. */
  readonly types: readonly string[];
  readonly integers: readonly string[];
}
