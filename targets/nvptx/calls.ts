// Turns a call into PTX's sequence: a scope that declares the arguments, stores to them, the call, and a load of the result.

import { type CallInfo, Func, type InlineAsm, type Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { voidType } from "../../ir/core/types.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import { loadSlot, storeSlot } from "./parameters.js";
import { declare, type Slot, slotFor } from "./slots.js";
import type { Unit } from "./unit.js";

/** One end of the scope. It travels as inline assembly, which nothing moves or drops. */
export class ScopeEnd implements InlineAsm {
  readonly constraints = "";
  readonly sideEffects = true;

  /** `template` is the declarations that open the scope, or nothing at its close. */
  constructor(
    readonly opens: boolean,
    readonly template = "",
  ) {}
}

/** All that is left of a call's arguments and result. */
export class CallText implements CallInfo {
  readonly params = [];
  readonly result = {};

  constructor(
    readonly isDirect: boolean,
    readonly before: string,
    readonly after: string,
  ) {}
}

const RETURNED = "$returned";
const PROTOTYPE = "$prototype";
/** The driver defines these. */
const SYSTEM_CALLS = new Set(["vprintf", "malloc", "free", "__assertfail"]);

/** Returns the call's value, if it has one. */
export function lowerCall(unit: Unit, emit: Emitter, call: Node): Node | undefined {
  const { layout } = unit.module;
  const [callee, ...args] = call.args;
  const known = callee.aux instanceof Func ? callee.aux : undefined;
  if (known) checkCallee(unit, known, call.at);
  const { params: written, result: returned } = call.aux as CallInfo;
  const own = args.map((arg, index) => slotFor(layout, arg.type, written[index], false));
  const ownResult = call.type === voidType ? undefined : slotFor(layout, call.type, returned, false);
  const signature = known && unit.signature(known);
  // A call through another type has to go by a prototype of its own.
  const isDirect =
    signature?.params.length === own.length &&
    own.every((slot, index) => agree(slot, signature.params[index])) &&
    (ownResult && signature.result ? agree(ownResult, signature.result) : ownResult === signature.result);
  const result = isDirect && ownResult && signature.result ? { ...signature.result, type: ownResult.type } : ownResult;
  const slots = isDirect ? own.map((slot, index) => ({ ...signature.params[index], type: slot.type })) : own;

  const symbols = slots.map((_, index) => `$arg${index}`);
  const lines = slots.map((slot, index) => declare(slot, symbols[index]));
  if (result) lines.push(declare(result, RETURNED));
  if (!isDirect) {
    const list = slots.map((slot) => declare(slot, "_")).join(", ");
    lines.push(`${PROTOTYPE}: .callprototype ${result ? `(${declare(result, "_")}) ` : ""}_ (${list})`);
  }
  mark(emit, new ScopeEnd(true, lines.map((line) => `\n${line};`).join("")));
  slots.forEach((slot, index) => {
    const { address } = unit.paramVariable(symbols[index], slot);
    const { byval, align } = written[index];
    // Code that others compiled counts on the extension that its declaration asks for.
    const extend = written[index].extend ?? signature?.params[index]?.extend;
    if (!byval) storeSlot(emit, slot, address, args[index], { extend });
    else emit.copyBytes(address, args[index], layout.sizeOf(byval), slot.align, align ?? layout.alignOf(byval));
  });
  const list = `(${symbols.join(", ")})${isDirect ? "" : `, ${PROTOTYPE}`}`;
  emit.append(Op.Call, voidType, [callee]).aux = new CallText(isDirect, result ? `(${RETURNED}), ` : "", list);
  const value = result && loadSlot(emit, result, unit.paramVariable(RETURNED, result).address, call.type);
  mark(emit, new ScopeEnd(false));
  return value;
}

/** The two sides may state different alignments for bytes, and then the callee's holds. */
function agree(caller: Slot, callee: Slot): boolean {
  return caller.after === callee.after && (callee.after !== "" || caller.before === callee.before);
}

function mark(emit: Emitter, end: ScopeEnd): void {
  emit.append(Op.Asm, voidType, []).aux = end;
}

function checkCallee(unit: Unit, callee: Func, at: number): void {
  const { name } = callee;
  if (callee.isKernel) unit.fail(`@${name} is a kernel, which can only be launched; move its body to a function`, at);
  const [error, warning] = [callee.attributes.get("dontcall-error"), callee.attributes.get("dontcall-warn")];
  if (error !== undefined) unit.fail(`@${name} is marked "dontcall-error": ${error}`, at);
  if (warning !== undefined) unit.warn(callee, `@${name} is marked "dontcall-warn": ${warning}`, at);
  if (callee.blocks.length > 0 || SYSTEM_CALLS.has(name)) return;
  const advice = name.startsWith("__nv_") ? "link libdevice" : "link it in, or the PTX will not load by itself";
  unit.warn(callee, `nothing defines @${name}; ${advice}`, at);
}
