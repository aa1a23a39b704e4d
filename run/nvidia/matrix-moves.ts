// The instructions that move matrices between memory and a warp's registers. They move bits, whatever those mean.

import { Fault, Space } from "../cpu/memory.js";
import { WARP_SIZE } from "../cpu/threads.js";
import { type ElementName, FAMILIES, type Fragment, fragmentOf, type Order, type Role } from "./fragments.js";
import { gather, type Lane, onBehalfOf, type Pointer, type WarpInstruction } from "./warp.js";

const ROW_BYTES = 16;

/** The checked bytes of a row or a column, which is `offset` past the lane's pointer and in one of the spaces. */
function lineAt(lane: Lane, spaces: readonly Space[], offset: number, size: number, align: number, writes: boolean) {
  const { space, address } = lane.pointer as Pointer;
  return onBehalfOf(lane, ({ memory }) => {
    const { buffer } = memory.access(space, address + offset, size, align, writes);
    if (!spaces.includes(space === Space.Generic ? memory.spaceOf(address) : space))
      throw new Fault(
        `${lane.instruction.name} works only on ${spaces.map((each) => Space[each].toLowerCase()).join(" and ")} memory`,
      );
    return new Uint8Array(buffer, (address + offset) >>> 0, size);
  });
}

const bytesOf = ({ buffer }: DataView) => new Uint8Array(buffer);

/** Where a warp's registers hold an element of one of `count` 8 by 8 matrices of 16 bits: a row is in four lanes. */
const offsetIn = (count: number, matrix: number, row: number, column: number) =>
  ((row * 4 + (column >> 1)) * count + matrix) * 4 + (column & 1) * 2;

/** `ldmatrix` and `stmatrix`: each of the first 8, 16 or 32 lanes points to a row. */
export function moveRows(stores: boolean, count: number, transposes: boolean): WarpInstruction {
  return {
    name: stores ? "stmatrix" : "ldmatrix",
    resultWords: stores ? 0 : count,
    run(lanes, results) {
      const registers = bytesOf(stores ? gather(lanes, 0, count) : results);
      for (let lane = 0; lane < 8 * count; lane++) {
        const line = lineAt(lanes[lane], [Space.Shared], 0, ROW_BYTES, ROW_BYTES, stores);
        for (let byte = 0; byte < ROW_BYTES; byte++) {
          const [row, column] = transposes ? [byte >> 1, lane & 7] : [lane & 7, byte >> 1];
          const held = offsetIn(count, lane >> 3, row, column) + (byte & 1);
          if (stores) line[byte] = registers[held];
          else registers[held] = line[byte];
        }
      }
    },
  };
}

/** `movmatrix`. */
export function transposition(): WarpInstruction {
  return {
    name: "movmatrix",
    resultWords: 1,
    run(lanes, results) {
      const source = gather(lanes, 0, 1);
      for (let row = 0; row < 8; row++)
        for (let column = 0; column < 8; column++)
          results.setUint16(offsetIn(1, 0, row, column), source.getUint16(offsetIn(1, 0, column, row)));
    },
  };
}

/** The indices count elements of `bits` each. What is narrower than a byte is only loaded, into zeros. */
function copyElement(bits: number, from: Uint8Array, source: number, to: Uint8Array, target: number): void {
  const size = bits / 8;
  if (bits >= 8) for (let byte = 0; byte < size; byte++) to[target * size + byte] = from[source * size + byte];
  else {
    const value = (from[(source * bits) >> 3] >> ((source * bits) & 7)) & ~(-1 << bits);
    to[(target * bits) >> 3] |= value << ((target * bits) & 7);
  }
}

export interface FragmentMove extends WarpInstruction {
  readonly fragment: Fragment;
}

/** `wmma.load`, and for the role `d`, `wmma.store`. Undefined if the ISA has no such form. */
export function moveFragment(
  shape: string,
  role: Role | "d",
  type: ElementName,
  order: Order,
): FragmentMove | undefined {
  const stores = role === "d";
  const isFactor = role === "a" || role === "b";
  if (!FAMILIES.some((family) => family.wmma.includes(shape) && family[isFactor ? "factors" : "sums"].includes(type)))
    return undefined;
  const fragment = fragmentOf("wmma", shape, stores ? "c" : role, type);
  const { element, rows, columns, words, cells } = fragment;
  const { bits } = element;
  if (bits < 8 && order !== (role === "a" ? "row" : "col")) return undefined;
  const [count, length] = order === "row" ? [rows, columns] : [columns, rows];
  // The ISA asks for a whole fragment's size, but CUDA's guide lets lines be 16 bytes apart, and programs count on it.
  const align = Math.min(words * 4, ROW_BYTES);
  const name = stores ? "wmma.store" : "wmma.load";
  return {
    name,
    resultWords: stores ? 0 : words,
    fragment,
    run(lanes, results) {
      const [first] = lanes;
      for (let lane = 1; lane < WARP_SIZE; lane++)
        onBehalfOf(lanes[lane], () => {
          if (lanes[lane].pointer?.address !== first.pointer?.address || lanes[lane].stride !== first.stride)
            throw new Fault(`${name} needs the same address and stride in every lane of the warp`);
        });
      const step = ((first.stride ?? length) * bits) / 8;
      const lines = Array.from({ length: count }, (_, line) =>
        lineAt(first, [Space.Global, Space.Shared], line * step, (length * bits) / 8, align, stores),
      );
      const registers = bytesOf(stores ? gather(lanes, 0, words) : results);
      cells.forEach((cell, held) => {
        const [row, column] = [Math.floor(cell / columns), cell % columns];
        const [line, along] = order === "row" ? [row, column] : [column, row];
        if (stores) copyElement(bits, registers, held, lines[line], along);
        else copyElement(bits, lines[line], along, registers, held);
      });
    },
  };
}
