// CUDA's driver supplies `__assertfail`, which prints and stops. Here a failed assertion only traps, so that a kernel
// needs no calls and no hostcall buffer for it.

import type { Module } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { voidType } from "../../../ir/core/types.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";

export function trapOnAssertions({ functions }: Module): void {
  const supplied = functions.find(
    ({ name, blocks, result }) => name === "__assertfail" && blocks.length === 0 && result === voidType,
  );
  if (!supplied) return;
  for (const fn of functions) {
    const emit = new Emitter(fn);
    rewrite(
      emit,
      (node) => (node.op === Op.Call && node.args[0].aux === supplied ? emit.append(Op.Trap, voidType, []) : node),
      Trait.Call,
    );
  }
}
