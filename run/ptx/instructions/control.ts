// Branches, calls, the stack and the ends of threads. A call's arguments and results must match its callee's in number and size.

import { type Closure, jump } from "../../cpu/blocks.js";
import { LIBRARY } from "../../cpu/library.js";
import { Fault } from "../../cpu/memory.js";
import type { Decoder, Family } from "../decoder.js";
import type { Operand, Variable } from "../syntax.js";
import type { Handler, Passed, PtxThread, Routine } from "../thread.js";
import { B32, B64 } from "../types.js";
import { readInteger, writeInteger } from "../values.js";

function labelOf(decoder: Decoder, operand: Operand) {
  const binding = operand.kind === "name" ? decoder.bindingOf(operand) : undefined;
  return binding?.kind === "label" ? binding : decoder.fail("expected a label", operand);
}

function decodePassed(decoder: Decoder, areResults: boolean): Passed[] {
  const list = decoder.peek();
  if (list?.kind !== "list") return [];
  decoder.next();
  return list.items.map((item) => {
    if (item.kind !== "name" && !areResults)
      return { slot: decoder.source(item.kind === "float" && item.width === 32 ? B32 : B64, item) };
    const variable = item.kind === "name" ? decoder.bindingOf(item) : undefined;
    const isPassable = variable?.kind === "variable" && (variable.space === "reg" || variable.space === "param");
    if (!isPassable || decoder.frame.addresses.has(variable)) decoder.fail("expected a register or a .param", item);
    return { slot: decoder.frame.slotOf(variable), size: variable.size };
  });
}

function describeMismatch({ head }: Routine, args: Passed[], results: Passed[]): string | undefined {
  const fits = (passed: Passed[], formals: readonly Variable[]) =>
    passed.length === formals.length &&
    passed.every(({ size }, index) => (size === undefined ? formals[index].size <= 8 : size === formals[index].size));
  const sizes = (list: readonly { size?: number }[]) => `(${list.map(({ size }) => size ?? "a literal").join(", ")})`;
  if (head.isKernel) return `'${head.name}' is a kernel, and can't be called`;
  if (!fits(args, head.parameters))
    return `'${head.name}' takes arguments of ${sizes(head.parameters)} bytes, not ${sizes(args)}`;
  // A call may leave the result out.
  if (results.length > 0 && !fits(results, head.results))
    return `'${head.name}' gives a result of ${sizes(head.results)} bytes, not ${sizes(results)}`;
  return undefined;
}

/** What calls it, or why it can't be called. */
function callTo(callee: Routine, args: Passed[], results: Passed[]): Closure<Int32Array, PtxThread> | string {
  const { name, parameters, body } = callee.head;
  const mismatch = describeMismatch(callee, args, results);
  if (mismatch) return mismatch;
  if (body) return (_, thread) => thread.call(callee, args, results);
  const supplied = LIBRARY.get(name);
  if (!supplied) return `'${name}' is called, but nothing defines it`;
  if (supplied.parameterCount !== args.length) return `'${name}' takes ${supplied.parameterCount} arguments`;
  return (r, thread) => {
    const values = args.map(({ slot }, index) => readInteger(r, slot, parameters[index].size * 8, false));
    const result = supplied.call(thread, values);
    if (results.length > 0) writeInteger(r, results[0].slot, result);
  };
}

function decodeCall(decoder: Decoder): Handler {
  decoder.has("uni");
  const results = decodePassed(decoder, true);
  const target = decoder.next();
  const args = decodePassed(decoder, false);
  const binding = target.kind === "name" ? decoder.bindingOf(target) : undefined;
  if (binding?.kind === "routine") {
    decoder.frame.routine.references.add(binding.routine);
    const handler = callTo(binding.routine, args, results);
    return typeof handler === "string" ? decoder.fail(handler, target) : handler;
  }
  const pointer = decoder.source(B64, target);
  // The prototype or list of targets adds nothing to checking the callee itself.
  decoder.next();
  const handlers = new Map<Routine, Closure<Int32Array, PtxThread> | string>();
  return (r, thread) => {
    const address = readInteger(r, pointer, 64, false);
    const callee = thread.launch.routinesByAddress.get(address);
    if (!callee) throw new Fault(`call to 0x${address.toString(16)}, which is not a function`);
    const handler = handlers.get(callee) ?? callTo(callee, args, results);
    if (typeof handler === "string") throw new Fault(handler);
    handlers.set(callee, handler);
    handler(r, thread);
  };
}

export const returnHandler: Handler = (_, thread) => thread.return();

export const CONTROL: Family = {
  bra(decoder) {
    decoder.has("uni");
    return jump(labelOf(decoder, decoder.next()).pc);
  },
  brx(decoder) {
    decoder.required("idx");
    decoder.has("uni");
    const index = decoder.source(B32);
    const list = decoder.next();
    const targets = labelOf(decoder, list).label.targets ?? decoder.fail("expected a .branchtargets list", list);
    const pcs = targets.map((target) => labelOf(decoder, target).pc);
    return (r, thread) => {
      if (r[index] >>> 0 >= pcs.length) throw new Fault(`index ${r[index] >>> 0} is past the ${pcs.length} targets`);
      thread.pc = pcs[r[index]];
    };
  },
  call: decodeCall,
  ret(decoder) {
    decoder.has("uni");
    return returnHandler;
  },
  alloca(decoder) {
    const type = decoder.type("u32 u64");
    const [d, size] = [decoder.destination(type), decoder.source(type)];
    const align = decoder.peek() ? decoder.source(B32) : decoder.frame.constant(8n);
    return (r, { memory }) =>
      writeInteger(
        r,
        d,
        memory.local.allocate(readInteger(r, size, type.bits, false), Math.max(r[align], 8), "an alloca"),
      );
  },
  // A program may only give the value back, so it is a count of objects here, and no address.
  stacksave(decoder) {
    const d = decoder.destination(decoder.type("u32 u64"));
    return (r, { memory }) => writeInteger(r, d, memory.local.mark);
  },
  stackrestore(decoder) {
    const mark = decoder.source(decoder.type("u32 u64"));
    return (r, { memory }) => memory.local.release(r[mark]);
  },
  exit: () => (_, thread) => thread.exit(),
  trap: () => () => {
    throw new Fault("trap");
  },
  // No debugger is there to stop for.
  brkpt: () => () => {},
  // No profiler is there to count it.
  pmevent(decoder) {
    decoder.has("mask");
    decoder.source(B32);
    return () => {};
  },
  // Grids run one after another.
  griddepcontrol(decoder) {
    decoder.required("launch_dependents", "wait");
    return () => {};
  },
  // Every thread has all the registers that it names.
  setmaxnreg(decoder) {
    decoder.required("inc", "dec");
    decoder.ignore(/^(sync|aligned)$/);
    decoder.source(decoder.type("u32"));
    return () => {};
  },
  nanosleep(decoder) {
    decoder.source(decoder.type("u32"));
    return (_, thread) => thread.poll();
  },
};
