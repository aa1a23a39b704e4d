// What `verifyRules` takes and gives.

export type Verdict = "proved" | "wrong" | "tested" | "given" | "unchecked";

export interface Counterexample {
  /** Each with its type, as in `i32 7`. */
  readonly inputs: Readonly<Record<string, string>>;
  readonly source: string;
  readonly result: string;
  /** The mode in which it fails, unless that keeps all denormals. */
  readonly mode?: string;
  /** A kernel that the rule miscompiles, unless the pattern has an operation that no `.ll` can. */
  readonly ll?: string;
}

export interface Decision {
  readonly verdict: Verdict;
  /** Why it is `unchecked` or only `tested`, or what is `wrong` besides its value. */
  readonly reason?: string;
  readonly counterexample?: Counterexample;
}

export interface RuleVerdict extends Decision {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  /** The rule as `dagsel rules` prints it. */
  readonly rule: string;
}

/** Verdicts by a hash of all that they rest on. A Map will do. */
export interface ProofCache {
  get(key: string): Decision | undefined;
  set(key: string, decision: Decision): unknown;
}

export interface VerifyOptions {
  /** Only the rules of these names, or in the files of these names. */
  readonly only?: readonly (string | RegExp)[];
  /** The solver's limit for one query, in seconds. 5 by default. */
  readonly timeout?: number;
  /** How many solvers run at once. 2 by default. */
  readonly jobs?: number;
  readonly cache?: ProofCache;
  onProgress?(done: number, total: number, latest: RuleVerdict): void;
}
