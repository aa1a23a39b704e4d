// Memory, as far as one rule sees it: the bytes that its source reaches. The result may reach those and no others.

import { ATOMIC_JOINS, AtomicOp } from "../../ir/core/variants.js";
import type { Term } from "../logic/term.js";
import type { Terms } from "../logic/terms.js";
import { FLOAT_OPS } from "./floats.js";
import { INTEGER_OPS } from "./integers.js";
import type { LaneOp, Site } from "./lane.js";

export class Window {
  contents: Term;
  /** Whether every access so far lay inside it. */
  isKept: Term;

  constructor(
    private readonly t: Terms,
    readonly address: Term,
    readonly bits: number,
  ) {
    this.contents = t.variable("memory", bits);
    this.isKept = t.yes;
  }

  read(address: Term, bits: number): Term {
    const { t } = this;
    return t.resize(t.binary("bvlshr", this.contents, this.placeOf(address, bits)), bits);
  }

  write(address: Term, value: Term): void {
    const { t, bits } = this;
    const placed = (part: Term) => t.binary("bvshl", t.resize(part, bits), this.placeOf(address, value.width));
    const kept = t.binary("bvand", this.contents, t.not(placed(t.constant(value.width, -1))));
    this.contents = t.binary("bvor", kept, placed(value));
  }

  /** In bits from the start. */
  private placeOf(given: Term, bits: number): Term {
    const { t } = this;
    const width = Math.max(given.width, this.address.width);
    const [address, start] = [t.resize(given, width), t.resize(this.address, width)];
    if (bits >= this.bits) {
      this.isKept = t.all(this.isKept, bits === this.bits ? t.equal(address, start) : t.no);
      return t.constant(this.bits, 0);
    }
    const offset = t.binary("bvsub", address, start);
    this.isKept = t.all(this.isKept, t.compare("bvult", offset, (this.bits - bits) / 8 + 1));
    return t.binary("bvshl", t.resize(offset, this.bits), 3);
  }
}

const UPDATES: Partial<Record<AtomicOp, LaneOp>> = {
  [AtomicOp.Xchg]: (_, _old, value) => value,
  [AtomicOp.Nand]: ({ t }, old, value) => t.not(t.binary("bvand", old, value)),
  [AtomicOp.UIncWrap]: ({ t, width }, old, value) =>
    t.ite(t.compare("bvult", old, value), t.binary("bvadd", old, 1), t.constant(width, 0)),
  [AtomicOp.UDecWrap]: ({ t }, old, value) =>
    t.ite(t.any(t.equal(old, 0), t.compare("bvult", value, old)), value, t.binary("bvsub", old, 1)),
  [AtomicOp.USubCond]: ({ t }, old, value) => t.ite(t.compare("bvult", old, value), old, t.binary("bvsub", old, value)),
};

/** What an `atomicrmw` leaves in one lane. */
export function updated(site: Site, old: Term, value: Term): Term {
  const op = ATOMIC_JOINS[site.imm] ?? site.op;
  const update = UPDATES[site.imm as AtomicOp] ?? INTEGER_OPS[op] ?? FLOAT_OPS[op];
  return (update as (site: Site, old: Term, value: Term) => Term)({ ...site, op }, old, value);
}
