// Calls: to the module's functions, by name or by address, and to those that the driver and the compiler supply.

import type { DataLayout } from "../../ir/core/layout.js";
import { Space as IrSpace, Kind, type Type } from "../../ir/core/types.js";
import { LIBRARY } from "../cpu/library.js";
import { Fault, Space } from "../cpu/memory.js";
import { castAddress } from "./addresses.js";
import type { Decoding, IrThread } from "./thread.js";
import type { Value } from "./values.js";

const REFLECT = /^(__nvvm_reflect(_ocl)?|llvm\.nvvm\.reflect)$/;

function reflect({ memory, launch }: IrThread, address: number): number {
  let key = "";
  for (let at = address; ; at++) {
    const [byte] = memory.bytes(Space.Generic, at, 1, false);
    if (byte === 0) return launch.reflections.get(key) ?? 0;
    key += String.fromCharCode(byte);
  }
}

function callSupplied(
  layout: DataLayout,
  thread: IrThread,
  name: string,
  types: readonly Type[],
  args: readonly Value[],
) {
  const numbers = types.map((type, index) => {
    const from = type.kind === Kind.Pointer ? type.space : IrSpace.Generic;
    return Number(castAddress(layout, thread.memory, from, IrSpace.Generic, args[index] as bigint));
  });
  if (REFLECT.test(name)) return reflect(thread, numbers[0]);
  const supplied = LIBRARY.get(name);
  if (!supplied) throw new Fault(`'${name}' is called, but nothing defines it`);
  if (supplied.parameterCount !== args.length)
    throw new Fault(`'${name}' takes ${supplied.parameterCount} arguments, not ${args.length}`);
  return supplied.call(thread, numbers);
}

/** Every convention passes these alike, and OpenMP's runtime counts on it: a pointer and its integer, and a word and its part. */
function holds(layout: DataLayout, given: Type | undefined, wanted: Type): boolean {
  if (!given || ![given, wanted].every(({ kind }) => kind === Kind.Int || kind === Kind.Pointer)) return false;
  const [more, less] = [layout.bitsOf(given), layout.bitsOf(wanted)];
  return given.kind === wanted.kind ? given.kind === Kind.Int && less < more && more <= 32 : less === more;
}

export const decodeCall: Decoding = ({ setting: { layout }, slot }, { id, type, args }) => {
  const [target, ...slots] = args.map(slot);
  const types = args.slice(1).map((arg) => arg.type);
  return (r, thread) => {
    const callee = thread.launch.routines.get(r[target] as bigint);
    if (!callee) throw new Fault(`a call to 0x${r[target].toString(16)}, which is not a function`);
    const { name, result, parameters } = callee;
    const values = slots.map((each) => r[each]);
    if (callee.code.length === 0) {
      if (types.some((each) => each.element !== each || each.isAggregate))
        throw new Fault(`'${name}' is called, but nothing defines it`);
      r[id] = BigInt.asUintN(layout.bitsOf(type), BigInt(callSupplied(layout, thread, name, types, values)));
      return;
    }
    let fits = type === result || type.kind === Kind.Void;
    for (let i = 0; fits && i < parameters.length; i++) {
      if (parameters[i] === types[i]) continue;
      fits = holds(layout, types[i], parameters[i]);
      if (fits) values[i] = BigInt.asUintN(layout.bitsOf(parameters[i]), values[i] as bigint);
    }
    if (!fits)
      throw new Fault(
        `'${name}' is a ${result} (${parameters.join(", ")}), but is called as a ${type} (${types.join(", ")})`,
      );
    thread.call(callee, values, id);
  };
};
