// A trace as data. This is also its JSON form, so anything but a new optional field needs a new version, and a way to read
// the old one.

export interface Trace {
  readonly version: 1;
  readonly target: string;
  readonly cpu: string;
  /** The IR as it was written, a line an entry. Instructions refer to it by index. */
  readonly ir: readonly TraceLine[];
  readonly functions: readonly TraceFunction[];
}

export interface TraceLine {
  readonly kind: "function" | "parameter" | "block" | "instruction";
  readonly text: string;
  readonly location?: TracePlace;
  /** Where the front end's debug information says that it came from. */
  readonly source?: TracePlace;
  /** With `only`, one for each of those rules whose root has this line's operation. */
  readonly answers?: readonly TraceAnswer[];
  /** Those that were applied to it, or to what it became, in turn. */
  readonly rewrites?: readonly TraceRewrite[];
  /** With `why`, the better rewrites that did not match, and a user's own. */
  readonly lost?: readonly { readonly rule: TraceRewrite; readonly reason: string }[];
}

export interface TraceAnswer {
  readonly rule: TraceRule;
  /** Why it did not fire, unless it did. */
  readonly reason?: string;
}

export interface TracePlace {
  readonly file: string;
  readonly line: number;
}

export interface TraceFunction {
  readonly name: string;
  readonly blocks: readonly { readonly name: string; readonly instructions: readonly TraceInstruction[] }[];
}

export interface TraceInstruction {
  /** Empty where the rule needs no instruction. */
  readonly assembly: string;
  /** The name of its record. */
  readonly instruction: string;
  /** `r` for a register, `i` for an immediate and `s` for a symbol, with an address in brackets. */
  readonly variant: string;
  /** Of its register operands, results first. */
  readonly registerClasses: readonly string[];
  /** On AMDGPU, why it has its bank, and why it has no shorter form. */
  readonly reasons?: readonly string[];
  /** The instructions that one choice made have the same number. */
  readonly choice: number;
  /** Either this or `purpose` is present. */
  readonly rule?: TraceRule;
  /** What an instruction that no rule chose is for. */
  readonly purpose?: string;
  /** Indices into the trace's `ir`. */
  readonly covers: readonly number[];
  /** Those of the lines that it covers. */
  readonly rewrites?: readonly TraceRewrite[];
  /** The legal IR that the rule matched, root first. */
  readonly nodes: readonly TraceNode[];
  /** With `why`, the better rules that did not match, best first. */
  readonly lost?: readonly { readonly rule: TraceRule; readonly reason: string }[];
}

/** Its place is the line to edit: the outermost `defm` that made it, or else its `def`. */
export interface TraceRule extends TracePlace {
  readonly name: string;
  readonly pattern: string;
  /** The way from there to its `def`, through any other `defm`s. */
  readonly via: readonly TracePlace[];
}

export interface TraceRewrite extends TraceRule {
  readonly result: string;
  readonly phase: string;
  /** It is not from a user's patterns. */
  readonly bundled: boolean;
}

export interface TraceNode {
  readonly operation: string;
  readonly type: string;
  /** An index into the same `nodes`, or the text of a value from outside. */
  readonly operands: readonly (number | string)[];
}
