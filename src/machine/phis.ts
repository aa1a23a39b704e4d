// Phi elimination. It needs blocks in reverse postorder, and leaves copies at the ends of predecessors; no edge is split.

import type { Node } from "../../ir/core/module.js";
import { byteTable, intTable } from "../../ir/support/tables.js";
import { coalescePhis, isUndefined } from "./coalesce-phis.js";
import type { MachineBlock, MachineFunction } from "./machine.js";
import { type Instr, isRegister, type Operand, type Register } from "./operand.js";

/** Appends to `into` whatever puts a register's value or a constant in a register, for the sake of a phi. */
export type Copier = (into: Instr[], to: Register, from: Operand, phi: Node) => void;

interface Copy {
  readonly to: Register;
  from: Operand;
  readonly phi: Node;
}

export function eliminatePhis(fn: MachineFunction, copy: Copier): void {
  const pending: (Copy[] | undefined)[] = new Array(fn.blocks.length);
  const coalesced = coalescePhis(fn);
  let escaping: Uint8Array | undefined;
  let hasPhis = false;
  for (const block of fn.blocks) {
    if (block.phis.length === 0) continue;
    hasPhis = true;
    const { id, preds } = block.source;
    // A copy before a branch runs on both of its ways. Only round a loop can the old value be wanted on the other.
    const risky = preds.some((pred) => pred.id >= id && pred.succs.length > 1);
    if (risky) escaping ??= findEscapingPhis(fn);
    const head: Instr[] = [];
    for (const { node: phi, result, args } of block.phis) {
      const to = risky && escaping?.[result] && !coalesced?.has(result) ? fn.newRegister(fn.classOf(result)) : result;
      if (to !== result) copy(head, result, to, phi);
      for (let i = 0; i < args.length; i++) {
        const from = args[i];
        if (from === to || isUndefined(fn, from)) continue;
        const copies = pending[preds[i].id];
        if (copies === undefined) pending[preds[i].id] = [{ to, from, phi }];
        else if (copies[copies.length - 1].to !== to) copies.push({ to, from, phi });
      }
    }
    if (head.length > 0) block.body = head.concat(block.body);
  }
  if (!hasPhis) return;
  const sequencer = new Sequencer(fn, copy);
  for (const block of fn.blocks) {
    const copies = pending[block.id];
    if (copies) sequencer.append(block, copies);
    block.phis = [];
  }
}

/** Marks the phis that are read anywhere but in their own block's body and the copies that end it. */
function findEscapingPhis(fn: MachineFunction): Uint8Array {
  const home = intTable(fn.registerCount, -1);
  const escaping = byteTable(fn.registerCount);
  for (const { source, phis } of fn.blocks) for (const { result } of phis) home[result] = source.id;
  for (const { source, phis, body, exits } of fn.blocks) {
    for (const { args } of phis) {
      for (let i = 0; i < args.length; i++) markEscape(args[i], source.preds[i].id, home, escaping);
    }
    markEscapes(fn, body, source.id, home, escaping);
    markEscapes(fn, exits, -1, home, escaping);
  }
  return escaping;
}

function markEscapes(
  fn: MachineFunction,
  instructions: readonly Instr[],
  where: number,
  home: Int32Array,
  escaping: Uint8Array,
): void {
  for (let n = 0; n < instructions.length; n++) {
    const instr = instructions[n];
    for (let i = 0; i < fn.operandCount(instr); i++) markEscape(fn.operand(instr, i), where, home, escaping);
  }
}

function markEscape(operand: Operand, where: number, home: Int32Array, escaping: Uint8Array): void {
  if (isRegister(operand) && home[operand] !== where) escaping[operand] = 1;
}

/** A block's copies happen at once, so each waits until nothing reads its target, and a spare register breaks a cycle. */
class Sequencer {
  /** By register, and all zero between blocks: one more than the index of the waiting copy that writes it. */
  private readonly writers: Int32Array;
  /** Likewise, how many waiting copies read it. */
  private readonly readers: Int32Array;

  constructor(
    private readonly fn: MachineFunction,
    private readonly copy: Copier,
  ) {
    this.writers = intTable(fn.registerCount);
    this.readers = intTable(fn.registerCount);
  }

  append({ body }: MachineBlock, copies: Copy[]): void {
    const { fn, writers, readers } = this;
    for (let i = 0; i < copies.length; i++) {
      const { to, from } = copies[i];
      writers[to] = i + 1;
      if (isRegister(from)) readers[from]++;
    }
    for (const { to } of copies) this.drain(body, copies, to);
    for (const entry of copies) {
      if (writers[entry.to] === 0) continue;
      // Only cycles are left, in which each register has just one reader.
      const saved = entry.from as Register;
      const spare = fn.newRegister(fn.classOf(saved));
      entry.from = spare;
      this.copy(body, spare, saved, entry.phi);
      readers[saved] = 0;
      this.drain(body, copies, saved);
    }
  }

  private drain(body: Instr[], copies: Copy[], first: Register): void {
    const { writers, readers } = this;
    for (let to = first; writers[to] !== 0 && readers[to] === 0; ) {
      const { from, phi } = copies[writers[to] - 1];
      writers[to] = 0;
      this.copy(body, to, from, phi);
      // A spare register is newer than these tables, and nothing waits for it.
      if (!isRegister(from) || from >= readers.length) return;
      readers[from]--;
      to = from;
    }
  }
}
