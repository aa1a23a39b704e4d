// Phi elimination. It needs blocks in reverse postorder, and leaves copies at the ends of predecessors; no edge is split.

import type { Node } from "../../ir/module.js";
import { Op } from "../../ir/ops.js";
import type { MachineBlock, MachineFunction, MachineInstr } from "./machine.js";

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
  for (const block of fn.blocks) {
    if (block.phis.length === 0) continue;
    const { id, preds } = block.source;
    // A copy before a branch runs on both of its ways. Only round a loop can the old value be wanted on the other.
    const risky = preds.some((pred) => pred.id >= id && pred.succs.length > 1);
    if (risky) escaping ??= findEscapingPhis(fn);
    const head: MachineInstr[] = [];
    for (const { node: phi, result, args } of block.phis) {
      const to = risky && escaping?.[result] ? fn.newRegister(fn.classOf[result]) : result;
      if (to !== result) copy(head, result, to, phi);
      args.forEach((from, index) => {
        if (from === to || (typeof from !== "number" && from.op === Op.Undef)) return;
        const copies = pending[preds[index].id] ?? [];
        pending[preds[index].id] = copies;
        if (copies.at(-1)?.to !== to) copies.push({ to, from, phi });
      });
    }
    if (head.length > 0) block.body = head.concat(block.body);
  }
  fn.blocks.forEach((block, id) => {
    const copies = pending[id];
    if (copies) sequence(fn, block, copies, copy);
    block.phis = [];
  });
}

/** Marks the phis that are read anywhere but in their own block's body and the copies that end it. */
function findEscapingPhis(fn: MachineFunction): Uint8Array {
  const home = new Int32Array(fn.classOf.length).fill(-1);
  const escaping = new Uint8Array(fn.classOf.length);
  for (const { source, phis } of fn.blocks) for (const { result } of phis) home[result] = source.id;
  const read = (operand: unknown, where: number) => {
    if (typeof operand === "number" && home[operand] !== where) escaping[operand] = 1;
  };
  for (const { source, phis, body, exits } of fn.blocks) {
    for (const { args } of phis) for (let i = 0; i < args.length; i++) read(args[i], source.preds[i].id);
    for (const { operands } of body) for (const operand of operands) read(operand, source.id);
    for (const { operands } of exits) for (const operand of operands) read(operand, -1);
  }
  return escaping;
}

/** The copies happen at once, so each waits until nothing reads its target, and a cycle is broken by a spare register. */
function sequence(fn: MachineFunction, { body }: MachineBlock, copies: Copy[], copy: Copier): void {
  const writers = new Map(copies.map((entry) => [entry.to, entry]));
  const readers = new Map<number | Node, number>();
  for (const { from } of copies) readers.set(from, (readers.get(from) ?? 0) + 1);
  const drain = (first: Copy) => {
    for (let entry: Copy | undefined = first; entry && !readers.get(entry.to) && writers.delete(entry.to); ) {
      const { to, from, phi }: Copy = entry;
      copy(body, to, from, phi);
      readers.set(from, (readers.get(from) ?? 1) - 1);
      entry = typeof from === "number" ? writers.get(from) : undefined;
    }
  };
  for (const entry of copies) drain(entry);
  for (const entry of writers.values()) {
    // Only cycles are left, in which each register has just one reader.
    const saved = entry.from as number;
    entry.from = fn.newRegister(fn.classOf[saved]);
    copy(body, entry.from, saved, entry.phi);
    readers.set(saved, 0);
    drain(writers.get(saved) ?? entry);
  }
}
