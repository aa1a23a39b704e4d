// Values that are made when they are first asked for, and then kept. None may be undefined.

interface Store<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

export function once<K, V>(known: Store<K, V>, key: K, make: (key: K) => V): V {
  let value = known.get(key);
  if (value === undefined) {
    value = make(key);
    known.set(key, value);
  }
  return value;
}

/** A function that runs once for each key. Unlike a call of `once` with a closure, a call of it allocates nothing. */
export function memoized<K, V>(make: (key: K) => V, known: Store<K, V> = new Map()): (key: K) => V {
  return (key) => once(known, key, make);
}
