// The passes of a user's own machine.

import type { Module } from "../../ir/core/module.js";
import { Trait } from "../../ir/core/ops.js";
import { copyAliasedFunctions, refuseAliasedVariables } from "../../ir/link/symbol-aliases.js";
import { returnsTwice } from "../../ir/passes/inline.js";
import { refuseFixedAddresses } from "../../ir/passes/shared-variables.js";
import { preservedIn } from "../calls/convention.js";
import type { Entry } from "../calls/lower.js";
import { legalize } from "../legalize/legalize.js";
import { linkBlocks } from "../machine/machine.js";
import { FunctionJob, lowerPass } from "../passes.js";
import { allocateRegisters } from "../regalloc/allocate.js";
import type { Allocation } from "../regalloc/bank.js";
import { selectFunction } from "../select/select.js";
import type { ModuleJob, Passes } from "../target.js";
import { type Anchors, shareAddresses } from "./anchors.js";
import { expandChoices } from "./branches.js";
import { bundleSteps, unbundle } from "./bundles.js";
import { adoptDeclaredAttributes, libraryCaller, lowerCalls, lowerGrowth } from "./calls.js";
import { copyAcrossClasses } from "./classes.js";
import { shareConstants } from "./constants.js";
import { finishControl } from "./control.js";
import { mergeExtensions } from "./extensions.js";
import { Frame } from "./frame.js";
import { layOutBlocks } from "./layout.js";
import type { Machine } from "./machine.js";
import { splitOffsets } from "./offsets.js";
import { FunctionText } from "./print.js";
import type { SymbolOf } from "./symbols.js";

export class MachineJob extends FunctionJob<
  Machine & {
    readonly symbolOf: SymbolOf;
    readonly sizeOf: (text: string) => number;
    readonly anchors: () => Anchors;
    readonly texts: string[];
  }
> {
  grows = false;
  /** It calls a function such as `setjmp`. */
  isReentered = false;
  entry!: Entry;
  frame!: Frame;
  /** By register class. */
  allocations: Allocation[] = [];
}

function refuseUnsupported({ functions, variables, sources }: Module): void {
  for (const { name, attributes, at } of functions) {
    const word = ["naked", "interrupt"].find((each) => attributes.has(each));
    if (word) sources.fail(`'${word}' is not supported on this target; write @${name} in assembly`, at);
  }
  for (const { name, section, at } of [...functions, ...variables]) {
    if (section !== undefined && !/^[\w$.]+$/.test(section))
      sources.fail(`the section of @${name} must be named with letters, digits, '_', '$' and '.'`, at);
  }
}

export const MODULE_PASSES: Passes<ModuleJob> = {
  "check-variables"({ module }) {
    refuseAliasedVariables(module);
    refuseFixedAddresses(module);
    refuseUnsupported(module);
  },
  "copy-aliases"({ module }) {
    copyAliasedFunctions(module);
    adoptDeclaredAttributes(module);
  },
};

export const FUNCTION_PASSES: Passes<MachineJob> = {
  "lower-calls"(job) {
    const { module, fn, own } = job;
    job.isReentered = fn.nodesWith(Trait.Call).some(returnsTwice);
    job.grows = lowerGrowth(module, fn, own);
    job.entry = lowerCalls(module, fn, own);
  },
  legalize: ({ fn, module, legality, rewriter, own }) =>
    legalize(fn, module, legality, rewriter, libraryCaller(module, own)),
  lower: lowerPass,
  "merge-extensions": ({ fn, own, rewriter, entry }) => mergeExtensions(fn, own.word, rewriter, entry.extended),
  "expand-choices": ({ fn, own, rewriter }) => expandChoices(fn, own.word, rewriter),
  "share-addresses"({ fn, own }) {
    const { offsetReach } = own.description;
    if (offsetReach === undefined) return;
    shareAddresses(fn, own.word, offsetReach, own.anchors());
    splitOffsets(fn, offsetReach);
  },
  "lay-out-frame"(job) {
    job.frame = new Frame(job.fn, job.module.layout, job.own, job.entry, job.grows);
    job.frame.resolve();
  },
  select(job) {
    const { fn, own, entry } = job;
    job.machine = selectFunction(fn, own.isa, entry.resultPlaces, job.module.sources, job.observer?.watcher);
    linkBlocks(job.machine);
    finishControl(job.machine, own.registers, entry.places);
    copyAcrossClasses(job.machine, own);
  },
  "share-constants": ({ machine, own }) => shareConstants(machine, own),
  "allocate-registers"({ machine, allocations, own, grows, isReentered }) {
    const { banks, convention } = own.registers;
    const framePointer = grows ? own.registers.withDuty("frame pointer") : undefined;
    const bundles = bundleSteps(machine, own);
    for (const [unitClass, { name, size }] of banks.entries()) {
      const bank = {
        size,
        unitClass,
        shapes: banks.map((_, index) => (index === unitClass ? { width: 1, alignment: 1 } : undefined)),
        reserved: framePointer?.bank === name && framePointer.unit < size ? [framePointer.unit] : [],
        preserved: preservedIn(convention, name, size),
        hoistsCopies: true,
        sheltersEarly: true,
        keepsSlots: isReentered,
      };
      allocations.push(allocateRegisters(machine, bank));
    }
    unbundle(machine, bundles);
  },
  "order-blocks": ({ machine, own, frame, isReentered }) =>
    layOutBlocks(machine, own.description.syntax.tailCall !== undefined && !frame.isReachable && !isReentered),
  print({ machine, frame, allocations, observer, own }) {
    const text = new FunctionText(own, own.symbolOf, own.sizeOf, machine, frame, allocations);
    own.texts.push(text.print(observer?.listenerFor?.(machine)));
  },
};
