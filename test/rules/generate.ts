// Writes a kernel from a rule's source pattern. Each thread reads a row of inputs, and computes the pattern once for each
// of several choices of its constants. Values pass through phis, so that no other rule can take in the loads and stores.

import { constant } from "../../ir/core/constants.js";
import { typeNamed } from "../../ir/core/type-names.js";
import type { Pattern, Rule } from "../../src/rules/rule.js";
import { bitsOf, combinations, cornersOf, irType, spell } from "./corners.js";
import { allowedValues, COLLECTIVE, FLAGS, spellOperation, typed, type Value } from "./spellings.js";

/** Inputs and outputs each have this much room. */
export const SLOT_BYTES = 32;
const MAX_TRIALS = 8;
const MAX_ROWS = 500;
const MAX_MEMORY_ROWS = 24;
const MAX_UNIFORM_ROWS = 100;
const PARAM = 101;

const CELLS = { 0: "@global", 1: "@global", 3: "@shared", 4: "@constant", 5: "%local" };
const table = Array.from({ length: 64 }, (_, index) => `i8 ${(index * 77 + 130) % 256}`).join(", ");
export const PRELUDE = `@global = internal addrspace(1) global [64 x i8] zeroinitializer, align 16
@shared = internal addrspace(3) global [64 x i8] undef, align 16
@constant = internal addrspace(4) global [64 x i8] [${table}], align 16
`;

/** Without these, AMDGPU makes most atomics loops. */
const PROMISES = "!amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";
const ORDERINGS = ["monotonic", 'syncscope("block") acquire', 'syncscope("device") acq_rel', "seq_cst"];

export interface Output {
  type: string;
  /** Only these low bits are defined. */
  bits: number;
  trial: number;
}

export interface Generated {
  name: string;
  rule: Rule;
  /** Each line of the text, with the trial that it belongs to. */
  lines: { text: string; trial: number }[];
  /** A thread's inputs. */
  rows: bigint[][];
  inputTypes: string[];
  outputs: Output[];
  /** Each trial's constants. */
  constants: { type: string; bits: bigint }[][];
  shape: { grid: number; block: number };
}

export function nodesOf(pattern: Pattern): (Pattern & { kind: "node" })[] {
  return pattern.kind === "node" ? [pattern, ...pattern.args.flatMap(nodesOf)] : [];
}

export class Generator {
  lines = [];
  helpers = [];
  trial = -1;
  count = 0;
  block = "entry";
  inputs = new Map<unknown, { value: Value; choices: bigint[]; isShared: boolean }>();
  outputs: Output[] = [];
  chosen = new Map<Pattern, bigint>();
  usesMemory = false;
  /** Each row has a block to itself, and is found without the thread's id. */
  isUniform = false;

  constructor(
    readonly rule: Rule,
    readonly name: string,
    readonly calls,
    readonly hooks,
  ) {}

  kernel(seed: number, attributes: string): Generated {
    const { rule, name } = this;
    const holes = this.constantsIn(rule.pattern, undefined);
    const isVaried = nodesOf(rule.pattern).some(({ args }) => args.some(({ kind }) => kind === "complex"));
    const trials = combinations(
      [...holes.values(), isVaried || this.operator === "fence" ? [0n, 1n, 2n, 3n] : [0n]],
      MAX_TRIALS,
      seed,
    );
    this.block = "body";
    for (const values of trials) {
      this.trial++;
      this.chosen = new Map([...holes.keys()].map((hole, index) => [hole, values[index]]));
      this.root(rule.pattern);
    }
    const body = this.lines;
    this.lines = [];
    this.trial = -1;
    const inputs = [...this.inputs.values()];
    this.prologue(inputs, attributes);
    const lines = [...this.lines, ...body, ...["ret void", "}", ...this.helpers].map((text) => ({ text, trial: -1 }))];
    const isWarp = COLLECTIVE.test(this.operator);
    const limit = isWarp ? 8 : this.usesMemory ? MAX_MEMORY_ROWS : this.isUniform ? MAX_UNIFORM_ROWS : MAX_ROWS;
    let rows = combinations(
      inputs.map(({ choices }) => choices),
      limit,
      seed,
    );
    if (isWarp) {
      const lane = (row, at) =>
        inputs.map(({ choices, isShared }, i) => (isShared ? row[i] : choices[(at * at) % choices.length]));
      // In the last warp all lanes agree, which is what a vote asks about.
      const warps = [...rows, ...rows].map((row, warp) =>
        Array.from({ length: 32 }, (_, at) => lane(row, warp < rows.length ? at + warp : warp)),
      );
      rows = warps.flat();
    }
    const block = isWarp ? 32 : this.usesMemory || this.isUniform ? 1 : rows.length;
    const constants = trials.map((values) => [...holes.keys()].map(({ type }, i) => ({ type, bits: values[i] })));
    const inputTypes = inputs.map(({ value }) => value.type);
    return {
      name,
      rule,
      lines,
      rows,
      inputTypes,
      outputs: this.outputs,
      constants,
      shape: { grid: rows.length / block, block },
    };
  }

  get operator(): string {
    return (this.rule.pattern as { operator: string }).operator;
  }

  prologue(inputs, attributes: string) {
    this.line(`define ptx_kernel void @${this.name}(ptr addrspace(1) %in, ptr addrspace(1) %out) ${attributes} {`);
    this.line("entry:");
    if (this.usesMemory) this.line("%local = alloca [64 x i8], align 16, addrspace(5)");
    const [block, size, thread] = ["ctaid", "ntid", "tid"].map((name) =>
      this.step(`call i32 @llvm.nvvm.read.ptx.sreg.${name}.x()`),
    );
    const row = this.isUniform ? block : this.step(`add i32 ${this.step(`mul i32 ${block}, ${size}`)}, ${thread}`);
    this.line(`%inputs = getelementptr [${inputs.length * SLOT_BYTES} x i8], ptr addrspace(1) %in, i32 ${row}`);
    this.line(`%outputs = getelementptr [${this.outputs.length * SLOT_BYTES} x i8], ptr addrspace(1) %out, i32 ${row}`);
    inputs.forEach(({ value }, index) => {
      const place = this.offset(1, "%inputs", index * SLOT_BYTES);
      this.line(`${value.text}.loaded = ${this.loading(value.type, place)}`);
    });
    this.line("br label %body");
    this.line("body:");
    for (const { value } of inputs)
      this.line(`${value.text} = phi ${irType(value.type)} [${value.text}.loaded, %entry]`);
  }

  loading(type: string, place: string): string {
    return `load ${irType(type)}, ptr addrspace(1) ${place}, align 16`;
  }

  /** Each constant of the pattern, with the values that its hooks let it have. */
  constantsIn(pattern: Pattern, allowed: bigint[] | undefined, holes = new Map<Pattern, bigint[]>()) {
    if (pattern.kind !== "node") return holes;
    if (pattern.operator === "const") {
      const passes = (bits: bigint) =>
        this.testsOf(pattern).every(({ hook, argument }) =>
          this.hooks.nodeTests[hook](constant(typeNamed(pattern.type), bits), argument),
        );
      holes.set(pattern, (allowed ?? cornersOf(pattern.type)).filter(passes));
    }
    pattern.args.forEach((arg, index) => {
      this.constantsIn(arg, allowedValues(pattern.operator, index), holes);
    });
    return holes;
  }

  testsOf(pattern: Pattern) {
    return pattern.tests.map((test) => this.calls.nodeTests[test]).filter(({ negated }) => !negated);
  }

  has(pattern: Pattern, hook: string): boolean {
    return this.testsOf(pattern).some((test) => test.hook === hook);
  }

  spaceOf(pattern: Pattern): number {
    return this.testsOf(pattern).find(({ hook }) => hook === "inSpace").argument;
  }

  line(text: string) {
    this.lines.push({ text, trial: this.trial });
  }

  step(text: string, prefix = "v"): string {
    const name = `%${prefix}${this.count++}`;
    this.line(`${name} = ${text}`);
    return name;
  }

  offset(space: number, pointer: string, bytes: number): string {
    return bytes === 0 ? pointer : this.step(`getelementptr i8, ptr addrspace(${space}) ${pointer}, i64 ${bytes}`);
  }

  /** The same value, where no pattern can see what made it. */
  opaque(type: string, text: string): string {
    const [from, to] = [this.block, `b${this.count++}`];
    this.line(`br label %${to}`);
    this.line(`${to}:`);
    this.block = to;
    return this.step(`phi ${type} [${text}, %${from}]`);
  }

  input(key: unknown, type: string, allowed?: bigint[]): Value {
    const value = { type, text: `%x${this.inputs.size}` };
    if (!this.inputs.has(key))
      this.inputs.set(key, { value, choices: allowed ?? cornersOf(type), isShared: !!allowed });
    return this.inputs.get(key).value;
  }

  output({ type, text }: Value, bits = bitsOf(type)) {
    const value = this.opaque(irType(type), text);
    const place = this.offset(1, "%outputs", this.outputs.length * SLOT_BYTES);
    this.line(`store ${irType(type)} ${value}, ptr addrspace(1) ${place}, align 16`);
    this.outputs.push({ type, bits, trial: this.trial });
  }

  root(pattern: Pattern & { kind: "node" }) {
    const { operator, type, args } = pattern;
    const access = nodesOf(pattern).find((node) => /^(load|store|atomicrmw|cmpxchg)/.test(node.operator));
    if (access) this.access(pattern, access);
    else if (/^(global|alloca|addrspacecast)|isspacep/.test(operator)) this.address(pattern);
    else if (operator === "fence")
      this.line(
        `fence ${["", 'syncscope("block")', 'syncscope("device")', 'syncscope("cluster")'][this.trial]} ${this.has(pattern, "isSequential") ? "seq_cst" : "acq_rel"}`,
      );
    else if (operator.endsWith(".parts")) {
      const wide = `i${32 * args.length}`;
      const [a, b] = ["a", "b"].map((key) => this.input(key, wide));
      this.output({ type: wide, text: this.step(`${operator.slice(0, 3)} ${typed(a)}, ${b.text}`) });
    } else if (type === "void") this.value(pattern);
    else this.output(this.value(pattern), bitsOf(operator === "anyext" ? args[0].type : type));
  }

  /** The trials go through the bytes of a word and of another, in each place. */
  permuted(word: Value): Value {
    const sources = [word.text, this.step(`mul ${typed(word)}, 40503`)];
    const bytes = [0, 1, 2, 3].map((place) => {
      const from = 8 * ((place * 3 + this.trial) % 4);
      const byte = this.step(`trunc i32 ${this.step(`lshr i32 ${sources[place % 2]}, ${from}`)} to i8`);
      return this.step(`shl i32 ${this.step(`zext i8 ${byte} to i32`)}, ${8 * place}`);
    });
    return { type: "i32", text: bytes.reduce((all, byte) => this.step(`or i32 ${all}, ${byte}`)) };
  }

  value(pattern: Pattern, allowed?: bigint[]): Value {
    if (pattern.kind === "complex" && this.calls.complexPatterns[pattern.complex].hook === "permuted")
      return this.permuted(this.input(pattern, pattern.type, allowed));
    const { type } = pattern;
    if (pattern.kind === "integer") return { type, text: spell(type, BigInt(pattern.value)) };
    const isTwin = ({ names }: Pattern) => names.some((name) => pattern.names.includes(name));
    const hole = this.chosen.has(pattern) ? pattern : [...this.chosen.keys()].find(isTwin);
    if (hole) return { type, text: spell(type, this.chosen.get(hole)) };
    if (pattern.kind !== "node") return this.input(pattern.names.at(-1) ?? pattern, type, allowed);
    const args = pattern.args.map((arg, index) => this.value(arg, allowedValues(pattern.operator, index)));
    // NVPTX's plain subtraction of 16 bits is chosen only where it can see a load.
    if (pattern.operator === "sub" && pattern.tests.length === 0 && pattern.args[0].kind === "any")
      args[0] = { type, text: `${args[0].text}.loaded` };
    return this.apply(pattern, args);
  }

  apply(pattern: Pattern & { kind: "node" }, args: Value[]): Value {
    const { operator, type } = pattern;
    const flags = this.testsOf(pattern)
      .flatMap(({ hook }) => FLAGS[hook] ?? [])
      .join(" ");
    let text = spellOperation(operator, type, args, flags, (earlier) => this.step(earlier));
    if (this.has(pattern, "mayBeLoose")) text += ", !fpmath !{float 2.5}";
    if (type === "void") this.line(text);
    // Text has no `anyext`: the test changes a `zext` of this name into one.
    return { type, text: type === "void" ? "" : this.step(text, operator === "anyext" ? "any" : "v") };
  }

  /** The start of some memory in a space, after its bytes 0 to 31 have been set. */
  cell(space: number): string {
    // A cluster's shared memory holds this block's.
    if (space === 7) return this.step(`addrspacecast ptr addrspace(3) ${this.cell(3)} to ptr addrspace(7)`);
    this.usesMemory = true;
    const home = space === 0 ? 1 : space;
    const contents = this.input("cell", "i64");
    for (const at of space === 4 ? [] : [0, 8, 16, 24]) {
      const word =
        at % 16 === 0 ? contents.text : this.step(`xor ${typed(contents)}, ${0x0123_4567_89abn * BigInt(at)}`);
      this.line(`store i64 ${word}, ptr addrspace(${home}) ${this.offset(home, CELLS[space], at)}`);
    }
    return space === 0 ? this.step("addrspacecast ptr addrspace(1) @global to ptr") : CELLS[space];
  }

  /** Addresses differ between machines, so what counts is the memory that one leads to. */
  address(pattern: Pattern & { kind: "node" }) {
    const { operator, type } = pattern;
    const pointer = (space: number, text: string) => this.opaque(`ptr addrspace(${space})`, text);
    const cast = (from: number, text: string, to: number) =>
      pointer(to, this.step(`addrspacecast ptr addrspace(${from}) ${pointer(from, text)} to ptr addrspace(${to})`));
    const read = (space: number, text: string) =>
      this.output({ type: "i32", text: this.step(`load i32, ptr addrspace(${space}) ${text}`) });
    if (operator.includes("isspacep")) {
      for (const space of [1, 3, 4, 5])
        this.output({ type, text: this.step(`call i1 @${operator}(ptr ${cast(space, this.cell(space), 0)})`) });
    } else if (operator.startsWith("addrspacecast") && this.spaceOf(pattern) === PARAM) {
      // Only a kernel's own parameter has such an address, so this one is compiled and never launched.
      const head = `define ptx_kernel void @${this.name}_grid(ptr byval(i32) "nvvm.grid_constant" %p, ptr %out)`;
      this.helpers.push(`${head} {`, "store ptr %p, ptr %out", "ret void", "}");
      read(1, this.cell(1));
    } else if (operator.startsWith("addrspacecast")) {
      const space = this.spaceOf(pattern);
      const generic = cast(space, this.offset(space, this.cell(space), 8), 0);
      read(0, generic);
      read(space, cast(0, generic, space));
    } else {
      const space = operator === "alloca" ? 5 : type === "i32" ? 3 : 1;
      for (const bytes of [0, 12]) read(space, pointer(space, this.offset(space, this.cell(space), bytes)));
    }
  }

  /** The same address, where no address mode can see what it is. */
  hidden(space: number, pointer: string): string {
    return this.opaque(`ptr addrspace(${space})`, pointer);
  }

  /** The trials go through the address modes and the orderings. */
  access(root: Pattern & { kind: "node" }, access: Pattern & { kind: "node" }) {
    const space = this.spaceOf(access);
    if (space === PARAM) return this.parameter(root, access);
    const [name, operation] = access.operator.split(" ");
    const start = this.cell(space);
    const base = this.trial % 4 < 2 ? start : this.hidden(space, start);
    const pointer = `ptr addrspace(${space}) ${this.offset(space, base, 16 * (this.trial % 2))}`;
    const isInvariant = this.has(access, "isInvariant");
    const volatile = this.trial === 3 && !isInvariant ? "volatile " : "";
    const ordering = ORDERINGS[this.trial % 4];
    const operands = access.args.filter(({ kind }) => kind !== "complex");
    if (name === "load") {
      const type = wholeOf(access.type);
      const text = this.step(
        `load ${volatile}${irType(type)}, ${pointer}, align 16${isInvariant ? ", !invariant.load !{}" : ""}`,
      );
      this.finishLoad(root, access, { type, text });
      return;
    }
    const values = operands.map((operand) => typed(this.stored(operand))).join(", ");
    const update = `atomicrmw ${operation} ${pointer}, ${values} ${ordering}, ${PROMISES}`;
    if (name === "store") this.line(`store ${volatile}${values}, ${pointer}, align 16`);
    else if (this.has(access, "isUnused")) this.step(update);
    else if (operation) this.output({ type: root.type, text: this.step(update) });
    else {
      const pair = this.step(`cmpxchg ${pointer}, ${values} ${ordering} monotonic`);
      this.output({ type: root.type, text: this.step(`extractvalue {${root.type}, i1} ${pair}, 0`) });
    }
    const kept = name === "store" ? "i256" : root.type;
    const place = name === "store" ? `ptr addrspace(${space}) ${start}` : pointer;
    this.output({ type: kept, text: this.step(`load ${irType(kept)}, ${place}, align 16`) });
  }

  finishLoad(root: Pattern & { kind: "node" }, load: Pattern, loaded: Value) {
    if (root === load) this.output(loaded);
    else this.output(this.apply(root, [loaded]), bitsOf(root.operator === "anyext" ? load.type : root.type));
  }

  /** A tuple is stored as the vector that legalization splits into it. */
  stored(pattern: Pattern): Value {
    if (!pattern.type.startsWith("{")) return this.value(pattern);
    const type = wholeOf(pattern.type);
    const words = this.input("tuple", `i${bitsOf(type)}`);
    return { type, text: this.opaque(irType(type), this.step(`bitcast ${typed(words)} to ${irType(type)}`)) };
  }

  /** A `byval` argument is read in parameter space, and a struct is passed there as it is. */
  parameter(root: Pattern & { kind: "node" }, access: Pattern & { kind: "node" }) {
    const callee = `@${this.name}.${this.trial}`;
    if (access.operator === "store") {
      const value = this.stored(access.args[0]);
      const box = `{${irType(value.type)}}`;
      this.helpers.push(`define internal ${box} ${callee}(${box} %box) {`, `ret ${box} %box`, "}");
      const back = this.step(
        `call ${box} ${callee}(${box} ${this.step(`insertvalue ${box} poison, ${typed(value)}, 0`)})`,
      );
      this.output({ type: value.type, text: this.step(`extractvalue ${box} ${back}, 0`) });
      return;
    }
    const type = wholeOf(access.type);
    const kernel = this.lines;
    this.lines = [];
    const loaded = {
      type,
      text: this.step(`load ${irType(type)}, ptr ${this.offset(0, "%bytes", 16 * (this.trial % 2))}, align 16`),
    };
    const result = root === access ? loaded : this.apply(root, [loaded]);
    const param = "ptr byval([32 x i8]) align 16";
    const box = `{${irType(result.type)}}`;
    this.line(`ret ${box} ${this.step(`insertvalue ${box} poison, ${typed(result)}, 0`)}`);
    this.helpers.push(
      `define internal ${box} ${callee}(${param} %bytes) {`,
      ...this.lines.map(({ text }) => text),
      "}",
    );
    this.lines = kernel;
    const text = this.step(`extractvalue ${box} ${this.step(`call ${box} ${callee}(${param} ${this.cell(0)})`)}, 0`);
    this.output({ type: result.type, text }, bitsOf(root.operator === "anyext" ? type : result.type));
  }
}

/** `{f32,f32}` is `v2f32`, and `{v2f16,v2f16}` is `v4f16`. */
function wholeOf(type: string): string {
  if (!type.startsWith("{")) return type;
  const parts = type.slice(1, -1).split(",");
  const { length, scalar } = typeNamed(parts[0]);
  return `v${parts.length * (length || 1)}${scalar.format.name || `i${scalar.bits}`}`;
}
