// The types of a register that one of LLVM's patterns names: those of every class that holds it.

import type { Dag, Def, Records, Value } from "../../tablegen/records.js";
import { dagField } from "../fields.js";
import { typesOf } from "./types.js";

export class RegisterTypes {
  private readonly classes: readonly Def[];
  private readonly members = new Map<Def, string[]>();

  constructor(records: Records) {
    this.classes = records.derivedFrom("RegisterClass");
  }

  typesOf({ name }: Def): string[] | undefined {
    const holders = this.classes.filter((def) => this.membersOf(def).includes(name));
    return holders.length > 0 ? [...new Set(holders.flatMap((def) => typesOf(def) ?? []))] : undefined;
  }

  private membersOf(def: Def): string[] {
    if (!def.isA("RegisterClass")) return [def.name];
    const members = this.members.get(def) ?? this.expand(dagField(def, "MemberList"));
    this.members.set(def, members);
    return members;
  }

  private expand(value: Value): string[] {
    if (value.kind === "def") return this.membersOf(value.def);
    if (value.kind === "list") return value.items.flatMap((item) => this.expand(item));
    return value.kind === "dag" ? [...new Set(this.apply(value))] : [];
  }

  /** The operators that only reorder a set are the same as `add` here. */
  private apply({ operator, args }: Dag): string[] {
    const values = args.map(({ value }) => value);
    const [first = [], ...rest] = values.map((value) => this.expand(value));
    const [, a, b, step] = values.map((value) => (value.kind === "int" ? Number(value.value) : 0));
    switch (operator.kind === "def" && operator.def.name) {
      case "sub":
        return first.filter((name) => !rest.flat().includes(name));
      case "and":
        return first.filter((name) => rest[0].includes(name));
      case "shl":
        return first.slice(a);
      case "trunc":
        return first.slice(0, a);
      case "decimate":
        return first.filter((_, index) => index % a === 0);
      case "sequence": {
        const format = values[0].kind === "string" ? values[0].value : "";
        const stride = Math.abs(step || 1);
        const length = Math.floor(Math.abs(b - a) / stride) + 1;
        return Array.from({ length }, (_, i) => format.replace("%u", String(a + Math.sign(b - a) * stride * i)));
      }
      default:
        return [first, ...rest].flat();
    }
  }
}
