// Seeded choices. Each part of a program has its own seed, so that removing one part leaves the others as they were.

export class Random {
  constructor(private state: number) {}

  /** The same seed and name always give the same choices. */
  static named(seed: number, name: string): Random {
    return new Random([...name].reduce((hash, letter) => new Random(hash ^ letter.charCodeAt(0)).seed(), seed));
  }

  /** 32 bits. */
  seed(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (bits ^ (bits >>> 15)) >>> 0;
  }

  below(limit: number): number {
    return this.seed() % limit;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  /** One of the words. */
  word(words: string): string {
    return this.pick(words.split(" "));
  }

  /** Some of the words, each followed by a space. */
  flags(words: string): string {
    return words
      .split(" ")
      .map((word) => (this.oneIn(2) ? `${word} ` : ""))
      .join("");
  }

  bits(width: number): bigint {
    let bits = 0n;
    for (let have = 0; have < width; have += 32) bits = (bits << 32n) | BigInt(this.seed());
    return BigInt.asUintN(width, bits);
  }
}
