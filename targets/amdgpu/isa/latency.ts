// Which of a family's latencies an instruction has.

import type { Form } from "./instruction.js";
import type { Family, Latencies } from "./table.js";

export function latencyOf({ unit, special, values }: Form, latencies: Latencies): number {
  if (unit === "SALU") return latencies.scalar;
  if (unit === "SMEM") return latencies.scalarLoad;
  if (unit === "LDS") return latencies.sharedLoad;
  if (unit !== "VALU") return latencies.vectorLoad;
  return Math.max(
    latencies.vector,
    values.some(({ type }) => type === "f64") ? latencies.double : 0,
    values.length > 0 && values[0].isResult && !values[0].takesVgpr ? latencies.mask : 0,
    special === "transcendental" ? latencies.transcendental : 0,
    special === "full multiply" ? latencies.fullMultiply : 0,
    special === "wide shift" ? latencies.wideShift : 0,
  );
}

/** How many turns of the matrix core a product takes, by its `Special`. */
export function matrixPasses({ special }: Form, { hasFastMatrices }: Family): number {
  const [, side, kind] = special.split(" ");
  if (kind === "double") return side === "4" ? 4 : 8;
  return Number(side) / (kind === "narrow" && hasFastMatrices ? 4 : 2);
}
