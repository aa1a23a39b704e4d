// What a launch's checks have found, told when it ends.

import type { Diagnostic, Note } from "../../ir/support/diagnostics.js";
import type { Site } from "../../ir/support/sources.js";

/** How a device words the threads and the sites, which are numbers here. */
export interface Wording {
  thread(thread: number): string;
  /** `at` says where it is, for code that has no lines. */
  site(site: number): Site & { readonly at?: string };
}

export interface Deed {
  readonly thread: number;
  readonly site: number;
  /** It follows the thread's name. */
  readonly does: string;
}

export interface Finding {
  readonly kind: "data race" | "uninitialised read" | "division by zero" | "absent lane";
  /** The first is where it was found. */
  readonly deeds: readonly Deed[];
  /** In a race with an atomic, the site of a plain read. */
  readonly read?: number;
}

/** Of each kind in a launch, after those of the same lines have been merged. */
const MAX_WARNINGS = 100;

export class Findings {
  private readonly all = new Map<string, Finding>();
  /** The sites of plain reads that only guess what an atomic will find, as the first of a compare-and-swap loop does. */
  readonly guesses = new Set<number>();

  /** A finding is made only if it is new. Keys are made of sites, so the code bounds their number. */
  add(key: string, make: () => Finding): void {
    if (!this.all.has(key)) this.all.set(key, make());
  }

  /** Leaves out what is in `given`, and adds the rest to that. */
  warnings(wording: Wording, given: Set<string>): Diagnostic[] {
    const findings = [...this.all.values()].filter(({ read }) => read === undefined || !this.guesses.has(read));
    const placeOf = ({ site }: Deed) => {
      const { location, at } = wording.site(site);
      return location ? `${location.file}:${location.line}` : at;
    };
    // A read that comes too early is a race, and no more.
    const racing = new Set(findings.flatMap(({ kind, deeds }) => (kind === "data race" ? deeds.map(placeOf) : [])));
    const counts = new Map<Finding["kind"], number>();
    return findings.flatMap(({ kind, deeds }) => {
      if (kind === "uninitialised read" && racing.has(placeOf(deeds[0]))) return [];
      const key = `${kind} ${deeds.map(placeOf).sort()}`;
      if (given.has(key)) return [];
      given.add(key);
      const count = counts.get(kind) ?? 0;
      counts.set(kind, count + 1);
      if (count > MAX_WARNINGS) return [];
      if (count === MAX_WARNINGS)
        return [{ severity: "warning" as const, message: `${kind}: there are more than these ${MAX_WARNINGS}` }];
      const [first, ...notes] = deeds.flatMap(({ thread, site, does }): Note[] => {
        const { location, at, notes = [] } = wording.site(site);
        const message = `${wording.thread(thread)}${at ? ` at ${at}` : ""} ${does}`;
        return [{ message, ...(location && { location }) }, ...notes];
      });
      return [{ ...first, severity: "warning" as const, message: `${kind}: ${first.message}`, notes }];
    });
  }
}
