// The PTX simulator as a device. It is written from the PTX ISA and shares no instruction knowledge with the compiler,
// so that a wrong pattern can't agree with itself.

import { fail } from "../../ir/support/diagnostics.js";
import { Sources } from "../../ir/support/sources.js";
import type { Kernel, Program, Shape } from "../backend.js";
import { inClusters } from "../cpu/clusters.js";
import { type Machine, openCpuDevice } from "../cpu/machine.js";
import { CODE_BASE, Region, Space } from "../cpu/memory.js";
import { runGrid } from "../cpu/scheduler.js";
import type { CpuDeviceOptions, Device } from "../device.js";
import { decodeRoutine } from "./decode.js";
import { Globals } from "./globals.js";
import { Lexer } from "./lexer.js";
import { parsePtx } from "./parser.js";
import { Scope } from "./scope.js";
import { signatureOf } from "./signature.js";
import { RESERVED_SHARED } from "./special-registers.js";
import type { PtxModule, Variable } from "./syntax.js";
import { PtxThread, Routine } from "./thread.js";

const MAX_STATIC_SHARED_BYTES = 48 * 1024;

export interface PtxSimulatorOptions extends CpuDeviceOptions {
  /** What the device asks to be compiled for; `sm_90` by default. It runs PTX for any. */
  readonly cpu?: string;
}

export function ptxSimulator(options: PtxSimulatorOptions = {}): Device {
  return openCpuDevice(options.cpu ?? "sm_90", options, (machine, text: string, file = "<ptx>") => {
    if (typeof text !== "string") fail("the PTX simulator loads PTX text, such as the `assembly` that compile() gives");
    const sources = new Sources();
    const lexer = new Lexer(text, sources, file);
    const module = parsePtx(lexer);
    sources.setLines(lexer.lines.lineAt);
    const globals = new Globals(machine.memory);
    try {
      return link(machine, module, new Scope(sources), globals);
    } catch (error) {
      globals.free();
      throw error;
    }
  });
}

/** A name's definition, or its first declaration if it has none. A second definition is kept, to be reported. */
function withoutDeclarations<T extends { name: string }>(items: readonly T[], defines: (item: T) => boolean): T[] {
  const named = new Set(items.filter(defines).map(({ name }) => name));
  return items.filter((item) => defines(item) || (!named.has(item.name) && named.add(item.name)));
}

function link(machine: Machine, module: PtxModule, scope: Scope, globals: Globals): Program {
  const functions = withoutDeclarations(module.functions, ({ body }) => body !== undefined);
  const routines = functions.map((head, index) => new Routine(head, CODE_BASE + 16 * index));
  const byName = new Map(routines.map((routine) => [routine.head.name, routine]));
  for (const routine of routines) {
    const { name, position } = routine.head;
    scope.define(name, { kind: "routine", routine: byName.get(module.aliases.get(name) ?? name) ?? routine }, position);
  }
  const variables = withoutDeclarations(module.variables, ({ isExtern }) => !isExtern);
  for (const variable of [RESERVED_SHARED, ...variables]) scope.defineVariable(variable);
  // Those with no bytes go last, so that no offset from one leads into another variable.
  const stored = variables
    .filter(({ space }) => space !== "shared")
    .sort((a, b) => Number(a.isExtern) - Number(b.isExtern));
  for (const variable of stored) globals.allocate(variable, scope);
  for (const variable of stored) if (!variable.isExtern) globals.initialize(variable, scope);

  const linked = { machine, scope, globals, routinesByAddress: new Map(routines.map((each) => [each.address, each])) };
  const defined = routines.filter(({ head }) => head.body);
  const kernels = defined.filter(({ head }) => head.isKernel).map((routine) => createKernel(linked, routine));
  for (const routine of defined)
    decodeRoutine(routine, scope, globals.addresses, (variable, inner) => {
      globals.allocate(variable, inner);
      globals.initialize(variable, inner);
    });
  return {
    kernels,
    global(name) {
      const binding = scope.find(name);
      return binding?.kind === "variable" && !binding.isExtern ? globals.extentOf(binding) : undefined;
    },
    unload: () => globals.free(),
  };
}

interface Linked {
  readonly machine: Machine;
  readonly scope: Scope;
  readonly globals: Globals;
  readonly routinesByAddress: ReadonlyMap<number, Routine>;
}

/** Lays out the parameters, which decoding needs. */
function createKernel({ machine, scope, globals, routinesByAddress }: Linked, routine: Routine): Kernel {
  const { head } = routine;
  const parameters = new Region(Space.Parameter);
  const offsets = head.parameters.map((parameter) => {
    const offset = parameters.allocate(parameter.size, parameter.align, `'${parameter.name}'`);
    globals.addresses.set(parameter, offset);
    return offset;
  });
  return {
    ...signatureOf(head),
    launch(shape, args) {
      for (const [index, bytes] of args.entries()) parameters.bytes.set(bytes, offsets[index]);
      const variables = sharedVariablesOf(routine, globals);
      const total = variables.reduce((sum, each) => sum + (each === RESERVED_SHARED ? 0 : each.size), 0);
      if (total > MAX_STATIC_SHARED_BYTES)
        scope.sources.fail(
          `'${head.name}' has ${total} bytes of static shared memory; the limit is 48 KiB`,
          head.position,
        );
      const launch = {
        sources: scope.sources,
        routinesByAddress,
        sharedOffsets: layOutShared(variables, shape).offsets,
      };
      runGrid(machine, {
        shape: inClusters(shape, head.clusters),
        createRegions: () => ({
          shared: layOutShared(variables, shape).region,
          constant: globals.constants,
          parameters,
        }),
        createThread: (block, index) => new PtxThread(block, index, launch, routine),
        sources: scope.sources,
      });
    },
  };
}

/** Those of every function that the kernel may reach. */
function sharedVariablesOf(kernel: Routine, globals: Globals): Variable[] {
  const reached = new Set([kernel, ...globals.references]);
  for (const routine of reached) for (const other of routine.references) reached.add(other);
  return [...new Set([...reached].flatMap((routine) => [...routine.sharedVariables]))];
}

/** Every array without a length names the dynamic shared memory, which comes last. */
function layOutShared(variables: readonly Variable[], { sharedBytes }: Shape) {
  const region = new Region(Space.Shared);
  const offsets = new Map<Variable, number>();
  const dynamic = variables.filter(({ size }) => size === 0);
  for (const variable of variables)
    if (variable.size > 0) offsets.set(variable, region.allocate(variable.size, variable.align, `'${variable.name}'`));
  const align = Math.max(16, ...dynamic.map((variable) => variable.align));
  const offset = region.allocate(sharedBytes, align, "the dynamic shared memory that sharedBytes asked for");
  for (const variable of dynamic) offsets.set(variable, offset);
  return { region, offsets };
}
