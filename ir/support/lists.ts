// Lists of arguments, edges and blocks, which every pass reads. V8 has kinds of array, and `map`, `flatMap` and
// `new Array(n)` can give another kind than a literal does. One such list turns others that meet the same code, and then
// the literals that made those, and each optimised pass is compiled again. A list of rest parameters is always of the plain kind.

const list = <T>(...items: T[]): T[] => items;

/** `items.map(change)`, of the plain kind. */
export function mapList<T, U>(items: readonly T[], change: (item: T, index: number) => U): U[] {
  if (items.length === 1) return list(change(items[0], 0));
  if (items.length === 2) return list(change(items[0], 0), change(items[1], 1));
  const result = list<U>();
  for (let i = 0; i < items.length; i++) result.push(change(items[i], i));
  return result;
}

/** `Array.from({ length }, make)`, of the plain kind. */
export function tabulate<T>(length: number, make: (index: number) => T): T[] {
  const result = list<T>();
  for (let i = 0; i < length; i++) result.push(make(i));
  return result;
}

export const repeated = <T>(item: T, count: number): T[] => tabulate(count, () => item);

/** A copy of the plain kind, however the list was made. */
export function plainList<T>(items: readonly T[]): T[] {
  if (items.length === 2) return list(items[0], items[1]);
  return items.length === 1 ? list(items[0]) : items.length === 0 ? list() : longList(items);
}

function longList<T>(items: readonly T[]): T[] {
  if (items.length === 3) return list(items[0], items[1], items[2]);
  const result = list(items[0], items[1], items[2], items[3]);
  for (let i = 4; i < items.length; i++) result.push(items[i]);
  return result;
}

/** Shortens a list by a few items. Setting its length is a call into the engine, and gives up its room. */
export function shorten(items: unknown[], length: number): void {
  while (items.length > length) items.pop();
}

/** Empties a list that is kept for gathering, into a copy. */
export function takeAll<T>(gathered: T[]): T[] {
  const items = plainList(gathered);
  shorten(gathered, 0);
  return items;
}

/** For the many lists that stay empty. `withItem` gives another in its place. */
export const EMPTY: never[] = list();

/** The list with one more item, to use in its place. Most of a block's lists are short, and a push would leave room for sixteen. */
export function withItem<T>(items: T[], item: T): T[] {
  if (items.length === 0) return list(item);
  if (items.length === 1) return list(items[0], item);
  if (items.length === 2) return list(items[0], items[1], item);
  items.push(item);
  return items;
}
