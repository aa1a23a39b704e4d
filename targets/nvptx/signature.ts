// A function's heading in PTX, and a kernel's parameters as a launch must lay them out.

import { alignUp } from "../../ir/core/layout.js";
import type { Func, Linkage, Module, ParamAttributes } from "../../ir/core/module.js";
import { voidType } from "../../ir/core/types.js";
import { mapList } from "../../ir/support/lists.js";
import type { Names } from "../../src/names.js";
import type { KernelParam } from "../../src/target.js";
import { declare, type Slot, slotFor } from "./slots.js";

interface Parameter extends Slot {
  readonly symbol: string;
  readonly extend: ParamAttributes["extend"];
  readonly described: KernelParam;
}

export interface Signature {
  readonly params: readonly Parameter[];
  readonly result: Slot | undefined;
  /** From the linkage to the closing bracket. */
  readonly heading: string;
  /** What gives it each of its other names. */
  readonly aliases: readonly string[];
}

export const RESULT = "$result";

export const LINKAGE_WORDS: Readonly<Record<Linkage, string>> = {
  external: ".visible ",
  weak: ".weak ",
  discardable: ".weak ",
  internal: "",
};

export function signatureOf({ layout }: Module, fn: Func, names: Names): Signature {
  const symbol = names.of(fn);
  let end = 0;
  const params = mapList(fn.params, (param, index) => {
    const attributes = param.aux as ParamAttributes;
    const slot = slotFor(layout, param.type, attributes, fn.isKernel);
    const { size, align, before, after } = slot;
    const offset = alignUp(end, align);
    end = offset + size;
    const type = String(attributes.byval ?? param.type);
    const described = { name: String(param.name === "" ? index : param.name), type, size, align, offset };
    const name = names.claim(`${symbol}_param_${index}`);
    // A spread with more fields after it costs microseconds.
    return { type: slot.type, size, align, before, after, symbol: name, extend: attributes.extend, described };
  });
  const result = fn.result === voidType ? undefined : slotFor(layout, fn.result, fn.resultAttributes, false);
  const linkage = fn.blocks.length === 0 ? ".extern " : LINKAGE_WORDS[fn.linkage];
  const kind = fn.isKernel ? ".entry" : result ? `.func (${declare(result, RESULT)})` : ".func";
  const list = mapList(params, (param) => `\n\t${declare(param, param.symbol)}`).join(",");
  const rest = `(${list}${list && "\n"})`;
  const aliases = fn.aliases.map(
    (alias) => `.visible ${kind} ${names.of(alias)}${rest};\n.alias ${names.of(alias)}, ${symbol};\n`,
  );
  return { params, result, heading: `${linkage}${kind} ${symbol}${rest}`, aliases };
}

/** PTX takes an exact size or a limit, never both. */
const BOUNDS = [
  { attribute: "nvvm.reqntid", directive: ".reqntid", most: 3 },
  { attribute: "nvvm.maxntid", directive: ".maxntid", most: 3, yieldsTo: "nvvm.reqntid" },
  { attribute: "nvvm.minctasm", directive: ".minnctapersm", most: 1 },
  { attribute: "nvvm.maxnreg", directive: ".maxnreg", most: 1 },
  { attribute: "nvvm.cluster_dim", directive: ".explicitcluster\n.reqnctapercluster", most: 3, since: 90 },
  {
    attribute: "nvvm.maxclusterrank",
    directive: ".maxclusterrank",
    most: 1,
    since: 90,
    yieldsTo: "nvvm.cluster_dim",
    isLimit: true,
  },
];

/** A launch's grid is then in clusters, and not in blocks. */
export const COUNTS_CLUSTERS = "nvvm.blocksareclusters";

/** A kernel's launch bounds, each on a line of its own. */
export function launchBounds({ sources }: Module, { attributes, isKernel, at }: Func, sm: number): string {
  let text = "";
  for (const { attribute, directive, most, since = 0, yieldsTo = "", isLimit } of isKernel ? BOUNDS : []) {
    const value = attributes.get(attribute);
    if (value === undefined || attributes.has(yieldsTo)) continue;
    // Without clusters, no limit on their size can be passed.
    if (sm < since && isLimit) continue;
    if (sm < since) sources.fail(`"${attribute}" needs sm_${since} or later`, at);
    // The launch then gives the cluster's size.
    if (attribute === "nvvm.cluster_dim" && /^0(,0){0,2}$/.test(value) && !attributes.has(COUNTS_CLUSTERS)) {
      text += ".explicitcluster\n";
      continue;
    }
    const numbers = value.split(",").map((part) => part.trim());
    if (numbers.length > most || !numbers.every((part) => /^[1-9]\d{0,8}$/.test(part))) {
      sources.fail(`"${attribute}" must be ${most > 1 ? "up to three positive numbers" : "a positive number"}`, at);
    }
    text += `${directive} ${numbers.join(", ")}\n`;
  }
  if (!isKernel || !attributes.has(COUNTS_CLUSTERS)) return text;
  if (!attributes.has("nvvm.reqntid") || !attributes.has("nvvm.cluster_dim")) {
    sources.fail(`"${COUNTS_CLUSTERS}" needs "nvvm.reqntid" and "nvvm.cluster_dim"`, at);
  }
  return `${text.replace(".explicitcluster\n", "")}.blocksareclusters\n`;
}
