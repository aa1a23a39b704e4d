// Seeded random numbers, by Marsaglia's xorshift.

export class Xorshift {
  /** The state must not be 0. */
  constructor(private state: number) {}

  below(limit: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((this.state >>> 0) / 2 ** 32) * limit);
  }
}
