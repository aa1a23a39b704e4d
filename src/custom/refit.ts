// Works out what is legal from a user's rules: an operation is legal at a type if rules take it with any operands.

import { Op } from "../../ir/ops.js";
import { type Claim, claimsOf, keyOf, withClaims } from "../check/claims.js";
import { type Configuration, claimOf, Prober } from "../check/coverage.js";
import type { Parts } from "../kit.js";
import type { Legality } from "../legalize/legality.js";
import { basicsFor } from "./basics.js";

/** What the rules cover now and `before` did not becomes legal, and the reverse is expanded, if it can be. */
export function refit<S>(configuration: Configuration<S>, now: Parts<S>, before?: Parts<S>): Legality {
  const { legality } = configuration;
  const { registerTypes } = legality;
  const [covers, covered] = [now, before].map((parts) => {
    const prober = parts && new Prober(parts.table, parts.hooks, configuration);
    return (claim: Claim) => prober?.covers(claim) ?? false;
  });
  const basics = basicsFor(registerTypes);
  const canExpand = ({ op }: Claim) => op !== Op.Load && op !== Op.Store;
  const kept = claimsOf(legality).filter((claim) => !canExpand(claim) || covers(claim) || !covered(claim));
  const offered = new Map(
    now.table
      .rules()
      .flatMap(({ pattern }) => claimOf(pattern) ?? [])
      .map((claim) => [keyOf(claim), claim]),
  );
  const inRegisters = ({ type, from = type }: Claim) => registerTypes.includes(type) && registerTypes.includes(from);
  const gained = [...offered.values()].filter((claim) => inRegisters(claim) && covers(claim) && !covered(claim));
  const wereLegal = new Set(claimsOf(legality).map(keyOf));
  const needed = before ? basics.filter((claim) => wereLegal.has(keyOf(claim))) : basics;
  return withClaims(legality, [
    ...new Map([...kept, ...needed, ...gained].map((claim) => [keyOf(claim), claim])).values(),
  ]);
}
