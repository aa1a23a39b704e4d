// Lists of arguments, edges and blocks, which every pass reads. V8 has kinds of array, and `map`, `Array.from` and
// `new Array(n)` can give another kind than a literal does. One such list of arguments turns all the others, and each
// optimised pass is then compiled again, which makes a process's second compile a quarter slower.

/** `list.map(change)`, of the plain kind. */
export function mapList<T, U>(list: readonly T[], change: (item: T, index: number) => U): U[] {
  if (list.length === 1) return [change(list[0], 0)];
  if (list.length === 2) return [change(list[0], 0), change(list[1], 1)];
  const result: U[] = [];
  for (let i = 0; i < list.length; i++) result.push(change(list[i], i));
  return result;
}

/** `Array.from({ length }, make)`, of the plain kind. */
export function tabulate<T>(length: number, make: (index: number) => T): T[] {
  const result: T[] = [];
  for (let i = 0; i < length; i++) result.push(make(i));
  return result;
}

export const repeated = <T>(item: T, count: number): T[] => tabulate(count, () => item);

/** A copy of the plain kind, however the list was made. */
export function plainList<T>(list: readonly T[]): T[] {
  if (list.length === 1) return [list[0]];
  if (list.length === 2) return [list[0], list[1]];
  if (list.length === 3) return [list[0], list[1], list[2]];
  if (list.length === 4) return [list[0], list[1], list[2], list[3]];
  const result: T[] = [];
  for (let i = 0; i < list.length; i++) result.push(list[i]);
  return result;
}

/** Shortens a list by a few items. Setting its length is a call into the engine, and gives up its room. */
export function shorten(list: unknown[], length: number): void {
  while (list.length > length) list.pop();
}

/** Empties a list that is kept for gathering, into one with no spare room. */
export function takeAll<T>(gathered: T[]): T[] {
  const list = plainList(gathered);
  shorten(gathered, 0);
  return list;
}

/** The list with one more item, to use in its place. Most of a block's lists are short, and a push would leave room for sixteen. */
export function withItem<T>(list: T[], item: T): T[] {
  if (list.length === 0) return [item];
  if (list.length === 1) return [list[0], item];
  if (list.length === 2) return [list[0], list[1], item];
  list.push(item);
  return list;
}
