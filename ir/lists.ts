// Lists of arguments, edges and blocks, which every pass reads.

/**
 * `list.map(change)` for those. Once V8 has optimised a caller, `map` gives another kind of array, and each optimised
 * pass that then meets one is thrown away and compiled again: a process's next few compiles take a fifth longer.
 */
export function mapList<T, U>(list: readonly T[], change: (item: T, index: number) => U): U[] {
  // A copy has just the size: an array that has been pushed to keeps room for sixteen more.
  const result = list.slice() as unknown[] as U[];
  for (let i = 0; i < list.length; i++) result[i] = change(list[i], i);
  return result;
}

/** The list with one more item, to use in its place. Most of a block's lists are short, and a push would leave room for sixteen. */
export function withItem<T>(list: T[], item: T): T[] {
  if (list.length === 0) return [item];
  if (list.length === 1) return [list[0], item];
  if (list.length === 2) return [list[0], list[1], item];
  list.push(item);
  return list;
}
