// Turns the threads' control flow into the wave's (docs/divergence.md). Vector registers are allocated already, on the
// threads' edges. Afterwards the blocks are linked as the program counter goes, and exec says which lanes follow it.

import { NO_LOOP, outermost } from "../../../ir/analysis/loops.js";
import { FALSE } from "../../../ir/core/constants.js";
import type { Block } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { mapList, withItem } from "../../../ir/support/lists.js";
import { byteTable, intTable } from "../../../ir/support/tables.js";
import { pinned, RETURN } from "../../../src/calls/instructions.js";
import type { InstrInfo } from "../../../src/machine/info.js";
import { MachineBlock, type MachineFunction } from "../../../src/machine/machine.js";
import { type Instr, isRegister, type Operand, type Register } from "../../../src/machine/operand.js";
import { BRANCH, COPY, JUMP, KEEP, UNDEFINED } from "../../../src/machine/pseudos.js";
import { duties } from "../abi/convention.js";
import { isBareExit } from "../flow/layout.js";
import { startOf } from "../flow/route.js";
import type { Flow } from "../flow/shape.js";
import type { Plans } from "./plans.js";

/** One of the threads' edges. */
interface Edge {
  readonly to: number;
  /** Its place among the target's predecessors. */
  readonly index: number;
  /** What the vector registers need on the way. */
  readonly copies: readonly Instr[];
}

/** The instructions that save exec and narrow it at once. */
const SAVING: Readonly<Record<string, string | undefined>> = { S_AND: "S_AND_SAVEEXEC", S_ANDN2: "S_ANDN1_SAVEEXEC" };

/** Without a return address, it is a kernel. */
export function maskLanes(
  machine: MachineFunction,
  flow: Flow,
  plans: Plans,
  returnAddress: Register | undefined,
): void {
  new Masker(machine, flow, plans, returnAddress).run();
}

class Masker {
  /** By the IR's block: as allocation left it, and where the wave enters it. */
  private readonly blocks: MachineBlock[] = [];
  private readonly entries: MachineBlock[];
  /** For each gated block, the register that gathers its lanes. */
  private readonly masks: Register[] = [];
  /** The gated blocks that every lane of their anchor gets to. Their masks are set there, once. */
  private readonly isWhole: Uint8Array;
  /** By block, the gated blocks that it is the anchor of. */
  private readonly anchored: (number[] | undefined)[] = [];
  /** The blocks from this one on do nothing but end their threads. */
  private readonly firstBare: number;
  private readonly end: MachineBlock;
  private readonly ordered: MachineBlock[] = [];
  private readonly exec: Operand;
  private block: MachineBlock;

  constructor(
    private readonly machine: MachineFunction,
    private readonly flow: Flow,
    private readonly plans: Plans,
    private readonly returnAddress: Register | undefined,
  ) {
    const sources = machine.source.blocks;
    for (const block of machine.blocks) this.blocks[block.source.id] ??= block;
    this.entries = mapList(sources, (source) => new MachineBlock(source));
    this.firstBare = Math.max(1, sources.findLastIndex((source) => !isBareExit(source)) + 1);
    this.isWhole = findWhole(sources, flow);
    this.end = new MachineBlock(sources[sources.length - 1]);
    this.exec = machine.operandFor("exec");
    this.block = this.entries[0];
    for (let id = 0; id < this.firstBare; id++) {
      if (!flow.route.gated[id]) {
        this.entries[id].phis = mapList(this.blocks[id].phis, ({ node, result }) => ({ node, result, args: [] }));
        continue;
      }
      this.masks[id] = machine.newRegister(plans.maskClass);
      const anchor = flow.anchor[id];
      this.anchored[anchor] = withItem(this.anchored[anchor] ?? [], id);
    }
  }

  run(): void {
    const { machine, returnAddress } = this;
    const diverges = ({ exits }: MachineBlock) => exits.length > 0 && machine.info(exits[0]) === BRANCH;
    const callers =
      returnAddress !== undefined && machine.blocks.some(diverges)
        ? this.emit("S_MOV", this.newMask(), this.exec)
        : undefined;
    for (let id = 0; id < this.firstBare; id++) if (id === 0 || this.entries[id].preds.length > 0) this.addBlock(id);
    if (this.end.preds.length > 0) {
      this.enter(this.end);
      if (callers !== undefined) this.emit("S_MOV", this.exec, callers);
      if (returnAddress === undefined) this.finish();
      else this.exit(pinned(RETURN, [], [duties["return address"]]), [returnAddress]);
    }
    this.machine.blocks = this.ordered;
  }

  private addBlock(id: number): void {
    const { body, exits, succs, source } = this.blocks[id];
    this.enter(this.entries[id]);
    if (this.flow.route.gated[id]) {
      this.emit("S_MOV", this.exec, this.masks[id]);
      if (!this.isWhole[id]) this.branchIf("S_CBRANCH_EXECZ", this.after(id));
    }
    this.addBody(body, id);
    const edges = mapList(succs, (succ, k): Edge => {
      const to = source.succs[k];
      return { to: to.id, index: to.preds.indexOf(source), copies: succ === this.blocks[to.id] ? [] : succ.body };
    });
    for (const gated of this.anchored[id] ?? []) for (const { result } of this.blocks[gated].phis) this.clear(result);
    if (exits.length > 0 && this.machine.info(exits[0]) === BRANCH) {
      this.diverge(id, edges, this.machine.operand(exits[0], 0));
      return;
    }
    for (const gated of this.anchored[id] ?? []) {
      if (this.isWhole[gated]) this.emit("S_MOV", this.masks[gated], this.exec);
      else this.clear(this.masks[gated]);
    }
    this.block.body.push(...exits);
    if (edges.length === 2) this.choose(id, edges);
    else if (edges.length === 1) this.follow(id, edges[0]);
    else if (this.after(id) === this.end && this.returnAddress === undefined) this.finish();
    else this.jump(this.after(id));
  }

  private addBody(body: Instr[], id: number): void {
    const { machine, block } = this;
    let plain = 0;
    while (plain < body.length && machine.info(body[plain]) !== KEEP) plain++;
    if (plain === body.length) block.body = block.body.length === 0 ? body : block.body.concat(body);
    else {
      for (const instr of body) {
        if (machine.info(instr) === KEEP) this.keep(instr, id);
        else block.body.push(instr);
      }
    }
  }

  /** A uniform branch, on SCC. */
  private choose(id: number, edges: readonly Edge[]): void {
    const isBare = ({ to, index, copies }: Edge) =>
      copies.length === 0 &&
      (!this.isGated(to) ||
        (this.isWhole[to] && this.blocks[to].phis.every(({ args }) => isFalse(this.machine, args[index]))));
    // The branch takes the edge that has nothing to do; of two such, the one that doesn't lead to the next block.
    const taken = isBare(edges[0]) && (!isBare(edges[1]) || edges[0].to !== id + 1) ? 0 : 1;
    const name = taken === 0 ? "S_CBRANCH_SCC1" : "S_CBRANCH_SCC0";
    const edge = edges[taken];
    const aside = isBare(edge) ? undefined : new MachineBlock(this.block.source);
    this.branchIf(name, aside ?? this.destination(id, edge), aside ? undefined : edge);
    this.follow(id, edges[1 - taken]);
    if (!aside) return;
    this.enter(aside);
    this.follow(id, edge);
  }

  /** Every active lane takes the edge. */
  private follow(id: number, edge: Edge): void {
    this.block.body.push(...edge.copies);
    this.deposit(edge, false, () => this.exec);
    this.jump(this.destination(id, edge), edge);
  }

  private diverge(id: number, edges: readonly Edge[], condition: Operand): void {
    const { masks } = this;
    const turned = Number(edges[1].to < edges[0].to);
    const [first, second] = [edges[turned], edges[1 - turned]];
    const [forFirst, forSecond] = turned ? ["S_ANDN2", "S_AND"] : ["S_AND", "S_ANDN2"];
    const goesOn = first.to <= id || (first.to < this.firstBare && !this.isGated(first.to));
    const narrows = goesOn || first.copies.length > 0;
    const anchored = this.anchored[id] ?? [];
    for (const gated of anchored)
      if (!this.isWhole[gated] && gated !== first.to && gated !== second.to) this.clear(this.masks[gated]);

    const whole = anchored.find((gated) => this.isWhole[gated]);
    const saved = whole !== undefined ? masks[whole] : second.copies.length > 0 ? this.newMask() : undefined;
    const soonest = second.copies.length > 0 ? forSecond : narrows ? forFirst : "";
    const saving = saved === undefined ? undefined : SAVING[soonest];
    const atOnce = saving && this.plans.isa.find(`${saving}_B64`) ? soonest : undefined;
    if (saved !== undefined) this.emit((atOnce && saving) ?? "S_MOV", saved, atOnce ? condition : this.exec);
    const all = saved ?? this.exec;
    const { anchor } = this.flow;
    const lanesBy = (name: string) => (into?: Register) => this.emit(name, into ?? this.newMask(), all, condition);
    this.deposit(first, anchor[first.to] === id, lanesBy(forFirst));
    this.deposit(second, anchor[second.to] === id, lanesBy(forSecond));
    if (second.copies.length > 0) {
      if (atOnce !== forSecond) this.emit(forSecond, this.exec, all, condition);
      this.block.body.push(...second.copies);
    }
    if (narrows && atOnce !== forFirst) this.emit(forFirst, this.exec, all, condition);
    this.block.body.push(...first.copies);

    if (first.to <= id) {
      this.branchIf("S_CBRANCH_EXECNZ", this.entries[first.to], first);
      this.jump(this.after(id));
    } else if (goesOn) {
      this.branchIf("S_CBRANCH_EXECZ", this.after(first.to));
      this.jump(this.entries[first.to], first);
    } else this.jump(this.destination(id, first));
  }

  /** Adds an edge's lanes to those that wait for its target, and their values to the lane masks that are its phis. */
  private deposit({ to, index }: Edge, isFirstSetting: boolean, compute: (into?: Register) => Operand): void {
    if (!this.isGated(to)) return;
    const mask = this.masks[to];
    let lanes: Operand | undefined;
    if (!this.isWhole[to]) {
      this.machine.makeVariable(mask);
      lanes = compute(isFirstSetting ? mask : undefined);
      if (!isFirstSetting) this.emit("S_OR", mask, mask, lanes);
    }
    for (const { result, args } of this.blocks[to].phis) {
      const value = args[index];
      if (isFalse(this.machine, value)) continue;
      lanes ??= compute();
      this.emit("S_OR", result, result, isRegister(value) ? this.emit("S_AND", this.newMask(), value, lanes) : lanes);
    }
  }

  private clear(mask: Register): void {
    this.machine.makeVariable(mask);
    this.push(COPY, mask, this.machine.operandFor(FALSE));
  }

  /** The active lanes' bits replace those that earlier turns of the loops left. */
  private keep(instr: Instr, id: number): void {
    const [kept, value] = this.machine.operands(instr);
    const { loopOf, outer } = this.flow;
    if (loopOf[id] === NO_LOOP) {
      this.push(COPY, kept, value);
      return;
    }
    const loop = outermost(outer, loopOf[id]);
    this.machine.makeVariable(kept as Register);
    this.entries[loop].preds[0].body.push(this.machine.make(UNDEFINED, [kept]));
    const fresh = this.emit("S_AND", this.newMask(), value, this.exec);
    this.emit("S_ANDN2", kept, kept, this.exec);
    this.emit("S_OR", kept, kept, fresh);
  }

  private isGated(id: number): boolean {
    return id < this.firstBare && this.flow.route.gated[id] === 1;
  }

  /** Where the wave goes when a block has no lanes left. */
  private after(id: number): MachineBlock {
    const { waiting } = this.flow.route;
    let stop = waiting[startOf(id)];
    // The end of a loop is reached like this only when all its lanes have left.
    while (stop % 2 === 1) stop = waiting[stop];
    return stop / 2 < this.firstBare ? this.entries[stop / 2] : this.end;
  }

  private destination(id: number, { to }: Edge): MachineBlock {
    const passesNobody = to < this.firstBare && startOf(to) <= this.flow.route.waiting[startOf(id)];
    return passesNobody ? this.entries[to] : this.after(id);
  }

  private enter(block: MachineBlock): void {
    block.id = this.ordered.push(block) - 1;
    this.block = block;
  }

  private link(to: MachineBlock, edge?: Edge): void {
    this.block.succs = withItem(this.block.succs, to);
    to.preds = withItem(to.preds, this.block);
    if (!edge) return;
    const { phis } = this.blocks[edge.to];
    for (let i = 0; i < to.phis.length; i++) to.phis[i].args.push(phis[i].args[edge.index]);
  }

  private jump(to: MachineBlock, edge?: Edge): void {
    this.exit(JUMP, [this.machine.operandFor(to)]);
    this.link(to, edge);
  }

  /** What follows goes into a new block. */
  private branchIf(name: string, to: MachineBlock, edge?: Edge): void {
    const rest = new MachineBlock(this.block.source);
    this.exit(this.plans.named(name, "simm16"), [this.machine.operandFor(to)]);
    this.link(to, edge);
    this.jump(rest);
    this.enter(rest);
  }

  private finish(): void {
    this.exit(this.plans.named("S_ENDPGM"), []);
  }

  private exit(info: InstrInfo, operands: Operand[]): void {
    this.block.exits = withItem(this.block.exits, this.machine.make(info, operands));
  }

  private newMask(): Register {
    return this.machine.newRegister(this.plans.maskClass);
  }

  /** Gives the result. */
  private emit(operation: string, ...operands: Operand[]): Operand {
    this.block.body.push(this.machine.make(this.plans.onMasks(operation), operands));
    return operands[0];
  }

  private push(info: InstrInfo, ...operands: Operand[]): void {
    this.block.body.push(this.machine.make(info, operands));
  }
}

function isFalse(fn: MachineFunction, value: Operand): boolean {
  return !isRegister(value) && (fn.node(value).op !== Op.Const || fn.imm(value) === 0);
}

/** A block is whole if no edge from its anchor on leads past it, and no thread ends there. */
function findWhole(blocks: readonly Block[], { anchor }: Flow): Uint8Array {
  const isWhole = byteTable(blocks.length);
  const reach = intTable(blocks.length);
  const passing: number[] = [];
  for (let id = 0; id < blocks.length; id++) {
    while (passing.length > 0 && reach[passing[passing.length - 1]] <= id) passing.pop();
    isWhole[id] = Number((passing.at(-1) ?? -1) < anchor[id]);
    passing.push(id);
    const { succs } = blocks[id];
    if (succs.length === 0) reach[id] = blocks.length;
    for (const succ of succs) reach[id] = Math.max(reach[id], succ.id);
  }
  return isWhole;
}
