// The order of an allocated function's blocks, such that most jumps are to the next, and its calls that need not come back.

import { CALL, RESULTS, RETURN } from "../calls/instructions.js";
import type { MachineBlock, MachineFunction } from "../machine/machine.js";
import { type Instr, isBlock, isNode } from "../machine/operand.js";
import { JUMP, madeByHand } from "../machine/pseudos.js";

export const TAIL_CALL = madeByHand("TAIL_CALL", [], ["callee"]);

function isSilent(fn: MachineFunction, instr: Instr): boolean {
  const { id, syntax } = fn.info(instr);
  return id === RESULTS.id || syntax.length === 0;
}

/** Its one exit, if it does nothing else. */
function soleExit(fn: MachineFunction, { body, exits }: MachineBlock): Instr | undefined {
  return exits.length === 1 && body.every((instr) => isSilent(fn, instr)) ? exits[0] : undefined;
}

export function layOutBlocks(fn: MachineFunction, makesTailCalls: boolean): void {
  threadJumps(fn);
  if (makesTailCalls) for (const block of fn.blocks) makeTailCall(fn, block);
  const reached = new Set([fn.blocks[0]]);
  for (const block of fn.blocks) block.preds = [];
  for (const block of reached) {
    block.succs = block.exits.flatMap((exit) => fn.operands(exit).filter(isBlock)).map((label) => fn.block(label));
    for (const succ of block.succs) {
      succ.preds.push(block);
      reached.add(succ);
    }
  }
  fn.blocks = chained(fn.blocks.filter((block) => reached.has(block)));
  for (const [id, block] of fn.blocks.entries()) block.id = id;
}

function threadJumps(fn: MachineFunction): void {
  const onward = [...fn.blocks];
  for (const block of fn.blocks.toReversed()) {
    const exit = soleExit(fn, block);
    if (exit !== undefined && fn.info(exit) === JUMP) onward[block.id] = onward[fn.block(fn.operand(exit, 0)).id];
  }
  for (const exit of fn.blocks.flatMap(({ exits }) => exits)) {
    for (const [index, operand] of fn.operands(exit).entries())
      if (isBlock(operand)) fn.setOperand(exit, index, fn.operandFor(onward[fn.block(operand).id]));
  }
}

/** If nothing stands between a call and the return, the callee's results are already the caller's. */
function makeTailCall(fn: MachineFunction, block: MachineBlock): void {
  const { body, exits } = block;
  const at = body.findLastIndex((instr) => !isSilent(fn, instr));
  if (exits.length > 1 || at < 0 || fn.info(body[at]).id !== CALL.id) return;
  const last = fn.info(exits[0]) === JUMP ? soleExit(fn, fn.block(fn.operand(exits[0], 0))) : exits[0];
  const callee = fn.operand(body[at], fn.info(body[at]).resultCount);
  if (last === undefined || fn.info(last) !== RETURN || !isNode(callee)) return;
  block.exits = [fn.make(TAIL_CALL, [callee], fn.origin(body[at]))];
  body.length = at;
}

/** A block is followed by a successor that no earlier block has yet to reach; otherwise they keep their order. */
function chained(blocks: readonly MachineBlock[]): MachineBlock[] {
  const placed = new Set<MachineBlock>();
  const waiting = new Map(blocks.map((block) => [block, block.preds.filter(({ id }) => id < block.id).length]));
  for (const first of blocks) {
    for (let block: MachineBlock | undefined = first; block && !placed.has(block); ) {
      placed.add(block);
      for (const succ of block.succs) if (block.id < succ.id) waiting.set(succ, (waiting.get(succ) as number) - 1);
      const ready: MachineBlock[] = block.succs.filter((succ) => !placed.has(succ) && waiting.get(succ) === 0);
      block = ready.sort((a, b) => a.id - b.id)[0];
    }
  }
  return [...placed];
}
