// The plan of a random program: a tree of statements, each with the seed of its details. Any such tree is a valid one.

import { i1, i32, type Type } from "../../ir/core/types.js";
import { randomAggregate, randomType } from "./data.js";
import { Random } from "./random.js";

/** How many bodies each kind of statement has, and how common it is. */
const KINDS = {
  assign: [0, 12],
  show: [0, 2],
  swap: [0, 2],
  repoint: [0, 1],
  member: [0, 4],
  copy: [0, 1],
  store: [0, 5],
  transfer: [0, 1],
  dump: [0, 1],
  atomic: [0, 1],
  tally: [0, 1],
  leave: [0, 2],
  conditional: [0, 3],
  branch: [2, 3],
  switch: [3, 1],
  loop: [1, 2],
  tangle: [2, 1],
  call: [1, 2],
} as const;

export type StatementKind = keyof typeof KINDS;

export interface Expression {
  readonly seed: number;
  readonly type: Type;
  readonly depth: number;
}

export interface Statement {
  readonly kind: StatementKind;
  readonly seed: number;
  readonly bodies: readonly (readonly Statement[])[];
  /** What a `show` stores, if not a value of its own choosing: an expression, or a variable by its index. */
  readonly subject?: Expression | { readonly type: Type; readonly index: number };
}

export interface Plan {
  readonly seed: number;
  /** The scalars and vectors that most values have, so that statements feed each other. */
  readonly types: readonly Type[];
  readonly aggregates: readonly Type[];
  readonly body: readonly Statement[];
  /** The seeds of the expressions that shrinking has replaced by a variable or a constant. */
  readonly cuts: readonly number[];
}

export const VARIABLES_PER_TYPE = 3;
const MAX_NESTING = 3;

function randomBody(random: Random, kinds: readonly StatementKind[], length: number, nesting: number): Statement[] {
  const allowed = kinds.filter((kind) => nesting < MAX_NESTING || KINDS[kind][0] === 0);
  return Array.from({ length }, () => {
    const kind = random.pick(allowed);
    const bodies = Array.from({ length: KINDS[kind][0] }, () =>
      randomBody(random, kinds, random.below(6 - nesting), nesting + 1),
    );
    return { kind, seed: random.seed(), bodies };
  });
}

export function randomPlan(seed: number): Plan {
  const random = new Random(seed);
  const chosen = Array.from({ length: 1 + random.below(4) }, () => randomType(random));
  const types = [...new Set([...chosen, random.oneIn(3) ? i1 : i32])];
  const aggregates = [randomAggregate(random, types)];
  // A program that lacks some kinds has more of the others, and so goes deeper into what they do together.
  const kinds = (Object.keys(KINDS) as StatementKind[])
    .filter((kind) => kind === "assign" || !random.oneIn(3))
    .flatMap((kind) => new Array<StatementKind>(KINDS[kind][1]).fill(kind));
  const ending = (kind: StatementKind, subject?: Statement["subject"]) => ({
    kind,
    seed: random.seed(),
    bodies: [],
    subject,
  });
  const body = [
    ...randomBody(random, kinds, 3 + random.below(12), 0),
    ...[...types, ...(kinds.includes("member") ? aggregates : [])].flatMap((type) =>
      Array.from({ length: VARIABLES_PER_TYPE }, (_, index) => ending("show", { type, index })),
    ),
    ...(kinds.includes("store") ? [ending("dump"), ending("dump")] : []),
  ];
  return { seed, types, aggregates, body, cuts: [] };
}
