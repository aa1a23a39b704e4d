// Turns a plan into a kernel's text and its buffers. The same plan always gives the same program.

import { i32, type Type } from "../../ir/core/types.js";
import { ACCESSES, atomic, dump, repoint, store, tally, transfer } from "./accesses.js";
import { ARITHMETIC, resized } from "./arithmetic.js";
import { call } from "./calls.js";
import { isInteger, literal } from "./data.js";
import { type Expression, type Plan, type Statement, type StatementKind, VARIABLES_PER_TYPE } from "./plan.js";
import { Random } from "./random.js";
import { CELL, Scene, type Site } from "./scene.js";
import {
  assign,
  branch,
  conditional,
  copy,
  leave,
  loop,
  member,
  multiway,
  show,
  swap,
  tangle,
  type WriteStatement,
} from "./statements.js";
import { Writer } from "./writer.js";

const PRODUCERS = [...ARITHMETIC, ...ACCESSES];

function leaf(site: Site, type: Type): string {
  const { scene, writer, random, counters } = site;
  if (random.oneIn(4)) return literal(random, type);
  if (isInteger(type) && type.scalar === type && random.oneIn(10)) {
    const source = random.pick([...counters, ...counters, scene.threadId, scene.argument]);
    return resized(site, source.type, writer.read(source), type);
  }
  return writer.read(scene.variable(type, random.below(VARIABLES_PER_TYPE)));
}

/** A site with its own choices, whose expressions are at most `depth` deep. */
function siteFor(outer: Site, statement: Statement, seed: number, depth: number): Site {
  const random = new Random(seed);
  return {
    ...outer,
    random,
    // A construct makes sites from this one, and what is written at them must see their own fields.
    value(type) {
      return expression(this, statement, { type, seed: random.seed(), depth: depth - (random.oneIn(3) ? 1 : 0) });
    },
  };
}

function expression(outer: Site, statement: Statement, { type, seed, depth }: Expression): string {
  const site = siteFor(outer, statement, seed, depth - 1);
  const { scene, random } = site;
  if (depth <= 0 || scene.plan.cuts.includes(seed)) return leaf(site, type);
  scene.expressions.push({ type, seed, depth, statement });
  for (;;) {
    const value = random.pick(PRODUCERS)(site, type);
    if (value !== undefined) return value;
  }
}

const showSubject: WriteStatement = (site, statement) => {
  const { scene, writer, random } = site;
  const { subject } = statement;
  const type = subject?.type ?? random.pick([...scene.plan.types, i32]);
  if (!subject) show(site, type, site.value(type));
  else
    show(
      site,
      type,
      "index" in subject ? writer.read(scene.variable(type, subject.index)) : expression(site, statement, subject),
    );
};

const STATEMENTS: Record<StatementKind, WriteStatement> = {
  ...{ assign, show: showSubject, swap, repoint, member, copy, store, transfer, dump, atomic, tally },
  ...{ leave, conditional, branch, switch: multiway, loop, tangle, call },
};

const mayLeave = ({ kind, bodies }: Statement): boolean =>
  kind === "leave" || (kind !== "call" && bodies.some((body) => body.some(mayLeave)));

function writeBody(outer: Site, body: readonly Statement[]): void {
  let { uniform } = outer;
  for (const statement of body) {
    const depth = Random.named(statement.seed, "depth").pick([1, 1, 2, 2, 3]);
    STATEMENTS[statement.kind](siteFor({ ...outer, uniform }, statement, statement.seed, depth), statement, writeBody);
    if (outer.exits.length > 0 && mayLeave(statement)) uniform = false;
  }
}

export interface Program {
  readonly text: string;
  readonly shape: Scene["shape"];
  readonly expressions: Scene["expressions"];
  /** The kernel's arguments: `%in`, `%out`, `%memory` and `%n`. */
  args(): [Uint8Array, Uint8Array, Uint8Array, number];
}

export function programOf(plan: Plan): Program {
  const scene = new Scene(plan);
  const writer: Writer = new Writer((variable) => ({ value: variable.initial(writer) }));
  const exit = writer.block();
  const random = new Random(plan.seed);
  writeBody({ scene, writer, random, uniform: true, counters: [], exits: [exit], value: () => "" }, plan.body);
  writer.jump(exit);
  writer.enter(exit);
  writer.end("ret void", []);
  const body = writer.finish();
  const [pointer, apart] = [scene.bufferType, random.flags("noalias")];
  const parameters = `${pointer} ${apart}readonly %in, ${pointer} ${apart}%out, ${pointer} %memory, i32 %n`;
  const kernel = `define ptx_kernel void @fuzz(${parameters}) {\n${body}}\n`;
  const text = [kernel, ...scene.functions, ...scene.globals.values(), ""].join("\n");
  const args = (): ReturnType<Program["args"]> => {
    const input = new BigUint64Array((scene.inputs.length * scene.slot) / 8);
    for (let cell = 0; cell * CELL < input.byteLength; cell++) {
      let bits = scene.inputs[Math.floor((cell * CELL) / scene.slot)]();
      for (let word = (cell * CELL) / 8; bits > 0n; bits >>= 64n) input[word++] = bits;
    }
    const memory = Uint8Array.from({ length: scene.slot }, () =>
      random.pick([0, 0xff, 0x80, 0x3f, random.seed(), random.seed()]),
    );
    return [
      new Uint8Array(input.buffer),
      new Uint8Array(scene.outputCount * scene.slot).fill(0x5a),
      memory,
      1 + random.below(99),
    ];
  };
  return { text, shape: scene.shape, expressions: scene.expressions, args };
}
