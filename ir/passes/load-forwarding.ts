// What memory is known to hold during a sweep in block order: what was just stored, and what was loaded and not written since.

import { Flag } from "../core/flags.js";
import type { DataLayout } from "../core/layout.js";
import type { Block, Func, Node } from "../core/module.js";
import { Space } from "../core/types.js";
import { mayOverlap } from "./alias-analysis.js";
import type { ValueTable } from "./value-numbering.js";

/** How many stores back a load looks. */
const REACH = 24;

/** The plain stores on the way here, latest first. The last entry has none, and stands for all that is unknown. */
interface History {
  readonly store: Node | undefined;
  readonly before: History | undefined;
}

export class LoadForwarding {
  private now: History = { store: undefined, before: undefined };
  private readonly atEnd: (History | undefined)[];
  private readonly atLoad: (History | undefined)[];

  constructor(
    fn: Func,
    private readonly layout: DataLayout,
    private readonly values: ValueTable,
  ) {
    this.atEnd = new Array(fn.blocks.length);
    this.atLoad = new Array(fn.nodeCount);
  }

  enter({ preds }: Block): void {
    const first = preds.length > 0 ? this.atEnd[preds[0].id] : undefined;
    let agreed = first !== undefined;
    for (let i = 1; agreed && i < preds.length; i++) agreed = this.atEnd[preds[i].id] === first;
    if (first && agreed) this.now = first;
    else this.forget();
  }

  leave(block: Block): void {
    this.atEnd[block.id] = this.now;
  }

  forget(): void {
    this.now = { store: undefined, before: undefined };
  }

  store(store: Node): void {
    this.now = { store, before: this.now };
  }

  /** A value that the plain load would give, perhaps an earlier load; or else the load itself, now remembered. */
  load(load: Node, block: Block): Node {
    const address = load.args[0];
    const earlier = this.values.find(load, block);
    if (earlier && (address.type.space === Space.Constant || earlier.flags & Flag.Invariant)) return earlier;
    const since = earlier && this.atLoad[earlier.id];
    let point = this.now;
    for (let steps = 0; point !== since && point.before && point.store?.args[1] !== address && steps < REACH; steps++) {
      point = point.before;
    }
    const value = point === since ? earlier : point.store?.args[1] === address ? point.store.args[0] : undefined;
    if (value?.type === load.type && this.isUnwritten(load, point)) return value;
    this.values.keep(load);
    this.atLoad[load.id] = this.now;
    return load;
  }

  private isUnwritten(load: Node, since: History): boolean {
    const { layout } = this;
    for (let point = this.now; point !== since && point.store && point.before; point = point.before) {
      const [value, address] = point.store.args;
      if (mayOverlap(address, layout.storeSize(value.type), load.args[0], layout.storeSize(load.type))) return false;
    }
    return true;
  }
}
