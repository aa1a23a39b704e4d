// The text of each block's exits: a branch is turned round so that the next block needs no jump, and relaxed if its label is
// out of its reach.

import type { InstrInfo } from "../machine/info.js";
import type { MachineBlock, MachineFunction } from "../machine/machine.js";
import { type Instr, isBlock } from "../machine/operand.js";
import { JUMP } from "../machine/pseudos.js";
import type { Machine } from "./machine.js";

export interface Line {
  readonly instr: Instr;
  /** It may be empty, or several lines. */
  readonly text: string;
  /** Where it leads, and how far away that may be. */
  readonly target?: MachineBlock;
  readonly reach?: number;
}

export interface Speller {
  label(block: MachineBlock): string;
  text(instr: Instr): string;
  /** At least the bytes of some text. */
  sizeOf(text: string): number;
}

/** Each block's lines, which start with those that are given. */
export function withExits(
  fn: MachineFunction,
  machine: Machine,
  speller: Speller,
  bodies: readonly Line[][],
): Line[][] {
  const { blocks } = fn;
  const bytesOf = (lines: readonly Line[]) => lines.reduce((sum, { text }) => sum + speller.sizeOf(text), 0);
  const bodyBytes = bodies.map(bytesOf);
  const exits = blocks.map((block) => new Exits(fn, machine, speller, block));
  // Exits only ever grow, so this ends.
  for (let grew = true; grew; ) {
    const starts = [0];
    for (const { id } of blocks) starts.push(starts[id] + bodyBytes[id] + bytesOf(exits[id].lines));
    grew = false;
    for (const [id, own] of exits.entries()) {
      const before = bytesOf(own.lines);
      const [first, last] = [starts[id] + bodyBytes[id], starts[id + 1]];
      own.fit((target) => Math.max(starts[target.id] - first, last - starts[target.id]));
      grew ||= bytesOf(own.lines) > before;
    }
  }
  return bodies.map((body, id) => [...body, ...exits[id].lines]);
}

class Exits {
  lines: Line[];
  private isFar = false;
  private readonly distances = new Map<MachineBlock, number>();

  constructor(
    private readonly fn: MachineFunction,
    private readonly machine: Machine,
    private readonly speller: Speller,
    private readonly block: MachineBlock,
  ) {
    this.lines = this.spell();
  }

  fit(distanceTo: (target: MachineBlock) => number): void {
    for (const succ of this.block.succs)
      this.distances.set(succ, Math.max(distanceTo(succ), this.distances.get(succ) ?? 0));
    this.isFar ||= this.lines.some(({ target, reach = Infinity }) => target && distanceTo(target) >= reach);
    this.lines = this.spell();
  }

  private spell(): Line[] {
    const { fn, block, speller, isFar } = this;
    const { exits } = block;
    const plain = (list: readonly Instr[]) => list.map((instr): Line => ({ instr, text: speller.text(instr) }));
    const last = exits[exits.length - 1];
    if (fn.info(last) !== JUMP) return plain(exits);
    const isNext = ({ id }: MachineBlock) => id === block.id + 1;
    const jump = (target: MachineBlock): Line => ({
      instr: last,
      text: this.machine.description.syntax.jump(speller.label(target), this.distances.get(target) ?? 0),
    });
    const otherwise = fn.block(fn.operand(last, 0));
    const onward = isNext(otherwise) ? [] : [jump(otherwise)];
    const at = exits.findIndex((exit) => fn.operands(exit).some(isBlock));
    const branch = exits[at];
    if (branch === last) return [...plain(exits.slice(0, -1)), ...onward];

    const [info, operands] = [fn.info(branch), fn.operands(branch)];
    const labelAt = operands.findIndex(isBlock);
    const taken = fn.block(operands[labelAt]);
    const [before, after] = [plain(exits.slice(0, at)), plain(exits.slice(at + 1, -1))];
    const to = (form: InstrInfo, target: MachineBlock | string): Line => {
      const instr = fn.make(form, operands.with(labelAt, fn.operandFor(target)), fn.origin(branch));
      const line = { instr, text: speller.text(instr) };
      return typeof target === "string" ? line : { ...line, target, reach: this.machine.traits.get(form)?.reach };
    };
    const opposite = after.length === 0 ? this.machine.traits.get(info)?.opposite : undefined;
    if (!isFar && opposite && isNext(taken)) return [...before, to(opposite, otherwise)];
    if (!isFar || isNext(taken)) return [...before, to(info, taken), ...after, ...onward];
    const stop = `${speller.label(block)}_far`;
    const place: Line = { instr: last, text: `${stop}:` };
    if (opposite) return [...before, to(opposite, stop), jump(taken), place, ...onward];
    return [...before, to(info, stop), ...after, jump(otherwise), place, jump(taken)];
  }
}
