// A target for a user's own machine, with its registers allocated.

import { constant } from "../../ir/core/constants.js";
import type { Module, Node } from "../../ir/core/module.js";
import { probe } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { i1, Space, type Type, voidType } from "../../ir/core/types.js";
import { Table } from "../automaton/table.js";
import type { Configuration, Kit, Parts } from "../kit.js";
import { deriveLegality } from "../legalize/derive.js";
import type { Legality } from "../legalize/legality.js";
import { Names } from "../names.js";
import common from "../rewrite/common.generated.js";
import { standardHooks } from "../select/hooks.js";
import { Isa } from "../select/selection.js";
import type { Backend, Target } from "../target.js";
import { checkAgreement } from "./agreement.js";
import { byHand, type Carriers } from "./control.js";
import { checkDescription, checkedSyntax, registersOf, type TargetDescription } from "./description.js";
import { buildParts } from "./parts.js";
import { FUNCTION_PASSES, MachineJob, MODULE_PASSES } from "./passes.js";
import { printVariable } from "./print.js";
import { bundle } from "./vocabulary.generated.js";

const SPACES = [Space.Generic, Space.Global, Space.Shared, Space.Constant, Space.Private];

/** The patterns are read after Machine.td. A fault in them or in the description throws a DagselError. */
export function defineTarget(description: TargetDescription): Target {
  checkDescription(description);
  const parts = buildParts<Carriers>(
    { hooks: standardHooks, table: new Table(common), bundle, printsAsGiven: true },
    description,
  );
  return targetOver({ ...description, syntax: checkedSyntax(description) }, parts);
}

function targetOver(description: TargetDescription, parts: Parts<Carriers>): Target {
  const { table, hooks } = parts;
  checkAgreement(description, table);
  const classFor = ({ type }: Node) => isa.classes.get(type) as number;
  const heldForSteps = Math.min(...Object.values(description.banks).map(({ registers }) => registers.length));
  const isa: Isa<Carriers> = new Isa(table, hooks, byHand, { classFor, keepsConstants: false, heldForSteps });
  const configuration = configurationOf(description, [...isa.classes.keys()], parts);
  const registers = [...registersOf(description), ...(parts.fixedRegisters ?? [])];
  // Many assemblers read a register's name in either case.
  const reserved = new Set(registers.map((name) => name.toLowerCase()));
  const isSymbol = (name: string) => /^[A-Za-z_][\w$.]*$/.test(name) && !reserved.has(name.toLowerCase());
  const kit: Kit<Target, Carriers> = {
    ...parts,
    configurations: () => [configuration],
    over: (other) => targetOver(description, other),
  };
  return {
    name: description.name,
    table,
    kit: kit as Kit<Target>,
    passes: { module: MODULE_PASSES, function: FUNCTION_PASSES },
    open: (module) => openBackend(description, isa, configuration.legality, isSymbol, module),
  };
}

function configurationOf(
  { name, pointer }: TargetDescription,
  registerTypes: Type[],
  parts: Parts<Carriers>,
): Configuration<Carriers> {
  const word = typeNamed(pointer);
  const pointerRegisters = new Map(SPACES.map((space) => [space, word]));
  const subtarget = () => [];
  const legality = deriveLegality(
    { registerTypes, pointerRegisters, ordersAtomics: false, castKeepsNull: () => true },
    parts,
    subtarget,
  );
  const constants = registerTypes
    .filter(({ length }) => length === 0)
    .map((type) => constant(type, 0x5a5a_5a5a_5a5a_5a5bn));
  const needs = [...constants, probe(Op.Global, word), probe(Op.Alloca, word), probe(Op.CondBr, voidType, [i1])];
  return { name, subtarget, legality, needs };
}

function openBackend(
  description: TargetDescription,
  isa: Isa<Carriers>,
  legality: Legality,
  isSymbol: (name: string) => boolean,
  module: Module,
): Backend {
  const { banks } = description;
  const { registerClasses } = isa.table;
  const carriers: Carriers = (types, at) => {
    const taken = registerClasses.map(() => 0);
    return types.map((type) => {
      const index = isa.classes.get(type) as number;
      const { name } = registerClasses[index];
      const room = banks[name].arguments;
      return (
        room[taken[index]++] ??
        module.sources.fail(`this needs more than the ${room.length} argument registers of ${name}`, at)
      );
    });
  };
  let made: Names | undefined;
  // Passes add and drop globals, so names wait until the first function is printed.
  const names = () => (made ??= new Names(module, isSymbol));
  const texts: string[] = [];
  return {
    cpu: description.name,
    legality,
    subtargetOf: () => carriers,
    reflect: () => 0,
    compileFunctions(job, functions) {
      for (const fn of functions)
        new MachineJob(job, fn, { description, isa, carriers, names, texts }).run(FUNCTION_PASSES);
    },
    finish() {
      const variables = module.variables.filter(({ initializer }) => initializer);
      const assembly = [
        ...texts,
        ...variables.map((variable) => printVariable(description, module, names(), variable)),
      ].join("\n");
      return { assembly, kernels: [], warnings: [] };
    },
  };
}
