// What builds one function: every group of methods in one object. They need no `this`, so they may be taken from it.

import type { Func } from "../core/module.js";
import { type Arithmetic, arithmetic } from "./arithmetic.js";
import { Body } from "./body.js";
import { type Calls, calls } from "./calls.js";
import { type Composites, composites } from "./composites.js";
import { type Control, control } from "./control.js";
import { type Fragments, fragments } from "./fragments.js";
import type { Globals } from "./globals.js";
import { type Memory, memory } from "./memory.js";
import { type Threads, threads } from "./threads.js";
import { Handle, type Value } from "./values.js";

export interface FunctionBuilder extends Arithmetic, Composites, Memory, Threads, Fragments, Calls, Control {
  /** Control can't get here, as after a `return` or a `break`, so no instruction may follow. */
  readonly ended: boolean;
}

const GROUPS = [arithmetic, composites, memory, threads, fragments, calls, control];

/** If `build` throws, the function is left without a body. */
export function defineBody(
  globals: Globals,
  fn: Func,
  build: (b: FunctionBuilder, params: Record<string, Value>) => void,
): void {
  const body = new Body(globals, fn);
  const methods = GROUPS.flatMap((group) => Object.entries(group(body)));
  const builder = Object.fromEntries(methods.map(([name, work]) => [name, body.method(name, work)]));
  Object.defineProperty(builder, "ended", { get: () => body.endedBy !== undefined });
  const params = Object.fromEntries(fn.params.map((param) => [param.name, new Handle(param, body)]));
  const outer = globals.building;
  globals.building = body;
  try {
    body.run(build, builder as unknown as FunctionBuilder, params);
    body.finish();
  } catch (error) {
    fn.blocks = [];
    throw error;
  } finally {
    body.isFinished = true;
    globals.building = outer;
  }
}
