// The bytes that a block's asynchronous copies are still using, and that its threads must leave alone.

/** A range of generic addresses. */
export interface Claim {
  readonly start: number;
  readonly end: number;
  /** A copy's source may be read; its destination may not. */
  readonly isSource: boolean;
  /** The copy, in words. */
  describe(): string;
}

const GRANULE = 16;
const granuleOf = (address: number) => Math.floor(address / GRANULE);

export class Claims {
  private readonly live = new Set<Claim>();
  private readonly byGranule = new Map<number, Claim[]>();
  isEmpty = true;

  holds(claim: Claim): boolean {
    return this.live.has(claim);
  }

  add(claim: Claim): void {
    this.live.add(claim);
    this.isEmpty = false;
    for (let granule = granuleOf(claim.start); granule * GRANULE < claim.end; granule++) {
      const others = this.byGranule.get(granule);
      if (others) others.push(claim);
      else this.byGranule.set(granule, [claim]);
    }
  }

  /** A claim may be released more than once. */
  release(claim: Claim): void {
    if (!this.live.delete(claim)) return;
    this.isEmpty = this.live.size === 0;
    for (let granule = granuleOf(claim.start); granule * GRANULE < claim.end; granule++) {
      const claims = this.byGranule.get(granule) as Claim[];
      claims.splice(claims.indexOf(claim), 1);
      if (claims.length === 0) this.byGranule.delete(granule);
    }
  }

  /** One that forbids the access. */
  against(start: number, end: number, writes: boolean): Claim | undefined {
    for (let granule = granuleOf(start); granule * GRANULE < end; granule++)
      for (const claim of this.byGranule.get(granule) ?? [])
        if (claim.start < end && start < claim.end && (writes || !claim.isSource)) return claim;
    return undefined;
  }
}
