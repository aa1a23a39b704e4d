// Marks the global loads whose memory nothing writes while the kernel runs: that of constant variables, and of a kernel's
// `noalias` parameters that it only ever reads through. Ids must be dense.

import { isPlainAccess } from "../analysis/effects.js";
import { Flag } from "../core/flags.js";
import { CONSTANT, type Func, type Node, type ParamAttributes, Variable } from "../core/module.js";
import { hasTrait, Op, opSet, Trait } from "../core/ops.js";
import { Kind, Space } from "../core/types.js";
import { intTable } from "../support/tables.js";

// A pointer's origins are a set of bits: these two, then one for each `noalias` parameter while bits last.
const ANYWHERE = 1;
const CONSTANT_VARIABLE = 2;
const LAST_BIT = 1 << 29;

const DERIVING = opSet(Op.GEP, Op.Phi, Op.Select, Op.BitCast, Op.AddrSpaceCast);
const MAX_PASSES = 12;

const derives = ({ op, type }: Node) => DERIVING[op] === 1 && type.kind === Kind.Pointer;
const isPlainGlobal = (load: Node) => load.args[0].type.space === Space.Global && isPlainAccess(load);

function onlyReads(user: Node, index: number): boolean {
  if (user.op === Op.MemCpy || user.op === Op.MemMove) return index === 1;
  return user.op === Op.ICmp || (user.op === Op.Load && isPlainAccess(user));
}

export function markInvariantLoads(fn: Func, hasConstantVariables: boolean): void {
  const params = fn.isKernel ? fn.params.filter(({ aux }) => (aux as ParamAttributes).noalias) : [];
  if (params.length === 0 && !hasConstantVariables) return;
  const origins = intTable(fn.nodeCount, ANYWHERE);
  let promised = CONSTANT_VARIABLE;
  for (let i = 0, bit = 4; i < params.length && bit <= LAST_BIT; i++, bit *= 2) {
    origins[params[i].id] = bit;
    if ((params[i].aux as ParamAttributes).readonly) promised |= bit;
  }
  const originOf = ({ id, aux, type }: Node): number => {
    if (type.kind !== Kind.Pointer) return 0;
    if (id !== CONSTANT) return origins[id];
    return aux instanceof Variable && aux.isConstant ? CONSTANT_VARIABLE : ANYWHERE;
  };
  const derived: Node[] = [];
  let loads: Node[] = [];
  let hasPhis = false;
  for (const { nodes } of fn.blocks) {
    for (let n = 0; n < nodes.length; n++) {
      const node = nodes[n];
      if (node.op === Op.Load) loads.push(node);
      if (!derives(node)) continue;
      origins[node.id] = 0;
      derived.push(node);
      hasPhis ||= node.op === Op.Phi;
    }
  }
  for (let passes = 0, changed = true; changed && (hasPhis || passes === 0); passes++) {
    if (passes === MAX_PASSES) return;
    changed = false;
    for (const { id, args } of derived) {
      const before = origins[id];
      for (const arg of args) origins[id] |= originOf(arg);
      changed ||= origins[id] !== before;
    }
  }
  loads = loads.filter((load) => isPlainGlobal(load) && (originOf(load.args[0]) & ANYWHERE) === 0);
  if (loads.length === 0) return;
  let written = 0;
  for (const { nodes } of fn.blocks) {
    for (const user of nodes) {
      if (hasTrait(user.op, Trait.Numeric) || derives(user)) continue;
      for (let i = 0; i < user.args.length; i++) if (!onlyReads(user, i)) written |= originOf(user.args[i]) & ~promised;
    }
  }
  for (const load of loads) if ((originOf(load.args[0]) & written) === 0) load.flags |= Flag.Invariant;
}
