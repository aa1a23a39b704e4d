// Statements that move values between variables and to the output, and the control flow round them. Every loop counts.

import { DataLayout } from "../../ir/core/layout.js";
import { i1, i8, i32, i64, intType, Kind, ptr, type Type } from "../../ir/core/types.js";
import { below, integersLike } from "./arithmetic.js";
import { isFloat, laneBits, laneLiteral } from "./data.js";
import { type Statement, VARIABLES_PER_TYPE } from "./plan.js";
import { CELL_ALIGNMENT, exactValue, type Site, settled, wholeBytes } from "./scene.js";
import type { Variable } from "./writer.js";

/** Writes a list of statements at a site like the given one. */
export type WriteBody = (site: Site, body: readonly Statement[]) => void;
export type WriteStatement = (site: Site, statement: Statement, writeBody: WriteBody) => void;

const layout = new DataLayout();

const someVariable = ({ scene, random }: Site, type: Type) => scene.variable(type, random.below(VARIABLES_PER_TYPE));

/** Stores every defined bit of the value to the output. */
export function show(site: Site, type: Type, value: string, isExact = false): void {
  const { scene, writer } = site;
  if (type.isAggregate) {
    for (let i = 0; i < type.length; i++)
      show(site, type.member(i), writer.emit(`extractvalue ${type} ${value}, ${i}`));
    return;
  }
  const stored = wholeBytes(type);
  let bits = isExact ? value : settled(site, type, value);
  if (stored !== type) {
    if (type.kind === Kind.Vector) bits = writer.emit(`bitcast ${type} ${bits} to i${type.bits}`);
    bits = writer.emit(`zext i${type.bits} ${bits} to ${stored}`);
  }
  writer.run(`store ${stored} ${bits}, ${scene.bufferType} ${scene.output(writer)}, align ${CELL_ALIGNMENT}`);
}

export function assign(site: Site): void {
  const { scene, writer, random } = site;
  const type = random.pick(scene.plan.types);
  const isExact = isFloat(type) && random.oneIn(6);
  const value = isExact ? exactValue(site, type) : site.value(type);
  writer.write(isExact ? scene.variable(type, VARIABLES_PER_TYPE) : someVariable(site, type), value);
  if (random.oneIn(2)) show(site, type, value, isExact);
}

/** In a loop, this makes phis that read each other. */
export function swap(site: Site): void {
  const { scene, writer, random } = site;
  const type = random.pick([...scene.plan.types, ptr]);
  const variables = Array.from({ length: 2 + random.below(2) }, (_, index) => scene.variable(type, index));
  const values = variables.map((variable) => writer.read(variable));
  for (const [index, variable] of variables.entries()) writer.write(variable, values[(index + 1) % values.length]);
}

/** Reads or writes a part of an aggregate. */
export function member(site: Site): void {
  const { scene, writer, random } = site;
  const whole = someVariable(site, random.pick(scene.plan.aggregates));
  const inMemory = whole.home === "memory";
  const path: string[] = [];
  let type = whole.type;
  let isPacked = false;
  do {
    const index = random.below(type.length);
    if (!inMemory) path.push(`${index}`);
    else path.push(type.kind === Kind.Array ? `i64 ${below(site, i64, type.length)}` : `i32 ${index}`);
    isPacked ||= type.packed;
    type = type.member(index);
  } while (type.isAggregate && !random.oneIn(6));
  const part = someVariable(site, type);
  const value = random.oneIn(2) ? undefined : type.isAggregate ? writer.read(part) : site.value(type);
  if (inMemory) {
    const address = writer.emit(
      `getelementptr inbounds ${whole.type}, ptr ${writer.addressOf(whole)}, i32 0, ${path.join(", ")}`,
    );
    const place = `ptr ${address}${isPacked ? ", align 1" : ""}`;
    if (value === undefined) writer.write(part, writer.emit(`load ${type}, ${place}`));
    else writer.run(`store ${type} ${value}, ${place}`);
    return;
  }
  const operand = `${whole.type} ${writer.read(whole)}`;
  if (value === undefined) writer.write(part, writer.emit(`extractvalue ${operand}, ${path.join(", ")}`));
  else writer.write(whole, writer.emit(`insertvalue ${operand}, ${type} ${value}, ${path.join(", ")}`));
}

/** Assigns a whole aggregate. */
export function copy(site: Site): void {
  const { scene, writer, random } = site;
  const type = random.pick(scene.plan.aggregates);
  const [to, from] = [someVariable(site, type), someVariable(site, type)];
  if (to.home !== "memory" || from.home !== "memory" || random.oneIn(4)) {
    const chosen = () =>
      writer.emit(`select i1 ${site.value(i1)}, ${type} ${writer.read(from)}, ${type} ${writer.read(to)}`);
    writer.write(to, random.oneIn(3) ? chosen() : writer.read(from));
    return;
  }
  const [size, align] = [`${layout.sizeOf(type)}`, layout.alignOf(type)];
  const target = [ptr, writer.addressOf(to)] as const;
  if (to.name === from.name) scene.copy(writer, target, [i8, "0"], [i64, size], "memset", [align, 1]);
  else scene.copy(writer, target, [ptr, writer.addressOf(from)], [i64, size], "memcpy", [align, align]);
}

/** The site inside a construct. If it keeps the threads together, none may jump out of it. */
function inside(site: Site): Site {
  return site.uniform && site.random.oneIn(3) ? { ...site, exits: [] } : { ...site, uniform: false };
}

/** An i32 from 0 to 3, which is the same for a block's threads if the site is uniform. */
function steering(site: Site): string {
  const { scene, writer, random } = site;
  if (!site.uniform) return below(site, i32, 4);
  const sum = writer.emit(`add i32 ${writer.read(random.pick([scene.blockId, scene.argument]))}, ${random.below(4)}`);
  return writer.emit(`and i32 ${sum}, 3`);
}

function condition(site: Site): string {
  return site.uniform ? site.writer.emit(`icmp ult i32 ${steering(site)}, 2`) : site.value(i1);
}

/** A break, a continue or a return. */
export function leave(site: Site): void {
  const { writer, random, exits } = site;
  if (exits.length === 0) return;
  const next = writer.block();
  // Mostly false, so that the code after it runs.
  const taken = writer.emit(`and i1 ${site.value(i1)}, ${site.value(i1)}`);
  writer.branch(taken, exits[exits.length - 1 - random.below(Math.min(exits.length, 4))], next);
  writer.enter(next);
}

export const branch: WriteStatement = (outer, { bodies }, writeBody) => {
  const site = inside(outer);
  const { writer } = site;
  const after = writer.block();
  const arms = bodies.map((body) => (body.length > 0 ? writer.block() : after));
  writer.branch(condition(site), arms[0], arms[1]);
  arms.forEach((arm, index) => {
    if (arm === after) return;
    writer.enter(arm);
    writeBody(site, bodies[index]);
    writer.jump(after);
  });
  writer.enter(after);
};

/** A branch whose arms only compute, as `?:` and `&&` give. */
export function conditional(outer: Site): void {
  const site = { ...outer, uniform: false };
  const { scene, writer, random } = site;
  const type = random.pick([...scene.plan.types, ptr]);
  const [target, other] = [someVariable(site, type), someVariable(site, type)];
  const after = writer.block();
  const arms = [writer.block(), random.oneIn(2) ? after : writer.block()];
  writer.branch(site.value(i1), arms[0], arms[1]);
  for (const arm of arms.filter((each) => each !== after)) {
    writer.enter(arm);
    writer.write(target, type === ptr || random.oneIn(3) ? writer.read(other) : site.value(type));
    writer.jump(after);
  }
  writer.enter(after);
}

export const multiway: WriteStatement = (outer, { bodies }, writeBody) => {
  const site = { ...outer, uniform: false };
  const { writer, random } = site;
  const type = integersLike(site, i32);
  const count = 3 + random.below(random.oneIn(3) ? 24 : 4);
  const isDense = random.oneIn(2);
  const first = random.oneIn(2) ? 0n : laneBits(random, type);
  const labels = Array.from({ length: count }, (_, index) =>
    laneLiteral(type, isDense ? first + BigInt(index + (index >> 3)) : laneBits(random, type)),
  );
  const value = isDense ? writer.emit(`add ${type} ${below(site, type, count + 3)}, ${labels[0]}`) : site.value(type);
  const arms = [...bodies, []].map(() => writer.block());
  const cases = [...new Set(labels)];
  const targets = [0, ...cases].map(() => random.pick(arms));
  const list = cases.map((label, index) => `${type} ${label}, label %${targets[index + 1].label}`);
  writer.end(`switch ${type} ${value}, label %${targets[0].label} [ ${list.join(" ")} ]`, targets);
  const after = arms[bodies.length];
  bodies.forEach((body, index) => {
    const fallsThrough = random.oneIn(3);
    if (arms[index].preds.length === 0) return;
    writer.enter(arms[index]);
    writeBody(site, body);
    writer.jump(fallsThrough ? arms[index + 1] : after);
  });
  writer.enter(after);
};

/** Starts a counter. `more` asks whether it is below its bound, and `step` counts. */
function counting(site: Site, seed: number) {
  const { writer, random } = site;
  const type = site.uniform ? i32 : intType(random.pick([8, 32, 32, 64]));
  const [counter, twin] = [0, 1].map(
    (index): Variable => ({
      name: `counter ${seed} ${index}`,
      type,
      home: random.oneIn(6) ? "memory" : "register",
      initial: () => "0",
    }),
  );
  // A second counter often, but not always, keeps step with the first.
  const steps = new Map([[counter, 1]]);
  if (random.oneIn(3)) steps.set(twin, random.pick([1, 1, 1, 2]));
  const varying = () => (site.uniform ? steering(site) : below(site, type, 4));
  const bound = random.oneIn(3) ? random.below(5) : varying();
  for (const each of steps.keys()) writer.write(each, each === twin && random.oneIn(4) ? "1" : "0");
  return {
    counters: [...site.counters, ...steps.keys()],
    more: () => writer.emit(`icmp ${random.word("slt ult")} ${type} ${writer.read(counter)}, ${bound}`),
    step() {
      for (const [each, step] of steps)
        writer.write(each, writer.emit(`add ${random.flags("nuw nsw")}${type} ${writer.read(each)}, ${step}`));
    },
  };
}

export const loop: WriteStatement = (outer, { seed, bodies: [body] }, writeBody) => {
  const site = inside(outer);
  const { writer, random } = site;
  const { counters, more, step } = counting(site, seed);
  const [head, start, latch, after] = [0, 1, 2, 3].map(() => writer.block());
  const testsFirst = random.oneIn(2);
  writer.jump(testsFirst ? head : start);
  if (testsFirst) {
    writer.enter(head);
    writer.branch(more(), start, after);
  }
  writer.enter(start);
  writeBody({ ...site, counters, exits: site.uniform ? [] : [...site.exits, after, latch] }, body);
  writer.jump(latch);
  writer.enter(latch);
  step();
  if (testsFirst) writer.jump(head);
  else writer.branch(more(), start, after);
  writer.enter(after);
};

/** A loop with two entries. */
export const tangle: WriteStatement = (outer, { seed, bodies }, writeBody) => {
  const site = { ...outer, uniform: false };
  const { writer } = site;
  const { counters, more, step } = counting(site, seed);
  const [first, second, after] = [0, 1, 2].map(() => writer.block());
  writer.branch(condition(site), first, second);
  bodies.forEach((body, index) => {
    writer.enter(index ? second : first);
    writeBody({ ...site, counters, exits: [...site.exits, after] }, body);
    const goesOn = more();
    step();
    writer.branch(goesOn, index ? first : second, after);
  });
  writer.enter(after);
};
