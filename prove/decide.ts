// From a rule's claims to its verdict: a few values, then the solver, and many values if that gives up.

import { Kind } from "../ir/core/types.js";
import type { Claim } from "./claims/claims.js";
import { counterexampleOf } from "./counterexample.js";
import { type Assignment, evaluate, floatsOf } from "./logic/compute.js";
import { Sampler } from "./logic/samples.js";
import { isHard, queryFor } from "./logic/smt.js";
import type { Answer, Solver } from "./logic/solver.js";
import type { Term } from "./logic/term.js";
import { closureOf, constantOf } from "./logic/terms.js";
import { laneTypes } from "./meaning/side.js";
import type { Decision } from "./verdicts.js";

/** How many operations on values a claim gets before the solver, and in its place. */
const FEW = 1500;
const MANY = 600_000;
/** How much less time the solver has for a first try, and for all once a rule can't be proved. */
const HASTE = 10;
/** Of an approximation, relative to its value or to 1. Half's own rounding is not far below. */
const TOLERANCE = 2 ** -6;

export class Judge {
  private hasGivenUp = false;
  /** Whether any input has met the rule's conditions. */
  private isMet = false;

  constructor(
    private readonly solver: Solver,
    private readonly milliseconds: number,
  ) {}

  async decide(claims: readonly Claim[]): Promise<Decision> {
    let weakest: Decision = { verdict: "proved" };
    for (const claim of claims) {
      const decision = await this.decideOne(claim);
      if (decision.verdict === "wrong" || decision.verdict === "unchecked") return decision;
      if (decision.verdict === "tested") weakest = decision;
    }
    for (const { applies } of claims) this.isMet ||= (await this.ask(applies, [], false)) !== "none";
    return this.isMet ? weakest : { verdict: "unchecked", reason: "no input meets its conditions" };
  }

  /** Only tries values, and gives a decision if one is wrong. */
  refute(claims: Iterable<Claim | "given">): Decision | undefined {
    for (const claim of claims) {
      if (claim === "given" || claim.isRough || claim.instance.gaps.length > 0) continue;
      const terms = closureOf([claim.fails, claim.applies]);
      const found = claim.choices.some((choice) => terms.includes(choice)) ? undefined : this.test(claim, terms, FEW);
      if (found) return { verdict: "wrong", ...counterexampleOf(claim, found) };
    }
    return undefined;
  }

  private async decideOne(claim: Claim): Promise<Decision> {
    const { fails, choices, isRough, instance } = claim;
    const [gap] = instance.gaps;
    const terms = closureOf([fails, claim.applies]);
    // A value can't tell what the source's own choices might have been.
    const isDirect = !choices.some((choice) => terms.includes(choice));
    const wrong = (assignment: Assignment): Decision =>
      gap ? { verdict: "unchecked", reason: gap } : { verdict: "wrong", ...counterexampleOf(claim, assignment) };
    const early = isDirect && !isRough ? this.test(claim, terms, FEW) : undefined;
    if (early) return wrong(early);
    if (!isDirect && (await this.ask(claim.failsGuessed, choices, false)) === "none") return { verdict: "proved" };
    const hasUnknowns = terms.some((term) => term.kind === "apply" || (term.kind === "float" && term.isRough));
    const hasHard = terms.some(isHard);
    const ask = (hidesHard: boolean, haste = 1) => this.ask(fails, choices, hidesHard, haste);
    // From the quickest way to the most exact. With an unknown function, a counterexample may be a false one.
    const attempts: [isExact: boolean, () => Promise<Answer>][] = hasHard ? [[false, () => ask(true)]] : [];
    if (!hasHard || !(hasUnknowns || this.hasGivenUp)) attempts.push([!hasUnknowns, () => ask(false, HASTE)]);
    if (!hasUnknowns && !this.hasGivenUp)
      attempts.push([true, () => this.askByCases(claim, terms)], [true, () => ask(false)]);
    for (const [isExact, attempt] of attempts) {
      const answer = await attempt();
      if (answer === "none") return { verdict: "proved" };
      if (answer === "unknown" || isRough) continue;
      if (isDirect ? evaluate(terms, answer)(fails) === 1n : isExact) return wrong(answer);
    }
    this.hasGivenUp = true;
    if (gap) return { verdict: "unchecked", reason: gap };
    if (!isDirect) return { verdict: "unchecked", reason: "the solver gave up, and its source has undefined bits" };
    const late = isRough ? this.testNearness(claim) : this.test(claim, terms, MANY);
    if (late) return wrong(late);
    const why = isRough
      ? "its source may be approximate"
      : hasUnknowns
        ? "it rests on an approximation's error"
        : "the solver gave up";
    return { verdict: "tested", reason: why };
  }

  private async ask(goal: Term, choices: readonly Term[], hidesHard: boolean, haste = 1): Promise<Answer> {
    const value = constantOf(goal);
    if (value !== undefined) return value ? new Map() : "none";
    const limit = this.milliseconds / (this.hasGivenUp ? HASTE : haste);
    return this.solver.solve(queryFor(goal, choices, hidesHard), Math.ceil(limit));
  }

  /** A rule's constant is often a shift's amount or a power of two, and the rule is easy for any one of those. */
  private async askByCases({ t, fails, choices, inputs, instance }: Claim, terms: readonly Term[]): Promise<Answer> {
    const [constant] = [...inputs].flatMap(([node, [{ bits }]]) =>
      instance.inputs.get(node)?.isConstant && node.type.kind === Kind.Int && terms.includes(bits) ? [bits] : [],
    );
    if (!constant) return "unknown";
    const values = Array.from({ length: constant.width }, (_, bit) => [BigInt(bit), 1n << BigInt(bit)]).flat();
    const cases = [...new Set(values)].map((value) => t.equal(constant, value));
    for (const each of [t.not(t.any(...cases)), ...cases]) {
      const answer = await this.ask(t.all(fails, each), choices, false, 2);
      if (answer !== "none") return answer;
    }
    return "none";
  }

  private test({ applies, fails }: Claim, terms: readonly Term[], effort: number): Assignment | undefined {
    const sampler = new Sampler();
    const trials = constantOf(fails) === 0n ? 1 : Math.max(effort / (terms.length + 20), 8);
    for (let trial = 0; trial < trials; trial++) {
      const assignment = sampler.assign(terms);
      const of = evaluate(terms, assignment);
      this.isMet ||= of(applies) === 1n;
      if (of(fails)) return assignment;
    }
    return undefined;
  }

  private testNearness({ applies, fails, source, result, matched }: Claim): Assignment | undefined {
    const terms = closureOf([applies, fails, ...[...source, ...result].map(({ bits }) => bits)]);
    const types = laneTypes(matched.root.type);
    const sampler = new Sampler();
    for (let trial = 0; trial < MANY / 10 / terms.length; trial++) {
      const assignment = sampler.assign(terms, true);
      const of = evaluate(terms, assignment);
      const isNear = result.every(({ bits }, index) => {
        if (types[index].kind !== Kind.Float) return of(bits) === of(source[index].bits);
        const [wanted, got] = [source[index].bits, bits].map((each) => floatsOf(types[index]).value(of(each)));
        return Object.is(wanted, got) || Math.abs(wanted - got) <= TOLERANCE * Math.max(Math.abs(wanted), 1);
      });
      if (of(fails) && !isNear) return assignment;
    }
    return undefined;
  }
}
