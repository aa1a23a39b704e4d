// Writes a function's body, with the names and numbers that LLVM's own text gives its values and blocks.

import { spelled } from "../text/strings.js";
import { type BitRecord, type Block, BlockId } from "./bitstream.js";
import { damaged } from "./faults.js";
import { InstructionWriter, LATER_BLOCK, LATER_VALUE, type Writers } from "./instructions.js";
import type { Metadata } from "./metadata.js";
import { type BitType, TypeCode } from "./types.js";

export interface Body {
  readonly paramNames: readonly string[];
  /** The function's metadata, and then its blocks in braces. */
  readonly text: string;
}

const BLOCK_SYMBOL = 2;
/** These records give the instruction before them a source line. */
const SAME_LOCATION = 33;
const LOCATION = 35;
const LATER = new RegExp(`([${LATER_VALUE}${LATER_BLOCK}])(-?\\d+)`, "g");

export function writeBody(writers: Writers, metadata: Metadata, body: Block, params: readonly BitType[]): Body {
  const { module, values, budget } = writers;
  const { records, blocks } = module.stream.read(body);
  const inside = (id: BlockId) => module.stream.records(blocks, id);
  const { valueNames, blockNames } = readSymbols(inside(BlockId.Symbols));
  metadata.startFunction(inside(BlockId.Metadata));
  // By the instruction's place, or -1 for the function itself.
  const attached = new Map(
    inside(BlockId.Attachments).map((record) => [record.left % 2 === 1 ? record.next() : -1, record.take()]),
  );
  const attachedAt = (place: number, separator: string) => metadata.attachments(attached.get(place) ?? [], separator);

  const firstLocal = values.list.length;
  let unnamed = 0;
  const define = (type: BitType) => {
    const text = `%${valueNames.get(values.list.length) ?? unnamed++}`;
    values.list.push({ type, text });
    return text;
  };
  const paramNames = params.map(define);
  values.addConstants(inside(BlockId.Constants));

  const instructions = new InstructionWriter(writers, metadata);
  const labels: string[] = [];
  const lines = [`${attachedAt(-1, " ")} {`];
  let place = 0;
  let endedBlock = true;
  let location = "";
  for (const record of records) {
    if (record.code === LOCATION) location = metadata.location(record);
    if ((record.code === LOCATION || record.code === SAME_LOCATION) && place > 0)
      lines[lines.length - 1] += budget.keep(location);
    const text = instructions.write(record);
    if (text === undefined) continue;
    if (endedBlock) {
      labels.push(`${blockNames.get(labels.length) ?? unnamed++}`);
      lines.push(`${labels.at(-1)}:`);
    }
    const { type, isRefused } = instructions;
    const result = type && type.code !== TypeCode.Void ? `${define(type)} = ` : "";
    lines.push(budget.keep(`  ${result}${text}${attachedAt(place++, ", ")}`));
    endedBlock = instructions.endsBlock;
    if (isRefused) break;
  }
  lines.push("}");

  const text = lines.join("\n").replace(LATER, (_, kind: string, digits: string) => {
    const id = Number(digits);
    const name = kind === LATER_VALUE ? values.list[id]?.text : labels[id] && `%${labels[id]}`;
    if (name) return budget.keep(name);
    const what = kind === LATER_VALUE ? "value" : "block";
    return instructions.isRefused ? `%unread.${what}.${id}` : damaged(`there is no ${what} number ${id}`);
  });
  values.list.length = firstLocal;
  return { paramNames, text };
}

function readSymbols(records: readonly BitRecord[]) {
  const valueNames = new Map<number, string>();
  const blockNames = new Map<number, string>();
  for (const record of records) {
    (record.code === BLOCK_SYMBOL ? blockNames : valueNames).set(record.next(), spelled(record.string()));
  }
  return { valueNames, blockNames };
}
