// POSIX extended regular expressions, for `!match` and `!instances`. They run as a set of states, because
// JavaScript's own differ in syntax and can take exponential time.

import { LIMITS } from "./limits.js";

/** `at` is where the state stands in the text. One that consumes moves past that byte. */
interface State {
  readonly test: (text: string, at: number) => boolean;
  readonly consumes: boolean;
  readonly next: number[];
}

/** Adds its states in front of the state `next`, and returns the first. */
type Piece = (next: number) => number;

const CLASSES = new Map(
  Object.entries({
    alnum: /[0-9A-Za-z]/,
    alpha: /[A-Za-z]/,
    blank: /[ \t]/,
    cntrl: /[^ -~\x80-\xff]/,
    digit: /[0-9]/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[ \t-\r]/,
    upper: /[A-Z]/,
    xdigit: /[0-9A-Fa-f]/,
  }),
);
const REPEATS = new Map([
  ["*", [0, Number.POSITIVE_INFINITY]],
  ["+", [1, Number.POSITIVE_INFINITY]],
  ["?", [0, 1]],
]);
const MOST_REPEATS = 255;
const ACCEPT = 0;
const always = () => true;

export class Regex {
  private readonly states: State[] = [{ test: always, consumes: false, next: [] }];
  private readonly start: number;
  private at = 0;

  constructor(
    private readonly pattern: string,
    private readonly fail: (cause: string) => never,
  ) {
    if (pattern.length > LIMITS.regexStates) this.refuseSize();
    const whole = this.alternatives(0);
    if (this.at < pattern.length) fail("a ')' has no '('");
    this.start = whole(ACCEPT);
  }

  get size(): number {
    return this.states.length;
  }

  /** Whether it matches anywhere in the text. */
  test(text: string): boolean {
    const seenAt = new Array<number>(this.states.length).fill(-1);
    let pending: number[] = [];
    for (let at = 0; at <= text.length; at++) {
      const following: number[] = [];
      for (let index: number | undefined = this.start; index !== undefined; index = pending.pop()) {
        if (index === ACCEPT) return true;
        if (seenAt[index] === at) continue;
        seenAt[index] = at;
        const { test, consumes, next } = this.states[index];
        if ((!consumes || at < text.length) && test(text, at))
          for (const each of next) (consumes ? following : pending).push(each);
      }
      pending = following;
    }
    return false;
  }

  private refuseSize(): never {
    return this.fail(`it needs more than ${LIMITS.regexStates} states`);
  }

  private add(next: number[], test: State["test"] = always, consumes = false): number {
    if (this.states.length >= LIMITS.regexStates) this.refuseSize();
    return this.states.push({ test, consumes, next }) - 1;
  }

  private take(text: string): boolean {
    const found = this.pattern.startsWith(text, this.at);
    if (found) this.at += text.length;
    return found;
  }

  private alternatives(depth: number): Piece {
    if (depth > LIMITS.nesting) this.fail(`it is nested more than ${LIMITS.nesting} deep`);
    const branches: Piece[][] = [];
    do {
      const pieces: Piece[] = [];
      while (this.at < this.pattern.length && !"|)".includes(this.pattern[this.at]))
        pieces.push(this.repeated(this.atom(depth)));
      branches.push(pieces);
    } while (this.take("|"));
    return (next) => this.add(branches.map((pieces) => pieces.reduceRight((after, piece) => piece(after), next)));
  }

  private repeated(piece: Piece): Piece {
    const [written, low, comma, high] = /^(?:[*+?]|\{(\d+)(,)?(\d+)?\})/.exec(this.pattern.slice(this.at)) ?? [];
    if (!written) return piece;
    this.at += written.length;
    const [least, most] = REPEATS.get(written) ?? [
      Number(low),
      Number(high ?? (comma ? Number.POSITIVE_INFINITY : low)),
    ];
    if (least > most || Number(high ?? least) > MOST_REPEATS) this.fail(`the count ${written} is out of range`);
    return (next) => {
      let first = this.add([next]);
      if (most === Number.POSITIVE_INFINITY) this.states[first].next.push(piece(first));
      else for (let count = least; count < most; count++) first = this.add([piece(first), next]);
      for (let count = 0; count < least; count++) first = piece(first);
      return first;
    };
  }

  private atom(depth: number): Piece {
    if (this.take("(")) {
      const group = this.alternatives(depth + 1);
      return this.take(")") ? group : this.fail("a '(' has no ')'");
    }
    if (this.take("^")) return (next) => this.add([next], (_, at) => at === 0);
    if (this.take("$")) return (next) => this.add([next], (text, at) => at === text.length);
    const accepts = this.take(".") ? always : this.take("[") ? this.bracket() : this.literal();
    return (next) => this.add([next], (text, at) => accepts(text[at]), true);
  }

  private literal(): (byte: string) => boolean {
    if (REPEATS.has(this.pattern[this.at])) this.fail(`'${this.pattern[this.at]}' has nothing to repeat`);
    const escaped = this.take("\\");
    const wanted = this.pattern[this.at++] ?? this.fail("it ends in a backslash");
    if (escaped && /[1-9]/.test(wanted)) this.fail("back-references are not part of extended regular expressions");
    return (byte) => byte === wanted;
  }

  private bracket(): (byte: string) => boolean {
    const negated = this.take("^");
    const members = new Array<boolean>(256).fill(false);
    do {
      const [written, name, low, high = low] =
        /^(?:\[:(\w*):\]|(.)(?:-([^\]]))?)/s.exec(this.pattern.slice(this.at)) ?? this.fail("a '[' has no ']'");
      this.at += written.length;
      const named = name === undefined ? undefined : (CLASSES.get(name) ?? this.fail(`there is no class [:${name}:]`));
      if (low > high) this.fail(`the range ${written} runs backwards`);
      for (let code = 0; code < members.length; code++) {
        const byte = String.fromCharCode(code);
        members[code] ||= named ? named.test(byte) : low <= byte && byte <= high;
      }
    } while (!this.take("]"));
    return (byte) => members[byte.charCodeAt(0)] !== negated;
  }
}
