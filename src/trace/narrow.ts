// Cuts a trace down to a function, a line, or what concerns some rules.

import { fail } from "../../ir/support/diagnostics.js";
import type { Trace, TraceLine } from "./format.js";

export interface Narrowing {
  /** Only the code of the function of this name. */
  readonly function?: string;
  /** Only the code of this line of the input. */
  readonly line?: number;
}

/** For each line of IR, the name of its function. */
export function ownersOf(ir: readonly TraceLine[]): string[] {
  let owner = "";
  return ir.map(({ kind, text }) => {
    if (kind === "function") owner = text.slice(1);
    return owner;
  });
}

/** With `byRules`, only the lines that have answers stay. A function's lines may be in another's code, where it is inlined. */
export function narrowed(trace: Trace, { function: given, line }: Narrowing, byRules: boolean): Trace {
  if (given === undefined && line === undefined && !byRules) return trace;
  const { ir } = trace;
  const name = given?.replace(/^@/, "");
  const owners = ownersOf(ir);
  if (name !== undefined && !owners.includes(name)) {
    const names = [...new Set(owners)];
    fail(
      `no function @${name} is compiled; there are ${names.slice(0, 10).join(", ")}${names.length > 10 ? ", ..." : ""}`,
    );
  }
  const file = ir[0]?.location?.file;
  const isOnLine = ({ location }: TraceLine) =>
    line === undefined || (location?.line === line && location.file === file);
  if (!ir.some(isOnLine)) fail(`line ${line} has no instruction that is compiled`);
  const isWanted = (index: number) => isOnLine(ir[index]) && (!byRules || ir[index].answers !== undefined);
  const isWhole = line === undefined && !byRules;
  const kept = new Set(
    ir.flatMap((_, index) => ((name ?? owners[index]) === owners[index] && isWanted(index) ? index : [])),
  );
  const functions = trace.functions
    .map((fn) => {
      const isInside = (index?: number) =>
        name === undefined || fn.name === name || (index !== undefined && owners[index] === name);
      const blocks = fn.blocks.map((block) => ({
        ...block,
        instructions: block.instructions.filter(
          ({ covers }) => (isWhole && isInside()) || covers.some((index) => isWanted(index) && isInside(index)),
        ),
      }));
      return { ...fn, blocks: blocks.filter(({ instructions }) => instructions.length > 0) };
    })
    .filter(({ blocks }) => blocks.length > 0);
  const instructions = functions.flatMap(({ blocks }) => blocks.flatMap((block) => block.instructions));
  for (const { covers } of instructions) for (const index of covers) kept.add(index);
  const keptOwners = new Set([...kept].map((index) => owners[index]));
  const order = [...ir.keys()].filter(
    (index) => kept.has(index) || (ir[index].kind === "function" && keptOwners.has(owners[index])),
  );
  const places = new Map(order.map((index, place) => [index, place]));
  return {
    ...trace,
    ir: order.map((index) => ir[index]),
    functions: functions.map((fn) => ({
      ...fn,
      blocks: fn.blocks.map((block) => ({
        ...block,
        instructions: block.instructions.map((each) => ({
          ...each,
          covers: each.covers.map((index) => places.get(index) as number),
        })),
      })),
    })),
  };
}
