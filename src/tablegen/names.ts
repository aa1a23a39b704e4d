// The top-level names of one kind. The bundled files and a user's each have their own, and see the other's only where
// they have none. So the bundled files can gain a name that some user's file has already.

export interface Reading {
  /** Whether the statement that is being run is in a bundled file. */
  readonly inBundle: boolean;
  /** Takes each name that is defined. */
  readonly defined?: string[];
  /** Runs the bundled statements that define a name, if they were put off. */
  readonly load?: (name: string) => void;
}

export class Names<T> {
  private readonly users = new Map<string, T>();
  private readonly bundled = new Map<string, T>();

  constructor(private readonly reading: Reading) {}

  inBundle(name: string): T | undefined {
    this.reading.load?.(name);
    return this.bundled.get(name);
  }

  own(name: string): T | undefined {
    return this.reading.inBundle ? this.inBundle(name) : this.users.get(name);
  }

  other(name: string): T | undefined {
    return this.reading.inBundle ? this.users.get(name) : this.inBundle(name);
  }

  get(name: string): T | undefined {
    return this.own(name) ?? this.other(name);
  }

  set(name: string, value: T): void {
    this.reading.defined?.push(name);
    (this.reading.inBundle ? this.bundled : this.users).set(name, value);
  }

  /** What a user's file sees. */
  visible(): Map<string, T> {
    return new Map([...this.bundled, ...this.users]);
  }
}
