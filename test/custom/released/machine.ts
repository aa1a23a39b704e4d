// Runs the toy RISC machine's assembly.

const MEMORY_BYTES = 1 << 20;
const MAX_STEPS = 50_000_000;
/** What the first function returns to. */
const OUTSIDE = -1;

const OPERATIONS: Record<string, (a: number, b: number, c: number) => number | boolean> = {
  li: (a) => a,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  srl: (a, b) => a >>> b,
  sra: (a, b) => a >> b,
  udiv: (a, b) => (a >>> 0) / (b >>> 0),
  urem: (a, b) => (a >>> 0) % (b >>> 0),
  sdiv: (a, b) => a / b,
  srem: (a, b) => a % b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  slt: (a, b) => a < b,
  sge: (a, b) => a >= b,
  ult: (a, b) => a >>> 0 < b >>> 0,
  uge: (a, b) => a >>> 0 >= b >>> 0,
  sel: (c, a, b) => (c ? a : b),
};

export class Machine {
  readonly memory = Buffer.alloc(MEMORY_BYTES);
  /** A code label's value is an index into `code`, and a variable's an address. Registers join them as they are set. */
  private readonly values = new Map<string, number>([["zero", 0]]);
  private readonly code: string[][] = [];

  constructor(assembly: string) {
    const addresses: [at: number, symbol: string][] = [];
    let end = 16;
    let inData = false;
    for (const line of assembly.split("\n").filter(Boolean)) {
      const [name, ...operands] = line.trim().split(/[ ,()]+/);
      inData ||= name === ".align";
      if (name === ".align") end += -end & (Number(operands[0]) - 1);
      else if (name === ".byte") for (const byte of operands) this.memory[end++] = Number(byte);
      else if (name === ".word") {
        addresses.push([end, operands[0]]);
        end += 4;
      } else if (name.endsWith(":")) this.values.set(name.slice(0, -1), inData ? end : this.code.length);
      else this.code.push([name, ...operands]);
    }
    for (const [at, symbol] of addresses) this.memory.writeInt32LE(this.read(symbol), at);
  }

  /** Gives what the function leaves in a0 and a1. */
  call(symbol: string, ...args: number[]): [number, number] {
    const { values, memory } = this;
    for (const [index, arg] of args.entries()) values.set(`a${index}`, arg | 0);
    values.set("sp", MEMORY_BYTES).set("ra", OUTSIDE);
    for (let pc = this.read(symbol), steps = 0; pc !== OUTSIDE; steps++) {
      if (steps > MAX_STEPS) throw new Error(`${symbol} does not end`);
      const [name, first, ...rest] = this.code[pc++];
      const [a, b, c] = rest.map((operand) => this.read(operand));
      const bytes = Number(name.slice(2)) / 8;
      if (name === "call") values.set("ra", pc);
      if (name === "call" || name === "ret") pc = this.read(first ?? "ra");
      else if (name.startsWith("b")) pc = OPERATIONS[name.slice(1)](this.read(first), a, 0) ? b : pc;
      else if (name.startsWith("ld")) values.set(first, memory.readUIntLE(a + b, bytes) | 0);
      else if (name.startsWith("st")) memory.writeUIntLE((this.read(first) >>> 0) % 256 ** bytes, a + b, bytes);
      else values.set(first, Number(OPERATIONS[name](a, b, c)) | 0);
    }
    return [this.read("a0"), this.read("a1")];
  }

  /** A register that was never set reads as 0. */
  private read(operand: string): number {
    const [, name, offset = 0] = /^([^+-]*)([+-]\d+)?$/.exec(operand) ?? [];
    return ((this.values.get(name) ?? (Number(name) || 0)) + Number(offset)) | 0;
  }
}
