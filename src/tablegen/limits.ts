// What an input may ask for. Together these keep an evaluation within the default stack and heap, and a few seconds.

export const LIMITS = {
  /** Values, types or statements within one another. */
  nesting: 256,
  includeDepth: 200,
  /** Operators, fields, template arguments, class instances and defms that wait on one another. */
  depth: 4000,
  /** The classes that one record or class inherits from, directly or not. */
  ancestors: 1024,
  records: 1_000_000,
  bitsWidth: 65_536,
  /** The elements of a list, range or dag. */
  elements: 1 << 20,
  /** The bytes of a string; also the size of a list or dag with all that it contains. */
  size: 1 << 24,
  regexStates: 10_000,
  /** About one for each operator that is evaluated and each element that is visited. */
  steps: 400_000_000,
  /** Eight-byte words in all the records and values that are ever made. */
  storage: 160_000_000,
} as const;
