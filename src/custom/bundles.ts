// The steps of a rule that pass values in fixed registers, such as flags, are one instruction to the allocator, which therefore
// can put no copy, spill or reload between them.

import { type InstrInfo, infoOf } from "../machine/info.js";
import type { MachineFunction } from "../machine/machine.js";
import { type Instr, isBlock, isRegister, type Operand } from "../machine/operand.js";
import { DONE, madeByHand, READY } from "../machine/pseudos.js";
import type { Machine } from "./machine.js";

/** Each bundle's steps, with the index of the bundle's operand that stands for each of theirs, or -1. */
export type Bundles = Map<Instr, readonly (readonly [step: Instr, sources: readonly number[]])[]>;

export function bundleSteps(fn: MachineFunction, machine: Machine): Bundles {
  const bundles: Bundles = new Map();
  const bundled = (list: readonly Instr[]): Instr[] => {
    const out: Instr[] = [];
    let start = 0;
    for (const instr of list) {
      if (fn.info(instr) === READY) start = out.length;
      if (fn.info(instr) !== DONE) out.push(instr);
      else if (out.slice(start).some((step) => machine.traits.get(fn.info(step))?.isImplicit))
        out.push(bundleOf(fn, machine, out.splice(start).slice(1), bundles));
    }
    return out;
  };
  for (const block of fn.blocks) [block.body, block.exits] = [bundled(block.body), bundled(block.exits)];
  return bundles;
}

/** By machine operand, the result that it is tied to. */
const tiesOf = ({ operands }: InstrInfo) => operands.flatMap(({ width, tiedTo }) => new Array(width).fill(tiedTo));

function bundleOf(fn: MachineFunction, { registers }: Machine, steps: readonly Instr[], bundles: Bundles): Instr {
  const results: Operand[] = [];
  const inputs: { readonly operand: Operand; readonly tiedTo?: number }[] = [];
  /** By register, the result that holds it. One that is tied to an earlier result takes that one's place. */
  const homes = new Map<Operand, number>();
  // An input's source is the complement of its index, until the results are counted.
  const sources = steps.map((step) => {
    const info = fn.info(step);
    const [operands, ties] = [fn.operands(step), tiesOf(info)];
    const own = operands.map((operand, i) => {
      if (i < info.resultCount || !(isRegister(operand) || isBlock(operand))) return undefined;
      if (homes.has(operand) || ties[i] !== undefined) return homes.get(operand);
      const known = inputs.findIndex((input) => input.operand === operand && input.tiedTo === undefined);
      return ~(known < 0 ? inputs.push({ operand }) - 1 : known);
    });
    for (const [i, result] of operands.slice(0, info.resultCount).entries()) {
      if (!isRegister(result)) continue;
      const tied = ties.indexOf(i);
      const home = own[tied] ?? results.length;
      if (tied >= 0 && own[tied] === undefined) inputs.push({ operand: operands[tied], tiedTo: home });
      const later = steps.slice(steps.indexOf(step) + 1);
      if (home < results.length && later.some((other) => fn.operands(other).includes(results[home])))
        fn.sources.fail(`${info.name} is tied to a result that a later step of its rule reads`, fn.source.at);
      results[home] = result;
      homes.set(result, home);
      own[i] = home;
      if (tied >= 0) own[tied] = home;
    }
    return own;
  });
  const earlyClobber = steps.some(
    (step, i) => fn.info(step).earlyClobber || (fn.info(step).resultCount > 0 && i < steps.length - 1),
  );
  const untied = inputs.filter(({ tiedTo }) => tiedTo === undefined).map(({ operand }) => operand);
  for (const [index, { name, size }] of registers.banks.entries()) {
    const [set, read] = [results, untied].map(
      (list) => list.filter((it) => isRegister(it) && fn.classOf(it) === index).length,
    );
    if ((earlyClobber ? set + read : Math.max(set, read)) > size)
      fn.sources.fail(`the steps round ${fn.info(steps[0]).name} need more registers than ${name} has`, fn.source.at);
  }
  const names = (list: readonly unknown[]) => list.map(String);
  const plain = madeByHand(steps.map((step) => fn.info(step).name).join("+"), names(results), names(inputs));
  const operands = plain.operands.map((each, i) => ({ ...each, tiedTo: inputs[i - results.length]?.tiedTo }));
  const info = infoOf({ ...plain, operands, earlyClobber, isOneOff: true });
  const bundle = fn.make(info, [...results, ...inputs.map(({ operand }) => operand)]);
  const indexOf = (source: number | undefined) =>
    source === undefined ? -1 : source < 0 ? results.length + ~source : source;
  bundles.set(
    bundle,
    steps.map((step, i) => [step, sources[i].map(indexOf)]),
  );
  return bundle;
}

/** After allocation. */
export function unbundle(fn: MachineFunction, bundles: Bundles): void {
  const stepsOf = (instr: Instr): Instr[] =>
    bundles.get(instr)?.map(([step, sources]) => {
      for (const [i, source] of sources.entries()) if (source >= 0) fn.setOperand(step, i, fn.operand(instr, source));
      return step;
    }) ?? (fn.info(instr) === READY ? [] : [instr]);
  for (const block of fn.blocks)
    [block.body, block.exits] = [block.body.flatMap(stepsOf), block.exits.flatMap(stepsOf)];
}
