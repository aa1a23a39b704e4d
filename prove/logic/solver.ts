// One Z3, which runs on a thread of its own and takes one query at a time.

import { fail } from "../../ir/support/diagnostics.js";
import type { Assignment } from "./compute.js";
import type { Query } from "./smt.js";

/** Values that satisfy the query; or that there are none; or neither. */
export type Answer = Assignment | "none" | "unknown";

/** Not written in the import, since a bundler would then insist on it. */
const PACKAGE = "z3-solver";
/** How much longer than its limit Z3 may take to notice that, in milliseconds. */
const GRACE = 10_000;

async function start() {
  const { init, killThreads, Z3_lbool }: typeof import("z3-solver") = await import(PACKAGE).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
      return fail("proving rules needs Z3; install it beside dagsel with `npm install z3-solver@5`");
    },
  );
  const { Z3, em } = await init();
  const context = Z3.mk_context_rc(Z3.mk_config());
  async function check({ text, assignmentIn }: Query, milliseconds: number): Promise<Answer> {
    Z3.update_param_value(context, "timeout", `${milliseconds}`);
    const solver = Z3.mk_solver(context);
    Z3.solver_inc_ref(context, solver);
    Z3.solver_from_string(context, solver, text);
    const fault = Z3.get_error_code(context);
    if (fault) throw new Error(`Z3 cannot read a query: ${Z3.get_error_msg(context, fault)}`);
    const outcome = await Z3.solver_check(context, solver);
    let answer: Answer = outcome === Z3_lbool.Z3_L_FALSE ? "none" : "unknown";
    if (outcome === Z3_lbool.Z3_L_TRUE) {
      const model = Z3.solver_get_model(context, solver);
      Z3.model_inc_ref(context, model);
      answer = assignmentIn(Z3.model_to_string(context, model));
      Z3.model_dec_ref(context, model);
    }
    Z3.solver_dec_ref(context, solver);
    return answer;
  }
  // Ending the threads by hand may leave a timer of theirs, which keeps the process alive for ten minutes.
  return { check, stop: () => killThreads(em) };
}

export class Solver {
  private z3: ReturnType<typeof start> | undefined;

  async solve(query: Query, milliseconds: number): Promise<Answer> {
    this.z3 ??= start();
    const { check } = await this.z3;
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), milliseconds + GRACE);
    });
    const answer = await Promise.race([check(query, milliseconds), overdue]).finally(() => clearTimeout(timer));
    if (answer === undefined) await this.stop();
    return answer ?? "unknown";
  }

  async stop(): Promise<void> {
    const z3 = await this.z3?.catch(() => undefined);
    this.z3 = undefined;
    await z3?.stop();
  }
}
