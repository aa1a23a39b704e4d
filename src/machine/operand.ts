// An instruction and its operands are small integers, which mean something to the function that has them.

declare const meaning: unique symbol;
type Index<Name> = number & { readonly [meaning]: Name };

/** Dense, so that what a pass knows of instructions can be a table. */
export type Instr = Index<"instruction">;
/** Likewise. */
export type Register = Index<"register">;
/** A register, or below zero anything else: a constant or symbol, a block, or text that the target has written itself. */
export type Operand = Register | Index<"other operand">;

export enum OperandKind {
  /** An i32 that is not negative, which needs no node. */
  Integer,
  Node,
  Block,
  Text,
}

export const packOperand = (kind: OperandKind, payload: number) => ~((payload << 2) | kind) as Operand;
export const kindOf = (operand: Operand): OperandKind => ~operand & 3;
export const payloadOf = (operand: Operand): number => ~operand >> 2;

export const isRegister = (operand: Operand): operand is Register => operand >= 0;
export const isInteger = (operand: Operand): boolean => operand < 0 && kindOf(operand) === OperandKind.Integer;
/** The function's `node` gives these as the IR has them. */
export const isNode = (operand: Operand): boolean => operand < 0 && kindOf(operand) <= OperandKind.Node;
export const isBlock = (operand: Operand): boolean => operand < 0 && kindOf(operand) === OperandKind.Block;
export const isText = (operand: Operand): boolean => operand < 0 && kindOf(operand) === OperandKind.Text;

/** From 0 to 2²⁹ − 1. */
export const integer = (value: number): Operand => packOperand(OperandKind.Integer, value);
