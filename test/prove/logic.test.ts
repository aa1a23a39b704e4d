// An operation's terms give what the interpreter does, and the solver reads them as they are computed here.

import { afterAll, expect, test } from "vitest";
import { Flag } from "../../ir/core/flags.js";
import { probe } from "../../ir/core/module.js";
import { ARITIES, hasTrait, OP_NAMES, Op, Trait } from "../../ir/core/ops.js";
import { bf16, f16, f32, f64, i1, i8, i32, i64, intType, Kind } from "../../ir/core/types.js";
import { FLUSHING } from "../../ir/edit/denormals.js";
import { faultOf } from "../../ir/verify/verify-types.js";
import { evaluate } from "../../prove/logic/compute.js";
import { queryFor } from "../../prove/logic/smt.js";
import { Solver } from "../../prove/logic/solver.js";
import { closureOf, Terms } from "../../prove/logic/terms.js";
import { FLOAT_OPS, Floats } from "../../prove/meaning/floats.js";
import { INTEGER_OPS } from "../../prove/meaning/integers.js";
import { Scene } from "../../prove/meaning/scene.js";
import { Side } from "../../prove/meaning/side.js";
import { computationOf } from "../../run/interpreter/computations.js";
import { sampler } from "./harness.js";

const TYPES = [i1, intType(5), i8, i32, i64, f16, bf16, f32, f64];
const DETAILS = {
  [Op.ICmp]: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9],
  [Op.FCmp]: [1, 2, 5, 6, 7, 8, 9, 12, 14],
  [Op.IsFPClass]: [1, 2, 20, 72, 160, 768],
};
const FLAGS = [0, Flag.Nsw | Flag.Exact | Flag.Disjoint | Flag.NNeg | Flag.NoNaNs, Flag.Nuw | Flag.NoInfs];
const ops = Object.keys({ ...INTEGER_OPS, ...FLOAT_OPS })
  .map(Number)
  .filter((op) => !hasTrait(op, Trait.Maths) && !/approx|frem|fence|anyext|ptr/.test(OP_NAMES[op]));
const solver = new Solver();
afterAll(() => solver.stop());

test.for(ops.map((op) => [OP_NAMES[op], op]))("%s", async ([, op]) => {
  const wrong: string[] = [];
  const shapes = TYPES.flatMap((from) => TYPES.map((to) => [from, to]));
  for (const [from, to] of shapes.filter(([from, to]) => !faultOf(probe(op, to, new Array(ARITIES[op]).fill(from))))) {
    for (const [imm, flags] of (DETAILS[op] ?? [0]).flatMap((imm) => FLAGS.map((flags) => [imm, flags]))) {
      const flushes = flags === FLAGS[2];
      const scene = new Scene(() => flushes);
      const args = Array.from({ length: ARITIES[op] }, () => scene.input(from, { name: "", mayBePoison: false }));
      const node = scene.emit.make(op, to, args, imm, op === Op.IsFPClass || op === Op.SIToFP ? 0 : flags);
      const t = new Terms();
      const [{ bits, poison }] = new Side(t, scene, { name: "", expand: () => undefined }).of(node);
      const terms = closureOf([bits, poison]);
      let isPoison = false;
      const setting = {
        layout: scene.layout,
        onPoison: () => (isPoison = true),
        denormals: flushes ? () => FLUSHING : undefined,
      };
      const interpret = computationOf(setting, node);
      const holdsNaN = (value) =>
        to.kind === Kind.Float && new Floats(t, to).isNaN(t.constant(to.bits, value)) === t.yes;
      const rows = Array.from({ length: 40 }, () => sampler.assign(terms));
      for (const assignment of rows) {
        const of = evaluate(terms, assignment);
        const values = args.map((arg) => assignment.get(`${arg.imm}`) ?? 0n);
        isPoison = false;
        const wanted = interpret(...values);
        const agrees = isPoison
          ? of(poison)
          : !of(poison) && (wanted === of(bits) || (holdsNaN(wanted) && holdsNaN(of(bits))));
        if (!agrees) wrong.push(`${from} ${values} to ${to}, with ${imm} and flags ${flags}`);
      }
      if (flags !== 0 || ![i8, i64, f16, f64].includes(from) || imm > 2) continue;
      const differs = rows.slice(0, 3).map((assignment) => {
        const pinned = terms
          .filter(({ kind }) => kind === "variable")
          .map((each) => t.equal(each, assignment.get(each.name)));
        return t.all(...pinned, t.not(t.equal(bits, evaluate(terms, assignment)(bits))));
      });
      for (const goal of differs.filter((goal) => goal !== t.no))
        if ((await solver.solve(queryFor(goal, [], false), 60_000)) !== "none")
          wrong.push(`the solver, from ${from} to ${to}`);
    }
  }
  expect(wrong.slice(0, 5)).toEqual([]);
});
