// A target for a user's own machine, with its registers allocated.

import { constant } from "../../ir/core/constants.js";
import { type Module, type Node, probe } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { i1, Space, voidType } from "../../ir/core/types.js";
import { Table } from "../automaton/table.js";
import type { Configuration, Kit, Parts } from "../kit.js";
import { deriveLegality } from "../legalize/derive.js";
import type { Legality } from "../legalize/legality.js";
import common from "../rewrite/common.generated.js";
import { standardHooks } from "../select/hooks.js";
import { Isa } from "../select/selection.js";
import type { Backend, Target } from "../target.js";
import { checkClasses, checkInstructions } from "./agreement.js";
import { type Anchors, packVariables } from "./anchors.js";
import { byHandFor } from "./control.js";
import { checkDescription, checkedSyntax, type TargetDescription } from "./description.js";
import { sizerFor, withEncodings } from "./encodings.js";
import { Libcalls } from "./libcalls.js";
import type { Machine, ResultPlaces } from "./machine.js";
import { buildParts } from "./parts.js";
import { FUNCTION_PASSES, MachineJob, MODULE_PASSES } from "./passes.js";
import { Registers } from "./registers.js";
import { printSymbols, symbolsFor } from "./symbols.js";
import { readTraits } from "./traits.js";
import { bundle } from "./vocabulary.generated.js";

const SPACES = [Space.Generic, Space.Global, Space.Shared, Space.Constant, Space.Private];
const STACK_INTRINSICS = new Set(["llvm.stacksave", "llvm.stackrestore"]);

/** The patterns are read after Machine.td. A fault in them or in the description throws a DagselError. */
export function defineTarget(description: TargetDescription): Target {
  checkDescription(description);
  const parts = buildParts<ResultPlaces>(
    { hooks: standardHooks, table: new Table(common), bundle, printsAsGiven: true, records: [] },
    description,
  );
  return targetOver({ ...description, syntax: checkedSyntax(description) }, parts);
}

function targetOver(description: TargetDescription, parts: Parts<ResultPlaces>): Target {
  const machine = machineOf(description, parts);
  const configuration = configurationOf(machine, parts);
  const kit: Kit<Target, ResultPlaces> = {
    ...parts,
    configurations: () => [configuration],
    over: (other) => targetOver(description, other),
  };
  return {
    name: description.name,
    table: parts.table,
    kit: kit as Kit<Target>,
    passes: { module: MODULE_PASSES, function: FUNCTION_PASSES },
    open: (module) => openBackend(machine, configuration.legality, parts.fixedRegisters ?? [], module),
  };
}

function machineOf(
  description: TargetDescription,
  { table, hooks, records: layers = [] }: Parts<ResultPlaces>,
): Machine {
  const records = layers[layers.length - 1][0].everyLayer;
  const word = typeNamed(description.pointer);
  checkClasses(description, table);
  const registers = new Registers(description, table.registerClasses, records);
  checkInstructions(description, table, registers);
  const isa: Isa<ResultPlaces> = new Isa(table, hooks, byHandFor(registers), {
    classFor: ({ type }: Node) => isa.classes.get(type) as number,
    keepsConstants: false,
    heldForSteps: Math.min(...registers.banks.map(({ size }) => size)),
  });
  return {
    description,
    word,
    isa,
    registers,
    traits: readTraits(table, isa.plans, layers),
    libcalls: new Libcalls(records, word),
  };
}

function configurationOf(
  { description, word, isa, libcalls }: Machine,
  parts: Parts<ResultPlaces>,
): Configuration<ResultPlaces> {
  const registerTypes = [...isa.classes.keys()];
  const pointerRegisters = new Map(SPACES.map((space) => [space, word]));
  const legality = deriveLegality(
    {
      registerTypes,
      pointerRegisters,
      ordersAtomics: false,
      castKeepsNull: () => true,
      hasOneMemory: true,
      library: libcalls,
    },
    parts,
    [],
  );
  const constants = registerTypes
    .filter(({ length }) => length === 0)
    .map((type) => constant(type, 0x5a5a_5a5a_5a5a_5a5bn));
  const needs = [...constants, probe(Op.Global, word), probe(Op.Alloca, word), probe(Op.CondBr, voidType, [i1])];
  return { name: description.name, subtarget: [], legality, needs, optional: [Op.Select] };
}

function openBackend(machine: Machine, legality: Legality, fixedRegisters: readonly string[], module: Module): Backend {
  const { description, registers } = machine;
  const texts: string[] = [];
  let packed: Anchors | undefined;
  // Simplification drops variables, so this waits for the first function.
  const anchors = () => (packed ??= packVariables(module, machine));
  const own = {
    ...machine,
    anchors,
    symbolOf: symbolsFor(module, machine, fixedRegisters),
    sizeOf: sizerFor(machine),
    texts,
  };
  return {
    cpu: description.name,
    legality,
    passesVariadics: registers.convention.variadicsAsWords,
    lowers: registers.withDuty("frame pointer") && STACK_INTRINSICS,
    subtargetOf: () => [],
    reflect: () => 0,
    compileFunctions(job, functions) {
      for (const fn of functions) new MachineJob(job, fn, own).run(FUNCTION_PASSES);
    },
    finish: () => outputOf(machine, texts, printSymbols(module, machine, own.symbolOf)),
  };
}

/** It holds nothing of the module. */
function outputOf(machine: Machine, functions: readonly string[], symbols: readonly string[]) {
  return {
    assembly: [...functions, ...symbols].join("\n"),
    kernels: [],
    warnings: [],
    listing: () => [withEncodings(machine, functions.join("\n")), ...symbols].join("\n"),
  };
}
