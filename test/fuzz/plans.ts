// Plans as a fast-check arbitrary. Each step of shrinking gives a shorter program, so shrinking ends.

import fc from "fast-check";
import { type Plan, randomPlan, type Statement } from "./plan.js";
import { programOf } from "./program.js";

type Body = readonly Statement[];

/** The body with one change: a run of statements gone, or a statement replaced by one of `simpler`'s lists. */
function* simplerBodies(body: Body, simpler: (statement: Statement) => Iterable<Body>): Generator<Body> {
  for (let length = body.length; length > 0; length >>= 1)
    for (let start = 0; start < body.length; start += length) yield body.toSpliced(start, length);
  for (const [index, statement] of body.entries())
    for (const replacement of simpler(statement)) yield body.toSpliced(index, 1, ...replacement);
}

function* simplerPlans(plan: Plan, expressions: ReturnType<typeof programOf>["expressions"]): Generator<Plan> {
  function* simpler(statement: Statement): Generator<Body> {
    const { bodies, seed } = statement;
    yield* bodies;
    for (const [index, inner] of bodies.entries())
      for (const body of simplerBodies(inner, simpler)) yield [{ ...statement, bodies: bodies.with(index, body) }];
    for (const { statement: owner, ...subject } of expressions)
      if (owner === statement) yield [{ kind: "show", seed, bodies: [], subject }];
  }
  for (const body of simplerBodies(plan.body, simpler)) yield { ...plan, body };
  for (const { seed } of expressions) yield { ...plan, cuts: [...plan.cuts, seed] };
}

export class Plans extends fc.Arbitrary<Plan> {
  generate(random: fc.Random): fc.Value<Plan> {
    return new fc.Value(randomPlan(random.nextInt()), 0);
  }

  canShrinkWithoutContext(_: unknown): _ is Plan {
    return false;
  }

  /** The context is the place of the change that worked last. Those before it have just failed, and so come last. */
  shrink(plan: Plan, context: unknown): fc.Stream<fc.Value<Plan>> {
    const { text, expressions } = programOf(plan);
    const all = [...simplerPlans(plan, expressions)].map((each, index) => new fc.Value(each, index));
    const ordered = [...all.slice(context as number), ...all.slice(0, context as number)];
    return fc.Stream.of(...ordered).filter(({ value }) => programOf(value).text.length < text.length);
  }
}
