// Which lane a warp shuffle reads, as NVIDIA defines it.

export type ShuffleMode = "up" | "down" | "bfly" | "idx";

/** `control` has the clamp in bits 0-4 and the segment mask in bits 8-12. Gives -1 if the lane keeps its own value. */
export function shuffleSource(mode: ShuffleMode, lane: number, operand: number, control: number): number {
  const offset = operand & 31;
  const segment = (control >> 8) & 31;
  const first = lane & segment;
  const bound = first | (control & 31 & ~segment);
  if (mode === "up") return lane - offset >= bound ? lane - offset : -1;
  const source = mode === "down" ? lane + offset : mode === "bfly" ? lane ^ offset : first | (offset & ~segment);
  return source <= bound ? source : -1;
}

/** The mask of the members whose value passes the test: a ballot, or a match. */
export function lanesWhere<T>(values: readonly T[], members: number, test: (value: T) => boolean): number {
  let lanes = 0;
  for (let lane = 0; lane < values.length; lane++) if ((members >>> lane) & 1 && test(values[lane])) lanes |= 1 << lane;
  return lanes;
}

/** The one that an election picks. */
export const lowestLane = (members: number) => 31 - Math.clz32(members & -members);
