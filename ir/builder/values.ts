// Values as the builder's users hold them, and the constants that plain JavaScript values stand for.

import { constant, constantNode, floatConstant, isConstant, isSmall, signedValue, zero } from "../core/constants.js";
import type { Block, Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { type Type as IrType, i1, Kind } from "../core/types.js";
import { Call, isRecord } from "./call.js";
import { publicType, type Type } from "./types.js";

export interface Value<Lane extends string = string> {
  readonly type: Type<Lane>;
  /** Names it in printed IR and in traces, unless it is a literal or has a name. */
  named(name: string): Value<Lane>;
}

/** A plain value takes the type that its place calls for. `null` is the null pointer. */
export type Operand<Lane extends string = string> = Value<Lane> | number | bigint | boolean | null;

/** A list has one entry for each lane, element or field, and an object one for each named field. */
export type Literal = Operand | ArrayLike<Literal> | { readonly [field: string]: Literal };

export class Handle<Lane extends string = string> implements Value<Lane> {
  constructor(
    readonly node: Node,
    /** The function that computes it, or for a constant the module. */
    readonly owner: object,
    /** Where it was made; parameters and constants have none. */
    readonly block: Block | undefined = undefined,
    /** For the address of a variable that has no name yet. */
    private readonly rename: ((name: string) => void) | undefined = undefined,
  ) {}

  get type(): Type<Lane> {
    return publicType(this.node.type);
  }

  get description(): string {
    return `a value of type '${this.node.type}'`;
  }

  named(name: string): this {
    const text = new Call("named").text(name, "the name");
    if (!isConstant(this.node)) this.node.name ||= text;
    else this.rename?.(text);
    return this;
  }
}

/** `module` owns the constant values that the literal may hold. */
export function literalNode(call: Call, module: object, type: IrType, given: unknown): Node {
  if (given instanceof Handle) {
    if (given.owner !== module) call.needs("a constant of this module", given);
    return given.node.type === type ? given.node : call.needs(`a value of type '${type}'`, given);
  }
  if (type.element === type && type.kind !== Kind.Struct) return scalarNode(call, type, given);
  if (type.names.length > 0 && isRecord(given)) {
    for (const name of Object.keys(given)) call.field(type, name);
    const members = type.names.map((name) =>
      Object.hasOwn(given, name) ? given[name] : call.fail(`needs the field '${name}'`),
    );
    return literalNode(call, module, type, members);
  }
  if (!Array.isArray(given) && !ArrayBuffer.isView(given)) {
    if (type.isAggregate) return given === 0 ? zero(type) : call.needs(`a list, or 0, for '${type}'`, given);
    return constantNode(Op.Aggregate, type, new Array(type.length).fill(scalarNode(call, type.element, given)));
  }
  const list = given as ArrayLike<unknown>;
  if (list.length !== type.length) call.fail(`needs ${type.length} members for '${type}', not ${list.length}`);
  const member = (index: number) => literalNode(call, module, type.member(index), list[index]);
  if (list.length === 0) return zero(type);
  return (
    dataNode(type, member) ??
    constantNode(
      Op.Aggregate,
      type,
      Array.from(list, (_, index) => member(index)),
    )
  );
}

function scalarNode(call: Call, type: IrType, given: unknown): Node {
  if (type.kind === Kind.Pointer) return given === null ? zero(type) : call.needs("a pointer or null", given);
  if (type.kind === Kind.Float) {
    return typeof given === "number" ? floatConstant(type, given) : call.needs(`a value of type '${type}'`, given);
  }
  if (typeof given === "boolean" && type === i1) return constant(type, Number(given));
  if (typeof given !== "bigint" && !(typeof given === "number" && Number.isInteger(given))) {
    call.needs(`a value of type '${type}'`, given);
  }
  if (given < -(2 ** (type.bits - 1)) || given >= 2 ** type.bits) call.fail(`can't fit ${given} in '${type}'`);
  if (typeof given === "number" && !Number.isSafeInteger(given)) call.fail(`needs a bigint: ${given} may be rounded`);
  return constant(type, given);
}

/** A table of numbers is kept as its bytes. */
function dataNode(type: IrType, member: (index: number) => Node): Node | undefined {
  const { bits, kind } = type.element;
  if (type.kind !== Kind.Array || kind === Kind.Vector || ![8, 16, 32, 64].includes(bits)) return undefined;
  const size = bits / 8;
  const bytes = new Uint8Array(type.length * size);
  const word = new DataView(new ArrayBuffer(8));
  for (let index = 0; index < type.length; index++) {
    const node = member(index);
    if (node.op !== Op.Const) return undefined;
    if (isSmall(node) && size < 8) word.setInt32(0, node.imm, true);
    else word.setBigInt64(0, signedValue(node), true);
    for (let i = 0; i < size; i++) bytes[index * size + i] = word.getUint8(i);
  }
  return constantNode(Op.Data, type, [], bytes);
}
