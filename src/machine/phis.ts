// Phi elimination. It needs blocks in reverse postorder, and leaves copies at the ends of predecessors; no edge is split.

import type { Node } from "../../ir/module.js";
import { Op } from "../../ir/ops.js";
import { byteTable, intTable } from "../../ir/tables.js";
import type { MachineBlock, MachineFunction, MachineInstr, Operand } from "./machine.js";

/** Appends to `into` whatever puts a register's value or a constant in a register, for the sake of a phi. */
export type Copier = (into: MachineInstr[], to: number, from: number | Node, phi: Node) => void;

interface Copy {
  readonly to: number;
  from: number | Node;
  readonly phi: Node;
}

export function eliminatePhis(fn: MachineFunction, copy: Copier): void {
  const pending: (Copy[] | undefined)[] = new Array(fn.blocks.length);
  let escaping: Uint8Array | undefined;
  let hasPhis = false;
  for (const block of fn.blocks) {
    if (block.phis.length === 0) continue;
    hasPhis = true;
    const { id, preds } = block.source;
    // A copy before a branch runs on both of its ways. Only round a loop can the old value be wanted on the other.
    const risky = preds.some((pred) => pred.id >= id && pred.succs.length > 1);
    if (risky) escaping ??= findEscapingPhis(fn);
    const head: MachineInstr[] = [];
    for (const { node: phi, result, args } of block.phis) {
      const to = risky && escaping?.[result] ? fn.newRegister(fn.classOf[result]) : result;
      if (to !== result) copy(head, result, to, phi);
      for (let i = 0; i < args.length; i++) {
        const from = args[i];
        if (from === to || (typeof from !== "number" && from.op === Op.Undef)) continue;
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
  const home = intTable(fn.classOf.length, -1);
  const escaping = byteTable(fn.classOf.length);
  for (const { source, phis } of fn.blocks) for (const { result } of phis) home[result] = source.id;
  for (const { source, phis, body, exits } of fn.blocks) {
    for (const { args } of phis) {
      for (let i = 0; i < args.length; i++) markEscape(args[i], source.preds[i].id, home, escaping);
    }
    markEscapes(body, source.id, home, escaping);
    markEscapes(exits, -1, home, escaping);
  }
  return escaping;
}

function markEscapes(
  instructions: readonly MachineInstr[],
  where: number,
  home: Int32Array,
  escaping: Uint8Array,
): void {
  for (let n = 0; n < instructions.length; n++) {
    const { operands } = instructions[n];
    for (let i = 0; i < operands.length; i++) markEscape(operands[i], where, home, escaping);
  }
}

function markEscape(operand: Operand, where: number, home: Int32Array, escaping: Uint8Array): void {
  if (typeof operand === "number" && home[operand] !== where) escaping[operand] = 1;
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
    this.writers = intTable(fn.classOf.length);
    this.readers = intTable(fn.classOf.length);
  }

  append({ body }: MachineBlock, copies: Copy[]): void {
    const { fn, writers, readers } = this;
    for (let i = 0; i < copies.length; i++) {
      const { to, from } = copies[i];
      writers[to] = i + 1;
      if (typeof from === "number") readers[from]++;
    }
    for (const { to } of copies) this.drain(body, copies, to);
    for (const entry of copies) {
      if (writers[entry.to] === 0) continue;
      // Only cycles are left, in which each register has just one reader.
      const saved = entry.from as number;
      entry.from = fn.newRegister(fn.classOf[saved]);
      this.copy(body, entry.from, saved, entry.phi);
      readers[saved] = 0;
      this.drain(body, copies, saved);
    }
  }

  private drain(body: MachineInstr[], copies: Copy[], first: number): void {
    const { writers, readers } = this;
    for (let to = first; writers[to] !== 0 && readers[to] === 0; ) {
      const { from, phi } = copies[writers[to] - 1];
      writers[to] = 0;
      this.copy(body, to, from, phi);
      // A spare register is newer than these tables, and nothing waits for it.
      if (typeof from !== "number" || from >= readers.length) return;
      readers[from]--;
      to = from;
    }
  }
}
